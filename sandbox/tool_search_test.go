package sandbox_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

func TestSearchRootsAndGlobs(t *testing.T) {
	d := newDesk(t, layout{"a.go": "hit", "src/b.go": "hit", "src/c.md": "hit", "src/x/d.go": "hit", "bin": "hit\x00", ".gitignore": "*.log", "e.log": "hit"})
	v := d.view()
	for args, want := range map[sandbox.SearchFilesArgs]string{
		{}:                                 "a.go src/b.go src/c.md src/x/d.go",
		{Glob: "*.go"}:                     "a.go src/b.go src/x/d.go",
		{Glob: "!*.go"}:                    "src/c.md",
		{Glob: "!x/"}:                      "a.go src/b.go src/c.md",
		{Glob: "src/*.{go,md}"}:            "src/b.go src/c.md",
		{RootDir: "src", Glob: "x/*.go"}:   "src/x/d.go",
		{RootDir: "src", Glob: "src/*.go"}: "src/b.go",
		{RootDir: "e.log"}:                 "e.log",
	} {
		args.Pattern = "^hit$"
		result, err := v.SearchFiles(t.Context(), args)
		require.NoError(t, err)
		assert.Equal(t, strings.Fields(want), result.Paths, args)
	}
	d.fails(failure(v.SearchFiles(t.Context(), sandbox.SearchFilesArgs{Pattern: "f(x"})), fault.Usage, `f\(x`)
	d.fails(failure(v.SearchFiles(t.Context(), sandbox.SearchFilesArgs{})), fault.Usage, "empty")
}

func TestSearchAgreesWithMatchingEveryLine(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	some := func(most int, choices ...string) (joined string) {
		for range 1 + r.IntN(most) {
			joined += choices[r.IntN(len(choices))]
		}
		return joined
	}
	files := layout{}
	for i := range 6 {
		files[fmt.Sprint(i)] = some(60, "foo", "Foo", "bar", "é", "É", "世", "x", " ", "(", "\n", "\r\n")
	}
	d := newDesk(t, files)
	v := d.view()
	for range 400 {
		pattern := some(1, "", "", "(?i)", "^") +
			some(3, "foo", "oo", "Bar", "é", "世", "x?", "(foo|bar)", "(x|)", "o+", "(ar){0,2}", `\(`, `\b`, ".*", "[fb]", " ") + some(1, "", "", "$", "|bar")
		re, want := regexp.MustCompile(pattern), []sandbox.Match{}
		for i := range len(files) {
			number := 0
			for line := range strings.Lines(d.read(v, fmt.Sprint(i))) {
				if line, number = strings.TrimSuffix(line, "\n"), number+1; re.MatchString(line) {
					want = append(want, sandbox.Match{Path: fmt.Sprint(i), Line: number, Text: line})
				}
			}
		}
		require.Equal(t, want, d.search(v, pattern).Matches, pattern)
	}
}

func TestSearchFindsAWordOnEitherSideOfABufferEdge(t *testing.T) {
	files := layout{"one line": strings.Repeat("x", 600_000) + "needle"}
	for shift := range 8 {
		files[fmt.Sprint(shift)] = strings.Repeat("\n", 256<<10-shift) + "needle"
	}
	d := newDesk(t, files)
	assert.Len(t, d.search(d.view(), "needle").Paths, len(files))
}

func TestMatchingLearnsTheSecretsOfFilesThatDoNotMatch(t *testing.T) {
	secret := gibberish(3, 24)
	d := newDesk(t, layout{"a.ini": "password = \"" + secret + "\"\n", "b.txt": "login with " + secret + " please\n"})
	v := d.view()

	found, err := v.Matching(t.Context(), []string{"a.ini", "b.txt"}, "login")

	require.NoError(t, err)
	assert.Equal(t, []string{"b.txt"}, found)
	assert.NotContains(t, d.read(v, "b.txt"), secret)
}

func TestSearchIsNoOracleForASecret(t *testing.T) {
	// Whatever is asked, two workspaces that differ only in a secret must answer alike.
	token, other := madeUpToken(1), madeUpToken(2)
	answers := func(secret string) (counts []int) {
		d := newDesk(t, layout{"a": "key = " + secret + " # ours\n" + madeUpKey() + "\n"})
		v := d.view()
		for _, pattern := range []string{
			"key = ", "ours$", token, token[:5], token[4:9], "key = " + token[:5], "^key = ...." + token[4:5], "^key = ....[^" + token[4:5] + "]",
			"REDACTED|" + token[:6], "(?i)" + token[:7], "PRIVATE", gibberish(8, 64),
		} {
			result := d.search(v, pattern)
			assert.NotContains(t, fmt.Sprint(result), secret[4:10])
			counts = append(counts, len(result.Matches))
		}
		return counts
	}
	assert.Equal(t, []int{1, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0}, answers(token))
	assert.Equal(t, answers(token), answers(other))
}

// BenchmarkSearch searches Go's own source, in turns with ripgrep, and reports the ratio of their times.
func BenchmarkSearch(b *testing.B) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(b, err)
	if _, err := exec.LookPath("rg"); err != nil {
		b.Skip("ripgrep is not installed")
	}
	for _, c := range []struct{ name, pattern string }{
		{"literal", "ErrDeadlineExceeded"}, {"regex", `func \w+Handler\(`}, {"common", `sync\.Mutex`}, {"fold", "(?i)keepalive"},
	} {
		b.Run(c.name, func(b *testing.B) {
			d := newDesk(b, nil)
			d.opts.Root = filepath.Join(strings.TrimSpace(string(goroot)), "src")
			var ours, theirs time.Duration
			for b.Loop() {
				start := time.Now()
				found := d.search(d.view(), c.pattern)
				ours += time.Since(start)
				b.StopTimer()
				start = time.Now()
				lines, err := exec.Command("rg", "--no-config", "--hidden", "-n", c.pattern, d.opts.Root).Output()
				theirs += time.Since(start)
				require.NoError(b, err)
				require.Len(b, found.Matches, strings.Count(string(lines), "\n"))
				b.ReportMetric(float64(len(found.Paths)), "files")
				b.StartTimer()
			}
			b.ReportMetric(float64(ours)/float64(theirs), "x-ripgrep")
		})
	}
}
