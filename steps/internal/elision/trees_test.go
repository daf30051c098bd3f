package elision

import (
	"hash/fnv"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var languages = map[string]string{
	".go": "Go", ".py": "Python", ".js": "JavaScript", ".ts": "JavaScript", ".h": "C", ".c": "C", ".rs": "Rust",
	".pm": "Perl", ".sh": "shell", ".md": "Markdown", ".yml": "YAML", ".yaml": "YAML",
}

const regionsPerFile = 5

type source struct {
	path     string // relative to its tree
	language string
	lines    []string
	random   *rand.Rand // seeded by the content
}

type alarms struct{ changes, flagged int }

type measurement struct {
	t      *testing.T
	counts map[string]alarms
}

func (m measurement) add(kind string, file source, before []string) {
	line, found := Find(file.path, strings.Join(before, ""), strings.Join(file.lines, ""))
	if found {
		m.t.Logf("flagged (%s): %s: %s", kind, file.path, line)
	}
	for _, key := range []string{"all", "kind " + kind, "language " + file.language} {
		count := m.counts[key]
		if count.changes++; found {
			count.flagged++
		}
		m.counts[key] = count
	}
}

// TestFalseAlarmsOnRealTrees takes real files as the honest results of changes.
// What stood before is the same path in an earlier tree (a revision), the file
// with a stretch from its neighbour in place of one of its own (a region), or
// that neighbour (a rewrite). Pure insertions are not made: they can't be flagged.
func TestFalseAlarmsOnRealTrees(t *testing.T) {
	trees := filepath.SplitList(os.Getenv("B3UBOT_TEST_TREES"))
	if len(trees) == 0 {
		t.Skip("set B3UBOT_TEST_TREES to source folders, separated as in PATH")
	}
	m := measurement{t, map[string]alarms{}}
	neighbours, editions := map[string][]string{}, map[string][]string{}
	eachSource(t, trees, func(file source) {
		if earlier := editions[file.path]; earlier != nil {
			m.add("revision", file, earlier)
		}
		if other := neighbours[file.language]; other != nil {
			for range regionsPerFile {
				from, to := stretch(file.random, len(file.lines), 40)
				otherFrom, otherTo := stretch(file.random, len(other), 80)
				m.add("region", file, slices.Concat(file.lines[:from], other[otherFrom:otherTo], file.lines[to:]))
			}
			m.add("rewrite", file, other)
		}
		neighbours[file.language], editions[file.path] = file.lines, file.lines
	})
	for _, key := range slices.Sorted(maps.Keys(m.counts)) {
		t.Logf("%-20s %d of %d", key, m.counts[key].flagged, m.counts[key].changes)
	}
	all := m.counts["all"]
	require.NotZero(t, all.changes)
	assert.LessOrEqual(t, all.flagged*1000, all.changes)
}

// stretch picks 1 to most of n lines.
func stretch(random *rand.Rand, n, most int) (from, to int) {
	from = random.IntN(n)
	return from, min(n, from+1+random.IntN(most))
}

// eachSource visits each distinct source file of 20 lines to 64 KiB.
func eachSource(t *testing.T, trees []string, visit func(source)) {
	seen := map[uint64]bool{}
	for _, tree := range trees {
		require.NoError(t, filepath.WalkDir(tree, func(path string, entry fs.DirEntry, err error) error {
			language := languages[filepath.Ext(path)]
			if err != nil || language == "" || !entry.Type().IsRegular() {
				return err
			}
			data, err := os.ReadFile(path)
			hash := fnv.New64()
			hash.Write(data)
			if lines := slices.Collect(strings.Lines(string(data))); len(lines) >= 20 && len(data) <= 64<<10 && !seen[hash.Sum64()] {
				seen[hash.Sum64()] = true
				visit(source{strings.TrimPrefix(path, tree), language, lines, rand.New(rand.NewPCG(hash.Sum64(), 1))})
			}
			return err
		}))
	}
}
