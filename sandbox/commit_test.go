package sandbox

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
)

func TestCommitRefusesAnEditMadeDuringThePrompt(t *testing.T) {
	p := newProject(t, map[string]string{"a": "one\n", "b": "one\n"})
	w := p.run("r", "a", "two\n", "b", "two\n")

	_, err := w.Commit(t.Context(), w.View(), func(ctx context.Context, plan *Plan) ([]Choice, error) {
		p.put("b", "one\nby hand\n", 0o644)
		return approveEverything(ctx, plan)
	})

	p.fails(err, fault.Refused, "b has changed since it was read")
	assert.Equal(t, "one\n"+"one\nby hand\n", p.get("a")+p.get("b"))
	require.NoError(t, w.Save(p.plan(w)))
	p.put("b", "one\n", 0o644)
	assert.Len(t, p.restage("apply", "r", false), 2)
}

func TestCommitKeepsModesAndLinks(t *testing.T) {
	p := newProject(t, map[string]string{"b": "one\n"})
	p.put("run", "one\n", 0o755)
	p.put("private", "one\n", 0o600)
	require.NoError(t, os.Symlink("b", p.path("a")))
	want := p.tree()
	for name := range want {
		want[name] = strings.Replace(want[name], "one", "two", 1)
	}
	w := p.run("r", "a", "two\n", "run", "two\n", "private", "two\n")
	assert.True(t, strings.HasPrefix(p.plan(w).Diff(), "diff --git a/b b/b\n"))

	p.commit(w)

	assert.Equal(t, want, p.tree())
	assert.Empty(t, p.plan(w).Changes)
	require.NoError(t, filepath.Walk(p.home, func(path string, info fs.FileInfo, err error) error {
		assert.Zero(t, info.Mode()&0o077, path)
		return err
	}))
}

func TestCommitRefusesAReadOnlyFile(t *testing.T) {
	p := newProject(t, nil)
	p.put("a", "one\n", 0o444)
	_, err := p.tryCommit(p.run("r", "a", "two\n"))
	p.fails(err, fault.Refused, "a is read-only")
}

func TestPlanWarnsOfHardLinks(t *testing.T) {
	p := newProject(t, map[string]string{"a": "one\n", "c": "one\n"})
	require.NoError(t, os.Link(p.path("a"), p.path("b")))
	changes := p.plan(p.run("r", "a", "two\n", "c", "two\n")).Changes
	assert.Contains(t, changes[0].Warning, "2 hard links")
	assert.Empty(t, changes[1].Warning)
}

func TestPlanIsFrozen(t *testing.T) {
	p := newProject(t, map[string]string{"a": "one\n"})
	w := p.run("r", "a", "two\nthree\n")
	first := p.plan(w)
	first.Changes[0].Path = "meddled"
	require.Equal(t, "a", p.plan(w).Changes[0].Path)

	p.stage(w, "a", "four\n")
	assert.NotEqual(t, first.Digest, p.plan(w).Digest)
	added, removed := first.Lines()
	assert.Equal(t, [2]int{2, 1}, [2]int{added, removed})
	p.stage(w, "a", "two\nthree\n")
	assert.Equal(t, first.Digest, p.plan(w).Digest)
	assert.Equal(t, first.Diff(), (&Plan{Changes: p.plan(w).Changes}).Diff())
}

func TestCommitNeedsApproval(t *testing.T) {
	p := newProject(t, nil)
	w := p.run("r")
	_, err := w.Commit(t.Context(), w.View(), func(context.Context, *Plan) ([]Choice, error) { return nil, os.ErrInvalid })
	require.NoError(t, err, "with nothing staged it doesn't ask")
	p.stage(w, "a", "x\n", ".gitignore", "x\n")

	_, err = w.Commit(t.Context(), w.View(), nil)
	p.fails(err, fault.Declined, "not approved")
	_, err = p.tryCommit(w, Choice{Path: "other"})
	p.fails(err, fault.Usage, "isn't among the changes")
	_, err = w.Commit(t.Context(), w.View(), func(_ context.Context, plan *Plan) ([]Choice, error) {
		plan.Changes[0].Confirm = ""
		return []Choice{{Path: "a"}, {Path: ".gitignore"}}, nil
	})
	p.fails(err, fault.Declined, ".gitignore needs an approval of its own")

	assert.Len(t, p.tree(), 1)
	assert.Len(t, p.commit(w), 2)
}

func TestCommitWritesOnlyChosenFilesAndHunks(t *testing.T) {
	middle := strings.Repeat("same\r\n", 20)
	old := "first\r\n" + middle + "last"
	p := newProject(t, map[string]string{"a": old, "b": "one\n", "from": old, "stays": "x\n"})
	before := p.tree()
	edited := strings.ReplaceAll("FIRST\n"+middle+"LAST", "\r", "")
	w := p.run("r", "a", edited, "b", "two\n", "from", edited, "new", "x\n")
	for from, to := range map[string]string{"from": "to", "stays": "goes"} {
		_, err := w.View().MoveFile(t.Context(), MoveFileArgs{Path: from, To: to})
		require.NoError(t, err)
	}

	changes := p.commit(w, Choice{Path: "a", Hunks: []int{1}}, Choice{Path: "to", Hunks: []int{0}}, Choice{Path: "new", Hunks: []int{}})

	require.Len(t, changes, 2)
	assert.Equal(t, "first\r\n"+middle+"LAST", p.get("a"))
	assert.Equal(t, p.get("a"), string(changes[0].After))
	assert.Equal(t, "FIRST\r\n"+middle+"last", p.get("to"))
	assert.Equal(t, "move from", changes[1].Op+" "+changes[1].From)
	assert.Equal(t, "one\nx\n", p.get("b")+p.get("stays"))
	assert.Len(t, p.tree(), len(before))
	assert.Empty(t, p.plan(w).Changes)
	p.restage("undo", "r", true)
	assert.Equal(t, before, p.tree())
}

func BenchmarkPlanAndCommit(b *testing.B) {
	for _, n := range []int{1, 1000, 10000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			p, body, round := newProject(b, nil), strings.Repeat("a line of text\n", 200), 0
			for b.Loop() {
				b.StopTimer()
				round++
				w := p.run(fmt.Sprint(round))
				for i := range n {
					p.stage(w, fmt.Sprintf("p%d/f%d", i/20, i), fmt.Sprintln(body, round))
				}
				b.StartTimer()
				p.plan(w).Diff()
				p.commit(w)
			}
		})
	}
}
