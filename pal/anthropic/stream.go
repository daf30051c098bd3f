package anthropic

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/internal/adapt"
	"github.com/tidwall/gjson"
)

// reply gathers a stream. It reads the few fields that it needs by path: the
// SDK's event type covers every server-side tool, and is slow to set up.
type reply struct {
	text     strings.Builder
	calls    []adapt.Call
	callAt   map[int64]int // by the block's index
	streamed map[int]bool  // the calls whose arguments came in pieces
	thoughts []thought
	reason   string
	counts   map[string]int // cumulative, so the latest of each stands
}

// thought is a block of reasoning: no part of the answer.
type thought struct {
	text                []byte
	signature, redacted string
}

func (r *reply) read(raw *http.Response, wire pal.Wire) error {
	r.callAt, r.streamed, r.counts = map[int64]int{}, map[int]bool{}, map[string]int{}
	adapt.Terminate(raw)
	events := ssestream.NewDecoder(raw)
	for events.Next() {
		if events.Event().Type == "ping" { // a gateway's need not hold JSON
			continue
		}
		data := bytes.TrimSpace(events.Event().Data)
		if string(data) == "[DONE]" { // some gateways add it
			break
		}
		event := gjson.ParseBytes(data)
		if events.Event().Type == "error" || event.Get("error").IsObject() {
			return adapt.NewFailure(0, data, nil)
		}
		if len(data) > 0 && !gjson.ValidBytes(data) {
			return adapt.Garbled()
		}
		if done := r.add(event, wire); done {
			break
		}
	}
	if err := events.Err(); err != nil {
		return err
	}
	if r.reason == "" {
		return adapt.EndedEarly()
	}
	return nil
}

// readWhole reads the one message of a server that doesn't stream.
func (r *reply) readWhole(data []byte) error {
	r.callAt, r.counts = map[int64]int{}, map[string]int{}
	message := gjson.ParseBytes(data)
	for index, block := range message.Get("content").Array() {
		r.start(int64(index), block)
	}
	r.count(message.Get("usage"))
	if r.reason = message.Get("stop_reason").Str; r.reason == "" {
		return adapt.EndedEarly()
	}
	return nil
}

func (r *reply) add(event gjson.Result, wire pal.Wire) (done bool) {
	switch event.Get("type").Str {
	case "message_start":
		r.count(event.Get("message.usage"))
	case "content_block_start":
		r.start(event.Get("index").Int(), event.Get("content_block"))
	case "content_block_delta":
		adapt.Progress(wire, r.extend(event.Get("index").Int(), event.Get("delta")))
	case "message_delta":
		r.count(event.Get("usage"))
		if reason := event.Get("delta.stop_reason").Str; reason != "" {
			r.reason = reason
		}
	case "message_stop":
		return true
	}
	return false
}

func (r *reply) start(index int64, block gjson.Result) {
	switch block.Get("type").Str {
	case "text":
		r.text.WriteString(block.Get("text").Str)
	case "tool_use":
		r.callAt[index] = len(r.calls)
		r.calls = append(r.calls, adapt.Call{ID: block.Get("id").Str, Name: block.Get("name").Str, Arguments: []byte(block.Get("input").Raw)})
	case "thinking", "redacted_thinking":
		r.thoughts = append(r.thoughts, thought{[]byte(block.Get("thinking").Str), block.Get("signature").Str, block.Get("data").Str})
	}
}

// extend adds a piece to its block, and returns it.
func (r *reply) extend(index int64, delta gjson.Result) (piece string) {
	switch kind := delta.Get("type").Str; {
	case kind == "text_delta":
		piece = delta.Get("text").Str
		r.text.WriteString(piece)
	case kind == "input_json_delta":
		piece = delta.Get("partial_json").Str
		r.extendCall(index, piece)
	case len(r.thoughts) > 0:
		last := &r.thoughts[len(r.thoughts)-1]
		piece = delta.Get("thinking").Str
		last.text = append(last.text, piece...)
		last.signature += delta.Get("signature").Str
	}
	return piece
}

func (r *reply) extendCall(index int64, piece string) {
	at, ok := r.callAt[index]
	if !ok || piece == "" {
		return
	}
	if !r.streamed[at] { // the pieces replace the empty input that the block began with
		r.streamed[at], r.calls[at].Arguments = true, nil
	}
	r.calls[at].Arguments = append(r.calls[at].Arguments, piece...)
}

func (r *reply) count(usage gjson.Result) {
	for name, value := range usage.Map() {
		if value.Int() > 0 {
			r.counts[name] = int(value.Int())
		}
	}
}

func (r *reply) usage() *pal.Usage {
	if len(r.counts) == 0 {
		return nil
	}
	return &pal.Usage{
		InputTokens:  r.counts["input_tokens"] + r.counts["cache_creation_input_tokens"] + r.counts["cache_read_input_tokens"],
		OutputTokens: r.counts["output_tokens"],
	}
}

// stop takes only the reasons known to mean a complete reply. No stop sequence is ever set.
func (r *reply) stop() string {
	switch strings.ToLower(r.reason) {
	case "end_turn", "tool_use":
		return pal.StopEnd
	case "max_tokens", "model_context_window_exceeded":
		return pal.StopLength
	case "refusal":
		return pal.StopRefusal
	}
	return r.reason
}
