package elision

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// code is distinct lines, numbered from first to last.
func code(first, last int) string {
	var text strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintf(&text, "    value_%d = compute(%d)\n", n, n)
	}
	return text.String()
}

// drops are three ways for a placeholder to stand in for part of code(1, 40).
func drops(placeholder string) []string {
	line := "    " + placeholder + "\n"
	return []string{
		code(1, 9) + code(100, 100) + "\n" + line,          // the last 30 lines, after a changed one
		code(1, 20) + line + code(24, 39) + code(100, 100), // a body of 3 lines
		line + "\n" + code(100, 111) + "\n" + code(21, 40), // the first 20, beside 12 new ones
	}
}

// catchRate logs, by language, how many of a labelled set's drops are found.
func catchRate(t *testing.T, name string) float64 {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	caught, total := map[string]int{}, map[string]int{}
	for line := range strings.Lines(string(data)) {
		ext, placeholder, _ := strings.Cut(strings.TrimSpace(line), " ")
		if ext == "#" {
			continue
		}
		for shape, after := range drops(placeholder) {
			total[ext]++
			total["all"]++
			if _, found := Find("file."+ext, code(1, 40), after); found {
				caught[ext]++
				caught["all"]++
			} else {
				t.Logf("missed in shape %d: %s", shape+1, strings.TrimSpace(line))
			}
		}
	}
	for _, ext := range slices.Sorted(maps.Keys(total)) {
		t.Logf("%-5s %d of %d", ext, caught[ext], total[ext])
	}
	return float64(caught["all"]) / float64(total["all"])
}

func TestCatchRateOnTheTuningSet(t *testing.T) {
	assert.GreaterOrEqual(t, catchRate(t, "tuning.txt"), 0.95)
}

func TestHonestChangesPass(t *testing.T) {
	const comment = "// ... rest unchanged\n"
	for name, c := range map[string]struct{ path, before, after string }{
		"the file held it":  {"a.go", code(1, 40) + comment, code(1, 5) + comment},
		"it holds one more": {"a.go", code(1, 40) + comment, code(1, 20) + comment + code(24, 40) + comment},
		"nothing is gone":   {"a.go", code(1, 40), code(1, 40) + comment},
		"a new file":        {"a.go", "", comment},
		"Python's body":     {"a.py", code(1, 40), code(1, 5) + "def f():\n    ...\n"},
		"a doctest":         {"a.py", code(1, 40), code(1, 5) + ">>> if x:\n...     other(code)\n"},
		"a spread":          {"a.js", code(1, 40), code(1, 5) + "  ...rest,\n  ...existing\n"},
		"a string":          {"a.go", code(1, 40), code(1, 5) + "print(\"a // ... rest unchanged\")\n"},
		"a comment on code": {"a.go", code(1, 40), code(1, 5) + "// If it is empty, the rest of the list is unchanged.\n"},
		"a plain deletion":  {"a.go", code(1, 40), code(1, 2)},
		"a spread of more":  {"a.ts", code(1, 40), code(1, 5) + "  ...(options as Options).json,\n"},
		"a heading":         {"a.md", code(1, 40), code(1, 5) + "### Further imports\n" + code(100, 101)},
		"about a new line":  {"a.js", code(1, 40), code(1, 5) + "// Skip the check and parse the body as is\n" + code(100, 100)},
		"far from the loss": {"a.go", code(1, 40), code(1, 5) + "// other fields\n" + code(6, 20)},
	} {
		line, found := Find(c.path, c.before, c.after)
		assert.False(t, found, "%s: %s", name, line)
	}
}

func TestAVagueLineBelongsToANewExample(t *testing.T) {
	for path, marks := range map[string][2]string{"a.md": {"```go\n", "```\n"}, "a.pm": {"=head1 SYNOPSIS\n", "=cut\n"}} {
		example := func(body string) string { return code(50, 51) + marks[0] + body + marks[1] + code(60, 61) }
		for after, want := range map[string]bool{
			example("start()\n...\n"):                      false,
			example("...\n"):                               true,
			example(code(1, 1) + "start()\n...\n"):         true,
			example("start()\n// ... rest unchanged\n"):    true,
			code(50, 51) + "start()\n...\n" + code(60, 61): true,
		} {
			_, found := Find(path, example(code(1, 20)), after)
			assert.Equal(t, want, found, after)
		}
	}
}

func TestASecondCopyIsFoundIfMuchIsLost(t *testing.T) {
	const comment = "// ... rest unchanged\n"
	line, found := Find("a.go", comment+code(1, 40), comment+code(1, 5)+comment)
	assert.True(t, found)
	assert.Equal(t, strings.TrimSpace(comment), line)
}

func TestAnEditMayRepeatWhatTheFileHolds(t *testing.T) {
	const comment = "// ... rest unchanged\n"
	for file, want := range map[string]bool{code(1, 9): true, code(1, 9) + comment: false} {
		_, found := FindInEdit("a.go", code(1, 3), comment, func() string { return file })
		assert.Equal(t, want, found)
	}
}

func BenchmarkFind(b *testing.B) {
	source, err := os.ReadFile("elision.go")
	require.NoError(b, err)
	text := strings.Repeat(string(source), 100)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Find("a.go", text, text)
	}
}

func TestCatchRateOnTheHeldOutSet(t *testing.T) {
	assert.GreaterOrEqual(t, catchRate(t, "heldout.txt"), 0.75)
}
