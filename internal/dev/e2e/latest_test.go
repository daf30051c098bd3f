//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABareApplyPassesOverADryRunThatWasTakenUp(t *testing.T) {
	t.Parallel()
	const nothing = "there is nothing to apply"
	parallel(t, "by a resume that wrote", func(t *testing.T) {
		u, _ := withLimits(t, 4)
		sample := u.report(0, raiseLimits("--sample", "2")...).RunID
		u.run(0, "resume", "--yes")
		assert.Contains(t, u.run(2, "apply", "--yes").stderr, nothing)

		u.run(0, "undo", "--yes")
		assert.Contains(t, u.run(2, "apply", "--yes").stderr, nothing)
		u.run(0, "apply", sample, "--yes")
		assert.Len(t, u.filesWith("LIMIT = 2\n"), 2, "its id still applies it")
	})
	parallel(t, "by a follow-up that was applied", func(t *testing.T) {
		u := newUser(t, files{"a.txt": "old\n"})
		u.says("openai", writeBlock("a.txt", "first\n"), writeBlock("a.txt", "second\n"))
		u.run(0, "ask", "a.txt", "Change it", "--dry-run")
		u.run(0, "ask", "--continue", "Not like that", "--dry-run")
		u.run(0, "apply", "--yes")
		assert.Contains(t, u.run(2, "apply", "--yes").stderr, nothing)
		assert.Equal(t, "second\n", u.read("a.txt"))
	})
	parallel(t, "but not by a resume that stopped, nor by another job", func(t *testing.T) {
		u, _ := withLimits(t, 6)
		u.run(0, raiseLimits("--sample", "2")...)
		u.run(1, "resume", "--max-calls", "1", "--yes")
		u.write("other.yaml", "steps:\n  - write_file: {path: other.txt, content: x}\n  - write\n")
		u.run(0, "run", "other.yaml", "--yes")
		u.run(0, "apply", "--yes")
		assert.Len(t, u.filesWith("LIMIT = 2\n"), 2)
	})
}

func TestResumeWaitsForAKilledRunToLetGo(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"bare", "named"} {
		parallel(t, way, func(t *testing.T) {
			j := newMigration(t, "openai", map[string]reply{"item3.txt": stall})
			p := j.start(migrate("--yes", "--parallel", "1")...)
			await(t, j.stalled, "the call for item3.txt")
			p.signal(syscall.SIGKILL)
			p.wait(killed)
			j.mend("item3.txt")

			// The test stands in for a process that is slow to die.
			locks, err := filepath.Glob(filepath.Join(j.home, "trail", "live", "*.lock"))
			require.NoError(t, err)
			require.Len(t, locks, 1)
			lock := flock.New(locks[0])
			require.NoError(t, lock.Lock())
			id := strings.TrimSuffix(filepath.Base(locks[0]), ".lock")

			args := []string{"resume", "--yes"}
			if way == "named" {
				args = append(args, id)
			}
			p = j.start(args...)
			p.expect("waiting for run " + id)
			require.NoError(t, lock.Close())
			p.wait(0)
			j.assertDone()
		})
	}
}

func TestLogShowGivesTheFailuresBeforeTheCalls(t *testing.T) {
	t.Parallel()
	j := newMigration(t, "openai", map[string]reply{"item3.txt": reject})
	j.run(5, migrate("--yes")...)
	assert.Regexp(t, `(?s)\nFailures by cause\n +item3\.txt: .*\nCall 1 `, j.run(0, "log", "show").stdout)
}

func TestDiffAndApplyTakeFileForPath(t *testing.T) {
	t.Parallel()
	u, _ := withLimits(t, 3)
	u.run(0, raiseLimits("--dry-run")...)
	assert.Equal(t, []string{"f0.py", "f2.py"}, u.changedPaths("--file", "f0.py", "--path", "f2.py"))
	u.run(0, "apply", "--yes", "--file", "f1.py")
	assert.Equal(t, []string{"f1.py"}, u.filesWith("LIMIT = 2\n"))
}

func TestSplitNamesTheFinalCheckOnlyIfTheRunGotThere(t *testing.T) {
	t.Parallel()
	j := newMigration(t, "openai", map[string]reply{"item3.txt": {Status: 401}})
	j.needCommands()
	stopped := j.report(1, migrate("--final-check", "test -e item1.txt", "--parallel", "1", "--yes")...).RunID
	assert.NotContains(t, j.split(0, stopped, "--by", "size").Parts[0].Body, "final check")
	j.mend("item3.txt")
	j.run(0, "resume", "--yes")
	assert.Contains(t, j.split(0, "--by", "size").Parts[0].Body, "The run's final check, on all its changes together, was `test -e item1.txt`.")
}
