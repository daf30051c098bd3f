package sandbox

import (
	"context"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/git"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
)

// What a model gets of a diff.
const (
	modelDiffBytes = 100_000
	modelDiffPaths = 1000
)

// GitDiffArgs are the arguments of [View.GitDiff].
type GitDiffArgs struct {
	Base   string `json:"base" doc:"A branch, tag or commit. The diff starts at its merge base with HEAD." default:"HEAD"`
	Cached bool   `json:"cached" doc:"Whether to compare with git's index, and not with the work tree."`
	Bulk   string `json:"bulk" choices:"show,omit" doc:"With omit, a lock file or generated file gets one line, and long Base64 a placeholder. The default is show for a step, and omit for a model."`
}

// GitDiffResult is the result of [View.GitDiff].
type GitDiffResult struct {
	Text      string   `json:"text" doc:"The unified diff."`
	Paths     []string `json:"paths" doc:"The files that changed; of a moved one, its new path."`
	Truncated bool     `json:"truncated" doc:"Whether the text was cut short, which happens only for a model."`
	Withheld  int      `json:"withheld" doc:"How many changed files were left out, as the run may not read them."`
	LeftOut   []string `json:"left_out" doc:"A line for each other reason that changes aren't shown, with their paths: untracked, in a submodule, stored through a filter, or generated."`
}

// GitDiff shows the changes since a commit, as they are on disk: what this run
// has staged is not among them. A change is left out unless the view may read
// its old path, its new path and whatever file it was copied from.
func (v *View) GitDiff(ctx context.Context, args GitDiffArgs) (GitDiffResult, error) {
	repo, err := git.Open(ctx, v.w.opts.Root)
	if err != nil {
		return GitDiffResult{}, err
	}
	all, err := repo.Changes(ctx, args.Base, args.Cached)
	if err != nil {
		return GitDiffResult{}, err
	}
	changes, withheld, err := v.readableChanges(repo, all)
	if err != nil {
		return GitDiffResult{}, err
	}
	differ := gitDiffer{v: v, repo: repo, omitsBulk: args.Bulk == "omit" || args.Bulk == "" && v.capped}
	patches, err := differ.patches(ctx, changes, all)
	if err == nil && !args.Cached {
		err = differ.findUntracked(ctx)
	}
	if err != nil {
		return GitDiffResult{}, err
	}
	result, err := v.joinPatches(patches)
	result.Withheld = withheld
	result.LeftOut = differ.leftOut.lines()
	return result, err
}

func (v *View) readableChanges(repo *git.Repo, changes []git.Change) (readable []git.Change, withheld int, err error) {
	for _, change := range changes {
		_, oldInside := repo.Local(change.Old.Path)
		_, newInside := repo.Local(change.New.Path)
		if !oldInside && !newInside {
			continue
		}
		ok, err := v.mayReadAll(repo, change.Old.Path, change.New.Path, change.CopyOf)
		switch {
		case err != nil:
			return nil, 0, err
		case ok:
			readable = append(readable, change)
		default:
			withheld++
		}
	}
	if withheld > 0 {
		v.w.notice("git diff: left out %d of the changed files, as secret, denied, or moved or copied from where the run can't read", withheld)
	}
	return readable, withheld, nil
}

func (v *View) mayReadAll(repo *git.Repo, paths ...string) (bool, error) {
	for _, path := range paths {
		if path == "" {
			continue
		}
		rel, inside := repo.Local(path)
		if !inside {
			return false, nil
		}
		if hiding, err := v.hidden(rel, false); err != nil || hiding != gate.Shown {
			return false, err
		}
	}
	return true, nil
}

// joinPatches makes the result, and reports the files and secrets of just the text that is in it.
func (v *View) joinPatches(patches []gitPatch) (GitDiffResult, error) {
	result := GitDiffResult{Paths: []string{}}
	var all strings.Builder
	for _, patch := range patches {
		if !v.capped || len(result.Paths) < modelDiffPaths {
			result.Paths = append(result.Paths, patch.path)
		}
		if result.Truncated {
			continue
		}
		room := modelDiffBytes - all.Len()
		isLast := len(patch.text) > room || len(result.Paths) == modelDiffPaths
		if v.capped && isLast {
			patch.text = patch.text[:strings.LastIndexByte(patch.text[:min(room, len(patch.text))], '\n')+1]
			result.Truncated = true
		}
		if err := patch.report(v.w); err != nil {
			return GitDiffResult{}, err
		}
		all.WriteString(patch.text)
	}
	result.Text = all.String()
	return result, nil
}

func diffTooLarge() error {
	return fault.New(fault.Failed, "the diff is over the limit of 32 MiB").WithHint("give a nearer base, or narrow the recipe's permissions.read")
}
