package adapt

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/b3ubot/b3ubot/pal"
)

// Stream gives nothing if resp, which came with err, is a stream of events. If not, it
// closes the body. A server that doesn't stream answers with one JSON value, which is
// given as whole if it has a list or an object under key. All else is an error: a [*Failure] if the
// server reported one.
func Stream(resp *http.Response, err error, key string) (whole []byte, _ error) {
	if resp == nil || (err != nil && resp.StatusCode < 300) {
		return nil, err
	}
	kind := strings.ToLower(resp.Header.Get("Content-Type"))
	if resp.StatusCode < 300 && !Mentions(kind, "application/json", "text/html") {
		return nil, nil
	}
	defer resp.Body.Close()
	if resp.StatusCode < 300 {
		return readWhole(resp, kind, key)
	}
	var body []byte
	if !strings.Contains(kind, "text/html") {
		body, _ = io.ReadAll(io.LimitReader(resp.Body, 1<<20)) // the status says enough without it
	}
	f := NewFailure(resp.StatusCode, body, err)
	f.header = resp.Header
	return nil, f
}

func readWhole(resp *http.Response, kind, key string) ([]byte, error) {
	body, err := io.ReadAll(resp.Body) // the wire limits its size
	switch {
	case err != nil:
		return nil, err
	case gjson.GetBytes(body, "error").String() != "":
		f := NewFailure(0, body, nil)
		f.header = resp.Header
		return nil, f
	case gjson.GetBytes(body, key).Type != gjson.JSON:
		return nil, &pal.Error{Message: "the server answered with " + kind + ", not with a stream of events", Hint: addressHint}
	case !gjson.ValidBytes(body):
		return nil, EndedEarly()
	}
	return body, nil
}

// EndedEarly is the error for a stream that closed before its stop reason.
func EndedEarly() error {
	return &pal.Error{Message: "the reply broke off before its end", Hint: "try again; if it keeps happening, look at the server's log and any proxy's time limit", Retry: true}
}

// Garbled is the error for an event that isn't JSON. Skipping it could drop part of a file.
func Garbled() error {
	return &pal.Error{Message: "the server sent an event that is not valid JSON", Hint: addressHint, Retry: true}
}

// decoder is what the SDKs split a stream into events with.
type decoder[E any] interface {
	Next() bool
	Event() E
	Err() error
}

type rawEvent = struct {
	Type string
	Data []byte
}

// ReadEvents hands each event of a stream to take, until take says that it was the last.
// done tells whether the stream ended with "[DONE]".
func ReadEvents[E ~rawEvent, D decoder[E]](resp *http.Response, newDecoder func(*http.Response) D, take func(gjson.Result) (last bool)) (done bool, err error) {
	// Some servers leave out the blank line after their last event, and the SDKs
	// then drop that event. One that was cut in mid-line is still dropped.
	resp.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(resp.Body, strings.NewReader("\n")), resp.Body}
	events := newDecoder(resp)
	for events.Next() {
		raw := rawEvent(events.Event())
		event, done, err := Event(raw.Type, raw.Data)
		if err != nil || done || take(event) {
			return done, err
		}
	}
	return false, events.Err()
}

// Event parses the data of one server-sent event. It gives an error for one that
// is garbled or reports a failure, and done for the "[DONE]" that ends some streams.
func Event(name string, data []byte) (event gjson.Result, done bool, err error) {
	data = bytes.TrimSpace(data)
	switch {
	case name == "ping" || name == "keepalive" || len(data) == 0: // a gateway's ping need not hold JSON
		return event, false, nil
	case bytes.HasPrefix(data, []byte("[DONE]")):
		return event, true, nil
	case name == "error":
		return event, false, NewFailure(0, data, nil)
	case !gjson.ValidBytes(data):
		return event, false, Garbled()
	}
	event = gjson.ParseBytes(data)
	if event.Get("error").String() != "" || event.Get("object").Str == "error" || event.Get("type").Str == "error" {
		return event, false, NewFailure(0, data, nil)
	}
	return event, false, nil
}
