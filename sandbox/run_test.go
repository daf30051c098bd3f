//go:build linux

package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

func TestRunGivesOutputAndExitCode(t *testing.T) {
	runEach(t, func(t *testing.T, f *runFixture) {
		f.write("sub/a.txt", "a", "plain", "not a program")
		v := f.open()
		assert.Equal(t, CommandResult{ExitCode: 3, Stdout: "out\n", Stderr: "err\n", Output: "out\nerr\n"},
			f.run(v, runLine("echo out; sleep 0.1; echo err >&2; exit 3")))
		assert.Equal(t, 128+15, f.run(v, runLine("kill $$")).ExitCode)

		c := runLine(`pwd; cat - a.txt "$1"; printf '%s' "$FILE" "$2"; test ! -t 1`, f.root+"/sub/a.txt", "\xff")
		c.Dir, c.Env = "sub", map[string]string{"FILE": "it's $(x)"}
		assert.Equal(t, f.root+"/sub\naait's $(x)\uFFFD", f.run(v, c).Output)

		f.refused(v, Command{Argv: []string{"no-such-program"}}, fault.Failed, "isn't on PATH")
		f.refused(v, Command{Argv: []string{"./plain"}}, fault.Failed, "permission denied")
		f.refused(v, runLine(strings.Repeat(" ", 1<<22)), fault.Failed, "too long")
	})
}

func TestRunChecksItsArguments(t *testing.T) {
	f := runSetUp(t, runKind{})
	f.write("a.txt", "a", ".ssh/config", "", "private/a", "", ".b3ubot/policy.yaml", "deny: [private/]")
	v := f.open()
	yes := []string{"true"}
	f.refused(v, Command{}, fault.Usage, "empty")
	f.refused(v, Command{Argv: yes, Env: map[string]string{"A=B": ""}}, fault.Usage, "A=B")
	f.refused(v, Command{Argv: yes, Keep: []string{"../*"}}, fault.Usage, "keep")
	f.refused(v, Command{Argv: yes, Keep: []string{"[a"}}, fault.Usage, "keep")
	f.refused(v, Command{Argv: yes, Dir: "a.txt"}, fault.Usage, "not a folder")
	f.refused(v, Command{Argv: yes, Dir: "missing"}, fault.Usage, "not a folder")
	for _, dir := range []string{"../other", ".ssh", "private"} {
		f.refused(v, Command{Argv: yes, Dir: dir}, fault.Refused, strings.TrimPrefix(dir, "../"))
	}
}

func TestRunSeesStagedChangesAndForgetsItsOwn(t *testing.T) {
	runEach(t, func(t *testing.T, f *runFixture) {
		f.write("a", "1", "b", "2", "dir/c", "3", ".gitignore", "node_modules", "node_modules/m", "4")
		require.NoError(t, os.Symlink(f.root+"/a", f.root+"/link"))
		top := f.open()
		const before = ".gitignore=node_modules a=1 b=2 dir/c=3 node_modules/m=4 "
		v := top.Fork()
		f.stage(v, "a", "staged")
		f.stage(v, "new/deep/d", "5")
		require.NoError(t, v.stageRaw("b", stage.State{}))
		const after = ".gitignore=node_modules a=staged dir/c=3 new/deep/d=5 node_modules/m=4 "
		assert.Equal(t, after, f.files(v))
		assert.Equal(t, "staged", f.sh(v, "cat link"))

		f.sh(v, `echo x > a; echo x > b; echo x > "$TMPDIR/t"; echo x > ~/h; rm -r dir new; mkdir -p x/y; ln -s "$1" dir; chmod 0 x/y x node_modules`, f.other)
		assert.Equal(t, after, f.files(v))
		f.sh(v, `test ! -e "$TMPDIR/t" && test ! -e ~/h`)
		assert.Equal(t, before, f.files(top))
		f.sh(top, "test ! -e new")
		assert.NoFileExists(t, f.other+"/c")
	})
}

func TestRunSeesWhatACommitWrote(t *testing.T) {
	runEach(t, func(t *testing.T, f *runFixture) {
		f.write("a", "1")
		v := f.open()
		f.stage(v, "a", "2")
		f.stage(v, "b", "3")
		assert.Equal(t, "a=2 b=3 ", f.files(v))
		_, err := f.w.Commit(t.Context(), v, func(context.Context, *Plan) ([]Choice, error) { return []Choice{{Path: "a"}, {Path: "b"}}, nil })
		require.NoError(t, err)
		assert.Equal(t, "a=2 b=3 ", f.files(v))
	})
}

