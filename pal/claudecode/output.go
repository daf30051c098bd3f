package claudecode

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/internal/adapt"
)

// response reads the program's last word. Its exit code, its error flag and its
// stop reason have each been seen to claim success alone, so all must agree.
func response(req pal.Request, exit pal.Exit) (pal.Response, error) {
	out := scan(exit.Stdout)
	result, stops := out.result, out.stops
	if !result.Exists() {
		return pal.Response{}, &pal.Error{
			Message: fmt.Sprintf("claude ended with exit code %d and no result: %s", exit.Code, adapt.Shorten(strings.TrimSpace(string(exit.Stderr)))),
			Hint:    "check that claude -p hello works, and run claude update",
		}
	}
	text := cmp.Or(out.text.String(), result.Get("result").Str)
	usage := usageOf(result)
	reason := result.Get("stop_reason").Str
	switch {
	case stops["refusal"] || reason == "refusal":
		return adapt.Finish(req, text, nil, pal.StopRefusal, usage), nil
	case stops["max_tokens"] || stops["model_context_window_exceeded"] || reason == "max_tokens":
		// At the limit it goes on by itself, and then reports only the last piece.
		return adapt.Finish(req, text, nil, pal.StopLength, usage), nil
	case exit.Code != 0 || result.Get("is_error").Type != gjson.False:
		return pal.Response{}, failure(req, result)
	case reason != "end_turn":
		return adapt.Finish(req, text, nil, cmp.Or(reason, "no_stop_reason"), usage), nil
	case result.Get("num_turns").Int() != 1 || out.messages > 1: // it also goes on after a broken stream
		return adapt.Finish(req, text, nil, "continued_in_several_turns", usage), nil
	case len(req.Tools) == 0:
		return adapt.Finish(req, text, nil, pal.StopEnd, usage), nil
	}
	text, calls, whole := splitCalls(text)
	if !whole {
		return adapt.Finish(req, text, nil, adapt.StopBrokenCall, usage), nil
	}
	return adapt.Finish(req, text, calls, pal.StopEnd, usage), nil
}

// output is what the program printed: its result line, and what the service said on the way.
type output struct {
	result   gjson.Result
	text     strings.Builder // of every block, where the result may hold only the last
	stops    map[string]bool
	messages int
}

func scan(stdout []byte) *output {
	out := &output{stops: map[string]bool{}}
	for line := range bytes.Lines(stdout) {
		if !gjson.ValidBytes(line) {
			continue
		}
		switch event := gjson.ParseBytes(line); {
		case event.Get("type").Str == "result":
			out.result = event
		case event.Get("type").Str == "assistant":
			for _, block := range event.Get("message.content").Array() {
				out.text.WriteString(block.Get("text").Str)
			}
		case event.Get("event.type").Str == "message_start":
			out.messages++
		default:
			out.stops[event.Get("event.delta.stop_reason").Str] = true
		}
	}
	return out
}

func usageOf(result gjson.Result) *pal.Usage {
	counts := result.Get("usage")
	if !counts.IsObject() {
		return nil
	}
	usage := &pal.Usage{
		OutputTokens:     int(counts.Get("output_tokens").Int()),
		CacheReadTokens:  int(counts.Get("cache_read_input_tokens").Int()),
		CacheWriteTokens: int(counts.Get("cache_creation_input_tokens").Int()),
	}
	usage.InputTokens = int(counts.Get("input_tokens").Int()) + usage.CacheReadTokens + usage.CacheWriteTokens
	if cost := result.Get("total_cost_usd"); cost.Type == gjson.Number {
		usage.CostUSD = new(cost.Num)
	}
	return usage
}

func failure(req pal.Request, result gjson.Result) error {
	message := cmp.Or(result.Get("result").Str, result.Get("errors.0").Str, result.Get("subtype").Str)
	status := int(result.Get("api_error_status").Int())
	switch lower := strings.ToLower(message); {
	case status == 401 || adapt.Mentions(lower, "/login", "not logged in"):
		return &pal.Error{Message: "claude is not logged in: " + adapt.Shorten(message), Hint: "run claude and log in, or set ANTHROPIC_API_KEY to a valid key", Fatal: true}
	case adapt.Mentions(lower, "usage limit", "hit your"):
		return &pal.Error{Message: "claude is at its usage limit: " + adapt.Shorten(message), Hint: "wait for the limit to reset, or pick another provider with --provider", Fatal: true}
	}
	return adapt.Explain(adapt.NewFailure(status, []byte(message), nil), req.Model, "")
}

// progress passes on the pieces of a reply as the program prints them.
type progress struct {
	wire pal.Wire
	line []byte
}

func (p *progress) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		p.line = append(p.line, piece...)
		if piece[len(piece)-1] == '\n' {
			delta := gjson.GetBytes(p.line, "event.delta")
			adapt.Progress(p.wire, delta.Get("text").Str+delta.Get("thinking").Str)
			p.line = p.line[:0]
		}
	}
	return len(data), nil
}
