// Package mock is a provider that answers from a script and sends nothing.
//
//	provider := mock.New([]mock.Reply{{Prompt: "Say hello", Text: "Hello."}})
//	endpoint := pal.Endpoint{Name: "mock", Provider: provider, Offline: true}
package mock

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/internal/adapt"
)

// Reply is one scripted answer.
type Reply struct {
	Prompt    string     `json:"prompt" required:"true" doc:"The prompt that this answers, exactly."`
	Contains  string     `json:"contains" doc:"Answer only if the path or text of some context entry holds this."`
	Text      string     `json:"text" doc:"The reply's text."`
	ToolCalls []ToolCall `json:"tool_calls" doc:"Tools to call, instead of text or with it."`
	Stop      string     `json:"stop" doc:"Why the reply is incomplete, such as length or refusal. Left out, it is complete."`
}

// ToolCall is a scripted call to a tool.
type ToolCall struct {
	Name      string          `json:"name" required:"true" doc:"The tool's name."`
	Arguments json.RawMessage `json:"arguments" doc:"The tool's arguments, as a map."`
}

// New answers each request with the first unused reply that matches it. When
// all that match are used, the last of them repeats.
func New(replies []Reply) pal.Provider {
	s := &script{byPrompt: map[string][]*scripted{}}
	for _, reply := range replies {
		key := promptKey(reply.Prompt)
		s.byPrompt[key] = append(s.byPrompt[key], &scripted{Reply: reply})
	}
	return s
}

type script struct {
	mu       sync.Mutex
	byPrompt map[string][]*scripted
}

type scripted struct {
	Reply
	used bool
}

// promptKey leaves out the final newline that YAML's block style and standard input add.
func promptKey(prompt string) string { return strings.TrimRight(prompt, "\r\n") }

func prompt(req pal.Request) string {
	if len(req.Context) == 0 {
		return ""
	}
	return promptKey(req.Context[0].Content)
}

func (s *script) Call(ctx context.Context, req pal.Request, wire pal.Wire) (pal.Response, error) {
	if err := ctx.Err(); err != nil {
		return pal.Response{}, err
	}
	reply := s.take(req)
	if reply == nil {
		hint := "add a reply with that prompt to the script, or " + realProvider
		if len(s.byPrompt[prompt(req)]) > 0 {
			hint = "the script has that prompt, but the request holds no reply's \"contains\" text; change that, or " + realProvider
		}
		return pal.Response{}, unscripted(req, hint)
	}
	return reply.respond(req, wire), nil
}

func (s *script) take(req pal.Request) (last *scripted) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, reply := range s.byPrompt[prompt(req)] {
		if !reply.fits(req) {
			continue
		}
		if last = reply; !reply.used {
			reply.used = true
			break
		}
	}
	return last
}

func (r Reply) fits(req pal.Request) bool {
	return r.Contains == "" || slices.ContainsFunc(req.Context, func(e pal.Entry) bool {
		return strings.Contains(e.Path, r.Contains) || strings.Contains(e.Content, r.Contains)
	})
}

func (r Reply) respond(req pal.Request, wire pal.Wire) pal.Response {
	calls := make([]adapt.Call, len(r.ToolCalls))
	for i, call := range r.ToolCalls {
		calls[i] = adapt.Call{Name: call.Name, Arguments: call.Arguments}
	}
	adapt.Progress(wire, r.Text)
	return adapt.Finish(req, r.Text, calls, cmp.Or(r.Stop, pal.StopEnd), &pal.Usage{})
}

const realProvider = "pick a real model with --provider anthropic, openai, ollama or claude-code (b3ubot doctor shows which are ready)"

func unscripted(req pal.Request, hint string) error {
	return &pal.Error{Message: "the mock provider is scripted, not a model, and has no reply for " + describe(req), Hint: hint}
}

// describe names a request by the start of its prompt, and its first file.
func describe(req pal.Request) string {
	text := prompt(req)
	if letters := []rune(text); len(letters) > 80 {
		text = string(letters[:80]) + "..."
	}
	for _, entry := range req.Context {
		if entry.Path != "" {
			return fmt.Sprintf("%q on %s", text, entry.Path)
		}
	}
	return fmt.Sprintf("%q", text)
}
