package anthropic

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	"github.com/tidwall/gjson"

	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/internal/adapt"
)

// reply gathers a stream. It reads the few fields that it needs by path: the
// SDK's event type covers every server-side tool, and is slow to set up.
type reply struct {
	blocks  []*content
	byIndex map[int64]*content
	reason  string
	refusal string         // why the model refused, if the service says
	counts  map[string]int // cumulative, so the latest of each stands
}

// content is one block of a reply, as far as it has arrived.
type content struct {
	kind      string
	text      adapt.Pieces // of a text or a thinking block, or a call's arguments if they come in pieces
	signature string       // for redacted thinking, its data
	call      adapt.Call
}

func newReply() *reply {
	return &reply{byIndex: map[int64]*content{}, counts: map[string]int{}}
}

func (r *reply) read(raw *http.Response, wire pal.Wire) error {
	_, err := adapt.ReadEvents(raw, ssestream.NewDecoder, func(event gjson.Result) bool { return r.add(event, wire) })
	return err
}

// readWhole reads the one message of a server that doesn't stream.
func (r *reply) readWhole(data []byte) {
	message := gjson.ParseBytes(data)
	for index, block := range message.Get("content").Array() {
		r.start(int64(index), block)
	}
	r.count(message.Get("usage"))
	r.noteStop(message)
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
		r.noteStop(event.Get("delta"))
	case "message_stop":
		return true
	}
	return false
}

func (r *reply) noteStop(message gjson.Result) {
	details := message.Get("stop_details")
	r.reason = cmp.Or(message.Get("stop_reason").Str, r.reason)
	r.refusal = cmp.Or(details.Get("explanation").Str, details.Get("category").Str, r.refusal)
}

func (r *reply) start(index int64, block gjson.Result) *content {
	c := &content{
		kind:      block.Get("type").Str,
		signature: cmp.Or(block.Get("signature").Str, block.Get("data").Str),
		call:      adapt.Call{ID: block.Get("id").Str, Name: block.Get("name").Str, Arguments: []byte(block.Get("input").Raw)},
	}
	c.text.Add(block.Get("text"))
	c.text.Add(block.Get("thinking"))
	r.blocks = append(r.blocks, c)
	r.byIndex[index] = c
	return c
}

// extend adds a piece to its block, and returns it.
func (r *reply) extend(index int64, delta gjson.Result) (piece string) {
	c := r.byIndex[index]
	kind := delta.Get("type").Str
	if kind == "text_delta" && (c == nil || c.kind != kindText) { // a gateway may not announce the block
		c = r.start(index, gjson.Parse(`{"type":"text"}`))
	}
	switch {
	case c == nil:
	case kind == "input_json_delta":
		piece = c.text.Add(delta.Get("partial_json"))
	case kind == "text_delta":
		piece = c.text.Add(delta.Get("text"))
	case c.kind == kindThinking:
		piece = c.text.Add(delta.Get("thinking"))
		c.signature += delta.Get("signature").Str
	}
	return piece
}

func (r *reply) response(req pal.Request) pal.Response {
	var text strings.Builder
	var calls []adapt.Call
	for _, c := range r.blocks {
		switch c.kind {
		case kindText:
			text.WriteString(c.text.String())
		case kindToolUse:
			if pieces := c.text.String(); pieces != "" { // they replace the empty input that the block began with
				c.call.Arguments = []byte(pieces)
			}
			calls = append(calls, c.call)
		}
	}
	if len(calls) > 0 {
		calls[0].State = stateOf(r.blocks)
	}
	if r.stop() == pal.StopRefusal && r.refusal != "" { // it says more than a text that was broken off
		return adapt.Finish(req, r.refusal, nil, pal.StopRefusal, r.usage())
	}
	return adapt.Finish(req, text.String(), calls, r.stop(), r.usage())
}

func (r *reply) count(usage gjson.Result) {
	for name, value := range usage.Map() {
		if value.Int() > 0 {
			r.counts[name] = int(value.Int())
		}
	}
	if thinking := usage.Get("output_tokens_details.thinking_tokens").Int(); thinking > 0 {
		r.counts["thinking_tokens"] = int(thinking)
	}
}

func (r *reply) usage() *pal.Usage {
	if len(r.counts) == 0 {
		return nil
	}
	return &pal.Usage{
		InputTokens:      r.counts["input_tokens"] + r.counts["cache_creation_input_tokens"] + r.counts["cache_read_input_tokens"],
		OutputTokens:     r.counts["output_tokens"],
		CacheReadTokens:  r.counts["cache_read_input_tokens"],
		CacheWriteTokens: r.counts["cache_creation_input_tokens"],
		ReasoningTokens:  r.counts["thinking_tokens"],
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
