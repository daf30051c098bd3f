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

func TestNewTextMayShortenItsOwnSamples(t *testing.T) {
	sample := func(mark, gap string) string { return mark + code(100, 110) + gap + code(111, 120) + mark }
	for name, c := range map[string]struct {
		path, after string
		want        bool
	}{
		"in a fence":               {"a.md", sample("```\n", "(some content omitted...)\n"), false},
		"in a docstring":           {"a.py", sample("\"\"\"\n", "// ...snip... //\n"), false},
		"in code":                  {"a.py", sample("", "# ...snip...\n"), true},
		"for the rest of the file": {"a.md", sample("```\n", "# ... rest of the file unchanged\n"), true},
		"amid a comment":           {"a.c", sample("", "/*\n*\n* ...other fields...\n*\n*/\n"), false},
		"and so on":                {"a.md", sample("", "# ... etc. ...\n"), false},
		"a type's spread":          {"a.ts", "...infer Rest,\n", false},
		"a parameter's":            {"a.ts", "...args: any[]\n", false},
		"a list's":                 {"a.ts", "[...all, next],\n", false},
		"a sentence for two lines": {"a.md", "\nSame as above.\n\n", true},
		"a sentence for one":       {"a.md", code(2, 2) + "\nSame as above.\n\n", false},
	} {
		_, found := Find(c.path, code(1, 4), code(1, 1)+c.after+code(4, 4))
		assert.Equal(t, c.want, found, name)
	}
}

func TestAVagueCommentMayRewordAnother(t *testing.T) {
	after := code(1, 2) + "/// Blank lines are kept unchanged:\n" + code(8, 9)
	for lost, want := range map[string]bool{"/// Blank lines\n/// get no indent:\n": false, code(3, 4): true} {
		_, found := Find("a.rs", code(1, 2)+lost+code(8, 9), after)
		assert.Equal(t, want, found, lost)
	}
}
