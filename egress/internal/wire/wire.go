// Package wire is the recording transport and process runner behind a [pal.Wire].
//
//	w := &wire.Wire{Origin: origin, Transport: shared, Record: record}
//	resp, err := provider.Call(ctx, req, w.Pal(progress))
//	attempt, trouble := w.Last()
package wire

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/b3ubot/b3ubot/pal"
)

// Limit is the most bytes in one request, and in one reply.
const Limit = 32 << 20

// shortestKey tells a key from a stand-in such as "ollama", which may well be a
// model's name too.
const shortestKey = 12

// What a wire stops by itself.
var (
	ErrOffline      = errors.New("an offline provider tried to send something")
	ErrOtherHost    = errors.New("refused to send to another address")
	ErrRedirect     = errors.New("refused a redirect")
	ErrKeyInBody    = errors.New("refused to send a request that holds the provider's key in its body")
	ErrRequestLimit = errors.New("the request is over the limit of 32 MiB")
	ErrReplyLimit   = errors.New("the reply is over the limit of 32 MiB")
	ErrSilent       = errors.New("nothing came")
	ErrProgram      = errors.New("can't run")
)

// Message is what is about to leave.
type Message struct {
	Destination string
	Body        []byte
	Argv        []string
	Files       map[string]string
	Note        string
}

// Receipt takes what became of a recorded [Message].
type Receipt interface {
	Answered(status int)
	Exited(code int, collected map[string]string)
	Failed(err error)
}

// Wire serves one try of one call.
type Wire struct {
	Origin    *url.URL // the only scheme, host and port allowed; nil allows no HTTP
	Offline   bool
	Key       string
	Idle      time.Duration // zero means two minutes
	Transport http.RoundTripper
	// Record puts a message on disk. If it fails, the message is not sent.
	Record func(Message) (Receipt, error)

	mu      sync.Mutex
	receipt Receipt
	trouble error
}

// Pal is the wire as an adapter sees it.
func (w *Wire) Pal(progress func(string)) pal.Wire {
	return pal.Wire{HTTP: &http.Client{Transport: roundTripper(w.roundTrip)}, Run: w.Run, Progress: progress}
}

// Last gives the latest attempt, if it was recorded, and what went wrong with
// it on the wire, whatever the adapter made of that.
func (w *Wire) Last() (Receipt, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.receipt, w.trouble
}

func (w *Wire) idle() time.Duration { return cmp.Or(w.Idle, 2*time.Minute) }

// begin is the only way to a send.
func (w *Wire) begin(m Message) (Receipt, error) {
	if err := w.admit(m); err != nil {
		return nil, w.refuse(err)
	}
	receipt, err := w.Record(m)
	if err != nil {
		return nil, w.refuse(err)
	}
	w.set(receipt, nil)
	return receipt, nil
}

func (w *Wire) admit(m Message) error {
	if w.Offline {
		return ErrOffline
	}
	parts := [][]byte{m.Body}
	for _, content := range m.Files {
		parts = append(parts, []byte(content))
	}
	size := 0
	for _, part := range parts {
		if len(w.Key) >= shortestKey && bytes.Contains(part, []byte(w.Key)) {
			return ErrKeyInBody
		}
		size += len(part)
	}
	if size > Limit {
		return ErrRequestLimit
	}
	return nil
}

func (w *Wire) refuse(err error) error {
	w.set(nil, err)
	return err
}

func (w *Wire) fail(receipt Receipt, err error) error {
	receipt.Failed(err)
	w.set(receipt, err)
	return err
}

func (w *Wire) set(receipt Receipt, trouble error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.receipt, w.trouble = receipt, trouble
}
