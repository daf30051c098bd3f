package scrub

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/b3ubot/b3ubot/pal"
)

func TestURLs(t *testing.T) {
	for text, want := range map[string]string{
		`Post "https://me:p@ss@host/v1?key=a&b=c#d": EOF`: `Post "https://host/v1?key=REDACTED&b=REDACTED": EOF`,
		"https://token@host/r.git@v1":                     "https://host/r.git@v1",
		"https://host?mail=me@host":                       "https://host?mail=REDACTED",
		"https://host/?bare":                              "https://host/?REDACTED",
		`to "/login?session=abc"`:                         `to "/login?session=REDACTED"`,
		"git@host:r.git, or what? Ask me@host":            "git@host:r.git, or what? Ask me@host",
	} {
		assert.Equal(t, want, URLs(text))
		assert.Equal(t, want, URLs(want))
	}
}

func TestAStandInKeyLeavesTextAlone(t *testing.T) {
	s := New(pal.Endpoint{Key: "ollama"}, nil)
	assert.Equal(t, "import ollama", s.Stored("import ollama"))
	assert.Equal(t, "bad key: REDACTED; run ollama serve", s.Message("bad key: ollama; run ollama serve"))
}

func TestAKeyGetsItsPlaceholderInEverySpelling(t *testing.T) {
	key := "made+up/" + "key=="
	s := New(pal.Endpoint{Key: key}, func(text string) (string, error) { return strings.ReplaceAll(text, key, "[1]"), nil })
	assert.Equal(t, "a [1]", s.Answer(pal.Response{Text: "a " + key}).Text)
	assert.Equal(t, "[1] [1]", s.Message(key+" made%2Bup%2Fkey%3D%3D"))
}

func TestJSONStaysValid(t *testing.T) {
	s := New(pal.Endpoint{}, func(text string) (string, error) {
		return strings.NewReplacer("a\nb", "[lines]", "12345", "[digits]").Replace(text), nil
	})
	for raw, want := range map[string]string{
		`{"z": "a\nb", "a": 1.10}`: `{"z": "[lines]", "a": 1.10}`,
		`["12345", 12345]`:         `["[digits]", "[digits]"]`,
		`{"cut": "123`:             `"{\"cut\": \"123"`,
	} {
		clean, err := s.JSON([]byte(raw))
		assert.NoError(t, err)
		assert.Equal(t, want, string(clean))
	}
}