func TestRunKeepsMatchingChanges(t *testing.T) {
	runEach(t, func(t *testing.T, f *runFixture) {
		f.write("src/a", "1", "src/same", "2", "src/gone", "3", "src/old/x", "4", "src/old/y", "5", "src/tool", "6",
			"src/conftest.py", "7", "src/linked", "8", "src/.env", "9", "other", "11")
		v := f.open()
		f.stage(v, "src/old/staged", "12")
		c := runLine(`echo x > other; cd src; printf A > a; touch same conftest.py; rm gone linked; rm -r old; mkdir old dir; printf 5 > old/y;
			printf N > dir/new; chmod +x tool; ln -s "$1" linked; ln -s "$1" link; mkfifo pipe; echo x > a.log`, f.other)
		c.Keep = []string{"src", "!**/*.log"}
		require.Empty(t, f.run(v, c).Output)
		assert.Equal(t, map[string]string{
			"src/a": "A", "src/gone": "deleted", "src/old/x": "deleted", "src/tool": "6", "src/dir/new": "N",
		}, runStaged(v))
		assert.Equal(t, os.FileMode(0o755), v.layer.Get("src/tool").Mode)
		assert.Equal(t, "N", f.sh(v, "cat src/dir/new"))
		assert.FileExists(t, f.root+"/src/gone")
	})
}

func TestRunKeepsThroughTheGate(t *testing.T) {
	runEach(t, func(t *testing.T, f *runFixture) {
		v := f.open()
		keeping := func(script string) Command { return Command{Argv: []string{"sh", "-c", script}, Keep: []string{"**"}} }
		f.refused(v, keeping("echo x > a; echo x > conftest.py"), fault.Refused, "conftest.py")
		f.refused(v, keeping("echo x > a; echo x > .env"), fault.Refused, ".env")
		f.refused(v.Narrow(Permissions{Write: []string{"a"}}), keeping("echo x > a; echo x > b"), fault.Refused, "b")
		f.refused(v, keeping("dd if=/dev/null of=big bs=1M seek=33"), fault.Failed, "32 MiB")
		assert.Empty(t, v.Changed())
		f.run(v, keeping("echo x > .envrc"))
		assert.NotEmpty(t, v.staged()[0].Confirm)
	}, runOverlay, runLandlock)
}

func runToken() string { return "ghp_" + strings.Repeat("aB3dE6gH9", 3) + "zY7xW5vU1" }

func TestRunCapsAndRedactsOutput(t *testing.T) {
	f := runSetUp(t, runKind{})
	f.write("notes", "token "+runToken()+"\n")
	v := f.open()
	result := f.run(v, runLine(`cat notes; yes é | head -c 5000000; cat notes; cat notes >&2`))
	for _, text := range []string{result.Stdout, result.Stderr, result.Output} {
		assert.LessOrEqual(t, len(text), 1<<20)
		assert.True(t, utf8.ValidString(text))
		assert.False(t, strings.Contains(text, runToken()[:10]))
		assert.True(t, strings.HasPrefix(text, "token [REDACTED") && strings.HasSuffix(text, "]\n"))
	}
	f.write(".b3ubot/policy.yaml", "on_secret: refuse")
	f.refused(f.open(), runLine("cat notes"), fault.Refused, "secret")
}

func TestAReusedResultKeepsANameThatIsNotUTF8(t *testing.T) {
	const name = "caf\xe9.txt"
	f := runSetUp(t, runKind{})
	if err := os.WriteFile(filepath.Join(f.other, name), nil, 0o600); err != nil {
		t.Skip("this disk takes no such name")
	}
	c := runLine(`echo new > "$1"`, name)
	c.Keep = []string{"*.txt"}
	f.run(f.open(), c)

	f.opts.RunID, f.opts.Resumes = "second", []string{"first"}
	v := f.open()
	require.True(t, f.run(v, c).Reused)
	assert.Equal(t, []string{name}, v.Changed())
}

