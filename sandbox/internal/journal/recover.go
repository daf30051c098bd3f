package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
)

// Recover finishes or rolls back each unfinished commit in this workspace, or in
// one around or inside it. With none anywhere, it costs one folder listing.
func (j Journal) Recover(ctx context.Context) error {
	if names, _ := j.unfinished(); len(names) == 0 {
		return nil
	}
	lock, err := j.lock(ctx) // waits out a commit that is still alive
	if err != nil {
		return err
	}
	defer lock.Close()
	return j.recoverLocked()
}

// unfinished names the journals that concern this workspace, or are too short to tell.
func (j Journal) unfinished() ([]string, error) {
	entries, err := os.ReadDir(j.pendingDir())
	var names []string
	for _, entry := range entries {
		if !saved.IsName(entry.Name()) {
			continue
		}
		if root := saved.Workspace(filepath.Join(j.pendingDir(), entry.Name())); root == "" || overlap(j.Root, root) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (j Journal) recoverLocked() error {
	names, err := j.unfinished()
	if err != nil {
		return nothingWritten(err)
	}
	for _, name := range names {
		if err := j.recoverOne(name); err != nil {
			return err
		}
	}
	return nil
}

func (j Journal) recoverOne(name string) error {
	file := filepath.Join(j.pendingDir(), name)
	pack, err := saved.Read(file)
	if errors.Is(err, saved.ErrDamaged) {
		j.Notify("rolled back an interrupted commit that had not yet changed any file")
		return unrecoverable(file, os.Remove(file))
	}
	if err != nil {
		return err
	}
	t, err := j.begin(pack, name)
	if absent(err) {
		return unrecoverable(file, os.Remove(file))
	}
	if err != nil {
		return unrecoverable(file, err)
	}
	defer t.root.Close()
	return unrecoverable(file, t.recover())
}

func unrecoverable(journal string, err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Failed, "an interrupted commit can be neither finished nor rolled back: %w", err).
		WithHint("fix that and try again; to keep the files as they are now, remove %s", journal).AsFatal()
}

// overlap ignores letter case: on a disk that minds it, that only recovers a neighbour early.
func overlap(a, b string) bool {
	fold := func(dir string) string { return strings.TrimSuffix(strings.ToLower(filepath.ToSlash(dir)), "/") }
	return glob.Inside(fold(a), fold(b)) || glob.Inside(fold(b), fold(a))
}

// recover goes forward if any file is already new, since the change was approved, and otherwise back.
func (t *transaction) recover() error {
	state, err := t.survey(t.pack)
	if err != nil {
		return err
	}
	commit := fmt.Sprintf("an interrupted commit to %s in %s", amount.Count(len(t.pack.Files), "file"), t.pack.Workspace)
	t.touched = state.done > 0
	if t.touched && t.finish(state.todo) == nil && t.keep() == nil {
		t.Notify("finished " + commit + leftAlone(state.edited))
		return nil
	}
	t.touched = true
	edited, err := t.rollBack()
	if err == nil {
		t.Notify("rolled back " + commit + leftAlone(edited))
	}
	return err
}

// rollBack puts back the old contents and drops the journal.
func (t *transaction) rollBack() (edited []saved.Path, err error) {
	state := survey{todo: &saved.Pack{}}
	if t.touched {
		if state, err = t.survey(t.pack.Reverse()); err != nil {
			return nil, err
		}
	}
	if err := t.finish(state.todo); err != nil {
		return nil, err
	}
	err = t.steps(nil, action{"drop journal", func() error { return os.Remove(t.journalPath()) }})
	if absent(err) {
		err = nil
	}
	return state.edited, err
}

// finish clears away temporary files, which also frees their space, and writes what is left to do.
func (t *transaction) finish(todo *saved.Pack) error {
	if err := t.removeTemps(); err != nil {
		return err
	}
	temps, err := t.prepare(context.Background(), todo)
	if err != nil {
		return err
	}
	return t.swap(todo, temps)
}

func (t *transaction) removeTemps() error {
	prefix := t.tempPrefix()
	for _, dir := range append(parents(t.pack.Files), ".") {
		entries, _ := t.readDir(string(dir) + "/.") // one that is gone holds nothing
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), prefix) {
				temp := path.Join(string(dir), entry.Name())
				if err := t.steps(nil, action{"sweep", func() error { return t.root.Remove(temp) }}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func leftAlone(edited []saved.Path) string {
	if len(edited) == 0 {
		return ""
	}
	return "; edited since, and left alone: " + strings.Join(saved.Names(edited), ", ")
}
