package sandbox

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
)

func (p *project) propose(id string, pairs ...string) {
	w := p.run(id, pairs...)
	require.NoError(p.t, w.Save(p.plan(w)))
}

func TestApplyUndoAndRedo(t *testing.T) {
	p := newProject(t, map[string]string{"a": "one\n"})
	before := p.tree()
	p.propose("r", "a", "two\n", "x/y/new", "new\n")
	require.Equal(t, []SavedRun{{ID: "r", CanApply: true}}, p.saved())
	p.fails(p.run("x").Restage("r", true), fault.Usage, "only proposed")

	p.restage("apply", "r", false)
	after := p.tree()
	require.Equal(t, "two\nnew\n", p.get("a")+p.get("x/y/new"))
	require.Equal(t, []SavedRun{{ID: "apply", CanUndo: true}, {ID: "r", CanUndo: true}}, p.saved())
	p.fails(p.run("x").Restage("r", false), fault.Usage, "already written")

	p.restage("undo", "r", true)
	require.Equal(t, before, p.tree())
	require.Equal(t, []SavedRun{{ID: "undo"}, {ID: "apply"}, {ID: "r", CanApply: true}}, p.saved())
	p.fails(p.run("x").Restage("apply", true), fault.Usage, "already undone")

	p.restage("redo", "undo", true)
	require.Equal(t, after, p.tree())
	p.restage("again", "apply", true)
	require.Equal(t, before, p.tree())
}

func TestAnAbsolutePathIsExcludedFromAnApply(t *testing.T) {
	p := newProject(t, nil)
	p.propose("r", "a", "1\n", "b", "2\n", "sub/a", "3\n")
	w := p.run("apply")
	_, err := w.RestagePart("r", Part{Paths: []string{"!" + filepath.Join(w.Root(), "a")}})
	require.NoError(t, err)
	assert.Equal(t, []string{"b", "sub/a"}, w.View().Changed())
}

func TestAPathPicksNothingFromARunThatHadNothingLeftToWrite(t *testing.T) {
	p := newProject(t, map[string]string{"a": "one\n"})
	p.propose("r", "a", "two\n")
	p.put("a", "two\n", 0o644)
	require.Empty(t, p.restage("apply", "r", false))

	plan, written, err := p.run("diff").SavedPlan("r", Part{Paths: []string{"a"}})
	require.NoError(t, err)
	assert.True(t, written)
	assert.Empty(t, plan.Changes)
}

func TestApplyInParts(t *testing.T) {
	p := newProject(t, nil)
	p.propose("r", "a", "a\n", "b", "b\n")
	p.restage("first", "r", false, Choice{Path: "a"})
	assert.Len(t, p.restage("rest", "r", false), 1)
	assert.Len(t, p.restage("undo", "r", true), 2)
}

func TestSeveralCommitsUndoAsOne(t *testing.T) {
	p := newProject(t, map[string]string{"a": "one\n"})
	before := p.tree()
	w := p.run("r", "a", "two\n", "d/e/f", "f\n")
	require.NoError(t, w.Save(p.plan(w)))
	p.commit(w)
	p.stage(w, "a", "three\n")
	_, err := w.View().DeleteFile(t.Context(), DeleteFileArgs{Path: "d/e/f"})
	require.NoError(t, err)
	p.commit(w)
	require.Equal(t, []SavedRun{{ID: "r", CanUndo: true}}, p.saved())

	p.restage("undo", "r", true)

	assert.Equal(t, before, p.tree())
}

func TestUndoKeepsLaterWork(t *testing.T) {
	p := newProject(t, map[string]string{"a": "one\n"})
	p.commit(p.run("r", "a", "two\n", "d/new", "new\n"))
	p.put("a", "by hand\n", 0o644)
	w := p.run("x")
	p.fails(w.Restage("r", true), fault.Refused, "edited since run r, so nothing was written: a")
	assert.Empty(t, p.plan(w).Changes)

	p.put("a", "two\n", 0o700)
	p.put("d/mine", "mine\n", 0o644)
	p.restage("undo", "r", true)

	assert.Equal(t, "-rwx------ one\n", p.tree()["/a"])
	assert.Equal(t, "mine\n", p.get("d/mine"))
	assert.NoFileExists(t, p.path("d/new"))
}

func TestUndoRefusesAnEditBetweenTwoCommits(t *testing.T) {
	p := newProject(t, map[string]string{"a": "one\n"})
	w := p.run("r", "a", "two\n")
	p.commit(w)
	p.put("a", "by hand\n", 0o644)
	p.stage(w, "a", "by hand\nthree\n")
	p.commit(w)
	p.fails(p.run("x").Restage("r", true), fault.Refused, "edited since")
}

