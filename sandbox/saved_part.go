package sandbox

import (
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
)

// Part picks from what a run saved. Its zero value is the whole proposal.
type Part struct {
	Held   bool     // also what [Workspace.Hold] kept, and what was skipped in a commit
	Failed bool     // the attempts that didn't pass, and nothing else
	Paths  []string // only the files that match these globs; a folder covers all beneath it, and "!" excludes
	// WrittenBy are runs whose written changes, if there are any, [Workspace.SavedPlan] gives first.
	WrittenBy []string
	// SkipEdited is asked whether to go on without the files that were edited since. Nil means no.
	SkipEdited func(edited []string, others int) (bool, error)
}

func (p Part) kinds() []saved.Kind {
	switch {
	case p.Failed:
		return []saved.Kind{saved.Attempts}
	case p.Held:
		return []saved.Kind{saved.Held, saved.Proposal}
	}
	return []saved.Kind{saved.Proposal}
}

// SavedPlan gives, for showing, that part of what a run saved and is still
// unwritten. If there is none it gives what the run wrote, and written is true.
func (w *Workspace) SavedPlan(run string, part Part) (plan *Plan, written bool, err error) {
	history, err := w.store().History()
	if err != nil {
		return nil, false, err
	}
	pack, written, err := w.packToShow(history, run, part)
	if err != nil {
		return nil, false, err
	}
	files, err := w.matching(pack.Files, part.Paths, run)
	if err != nil {
		return nil, false, err
	}
	slices.SortStableFunc(files, func(a, b saved.File) int { return strings.Compare(string(a.Path), string(b.Path)) })
	plan = w.newPlan(files)
	plan.Checked = pack.Checked
	return plan, written, nil
}

func (w *Workspace) packToShow(history *saved.History, run string, part Part) (pack *saved.Pack, written bool, err error) {
	if pack, _, err = history.Net(part.WrittenBy...); err != nil || len(pack.Files) > 0 {
		return pack, true, err
	}
	if pack, err = history.Unwritten(run, part.kinds()...); err != nil || len(pack.Files) > 0 {
		return pack, false, err
	}
	if state := history.State(run); part.Failed || !state.Written {
		return nil, false, w.nothingUnwritten(run, state, part)
	}
	pack, _, err = history.Net(run)
	return pack, true, err
}

func (w *Workspace) nothingUnwritten(run string, state saved.State, part Part) error {
	switch {
	case part.Failed && state.Attempts:
		return fault.New(fault.Usage, "the failed attempts of run %s are already written", run).WithHint("to take them back, run \"b3ubot undo %s\"", run)
	case part.Failed:
		return fault.New(fault.Usage, "run %s has no failed attempts: nothing failed after changing a file, or they were pruned", run).
			WithHint("b3ubot log show %s gives the reason for each failure", run)
	case state.Attempts && !state.Written && !state.Undone:
		return fault.New(fault.Usage, "run %s saved only attempts that didn't pass", run).WithHint("add --failed to act on those")
	}
	return w.nothingSaved(run, state, false)
}

// matching gives the files that the patterns name, and both halves of a move if they name one.
func (w *Workspace) matching(files []saved.File, patterns []string, run string) ([]saved.File, error) {
	if len(patterns) == 0 || len(files) == 0 {
		return files, nil
	}
	matches, err := w.pathMatcher(patterns)
	if err != nil {
		return nil, err
	}
	named := map[saved.Path]bool{}
	for _, f := range files {
		named[f.Path] = matches(string(f.Path))
	}
	addOtherHalves(files, named)
	picked := slices.DeleteFunc(slices.Clone(files), func(f saved.File) bool { return !named[f.Path] })
	if len(picked) == 0 {
		return nil, fault.New(fault.Usage, "no change of run %s matches %s", run, strings.Join(patterns, " ")).
			WithHint("name a file, folder or glob among its changes, such as %s", files[0].Path)
	}
	return picked, nil
}

// pathMatcher takes globs from the root. If all of them exclude, every other path matches.
func (w *Workspace) pathMatcher(patterns []string) (func(rel string) bool, error) {
	var wanted, unwanted []string
	for _, pattern := range patterns {
		body, negated := strings.CutPrefix(pattern, "!")
		body = w.fromRoot(body)
		if err := glob.Check(body); err != nil {
			return nil, fault.New(fault.Usage, "%q is not a path or a glob: %w", pattern, err).WithHint("write it as in src/api or 'src/**/*.go'")
		}
		if negated {
			unwanted = append(unwanted, glob.AnyDepth(body))
		} else {
			wanted = append(wanted, glob.Clean(body))
		}
	}
	return func(rel string) bool {
		return (len(wanted) == 0 || glob.AnyCovers(wanted, rel)) && !glob.AnyCovers(unwanted, rel)
	}, nil
}

// addOtherHalves adds to a set of paths the other end of each move that it holds an end of.
func addOtherHalves(files []saved.File, set map[saved.Path]bool) {
	for _, f := range files {
		if f.From != "" && (set[f.Path] || set[f.From]) {
			set[f.Path] = true
			set[f.From] = true
		}
	}
}

// Edited lists the changes of a plan whose files are no longer as they were read, which a commit would refuse.
func (w *Workspace) Edited(p *Plan) []string {
	edited := map[saved.Path]bool{}
	for _, f := range p.files {
		disk, err := w.readDisk(string(f.Path))
		// A folder can't be read. Where a new file goes, the commit may be about to empty it.
		edited[f.Path] = err != nil && f.Old != nil || err == nil && !saved.Same(contentOf(disk), f.Old)
	}
	var paths []string
	for _, c := range p.Changes {
		if edited[saved.Path(c.Path)] || edited[saved.Path(c.From)] {
			paths = append(paths, c.Path)
		}
	}
	return paths
}
