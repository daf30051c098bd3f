package split

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/diff"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox"
)

// Failure is a part that didn't pass the check.
type Failure struct {
	Files  []string `json:"files"`
	Title  string   `json:"title"`
	Error  string   `json:"error"`
	Output string   `json:"output"` // redacted
}

// passing runs the check on each part alone, and gives the parts that pass.
func (j *job) passing(ctx context.Context, parts []*Part) ([]*Part, error) {
	if err := j.warnOfOtherEdits(ctx); err != nil {
		return nil, err
	}
	var passed []*Part
	for _, part := range parts {
		about := strings.TrimSuffix(amount.Count(len(part.Files), "file")+", "+part.Label, ", ")
		j.Term.Note(fmt.Sprintf("checking part %d of %d: %s", part.Number, len(j.all), about))
		result, err := j.check(ctx, part)
		reason := fmt.Sprintf("the check exited with code %d", result.ExitCode)
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			reason = "the check timed out"
		case err != nil:
			return nil, err
		case result.ExitCode == 0:
			passed = append(passed, part)
			continue
		}
		if result.Obstacle != nil {
			reason += ", as " + result.Obstacle.Reason + "; " + result.Obstacle.Remedy
		}
		j.result.Failed = append(j.result.Failed, Failure{Files: part.Files, Title: part.Title, Error: reason, Output: result.Output})
		j.Term.Warn(fmt.Sprintf("part %d is left out: %s%s", part.Number, reason, indentedEnd(result.Output)))
	}
	return passed, nil
}

// warnOfOtherEdits says where a pass proves less than it seems to.
func (j *job) warnOfOtherEdits(ctx context.Context) error {
	if j.git == nil {
		return nil
	}
	edited, err := j.git.Uncommitted(ctx)
	own := map[string]bool{}
	for _, path := range pathsOf(j.Changes) {
		own[path] = true
	}
	if edited = slices.DeleteFunc(edited, func(path string) bool { return own[path] }); len(edited) > 0 {
		j.Term.Warn("the check will see uncommitted edits that no part holds: " + amount.FirstFew(edited, mostListed))
	}
	return err
}

func (j *job) check(ctx context.Context, part *Part) (sandbox.CommandResult, error) {
	workspace := j.session.Workspace()
	view := workspace.View().Fork()
	changes := part.Changes
	if j.Written { // the other parts are on the disk, and have to be taken back
		changes = append(j.othersReversed(part), changes...)
	}
	if _, err := workspace.Stage(view, changes); err != nil {
		return sandbox.CommandResult{}, err
	}
	command := sandbox.Command{Argv: []string{"sh", "-c", j.Check}, Key: fmt.Sprint("part ", part.Number)}
	return j.session.Run(ctx, view, command)
}

func (j *job) othersReversed(part *Part) []sandbox.Change {
	var changes []sandbox.Change
	for _, other := range j.all {
		if other != part {
			changes = append(changes, reversed(other.Changes)...)
		}
	}
	return changes
}

// reversed gives the changes that lead back to the old files.
func reversed(changes []sandbox.Change) []sandbox.Change {
	back := make([]sandbox.Change, len(changes))
	for i, c := range changes {
		back[i] = sandbox.Change{Path: c.Path, Op: c.Op, After: c.Before, AfterMode: c.BeforeMode}
		switch c.Op {
		case diff.Create:
			back[i].Op = diff.Delete
		case diff.Delete:
			back[i].Op = diff.Create
		case diff.Move:
			back[i].Path, back[i].From = c.From, c.Path
		}
	}
	return back
}

// indentedEnd is the end of a check's output, to follow a warning.
func indentedEnd(output string) string {
	end := text.LastLines(output, 8)
	if end == "" {
		return ""
	}
	return strings.ReplaceAll("\n"+end, "\n", "\n  ")
}
