package elision

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPlaceholderNeedsALossAtItsPlace(t *testing.T) {
	const (
		plain  = "\nThe same code as above, except `links` is enabled:\n\n"
		linked = "\nThe same code as above, except [`links`] is enabled:\n\n"
		rest   = "\nThe rest of the file is unchanged.\n\n"
		marked = "<!-- ... rest unchanged -->\n"
	)
	for name, c := range map[string]struct {
		before, after string
		want          bool
	}{
		"dots become a comment, and another fence is named": {
			"```\n" + code(1, 2) + "...\n```\n" + code(3, 4), "```go\n" + code(1, 2) + "// ...\n```\n" + code(3, 4), false},
		"and code goes with the dots": {code(1, 9) + "...\n", code(1, 2) + "// ...\n", true},
		"a reworded line":             {code(1, 2) + plain + code(3, 40), code(1, 2) + linked + code(3, 9), false},
		"and code goes with it":       {code(1, 2) + plain + code(3, 9), code(1, 2) + linked + code(5, 9), true},
		"a vague line turns plain":    {code(1, 2) + "...\n" + code(3, 4), code(1, 2) + marked + code(100, 109), true},
		"a sentence in a new text":    {code(1, 3), code(1, 1) + code(100, 130) + plain + code(131, 160), false},
		"a sentence for lost text":    {code(1, 9), code(1, 1) + code(100, 130) + rest, true},
		"a comment in a new text":     {code(1, 3), code(1, 1) + code(100, 130) + marked + code(131, 160), true},
	} {
		_, found := Find("a.md", c.before, c.after)
		assert.Equal(t, c.want, found, name)
	}
}

func TestLinesThatOnlyLookLikePlaceholders(t *testing.T) {
	grown := code(100, 109)
	for name, c := range map[string]struct {
		path, lost, added string
		want              bool
	}{
		"a sample in a comment":  {"a.rb", code(2, 3), "#\n#     # The rest of your code goes here...\n#\n" + grown, false},
		"one between comments":   {"a.js", code(2, 3), "// Helpers\n// ... existing code ...\n// New helper\n" + grown, true},
		"one in a list":          {"a.md", code(2, 6), "* One\n* ...\n* Two\n", true},
		"a type's spread":        {"a.ts", code(2, 3), "...infer Rest,\n", false},
		"a parameter's":          {"a.ts", code(2, 3), "...args: any[]\n", false},
		"a list's":               {"a.ts", code(2, 3), "[...all, next],\n", false},
		"a spread that isn't":    {"a.js", code(2, 4), "...rest, unchanged\n", true},
		"a reworded comment":     {"a.rs", "/// Lines with only spaces\n/// get no indent:\n", "/// Lines with only spaces are kept unchanged:\n", false},
		"one for a comment":      {"a.go", "// Copyright.\n// See the license.\n", "// (license header unchanged)\n", true},
		"one for directives":     {"a.h", "#define A 1\n#define B 2\n", "// ...\n", true},
		"one in a growing fence": {"a.md", "```\n" + code(2, 4) + "```\n", "```\n" + grown + "# ... other steps unchanged ...\n```\n", true},
		"one for a single line":  {"a.md", "\nA long paragraph.\n\n", "\nThe rest of this section is unchanged.\n\n", true},
	} {
		_, found := Find(c.path, code(1, 1)+c.lost+code(20, 21), code(1, 1)+c.added+code(20, 21))
		assert.Equal(t, c.want, found, name)
	}
}
