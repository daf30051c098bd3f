package openai

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"

	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/internal/adapt"
)

const responsesFormat = "openai-responses"

// savedItem is an item of a reply, kept to be sent back. A tool call is kept only as its place and id.
type savedItem struct {
	Item       json.RawMessage `json:"item,omitempty"`
	CallItemID string          `json:"call_item_id,omitempty"`
}

// readResponse builds the reply from finished items. The deltas only show progress.
func readResponse(req pal.Request, raw *http.Response, sendErr error, wire pal.Wire) (pal.Response, error) {
	whole, err := adapt.Stream(raw, sendErr, "output")
	if err != nil {
		return pal.Response{}, err
	}
	if whole != nil {
		return finishResponse(req, gjson.ParseBytes(whole), nil)
	}
	var output []gjson.Result
	var response gjson.Result
	_, err = adapt.ReadEvents(raw, ssestream.NewDecoder, func(event gjson.Result) bool {
		switch event.Get("type").Str {
		case "response.output_item.done":
			output = append(output, event.Get("item"))
		case "response.completed", "response.incomplete", "response.failed":
			response = event.Get("response")
			return true
		default:
			adapt.Progress(wire, event.Get("delta").Str)
		}
		return false
	})
	if err != nil {
		return pal.Response{}, err
	}
	return finishResponse(req, response, output)
}

func finishResponse(req pal.Request, response gjson.Result, output []gjson.Result) (pal.Response, error) {
	status := response.Get("status").Str
	switch {
	case status == "failed" || response.Get("error").IsObject():
		return pal.Response{}, adapt.NewFailure(0, []byte(cmp.Or(response.Get("error").String(), "it gave no reason")), nil)
	case status == "":
		return pal.Response{}, adapt.EndedEarly()
	}
	if listed := response.Get("output").Array(); len(listed) > len(output) { // a gateway may leave out the items' own events
		output = listed
	}
	text, refused := answerOf(output)
	stop := stopOf(status, response.Get("incomplete_details.reason").Str)
	if refused {
		stop = pal.StopRefusal
	}
	return adapt.Finish(req, text, callsOf(output), stop, usageOf(response.Get("usage"), "input_tokens", "output_tokens")), nil
}

func stopOf(status, reason string) string {
	switch {
	case status == "completed":
		return pal.StopEnd
	case reason == "max_output_tokens":
		return pal.StopLength
	case reason == "content_filter":
		return pal.StopRefusal
	}
	return cmp.Or(reason, status)
}

// answerOf leaves out a model's commentary on its work, if it also gave a final answer.
func answerOf(output []gjson.Result) (text string, refused bool) {
	hasFinal := slices.ContainsFunc(output, func(item gjson.Result) bool { return item.Get("phase").Str == "final_answer" })
	var messages []string
	for _, item := range output {
		if item.Get("type").Str != "message" || hasFinal && item.Get("phase").Str == "commentary" {
			continue
		}
		var message strings.Builder
		for _, part := range item.Get("content").Array() {
			message.WriteString(part.Get("text").Str + part.Get("refusal").Str)
			refused = refused || part.Get("type").Str == "refusal"
		}
		messages = append(messages, message.String())
	}
	return adapt.Join(messages...), refused
}

func callsOf(output []gjson.Result) (calls []adapt.Call) {
	for _, item := range output {
		if item.Get("type").Str == "function_call" {
			calls = append(calls, adapt.Call{ID: item.Get("call_id").Str, Name: item.Get("name").Str, Arguments: []byte(item.Get("arguments").String())})
		}
	}
	if len(calls) > 0 {
		calls[0].State = responseState(output)
	}
	return calls
}

// responseState is nil if some reasoning came as a bare id. The service would look
// for that in a store that it was told not to keep, and the items after it depend on it.
func responseState(output []gjson.Result) *pal.State {
	var saved []savedItem
	for _, item := range output {
		switch kind := item.Get("type").Str; {
		case kind == "function_call":
			saved = append(saved, savedItem{CallItemID: item.Get("id").Str})
		case kind == "reasoning" && item.Get("encrypted_content").Str == "" && !item.Get("content.0").Exists():
			return nil
		default:
			saved = append(saved, savedItem{Item: json.RawMessage(item.Raw)})
		}
	}
	return adapt.NewState(responsesFormat, saved)
}
