package openai

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"

	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/internal/adapt"
)

// reply gathers a stream. It reads the few fields that it needs by path: the
// SDK's chunk type is slow to set up and stricter than compatible servers are.
type reply struct {
	text     adapt.Pieces
	thoughts thoughts
	calls    []*openCall
	byIndex  map[int64]*openCall // by the stream's index, the call that its pieces belong to
	finish   string
	refused  bool
	usage    *pal.Usage
}

type openCall struct {
	id, name  string
	arguments adapt.Pieces
	extra     json.RawMessage
}

// readChat reads a chat completion, whether or not the server streams it.
func readChat(req pal.Request, raw *http.Response, sendErr error, wire pal.Wire) (pal.Response, error) {
	whole, err := adapt.Stream(raw, sendErr, "choices")
	if err != nil {
		return pal.Response{}, err
	}
	if whole != nil {
		return readWhole(req, gjson.ParseBytes(whole), wire)
	}
	r := reply{byIndex: map[int64]*openCall{}}
	done, err := adapt.ReadEvents(raw, ssestream.NewDecoder, func(chunk gjson.Result) bool {
		r.add(chunk, wire)
		return false // the usage comes after the reason for stopping
	})
	if err != nil {
		return pal.Response{}, err
	}
	if done {
		r.assumeFinish(req)
	}
	return r.response(req)
}

// readWhole reads the one completion of a server that doesn't stream.
func readWhole(req pal.Request, completion gjson.Result, wire pal.Wire) (pal.Response, error) {
	var r reply
	message := completion.Get("choices.0.message")
	r.addEnd(completion)
	r.addText(message, wire)
	for _, whole := range message.Get("tool_calls").Array() {
		call := &openCall{}
		call.add(whole)
		r.calls = append(r.calls, call)
	}
	return r.response(req)
}

// assumeFinish is for a server that ends a stream properly, but never gives a reason.
func (r *reply) assumeFinish(req pal.Request) {
	switch {
	case r.finish != "" || r.text.String() == "" && len(r.calls) == 0:
	case req.MaxTokens > 0 && r.usage != nil && r.usage.OutputTokens >= req.MaxTokens:
		r.finish = "length"
	default:
		r.finish = "stop"
	}
}

func (r *reply) response(req pal.Request) (pal.Response, error) {
	if r.finish == "" {
		return pal.Response{}, adapt.EndedEarly()
	}
	var calls []adapt.Call
	for i, call := range r.calls {
		state := chatState{Extra: call.extra}
		if i == 0 {
			state.reasoning = r.thoughts.reasoning()
		}
		calls = append(calls, adapt.Call{ID: call.id, Name: call.name, Arguments: []byte(call.arguments.String()), State: state.wrap()})
	}
	return adapt.Finish(req, r.text.String(), calls, r.stop(), r.usage), nil
}

func (r *reply) add(chunk gjson.Result, wire pal.Wire) {
	delta := chunk.Get("choices.0.delta")
	r.addEnd(chunk)
	r.addText(delta, wire)
	for _, piece := range delta.Get("tool_calls").Array() {
		adapt.Progress(wire, r.callOf(piece).add(piece))
	}
}

// addEnd takes the usage and the reason for stopping, which some servers put in capitals.
func (r *reply) addEnd(chunk gjson.Result) {
	r.usage = cmp.Or(usageOf(chunk.Get("usage"), "prompt_tokens", "completion_tokens"), r.usage)
	if reason := strings.ToLower(chunk.Get("choices.0.finish_reason").Str); reason != "" && (r.finish == "" || r.stop() == pal.StopEnd) {
		r.finish = reason // a later "stop" never hides an earlier "length"
	}
}

func (r *reply) addText(delta gjson.Result, wire pal.Wire) {
	// Reasoning shows that the model is at work, but is no part of its answer.
	adapt.Progress(wire, r.thoughts.add(delta))
	content := delta.Get("content")
	if content.IsArray() { // on some servers a list of parts, with reasoning among them
		content = content.Get(`#(type=="text")#.text`)
	}
	for _, piece := range content.Array() {
		adapt.Progress(wire, r.text.Add(piece))
	}
	if refusal := delta.Get("refusal"); refusal.Str != "" {
		r.refused = true
		adapt.Progress(wire, r.text.Add(refusal))
	}
}

// callOf can't trust the index alone: Ollama and Gemini have sent every call with index 0, or with none.
func (r *reply) callOf(piece gjson.Result) *openCall {
	index := piece.Get("index").Int()
	if open := r.byIndex[index]; open == nil || open.endedBy(piece) {
		r.byIndex[index] = &openCall{}
		r.calls = append(r.calls, r.byIndex[index])
	}
	return r.byIndex[index]
}

// add gives the new part of the arguments.
func (c *openCall) add(piece gjson.Result) string {
	c.id = cmp.Or(c.id, piece.Get("id").Str)
	c.name = cmp.Or(c.name, piece.Get("function.name").Str)
	if extra := piece.Get("extra_content"); extra.IsObject() {
		c.extra = json.RawMessage(extra.Raw)
	}
	return c.arguments.Add(piece.Get("function.arguments"))
}

func (c *openCall) endedBy(piece gjson.Result) bool {
	if piece.Get("function.name").Str == "" {
		return false
	}
	if id := piece.Get("id").Str; id != "" && c.id != "" && id != c.id {
		return true
	}
	return strings.HasPrefix(piece.Get("function.arguments").String(), "{") && gjson.Valid(c.arguments.String())
}

// stop takes only the reasons known to mean a complete reply.
func (r *reply) stop() string {
	if r.refused {
		return pal.StopRefusal
	}
	switch r.finish {
	case "stop", "tool_calls", "eos", "eos_token", "end_turn":
		return pal.StopEnd
	case "length", "model_length", "max_tokens":
		return pal.StopLength
	case "content_filter":
		return pal.StopRefusal
	}
	return r.finish
}
