package journal

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
)

const childVar = "B3UBOT_JOURNAL_CHILD"

// TestMain lets the test binary act as another b3ubot process: JOB HOME ROOT ARGUMENT.
func TestMain(m *testing.M) {
	if os.Getenv(childVar) == "" {
		os.Exit(m.Run())
	}
	j := Journal{Home: os.Args[2], Root: os.Args[3], Notify: func(string) {}}
	var err error
	switch job, argument := os.Args[1], os.Args[4]; job {
	case "commit":
		j.beforeStep = dieAt(argument)
		err = j.Commit(context.Background(), everyKind(), saved.Label{Kind: saved.Write, Run: "r"})
	case "recover":
		j.beforeStep = dieAt(argument)
		err = j.Recover(context.Background())
	case "count":
		err = countUp(j, argument)
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func child(job, home, root, argument string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], job, home, root, argument)
	cmd.Env = []string{childVar + "=1", "GORACE=atexit_sleep_ms=0"}
	return cmd
}

// dieAt kills the process before the step of that number or name; a write is left half done.
func dieAt(when string) func(string, *os.File) error {
	var steps atomic.Int64
	return func(step string, f *os.File) error {
		if fmt.Sprint(steps.Add(1)) != when && step != when {
			return nil
		}
		if strings.HasPrefix(step, "write") {
			_, _ = f.WriteString(`{"v`)
		}
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		select {}
	}
}

// killed runs a job that dies at a step, and reports whether it got that far.
func (b *bench) killed(job string, when any) bool {
	cmd := child(job, b.Home, b.Root, fmt.Sprint(when))
	out, err := cmd.CombinedOutput()
	require.Empty(b.tb, string(out))
	return err != nil && !cmd.ProcessState.Exited()
}

func TestKilledAtEachStep(t *testing.T) {
	before, after := outcomes(t)
	went := map[string]int{}
	for step := 1; ; step++ {
		b := newBench(t)
		b.lay(everyKind())
		if !b.killed("commit", step) {
			require.Equal(t, after, b.tree())
			break
		}

		require.NoError(t, b.Recover(t.Context()))

		way, _, _ := strings.Cut(strings.Join(b.said, ""), " ")
		went[way]++
		require.Equal(t, map[string]map[string]string{"": before, "rolled": before, "finished": after}[way], b.tree(), "step %d", step)
		require.Equal(t, way == "finished", b.canUndo())
		require.Zero(t, b.pending())
	}
	t.Log(went)
	assert.Equal(t, 1, went[""], "only a commit that never began goes unmentioned")
	assert.Greater(t, went["rolled"], 10)
	assert.Greater(t, went["finished"], 10)
}

func TestRecoveryKilledAtEachStep(t *testing.T) {
	_, after := outcomes(t)
	for step, died := 1, true; died; step++ {
		b := newBench(t)
		b.lay(everyKind())
		require.True(t, b.killed("commit", "remove folder"))
		died = b.killed("recover", step)
		require.NoError(t, b.Recover(t.Context()))
		require.Equal(t, after, b.tree(), "step %d", step)
	}
}

// fullDisk fails the steps from first to last; a write fails after 3 bytes.
func fullDisk(first, last int64, failed *atomic.Bool) func(string, *os.File) error {
	var steps atomic.Int64
	return func(step string, f *os.File) error {
		if n := steps.Add(1); n < first || n > last {
			return nil
		}
		if strings.HasPrefix(step, "write") {
			_, _ = f.WriteString("abc")
		}
		failed.Store(true)
		return syscall.ENOSPC
	}
}

func TestEachStepFailsInTurn(t *testing.T) {
	before, _ := outcomes(t)
	for step := int64(1); ; step++ {
		b := newBench(t)
		b.lay(everyKind())
		var failed atomic.Bool
		b.beforeStep = fullDisk(step, step, &failed)

		err := b.commit(everyKind())

		if !failed.Load() {
			require.NoError(t, err)
			require.Greater(t, step, int64(30))
			return
		}
		require.ErrorIs(t, err, syscall.ENOSPC)
		require.ErrorContains(t, err, "nothing was written")
		require.NotContains(t, err.Error(), ".b3ubot-")
		require.Equal(t, before, b.tree(), "step %d", step)
		require.Zero(t, b.pending())
		require.False(t, b.canUndo())
	}
}

