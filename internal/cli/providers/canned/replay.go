package canned

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"sync"

	"github.com/b3ubot/b3ubot/pal"
)

// Exchange is an answered call, as a run's record holds it.
type Exchange struct {
	Step     string       `json:"step"`
	System   string       `json:"system"`
	Context  []pal.Entry  `json:"sent_context"`
	Response pal.Response `json:"response"`
}

// Replay answers each request as it was answered before, in whatever order the
// requests come. One that wasn't seen exactly may differ in its system text and
// in the numbers of a command's output or a tool's result, such as timings. It
// may never differ in a file: a reply to an older version could undo newer work.
func Replay(exchanges []Exchange) pal.Provider {
	r := &replay{answers: map[digest][]*answer{}}
	for _, exchange := range exchanges {
		recorded := &answer{response: exchange.Response}
		for _, key := range keys(exchange.System, exchange.Context) {
			r.answers[key] = append(r.answers[key], recorded)
		}
	}
	return r
}

type digest [sha256.Size]byte

type replay struct {
	mu      sync.Mutex
	answers map[digest][]*answer
}

type answer struct {
	response pal.Response
	used     bool
}

func (r *replay) Call(ctx context.Context, req pal.Request, _ pal.Wire) (pal.Response, error) {
	if err := ctx.Err(); err != nil {
		return pal.Response{}, err
	}
	for _, key := range keys(req.System, req.Context) {
		if found := r.take(key); found != nil {
			resp := found.response
			resp.Usage = &pal.Usage{}
			return resp, nil
		}
	}
	return pal.Response{}, &pal.Error{
		Message: "the record has no reply for " + describe(req) + ": the prompt or the files differ from those of that run",
		Hint:    "replay with the same recipe and inputs, on the files as they were before it (b3ubot undo puts them back)",
	}
}

func (r *replay) take(key digest) (last *answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, last = range r.answers[key] {
		if !last.used {
			last.used = true
			break
		}
	}
	return last
}

// keys gives a request's exact key, and then its forgiving one.
func keys(system string, entries []pal.Entry) [2]digest {
	exact, near := sha256.New(), sha256.New()
	both := io.MultiWriter(exact, near)
	fmt.Fprintf(exact, "%d:%s", len(system), system)
	for i, entry := range entries {
		fmt.Fprintf(both, "|%s %q ", entry.Role, entry.Path)
		for _, call := range entry.ToolCalls {
			fmt.Fprintf(both, "%q %q ", call.ID, call.Name)
		}
		if entry.Attachment != nil {
			fmt.Fprintf(both, "%s ", entry.Attachment.SHA256)
		}
		content := entry.Content
		fmt.Fprintf(exact, "%d:%s", len(content), content)
		if i > 0 && entry.Path == "" && len(entry.Sources) == 0 {
			content = withoutNumbers(content)
		}
		fmt.Fprintf(near, "%d:%s", len(content), content)
	}
	return [2]digest{digest(exact.Sum(nil)), digest(near.Sum(nil))}
}

// withoutNumbers makes each run of digits a single zero.
func withoutNumbers(text string) string {
	out := make([]byte, 0, len(text))
	for _, c := range []byte(text) {
		switch {
		case c < '0' || c > '9':
			out = append(out, c)
		case len(out) == 0 || out[len(out)-1] != '0':
			out = append(out, '0')
		}
	}
	return string(out)
}
