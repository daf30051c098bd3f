package reply

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	greet      = "def greet(name):\n    return f\"Hello, {name}!\"\n"
	documented = "def greet(name):\n    \"\"\"Greet.\"\"\"\n    return f\"Hello, {name}!\"\n"
	long       = "a = 1\nb = 2\nc = 3\nd = 4\ne = 5\nf = 6\n"
	readme     = "# Tool\n\nInstall:\n\n```sh\nmake\n```\n\nRun:\n\n```\ntool\n```\n"
	twoFences  = "```sh\nmake\n```\nthen\n```sh\ntool\n```\n"
)

func TestWhole(t *testing.T) {
	for name, c := range map[string]struct{ old, text, want string }{
		"bare":                       {"a\n", "b", "b\n"},
		"fenced":                     {"a\n", "\n```python\nb\n```\n\n", "b\n"},
		"tildes and CRLF":            {"a\n", "~~~\r\nb\r\n~~~\r\n", "b\n"},
		"fences inside":              {readme, "```markdown\n" + readme + "```", readme},
		"a longer fence outside":     {"a\n", "````\n```\nopen\n````", "```\nopen\n"},
		"two fences, none enclosing": {"a\n", twoFences, twoFences},
		"the file is one fence":      {"```\na\n```\n", "```\nb\n```\n", "```\nb\n```\n"},
		"and is fenced again":        {"```\na\n```\n", "```\n```\nb\n```\n```\n", "```\nb\n```\n"},
		"a thought":                  {"x=1\n", "<think>hm</think>\nx=2\n", "x=2\n"},
		"a tag in mid-file":          {"x=1\n", "x=2\n<think>hm</think>\n", "x=2\n<think>hm</think>\n"},
		"the file opens with one":    {"<think>a</think>\nx\n", "<think>b</think>\nx\n", "<think>b</think>\nx\n"},
		"a new README":               {"", readme, readme},
	} {
		file, ok := Whole("README", c.text, c.old)
		assert.True(t, ok, name)
		assert.Equal(t, c.want, file.Content, name)
	}
}

func TestVersion(t *testing.T) {
	half := long[:len(long)/2]
	for name, c := range map[string]struct {
		old, text string
		want      File
	}{
		"bare":                   {greet, documented, File{Content: documented}},
		"fenced":                 {greet, "```py\n" + documented + "```", File{Content: documented}},
		"fenced, with words":     {greet, "Here:\n```py\n" + documented + "```\nDone.", File{documented, "Here:\n\nDone."}},
		"half of the lines":      {long, half + "g = 7\n", File{Content: half + "g = 7\n"}},
		"half of the words":      {"x = 1\n", "x = 2", File{Content: "x = 2\n"}},
		"a README":               {readme, readme + "More.\n", File{Content: readme + "More.\n"}},
		"a README, with words":   {readme, "Here:\n```md\n" + readme + "More.\n```", File{readme + "More.\n", "Here:"}},
		"a README's first fence": {"# Tool\nIt works.\n", "# Tool\nIt works.\n```\nmake\n```\n", File{Content: "# Tool\nIt works.\n```\nmake\n```\n"}},
		"a new file in a fence":  {"", "```\nx\n```", File{Content: "x\n"}},
	} {
		got, ok := Version(c.text, c.old)
		assert.True(t, ok, name)
		assert.Equal(t, c.want, got, name)
	}
}

func TestAnswersAreNoVersion(t *testing.T) {
	for name, c := range map[string]struct{ old, text string }{
		"a refusal":               {greet, "I can't help with that"},
		"a refusal to create":     {"", "I can't help with that"},
		"a refusal in its words":  {"help with\n", "I can't help with that"},
		"a description":           {greet, "The function greet takes a name and will return Hello, name."},
		"a sentence that quotes":  {"x = 1\n", "The file sets x = 1 and nothing else."},
		"less than half":          {long, "a = 1\nb = 2\ng = 7\n"},
		"an excerpt":              {long, "This part sets four:\n```\n" + long[:24] + "```\n"},
		"a walk through the file": {long, "First:\n```py\n" + long[:18] + "```\nThen:\n```py\n" + long[18:] + "```\n"},
		"an unclosed fence":       {long, "```py\n" + long},
		"an empty fence":          {greet, "```\n```"},
		"a diff":                  {long, "```diff\n-" + strings.ReplaceAll(long, "\n", "\n ") + "\n+a = 2\n```"},
	} {
		_, ok := Version(c.text, c.old)
		assert.False(t, ok, name)
	}
}