func TestDiskStaysFullUntilTheNextCommand(t *testing.T) {
	before, after := outcomes(t)
	for step := int64(1); ; step++ {
		b := newBench(t)
		b.lay(everyKind())
		var failed atomic.Bool
		b.beforeStep = fullDisk(step, 1<<30, &failed)
		err := b.commit(everyKind())
		if !failed.Load() {
			return
		}

		b.beforeStep = nil
		require.NoError(t, b.Recover(t.Context()))

		if b.canUndo() {
			require.ErrorContains(t, err, "only partly written")
			require.Equal(t, after, b.tree(), "step %d", step)
		} else {
			require.Equal(t, before, b.tree(), "step %d", step)
		}
		require.Zero(t, b.pending())
	}
}

func TestRecoveryLeavesLaterEditsAlone(t *testing.T) {
	_, want := outcomes(t)
	b := newBench(t)
	b.lay(everyKind())
	require.True(t, b.killed("commit", "rename"))
	b.put("sub/b", file("by hand\n"))

	inner := Journal{Home: b.Home, Root: filepath.Join(b.Root, "sub"), Notify: b.Notify}
	beside := Journal{Home: b.Home, Root: b.Root + "2", Notify: b.Notify}
	require.NoError(t, beside.Recover(t.Context()))
	require.Empty(t, b.said)
	require.NoError(t, inner.Recover(t.Context()))

	want["/sub/b"] = "644 by hand\n"
	assert.Equal(t, want, b.tree())
	assert.Equal(t, []string{"finished an interrupted commit to 11 files in " + b.Root + "; edited since, and left alone: sub/b"}, b.said)
}

func TestRecoveryFollowsNoNewLink(t *testing.T) {
	b := newBench(t)
	b.lay(everyKind())
	require.True(t, b.killed("commit", "rename"))
	require.NoError(t, os.Rename(filepath.Join(b.Root, "sub"), filepath.Join(b.Root, "moved")))
	b.put("sub", link("moved"))

	require.NoError(t, b.Recover(t.Context()))

	assert.Equal(t, "644 one\n", b.tree()["/moved/b"])
	assert.Contains(t, b.said[0], "left alone: sub/b")
}

func TestSyncsComeBeforeTheFirstRename(t *testing.T) {
	b := newBench(t)
	pack := &saved.Pack{Files: []saved.File{{Path: "a", Old: file("1"), New: file("2")}}}
	b.lay(pack)
	var steps []string
	b.beforeStep = func(step string, _ *os.File) error { steps = append(steps, step); return nil }

	require.NoError(t, b.commit(pack))

	assert.Equal(t, []string{
		"create journal", "write journal", "sync journal", "sync journal folder",
		"create", "write", "set mode", "sync", "rename", "sync folder", "keep journal",
	}, steps)
}

const (
	counters = 8
	rounds   = 25
)

// countUp adds one to every counter file, rounds times. Commits that interleaved would lose a count.
func countUp(j Journal, dir string) error {
	for done := 0; done < rounds; {
		data, err := os.ReadFile(filepath.Join(j.Root, dir, "0"))
		if err != nil {
			return err
		}
		n, _ := strconv.Atoi(string(data))
		pack := &saved.Pack{}
		for i := range counters {
			pack.Files = append(pack.Files, saved.File{Path: saved.Path(fmt.Sprint(dir, i)), Old: file(fmt.Sprint(n)), New: file(fmt.Sprint(n + 1))})
		}
		if err := j.Commit(context.Background(), pack, saved.Label{Kind: saved.Write, Run: "r"}); err == nil {
			done++
		} else if now, _ := os.ReadFile(filepath.Join(j.Root, dir, "0")); fault.From(err).Kind != fault.Refused || slices.Equal(now, data) {
			return err
		}
	}
	return nil
}

func TestProcessesNeverInterleave(t *testing.T) {
	b := newBench(t)
	for i := range counters {
		b.put(fmt.Sprint("sub/", i), file("0"))
	}
	var running sync.WaitGroup
	for _, cmd := range []*exec.Cmd{
		child("count", b.Home, b.Root, "sub/"),
		child("count", b.Home, b.Root, "sub/"),
		child("count", b.Home, filepath.Join(b.Root, "sub"), ""),
	} {
		running.Go(func() {
			out, err := cmd.CombinedOutput()
			assert.NoError(t, err, string(out))
		})
	}
	running.Wait()

	tree := b.tree()
	require.Len(t, tree, counters+2)
	for i := range counters {
		assert.Equal(t, fmt.Sprint("644 ", 3*rounds), tree[fmt.Sprint("/sub/", i)])
	}
}
