package sandbox

import (
	"context"

	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// recover settles any commit that was cut short, and then makes the files that
// the resumed runs wrote read as they did before, so that requests repeat.
func (w *Workspace) recover() error {
	if err := w.journal().Recover(context.Background()); err != nil || len(w.opts.Resumes) == 0 {
		return err
	}
	history, err := w.store().History()
	if err != nil {
		return err
	}
	written, err := history.ToRewind(w.opts.Resumes...)
	if err != nil {
		return err
	}
	revised, err := history.Revised(written, w.opts.Resumes...)
	if err != nil {
		return err
	}
	w.commits.resumed = map[string]*saved.Content{}
	w.commits.createdEarlier = map[string]bool{}
	for _, f := range deletionsFirst(written.Reverse().Files) {
		path := string(f.Path)
		if revised[f.Path] && !w.diskHolds(path, f.Old) {
			continue // repeating its request would only lead to the same refusal, so it is asked about as it is
		}
		// A path that is now refused, or leads elsewhere, is read as it is: the gate answers then.
		target, err := w.top.pass(path, gate.Request{Write: true, NoFollow: true})
		if err == nil && target.Path == path && w.rewind(path, stateOf(f.New)) == nil {
			w.commits.resumed[path] = f.Old
			w.commits.createdEarlier[path] = f.New == nil
		}
	}
	return nil
}

func (w *Workspace) diskHolds(path string, content *saved.Content) bool {
	disk, err := w.readDisk(path)
	return err == nil && saved.SameBytes(contentOf(disk), content)
}

// rewoundPaths gives the paths that read as they did before the resumed runs, and whether a file was there.
func (w *Workspace) rewoundPaths() map[string]bool {
	w.commits.mu.Lock()
	defer w.commits.mu.Unlock()
	paths := make(map[string]bool, len(w.commits.resumed))
	for path := range w.commits.resumed {
		paths[path] = !w.commits.createdEarlier[path]
	}
	return paths
}

// rewind makes a resolved path read as it was before a resumed run wrote it.
// It is not a change, and it hides nothing from a commit: Base stays the disk.
func (w *Workspace) rewind(rel string, before stage.State) error {
	swap, err := w.top.draftAt(rel)
	if err != nil {
		return err
	}
	swap.New.State = before
	swap.New.Rewound = true
	swap.New.Created = false
	return w.top.layer.Put(swap)
}
