package openai

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/b3ubot/b3ubot/internal/dev/testserver"
	"github.com/b3ubot/b3ubot/pal"
	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readEvents(events ...string) (pal.Response, error) {
	body := "data: " + strings.Join(events, "\r\n\r\ndata: ") + "\r\n\r\n"
	return readChat(pal.Request{}, &http.Response{Body: io.NopCloser(strings.NewReader(body))}, nil, pal.Wire{})
}

func delta(fields string) string  { return `{"choices":[{"delta":{` + fields + `}}],"error":null}` }
func finish(reason string) string { return `{"choices":[{"finish_reason":"` + reason + `"}]}` }

func TestToolCallsAsServersStreamThem(t *testing.T) {
	const one, two = `"function":{"name":"a","arguments":"{\"n\":1}"}`, `"function":{"name":"b","arguments":"{\"n\":2}"}`
	for name, pieces := range map[string][]string{
		"index 0 for both":    {`"index":0,"id":"x",` + one, `"index":0,"id":"y",` + two},
		"no index and no id":  {one, two},
		"arguments as object": {`"function":{"name":"a","arguments":{"n":1}}`, two},
		"interleaved": {
			`"index":0,"id":"x","function":{"name":"a","arguments":"{\"n\""}`, `"index":1,"id":"y","function":{"name":"b"}`,
			`"index":0,"function":{"arguments":":1}"}`, `"index":1,"function":{"arguments":"{\"n\":2}"}`,
		},
		"name in every piece": {`"id":"x","function":{"name":"a","arguments":"{\"n\":"}`, `"id":"x","function":{"name":"a","arguments":"1}"}`, `"index":1,` + two},
	} {
		var events []string
		for _, piece := range pieces {
			events = append(events, delta(`"tool_calls":[{`+piece+`}]`))
		}
		resp, err := readEvents(append(events, finish("stop"))...)
		require.NoError(t, err, name)
		require.Len(t, resp.ToolCalls, 2, name)
		a, b := resp.ToolCalls[0], resp.ToolCalls[1]
		assert.Equal(t, `a{"n":1}b{"n":2}`, a.Name+string(a.Arguments)+b.Name+string(b.Arguments), name)
		assert.NotEqual(t, a.ID, b.ID, name)
	}
}

func TestOnlyKnownReasonsMeanComplete(t *testing.T) {
	for reason, want := range map[string]string{
		"stop": pal.StopEnd, "length": pal.StopLength, "content_filter": pal.StopRefusal, "abort": "abort", "error": "error", "repetition": "repetition",
		"STOP": pal.StopEnd, "MAX_TOKENS": pal.StopLength, "SAFETY": "safety",
	} {
		resp, err := readEvents(delta(`"content":"x"`), finish(reason), finish("stop"), "[DONE]")
		require.NoError(t, err)
		assert.Equal(t, want, resp.Stop)
	}
}

func TestContentInParts(t *testing.T) {
	resp, err := readEvents(delta(`"content":[{"type":"thinking","text":"hm"},{"type":"text","text":"x \ud83d\ude00"}]`), finish("stop"))
	require.NoError(t, err)
	assert.Equal(t, "x 😀", resp.Text)
}

func TestAGarbledEventIsNeverSkipped(t *testing.T) {
	_, err := readEvents(delta(`"content":"a"`), `{"choices":[{"delta":{"content":"b`, finish("stop"))
	assert.ErrorContains(t, err, "not valid JSON")
}

// The SDK's own accumulator is the reference, for this reader and for the test server alike.
func TestReaderAgreesWithTheSDK(t *testing.T) {
	server := testserver.Start(testserver.Reply{Text: strings.Repeat("é\"\n", 99), InputTokens: 9, ToolCalls: []testserver.ToolCall{{Name: "a", Arguments: `{"path":"x y.go"}`}}})
	defer server.Close()
	service := sdk.NewChatCompletionService(option.WithBaseURL(server.URL))
	stream := service.NewStreaming(t.Context(), sdk.ChatCompletionNewParams{})
	var want sdk.ChatCompletionAccumulator
	for stream.Next() {
		require.True(t, want.AddChunk(stream.Current()))
	}
	got, err := New(Options{BaseURL: server.URL}).Call(t.Context(), pal.Request{}, pal.Wire{HTTP: &http.Client{}})
	require.NoError(t, errors.Join(err, stream.Err()))
	assert.Equal(t, want.Choices[0].Message.Content, got.Text)
	assert.Equal(t, json.RawMessage(want.Choices[0].Message.ToolCalls[0].Function.Arguments), got.ToolCalls[0].Arguments)
	assert.Equal(t, &pal.Usage{InputTokens: int(want.Usage.PromptTokens), OutputTokens: int(want.Usage.CompletionTokens)}, got.Usage)
}

func TestAnEmojiSplitBetweenChunks(t *testing.T) {
	arguments := func(piece string) string {
		return delta(`"tool_calls":[{"function":{"name":"a","arguments":"` + piece + `"}}]`)
	}
	resp, err := readEvents(delta(`"content":"a\ud83d"`), delta(`"content":""`), delta(`"content":"\ude00\uD83D"`), delta(`"content":"\uDE01 \\ud83d"`),
		arguments(`{\"s\":\"\ud83d`), arguments(`\ude00\"}`), finish("stop"))
	require.NoError(t, err)
	assert.Equal(t, `a😀😁 \ud83d`, resp.Text)
	assert.Equal(t, `{"s":"😀"}`, string(resp.ToolCalls[0].Arguments))
}

func TestDoneStandsInForAFinishReason(t *testing.T) {
	resp, err := readEvents(delta(`"content":"x"`), "[DONE]")
	require.NoError(t, err)
	assert.Equal(t, pal.StopEnd, resp.Stop)
	for _, events := range [][]string{{delta(`"content":"x"`)}, {delta(`"role":"assistant"`), "[DONE]"}} {
		_, err = readEvents(events...)
		assert.ErrorContains(t, err, "broke off")
	}
}

func TestArgumentsThatAreEncodedTwice(t *testing.T) {
	resp, err := readEvents(delta(`"tool_calls":[{"function":{"name":"a","arguments":"\"{\\\"n\\\":1}\""}}]`), finish("tool_calls"))
	require.NoError(t, err)
	assert.Equal(t, `{"n":1}`, string(resp.ToolCalls[0].Arguments))
}
