package mock_test

import (
	"testing"

	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/mock"
	"github.com/stretchr/testify/assert"
)

func request(prompt string, rest ...pal.Entry) pal.Request {
	return pal.Request{Context: append([]pal.Entry{{Role: pal.User, Content: prompt}}, rest...)}
}

func file(path, content string) pal.Entry {
	return pal.Entry{Role: pal.User, Path: path, Content: content}
}

// answer is the reply's text, or the error and its hint.
func answer(t *testing.T, p pal.Provider, req pal.Request) string {
	resp, err := p.Call(t.Context(), req, pal.Wire{})
	var failure *pal.Error
	if err != nil && assert.ErrorAs(t, err, &failure) {
		return "error: " + failure.Message + "; " + failure.Hint
	}
	return resp.Text
}

func TestFirstUnusedMatchAnswersAndTheLastRepeats(t *testing.T) {
	p := mock.New([]mock.Reply{
		{Prompt: "go\n", Contains: "b.py", Text: "for b"}, {Prompt: "go", Text: "one"}, {Prompt: "go", Text: "two"},
		{Prompt: "find", Contains: "needle", Text: "found"},
	})
	for _, want := range []string{"one", "two", "two"} {
		assert.Equal(t, want, answer(t, p, request("go", file("a.py", ""))))
	}
	assert.Equal(t, "for b", answer(t, p, request("go", file("b.py", ""))))
	assert.Equal(t, "found", answer(t, p, request("find", file("a.py", "a needle"))))
	assert.Contains(t, answer(t, p, request("find", file("a.py", "hay"))), `no reply's "contains" text`)
	assert.Contains(t, answer(t, p, request("Go")), "--provider")
	assert.Contains(t, answer(t, p, pal.Request{}), "has no reply")
}

func TestAccentsMatchHoweverTheyAreSpelled(t *testing.T) {
	for script, typed := range map[string]string{"caf\u00e9": "cafe\u0301", "cafe\u0301": "caf\u00e9"} {
		p := mock.New([]mock.Reply{{Prompt: script, Contains: script, Text: "found"}})
		assert.Equal(t, "found", answer(t, p, request(typed)))
	}
}
