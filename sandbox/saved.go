package sandbox

import (
	"cmp"
	"time"

	"github.com/b3ubot/b3ubot/sandbox/internal/confine/results"
	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
)

// SavedRun is a run whose changes are kept.
type SavedRun struct {
	ID       string
	CanApply bool // it proposed changes that aren't written
	CanUndo  bool // changes of its are in force; false for an undo, so that undoing again steps further back

	HasHeld     bool // see [Part.Held]
	HasAttempts bool // see [Part.Failed]
}

func (w *Workspace) store() saved.Store { return saved.Open(w.opts.Home, w.opts.Root) }

// Save keeps p as this run's proposal, for [Workspace.Restage]. A later Save
// replaces it, and a later Commit withdraws it. An empty plan isn't kept.
func (w *Workspace) Save(p *Plan) error { return w.keep(saved.Proposal, p) }

// Hold keeps p as work of this run that was never offered for approval. Only [Part.Held] takes it.
func (w *Workspace) Hold(p *Plan) error { return w.keep(saved.Held, p) }

func (w *Workspace) keep(kind saved.Kind, p *Plan) error {
	if len(p.files) == 0 {
		return nil
	}
	return w.store().Keep(kind, w.opts.RunID, &saved.Pack{Files: p.files, Checked: p.Checked})
}

// Saved lists the runs in this workspace that have saved changes, newest first.
func (w *Workspace) Saved() ([]SavedRun, error) {
	history, err := w.store().History()
	if err != nil {
		return nil, err
	}
	var runs []SavedRun
	for _, id := range history.Runs() {
		state := history.State(id)
		runs = append(runs, SavedRun{
			ID:          id,
			CanApply:    state.Proposed,
			CanUndo:     state.Written && !state.IsUndo,
			HasHeld:     state.Held,
			HasAttempts: state.Attempts,
		})
	}
	return runs, nil
}

// PruneSaved removes the saved changes and command results, in every workspace,
// of runs older than before. It counts the runs that had changes. Files of a newer
// version stay, and give an error once the others are gone.
func PruneSaved(home string, before time.Time) (int, error) {
	runs, err := saved.Prune(home, before)
	return runs, cmp.Or(err, results.Prune(home, before))
}

// deletionsFirst orders files so that a name is free before a folder or file takes it.
func deletionsFirst(files []saved.File) []saved.File {
	var deletions, rest []saved.File
	for _, f := range files {
		if f.New == nil {
			deletions = append(deletions, f)
		} else {
			rest = append(rest, f)
		}
	}
	return append(deletions, rest...)
}
