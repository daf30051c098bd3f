//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/dev/testserver"
)

// storedByARelease puts in the user's trail a record that an earlier release wrote, and gives its path.
func (u *user) storedByARelease(sample string) string {
	u.t.Helper()
	paths, err := filepath.Glob(filepath.Join(repository, "testdata", "formats", "trail", "v1-unfinished", sample, "*.json"))
	require.NoError(u.t, err)
	require.Len(u.t, paths, 1)
	record, err := os.ReadFile(paths[0])
	require.NoError(u.t, err)
	moved := strings.ReplaceAll(string(record), "/home/me/app", u.dir)
	require.NoError(u.t, os.MkdirAll(filepath.Join(u.home, "runs"), 0o700))
	stored := filepath.Join(u.home, "runs", filepath.Base(paths[0]))
	require.NoError(u.t, os.WriteFile(stored, []byte(moved), 0o600))
	return stored
}

// In the sample, a.txt passed in its second round, and the budget ended before the third of b.txt.
func TestAReleasedMigrationResumesWithoutPayingAgain(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"a.txt": "old\n", "b.txt": "old\n", "AGENTS.md": "Be brief.\n"})
	u.needCommands()
	u.storedByARelease("migrate")
	server := u.says("openai", writeBlock("b.txt", "good b\n"))

	out := u.run(0, "resume", "--yes")

	assert.Len(t, server.Requests(), 1)
	assert.Contains(t, lastLine(out.stderr), "4 answers reused")
	assert.Equal(t, []string{"good a\n", "good b\n"}, []string{u.read("a.txt"), u.read("b.txt")})
}

// In the sample, the model searched, read and wrote, and the budget ended before its last word.
func TestAReleasedToolLoopResumesWithoutPayingAgain(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"a.txt": "old\n"})
	u.storedByARelease("ask")
	server := u.use("openai", testserver.Start(reply{Text: "Done."}))

	u.run(0, "resume", "--yes")

	assert.Len(t, server.Requests(), 1)
	assert.Equal(t, "new\n", u.read("a.txt"))
}

const usesFix = `steps:
  - use: {recipe: fix, with: {file: a.txt, intent: Go, check: grep -q good a.txt}}
  - call: Last
  - write:
`

// In the samples, one from each release, fix passed in its second round, and the budget ended before the last call.
func TestAReleasedRunThatUsedABuiltInResumesWithoutPayingAgain(t *testing.T) {
	t.Parallel()
	for _, sample := range []string{"uses-fix", "uses-fix-second"} {
		parallel(t, sample, func(t *testing.T) {
			u := newUser(t, files{"a.txt": "old\n", "AGENTS.md": "Be brief.\n", "mine.yaml": usesFix})
			u.needCommands()
			u.storedByARelease(sample)
			server := u.use("openai", testserver.Start(reply{Status: 400}, reply{Text: "Done."}))

			u.run(1, "resume", "--yes")
			u.run(0, "resume", "--yes") // its parent's record lists the version of fix

			assert.Len(t, server.Requests(), 2)
			assert.Equal(t, "good\n", u.read("a.txt"))
			require.Len(t, u.lastRecord().Used, 1)
			assert.Equal(t, "fix", u.lastRecord().Used[0].Name)
		})
	}
}

func TestAReleasedRecordReplays(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"a.txt": "old\n", "b.txt": "old\n", "AGENTS.md": "Be brief.\n", "mine.yaml": usesFix})
	u.needCommands()
	migrate := []string{"run", "migrate", "--file", "a.txt", "--intent", "Make it good", "--check", `grep -q good "$FILE"`, "--mock", u.storedByARelease("migrate")}

	assert.Contains(t, u.run(0, append(migrate, "--dry-run")...).stdout, "+good a")
	assert.Contains(t, u.run(1, "run", "./mine.yaml", "--mock", u.storedByARelease("uses-fix")).stderr, `no reply for "Last"`)
	assert.Contains(t, u.run(0, append(migrate, "--match", "absent")...).stdout, "No file is left", "a newer input gets today's recipe")
}

func TestADoubtIsFlaggedWhenTheBudgetLeavesNoCallToAskAboutIt(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"a.py": "def f():\n    return 1\n"})
	const documented = "def f():\n    'Give one.'\n    return 1\n"
	server := u.says("openai", "Here:\n```py\n"+documented+"```\nDone.")

	out := u.run(0, "ask", "a.py", "Add a docstring", "--max-calls", "1", "--yes", "--json")

	assert.Len(t, server.Requests(), 1)
	assert.Equal(t, documented, u.read("a.py"))
	assert.Contains(t, out.stdout, "also has words")
}

func TestReviewPrintsEachFindingByItself(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"a.txt": "old\n"})
	u.git("init", "-q")
	u.git("add", ".")
	u.git("commit", "-qm", "Start")
	u.write("a.txt", "new\n")
	const finding = `{"file": "a.txt", "line": 1, "severity": "minor", "message": %q}`
	u.says("openai", fmt.Sprintf(`{"findings": [`+finding+`, `+finding+`]}`, "One.", "Two."))

	var report struct{ Printed []string }
	require.NoError(t, json.Unmarshal([]byte(u.run(0, "run", "review", "--base", "HEAD", "--json").stdout), &report))

	assert.Equal(t, []string{"a.txt:1: minor: One.", "a.txt:1: minor: Two."}, report.Printed)
}
