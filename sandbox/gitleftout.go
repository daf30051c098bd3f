package sandbox

import (
	"context"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/git"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
)

// omission is why a diff has no lines for a path that may be read.
type omission int

const (
	omittedUntracked omission = iota
	omittedSubmodule
	omittedFiltered
	omittedUnfiltered
	omittedTouched
	omittedGenerated
	omissions
)

var omissionReasons = [omissions]string{
	omittedUntracked:  "not yet added to git",
	omittedSubmodule:  "changed inside a submodule",
	omittedFiltered:   "changed, but stored through a git filter",
	omittedUnfiltered: "taken out of a git filter, so git would now store the plain text",
	omittedTouched:    "stored through a git filter and touched, so perhaps changed (git add settles it)",
	omittedGenerated:  "lock files or generated",
}

// leftOut holds paths by the reason that a diff doesn't show them.
type leftOut [omissions][]string

func (l *leftOut) add(why omission, path string) { l[why] = append(l[why], path) }

// lines gives a line for each reason, such as "not yet added to git: a.py, docs/", or nil.
func (l *leftOut) lines() []string {
	const mostNamed = 10
	var lines []string
	for why, paths := range l {
		if len(paths) == 0 {
			continue
		}
		slices.Sort(paths)
		var names []string
		for _, path := range slices.Compact(paths) {
			names = append(names, quotedIfOdd(path))
		}
		lines = append(lines, omissionReasons[why]+": "+amount.FirstFew(names, mostNamed))
	}
	return lines
}

// findUntracked notes the work that git's diff doesn't cover: new files, and changes inside submodules.
func (d *gitDiffer) findUntracked(ctx context.Context) error {
	untracked, err := d.repo.Untracked(ctx)
	if err != nil {
		return err
	}
	for _, path := range untracked {
		if rel, shown := d.nameable(path, strings.HasSuffix(path, "/")); shown {
			d.leftOut.add(omittedUntracked, rel)
		}
	}
	submodules, err := d.repo.Submodules(ctx)
	for _, path := range submodules {
		rel, shown := d.nameable(path, true)
		if !shown {
			continue
		}
		// One that git can't read is named too, and doesn't fail the diff of the rest.
		if dirty, err := d.repo.SubmoduleIsDirty(ctx, path); dirty || err != nil {
			d.leftOut.add(omittedSubmodule, rel)
		}
	}
	return err
}

// nameable gives a repository's path as the workspace has it, if a listing would show it.
func (d *gitDiffer) nameable(path string, isDir bool) (rel string, shown bool) {
	rel, inside := d.repo.Local(path)
	if !inside {
		return "./", rel == "" // the workspace itself is untracked
	}
	hiding, err := d.v.hidden(strings.TrimSuffix(rel, "/"), isDir)
	return rel, err == nil && hiding == gate.Shown
}

func (d *gitDiffer) submodulePatch(patch gitPatch, change git.Change) gitPatch {
	switch {
	case !change.Old.IsSubmodule():
		return patch.noting("The submodule was added")
	case !change.New.IsSubmodule():
		return patch.noting("The submodule was removed")
	}
	d.leftOut.add(omittedSubmodule, patch.path)
	return patch.noting("The submodule is at another commit")
}
