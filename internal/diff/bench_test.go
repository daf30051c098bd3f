package diff

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// thousandEdits writes 100,000 lines to "old", and the same with 1,000 edits to "new".
func thousandEdits(t testing.TB) (dir string) {
	rng := rand.New(rand.NewPCG(5, 5))
	lines, dir := sourceLike(rng, 100_000), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "old"), []byte(strings.Join(lines, "")), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "new"), []byte(strings.Join(edited(rng, lines, 1000), "")), 0o600))
	return dir
}

func ourPatch(t testing.TB, dir string) string {
	before, err := os.ReadFile(filepath.Join(dir, "old"))
	require.NoError(t, err)
	after, err := os.ReadFile(filepath.Join(dir, "new"))
	require.NoError(t, err)
	return Unified(File{Path: "f", Op: "modify", Old: string(before), New: string(after)})
}

func gitPatch(t testing.TB, dir string) string {
	out, err := git(t, dir, "diff", "--no-index", "old", "new").Output()
	require.ErrorAs(t, err, new(*exec.ExitError)) // the files differ
	return string(out)
}

func changedLines(patch string) float64 {
	const headers = 2
	return float64(strings.Count(patch, "\n+") + strings.Count(patch, "\n-") - headers)
}

func TestNoMoreLinesThanGit(t *testing.T) {
	dir := thousandEdits(t)
	assert.LessOrEqual(t, changedLines(ourPatch(t, dir)), changedLines(gitPatch(t, dir)))
}

// BenchmarkBesideGit has each side read both files and print the patch.
func BenchmarkBesideGit(b *testing.B) {
	dir := thousandEdits(b)
	var ours, theirs time.Duration
	var ourText, gitText string
	for b.Loop() {
		start := time.Now()
		ourText = ourPatch(b, dir)
		middle := time.Now()
		gitText = gitPatch(b, dir)
		ours, theirs = ours+middle.Sub(start), theirs+time.Since(middle)
	}
	b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
	b.ReportMetric(float64(theirs)/float64(b.N), "git-ns/op")
	b.ReportMetric(float64(ours)/float64(theirs), "x-git")
	b.ReportMetric(changedLines(ourText), "lines")
	b.ReportMetric(changedLines(gitText), "git-lines")
}

// BenchmarkWorstCases runs each at two sizes, to show that ten times the lines take about ten times as long.
func BenchmarkWorstCases(b *testing.B) {
	for _, n := range []int{20_000, 200_000} {
		rng := rand.New(rand.NewPCG(6, 6))
		shuffled := distinctLines(n, "")
		rng.Shuffle(n, func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		for _, c := range []struct {
			name          string
			before, after []string
		}{
			{"rewrite", distinctLines(n, "a"), distinctLines(n, "b")},
			{"shuffled", distinctLines(n, ""), shuffled},
			{"two-kinds", randomLines(rng, n, 2), randomLines(rng, n, 2)},
			{"fifty-kinds", randomLines(rng, n, 50), randomLines(rng, n, 50)},
			{"periodic", slices.Repeat([]string{"a", "b"}, n/2), slices.Repeat([]string{"a", "a", "b", "b"}, n/4)},
			{"halved", slices.Repeat([]string{"a", "b"}, n/2), slices.Repeat([]string{"a"}, n/4)},
		} {
			b.Run(c.name+"/"+strconv.Itoa(n), func(b *testing.B) {
				for b.Loop() {
					Edits(c.before, c.after)
				}
			})
		}
	}
}
