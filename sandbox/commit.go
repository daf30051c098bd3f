package sandbox

import (
	"context"
	"io/fs"
	"slices"
	"sync"

	"github.com/b3ubot/b3ubot/internal/diff"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox/internal/journal"
	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// Choice approves one [Change], or part of it.
type Choice struct {
	Path      string
	Hunks     []int // indexes into [Change.Hunks]; nil means all
	Edits     []int // in place of Hunks, the finer hunks of a diff without context, as git diff -U0 prints them
	Confirmed bool  // a person approved this very file, which a Change with Confirm needs
}

func (c Choice) isPartial() bool { return c.Hunks != nil || c.Edits != nil }

// Approver says which of a plan's changes to write. None means no.
type Approver func(context.Context, *Plan) ([]Choice, error)

// commitState is what a Workspace keeps between plans and commits.
type commitState struct {
	turn sync.Mutex // held for a whole commit, its question included

	mu       sync.Mutex
	plan     *Plan                     // the last one made
	planned  []*stage.Entry            // and what it was made from
	resumed  map[string]*saved.Content // what the resumed runs left at a path; nil if they deleted it
	restaged *restaging

	createdEarlier map[string]bool // among resumed, the paths that were free before those runs
}

// Commit freezes what is staged in v, asks, and writes what was approved: all of
// it or, after an error, none. It refuses if a file has changed since it was read.
// Once it succeeds nothing is staged, and [Workspace.Restage] can undo it. What
// ask leaves out is kept, as by [Workspace.Hold]. With nothing staged it doesn't ask.
func (w *Workspace) Commit(ctx context.Context, v *View, ask Approver) ([]Change, error) {
	w.commits.turn.Lock()
	defer w.commits.turn.Unlock()
	plan, err := v.Plan()
	restaged := w.commits.restaged
	if err != nil || len(plan.files) == 0 && restaged == nil {
		return nil, err
	}
	files, err := approve(ctx, plan, ask)
	if err != nil {
		return nil, err
	}
	pack := &saved.Pack{Files: files}
	label := saved.Label{Kind: saved.Write, Run: w.opts.RunID}
	if restaged != nil {
		pack.Made, pack.Removed = restaged.made, restaged.removed
		label.Kind = restaged.kind(plan, files)
		label.Source = restaged.run
	} else if err := w.Hold(&Plan{files: skippedFiles(plan, files), Checked: plan.Checked}); err != nil {
		return nil, err // held before the commit, so that a kill between the two loses nothing
	}
	if err := w.journal().Commit(ctx, pack, label); err != nil {
		return nil, err
	}
	w.committed(v, files)
	return changesOf(files), nil
}

func (w *Workspace) journal() journal.Journal {
	return journal.Journal{Home: w.opts.Home, Root: w.opts.Root, Notify: func(line string) { w.notice("%s", line) }}
}

func (w *Workspace) committed(v *View, files []saved.File) {
	w.commits.mu.Lock()
	defer w.commits.mu.Unlock()
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = string(f.Path)
		delete(w.commits.resumed, paths[i])
	}
	v.clearStaged(paths)
	w.commits.plan, w.commits.planned, w.commits.restaged = nil, nil, nil
}

// approve gives the plan's files, cut down to what ask chose.
func approve(ctx context.Context, plan *Plan, ask Approver) ([]saved.File, error) {
	if len(plan.files) == 0 {
		return nil, nil
	}
	var choices []Choice
	var err error
	if ask != nil {
		if choices, err = ask(ctx, plan); err != nil {
			return nil, err
		}
	}
	chosen, err := choose(plan.changes(), choices)
	if err != nil {
		return nil, err
	}
	isCut := func(f saved.File) bool {
		part, ok := chosen[string(f.Path)]
		return !ok || part != nil || saved.Same(f.Old, f.New)
	}
	if !slices.ContainsFunc(plan.files, isCut) {
		return plan.files, nil // a large plan isn't copied
	}
	files := make([]saved.File, 0, len(chosen))
	for _, f := range plan.files {
		part, ok := chosen[string(f.Path)]
		if !ok {
			continue
		}
		if part != nil {
			f.Part = part.SHA256 != f.New.SHA256
			f.New = part
		}
		if !saved.Same(f.Old, f.New) {
			files = append(files, f)
		}
	}
	if len(files) == 0 {
		return nil, fault.New(fault.Declined, "not approved, so nothing was written").WithHint("to write the changes after all, run \"b3ubot apply\"")
	}
	return files, nil
}

// skippedFiles are those of a plan that aren't approved whole.
func skippedFiles(plan *Plan, approved []saved.File) []saved.File {
	whole := make(map[saved.Path]bool, len(approved))
	for _, f := range approved {
		whole[f.Path] = !f.Part
	}
	var skipped []saved.File
	for _, f := range plan.files {
		if !whole[f.Path] {
			skipped = append(skipped, f)
		}
	}
	return skipped
}

// choose maps each approved path to nil, or to its content if only some hunks were chosen.
func choose(changes []Change, choices []Choice) (map[string]*saved.Content, error) {
	chosen := make(map[string]*saved.Content, len(choices))
	index := make(map[string]int, len(changes))
	for i, c := range changes {
		index[c.Path] = i
	}
	for _, choice := range choices {
		i, ok := index[choice.Path]
		if !ok {
			return nil, fault.New(fault.Usage, "%s was approved, but isn't among the changes", choice.Path).WithHint("approve only paths that the plan lists")
		}
		c := changes[i]
		noHunks := choice.isPartial() && len(choice.Hunks)+len(choice.Edits) == 0
		if noHunks && c.Op != diff.Move { // a move with none of its hunks is still a move
			continue
		}
		if c.Confirm != "" && !choice.Confirmed {
			return nil, fault.New(fault.Declined, "%s needs an approval of its own (%s), so nothing was written", c.Path, c.Confirm).
				WithHint("approve it at a terminal, or with --approve %s", c.Path)
		}
		part, err := pickHunks(c, choice)
		if err != nil {
			return nil, err
		}
		chosen[c.Path] = part
		if c.Op == diff.Move {
			chosen[c.From] = nil
		}
	}
	return chosen, nil
}

// pickHunks gives nil for the whole change, as for one that can't be divided.
func pickHunks(c Change, choice Choice) (*saved.Content, error) {
	if !choice.isPartial() || c.Op == diff.Create || c.Op == diff.Delete || (c.BeforeMode|c.AfterMode)&fs.ModeSymlink != 0 {
		return nil, nil
	}
	pick, indexes := text.Pick, choice.Hunks
	if choice.Edits != nil {
		pick, indexes = text.PickEdits, choice.Edits
	}
	data, err := pick(c.Before, c.After, c.Encoding, indexes)
	if err != nil {
		failure := fault.From(err)
		failure.Message = c.Path + ": " + failure.Message
		return nil, failure
	}
	return saved.NewContent(data, c.AfterMode), nil
}