func TestUndoOfWhatIsAlreadyRevertedMovesOn(t *testing.T) {
	p := newProject(t, map[string]string{"a": "one\n"})
	p.commit(p.run("r", "a", "two\n"))
	p.put("a", "one\n", 0o644)
	assert.Empty(t, p.restage("undo", "r", true))
	assert.Equal(t, []SavedRun{{ID: "undo"}, {ID: "r"}}, p.saved())
}

func TestApplyPassesTodaysGate(t *testing.T) {
	p := newProject(t, map[string]string{"a": "db = postgres://app" + ":hunter2@db\n"})
	secret, err := p.run("x").View().Read("a")
	require.NoError(t, err)
	w := p.run("copy")
	_, err = w.View().Read("a")
	require.NoError(t, err)
	p.stage(w, "b", secret.Content)
	require.NoError(t, w.Save(p.plan(w)))
	p.propose("r", "data/c", "c\n")

	w = p.run("apply")
	require.NoError(t, w.Restage("copy", false))
	assert.Contains(t, p.plan(w).Changes[0].Confirm, "secret")
	p.put(".b3ubot/policy.yaml", "deny: [data/]\n", 0o644)
	p.fails(p.run("x").Restage("r", false), fault.Refused, "data/")
}

func TestSavedChangesBelongToTheirWorkspaceUntilPruned(t *testing.T) {
	p := newProject(t, nil)
	p.propose("old", "a", "a\n")
	cut := time.Now()
	p.commit(p.run("new", "b", "b\n"))
	other := &project{t, t.TempDir(), p.home}
	assert.Empty(t, other.saved())
	p.fails(other.run("x").Restage("old", false), fault.Usage, "belongs to the workspace")

	pruned, err := PruneSaved(p.home, cut)

	require.NoError(t, err)
	assert.Equal(t, 1, pruned)
	assert.Equal(t, []SavedRun{{ID: "new", CanUndo: true}}, p.saved())
	p.fails(p.run("x").Restage("old", false), fault.Usage, "no saved changes")
}

func TestPruneLeavesChangesOfANewerVersion(t *testing.T) {
	p := newProject(t, nil)
	p.propose("newer", "a", "a\n")
	packs, _ := filepath.Glob(filepath.Join(p.home, "changes", "*", "*+proposal+*"))
	require.NoError(t, os.WriteFile(packs[0], []byte(`{"version":2}`+"\na\n"), 0o600))
	p.propose("plain", "b", "b\n")

	pruned, err := PruneSaved(p.home, time.Now().Add(time.Hour))

	p.fails(err, fault.Usage, "newer b3ubot")
	assert.Equal(t, 1, pruned)
	assert.FileExists(t, packs[0])
}

func TestOpenRecovers(t *testing.T) {
	p := newProject(t, map[string]string{"a": "one\n", "b": "one\n"})
	p.commit(p.run("r", "a", "two\n", "b", "two\n"))
	// As if it had died between its two renames.
	packs, _ := filepath.Glob(filepath.Join(p.home, "changes", "*", "*+write+*"))
	require.NoError(t, os.Rename(packs[0], filepath.Join(p.home, "changes", "pending", filepath.Base(packs[0]))))
	p.put("b", "one\n", 0o644)

	var said string
	w, err := Open(Options{Root: p.root, Home: p.home, Report: func(e Event) { said += e.Text }})

	require.NoError(t, err)
	defer w.Close()
	assert.Contains(t, said, "finished an interrupted commit to 2 files")
	assert.Equal(t, "two\n", p.get("b"))
}

func TestResumeSeesFilesAsTheyWere(t *testing.T) {
	p := newProject(t, map[string]string{"alone": "one\n", "same": "one\n", "other": "one\n", "applied": "one\n", "failed": "one\n"})
	p.commit(p.run("r1", "alone", "two\n", "same", "two\n", "other", "two\n", "created", "two\n"))
	p.propose("r2", "applied", "two\n")
	p.restage("apply", "r2", false)
	p.put("same", "two\nby hand\n", 0o644)

	w := p.resume("r3", []string{"r1", "r2"})

	for _, name := range []string{"alone", "same", "other", "applied"} {
		file, err := w.View().Read(name)
		require.NoError(t, err)
		assert.Equal(t, "one\n", file.Content, name)
	}
	_, err := w.View().Read("created")
	require.ErrorIs(t, err, os.ErrNotExist)
	assert.Empty(t, p.plan(w).Changes)
	p.stage(w, "same", "two\n", "created", "two\n", "other", "three\n", "failed", "two\n")
	changes := p.commit(w)
	require.Len(t, changes, 2)
	assert.Equal(t, "failed other two\n", changes[0].Path+" "+changes[1].Path+" "+string(changes[1].Before))
	assert.Equal(t, "two\n"+"two\nby hand\n", p.get("alone")+p.get("same"))

	_, err = p.tryCommit(p.resume("r4", []string{"r1"}, "same", "three\n"))
	p.fails(err, fault.Refused, "same has changed")
}
