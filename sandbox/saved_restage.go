package sandbox

import (
	"cmp"
	"slices"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// restaging is the apply or undo that the next commit carries out.
type restaging struct {
	run           string
	undo          bool
	attempts      bool
	leftOut       int // files that aren't staged, and stay saved
	made, removed []saved.Folder
}

// kind is that of a commit which writes these of a plan's files.
func (r *restaging) kind(plan *Plan, files []saved.File) saved.Kind {
	allFiles := r.leftOut == 0 && len(files) == len(plan.files)
	switch {
	case r.undo && allFiles:
		return saved.Undo
	case r.undo:
		return saved.UndoPart
	case r.attempts:
		return saved.ApplyAttempts
	case allFiles && len(skippedFiles(plan, files)) == 0:
		return saved.Apply
	}
	return saved.ApplyPart
}

// Restage stages a run's proposal, or with undo the reverse of what it wrote, in
// the top view. Every path passes the gate as it is today. Files that are already
// as wanted are skipped, and any that was edited since refuses it all. The next
// Commit marks the run as applied or undone, even if no file was left to write.
func (w *Workspace) Restage(run string, undo bool) error {
	if !undo {
		_, err := w.RestagePart(run, Part{})
		return err
	}
	w.commits.turn.Lock()
	defer w.commits.turn.Unlock()
	history, err := w.store().History()
	if err != nil {
		return err
	}
	if state := history.State(run); !state.Written {
		return w.nothingSaved(run, state, true)
	}
	written, editedBetweenCommits, err := history.Net(run)
	if err != nil {
		return err
	}
	pack := written.Reverse()
	fork, edited, err := w.stageSaved(pack.Files, true)
	if err != nil {
		return err
	}
	edited = append(editedBetweenCommits, edited...)
	if len(edited) > 0 {
		return editedSince(run, edited)
	}
	w.commits.restaged = &restaging{run: run, undo: true, made: pack.Made, removed: pack.Removed}
	return w.top.Merge(fork)
}

// Restaged tells what [Workspace.RestagePart] left out.
type Restaged struct {
	LeftOut int  // how many files stay saved, the edited ones included
	Checked bool // see [Plan.Checked]
}

// RestagePart is [Workspace.Restage] for a part of what a run saved. The rest stays saved.
func (w *Workspace) RestagePart(run string, part Part) (Restaged, error) {
	w.commits.turn.Lock()
	defer w.commits.turn.Unlock()
	history, err := w.store().History()
	if err != nil {
		return Restaged{}, err
	}
	pack, err := history.Unwritten(run, part.kinds()...)
	if err != nil {
		return Restaged{}, err
	}
	if len(pack.Files) == 0 {
		return Restaged{}, w.nothingUnwritten(run, history.State(run), part)
	}
	files, err := w.matching(pack.Files, part.Paths, run)
	if err != nil {
		return Restaged{}, err
	}
	fork, files, err := w.stageUnedited(run, w.oneForEachPath(files), part)
	if err != nil {
		return Restaged{}, err
	}
	leftOut := len(pack.Files) - len(files)
	if leftOut == 0 || len(fork.Changed()) > 0 {
		w.commits.restaged = &restaging{run: run, attempts: part.Failed, leftOut: leftOut}
	}
	return Restaged{LeftOut: leftOut, Checked: pack.Checked}, w.top.Merge(fork)
}

// oneForEachPath keeps the first of several failed items' attempts at one file.
func (w *Workspace) oneForEachPath(files []saved.File) []saved.File {
	first := map[saved.Path]saved.File{}
	var kept []saved.File
	for _, f := range files {
		if earlier, taken := first[f.Path]; !taken {
			first[f.Path] = f
			kept = append(kept, f)
		} else if !saved.Same(earlier.New, f.New) {
			w.notice("note: several items tried to change %s; only the first one's attempt is taken", f.Path)
		}
	}
	return kept
}

// stageUnedited stages the files in a fork, without those that were edited since if the part allows that.
func (w *Workspace) stageUnedited(run string, files []saved.File, part Part) (*View, []saved.File, error) {
	fork, edited, err := w.stageSaved(files, false)
	if err != nil || len(edited) == 0 {
		return fork, files, err
	}
	if part.SkipEdited == nil {
		return nil, nil, editedSince(run, edited)
	}
	leftOut := map[saved.Path]bool{}
	for _, path := range edited {
		leftOut[path] = true
	}
	addOtherHalves(files, leftOut)
	others := slices.DeleteFunc(slices.Clone(files), func(f saved.File) bool { return leftOut[f.Path] })
	skip, err := part.SkipEdited(saved.Names(edited), len(changesOf(others)))
	if err != nil || !skip {
		return nil, nil, cmp.Or(err, editedSince(run, edited))
	}
	fork, _, err = w.stageSaved(others, false)
	return fork, others, err
}

// stageSaved stages files in a fork, and lists those that it couldn't because they were edited since.
func (w *Workspace) stageSaved(files []saved.File, undo bool) (fork *View, edited []saved.Path, err error) {
	fork = w.top.Fork()
	for _, f := range deletionsFirst(files) {
		unedited, err := fork.restage(f, undo)
		if err != nil {
			return nil, nil, err
		}
		if !unedited {
			edited = append(edited, f.Path)
		}
	}
	return fork, edited, nil
}

func (w *Workspace) nothingSaved(run string, state saved.State, undo bool) error {
	const seeLog = "pick another run from \"b3ubot log\""
	switch {
	case undo && state.Undone:
		return fault.New(fault.Usage, "run %s is already undone", run).WithHint("to get its changes back, undo the run that undid it")
	case undo && state.Proposed:
		return fault.New(fault.Usage, "run %s wrote nothing; it only proposed changes", run).WithHint(seeLog)
	case state.Undone:
		return fault.New(fault.Usage, "run %s has no proposal: its changes were written, then undone", run).WithHint("to get them back, undo the run that undid it")
	case state.Written:
		return fault.New(fault.Usage, "the changes of run %s are already written", run).WithHint("to take them back, run \"b3ubot undo %s\"", run)
	}
	if other := saved.WorkspaceOf(w.opts.Home, run); other != "" && other != w.opts.Root {
		return fault.New(fault.Usage, "run %s belongs to the workspace %s", run, other).WithHint("run the command there, or add --workspace %s", other)
	}
	return fault.New(fault.Usage, "run %s has no saved changes: it made none, or they were pruned", run).WithHint(seeLog)
}

// restage stages one saved file, or reports that it has been edited since.
func (v *View) restage(f saved.File, undo bool) (unedited bool, err error) {
	path := string(f.Path)
	target, err := v.pass(path, gate.Request{Write: true, NoFollow: true})
	if err != nil || target.Path != path {
		return false, err
	}
	var disk stage.State // a folder in the way is left for the commit to check: undo may be emptying it
	if target.Type != gate.Dir {
		if disk, err = v.w.firstSeen(path); err != nil {
			return false, err
		}
	}
	now := contentOf(disk)
	want := stateOf(f.New)
	modeUntouched := f.Old != nil && f.New != nil && f.Old.Mode == f.New.Mode
	if modeUntouched && now != nil && now.Mode.Type() == want.Mode.Type() {
		want.Mode = disk.Mode // the run didn't choose the mode, so a later chmod stands
	}
	switch {
	case saved.SameBytes(now, f.New) && (disk.Mode == want.Mode || f.New.Umask):
		return true, nil
	case !saved.SameBytes(now, f.Old):
		return false, nil
	}
	entry := &stage.Entry{
		Path: path, State: want, Base: disk, From: string(f.From), Items: f.Items,
		Encoding: cmp.Or(f.Encoding, v.w.encodingOf(path)), Created: !undo && f.New != nil && f.New.Umask,
	}
	entry.Warnings = f.Warnings
	entry.Confirm = cmp.Or(target.Confirm, f.Confirm, linkConfirm(entry))
	return true, v.layer.Put(stage.Swap{Old: v.layer.Get(path), New: entry})
}

func editedSince(run string, paths []saved.Path) error {
	return fault.New(fault.Refused, "edited since run %s, so nothing was written: %s", run, amount.FirstFew(saved.Names(paths), 10)).
		WithHint("take those edits back first (if a later run made them, even an apply or undo of some hunks, undo that run), then try again")
}