func TestRunReusesResultsWhenResumed(t *testing.T) {
	f := runSetUp(t, runKind{})
	f.write("a", "1", "b", "2")
	c := runLine(`od -An -N8 -tx8 /dev/urandom | tee b; exit 4`)
	c.Key, c.Keep = "steps[0]", []string{"b"}
	attempt := func(c Command, staged string) (CommandResult, map[string]string) {
		v := f.w.View().Fork()
		f.stage(v, "a", staged)
		return f.run(v, c), runStaged(v)
	}
	f.open()
	first, kept := attempt(c, "x")
	require.False(t, first.Reused)

	f.opts.RunID, f.opts.Resumes = "second", []string{"first"}
	f.open()
	again, keptAgain := attempt(c, "x")
	first.Reused = true
	assert.Equal(t, first, again)
	assert.Equal(t, kept, keptAgain)

	otherKey, otherEnv := c, c
	otherKey.Key, otherEnv.Env = "steps[1]", map[string]string{"A": "1"}
	for staged, c := range map[string]Command{"y": c, "x": otherKey} {
		result, _ := attempt(c, staged)
		assert.False(t, result.Reused)
	}
	result, _ := attempt(otherEnv, "x")
	assert.False(t, result.Reused)

	f.write("b", "edited by hand")
	f.open()
	result, _ = attempt(c, "x")
	assert.False(t, result.Reused, "a saved change must not overwrite a later edit")
}

func TestRunKeysAResultByWhatIsStagedAndNotByWhatRanBefore(t *testing.T) {
	f := runSetUp(t, runKind{})
	v := f.open()
	key := func(pairs ...string) string {
		fork := v.Fork()
		for i := 0; i < len(pairs); i += 2 {
			f.stage(fork, pairs[i], pairs[i+1])
		}
		result, err := fork.prepareJob(t.Context(), &confine.Job{}, Command{})
		require.NoError(t, err)
		return result.Key
	}
	f.stage(v, "m", "shared")
	seen := map[string]bool{}
	for _, pairs := range [][]string{{}, {"a", "1"}, {"a", "1", "z", "2"}, {"a", "2", "z", "1"}, {"m", "own"}, {"z", "1"}} {
		first := key(pairs...)
		key("b", "3", "m", "4", "zz", "5")
		assert.Equal(t, first, key(pairs...), pairs)
		seen[first] = true
	}
	assert.Len(t, seen, 6)
}

func TestRunIsBoundedByTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	runEach(t, func(t *testing.T, f *runFixture) {
		top := f.open()
		var group sync.WaitGroup
		for i := range 8 {
			v := top.Fork()
			f.stage(v, "mine", fmt.Sprint(i))
			group.Go(func() {
				// The cache is the one place that commands share.
				result, err := f.w.Run(t.Context(), v, runLine(`d=$XDG_CACHE_HOME/on; mkdir -p "$d/$1"; sleep 0.05; ls "$d" | wc -l; rmdir "$d/$1"; cat mine`, fmt.Sprint(i)))
				assert.NoError(t, err)
				assert.Regexp(t, fmt.Sprintf(`^[12]\n%d$`, i), result.Output)
			})
		}
		group.Wait()
	}, runOverlay, runLandlock)
}

func TestRunKeepsACachePerSetOfHiddenFiles(t *testing.T) {
	runEach(t, func(t *testing.T, f *runFixture) {
		f.write("a", "1", "b", "2")
		where := f.sh(f.open(), `cp b "$XDG_CACHE_HOME/built"; pwd -P | cksum`)
		v := f.open()
		assert.Equal(t, "2"+where, f.sh(v, `cat "$XDG_CACHE_HOME/built"; pwd -P | cksum`))
		f.fails(v.Narrow(Permissions{Read: []string{"a"}}), `cat "$XDG_CACHE_HOME/built"`)
		f.write(".b3ubot/policy.yaml", "deny: [b]")
		f.fails(f.open(), `cat "$XDG_CACHE_HOME/built"`)
	}, runOverlay, runLandlock)
}

func TestRunGivesTheOutputOfATimeout(t *testing.T) {
	f := runSetUp(t, runKind{})
	v := f.open()
	f.sh(v, "true")
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	result, err := f.w.Run(ctx, v, Command{Argv: []string{"sh", "-c", "echo begun; sleep 60 & wait"}})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.EqualError(t, err, "timed out: echo begun; sleep 60 & wait")
	assert.Equal(t, CommandResult{ExitCode: -1, Stdout: "begun\n", Output: "begun\n"}, result)
}
