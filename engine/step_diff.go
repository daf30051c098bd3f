package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/diff"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox"
)

// Diff describes the staged changes.
type Diff struct {
	Text    string   `json:"text" doc:"The unified diff, with secrets redacted."`
	Files   []string `json:"files" doc:"The paths that change."`
	Added   int      `json:"added" doc:"How many lines are added."`
	Removed int      `json:"removed" doc:"How many lines are removed."`
}

// ShowDiff shows the staged changes that the person hasn't seen, and describes
// all that the recipe may read. A step without an id gets only Files.
func (s *Step) ShowDiff() (Diff, error) {
	r := s.frame.run
	view := s.frame.layer.view
	plan, err := view.Plan()
	if err != nil {
		return Diff{}, err
	}
	r.show(plan)
	summary := Diff{Files: pathsOf(plan.Changes)}
	if s.node.ID == "" {
		return summary, nil
	}
	summary.Added, summary.Removed = plan.Lines()
	summary.Text, err = r.redactedDiff(readablePart(view, plan))
	return summary, err
}

// Diff describes what is staged, as it may be shown to a model. Files that may not be read are left out.
func (s *Session) Diff() (Diff, error) {
	view := s.workspace.View()
	plan, err := view.Plan()
	if err != nil {
		return Diff{}, err
	}
	readable := readablePart(view, plan)
	summary := Diff{Files: pathsOf(readable.Changes)}
	summary.Added, summary.Removed = readable.Lines()
	summary.Text, err = s.redactedDiff(readable)
	return summary, err
}

func readablePart(view *sandbox.View, plan *sandbox.Plan) *sandbox.Plan {
	return &sandbox.Plan{Changes: slices.DeleteFunc(slices.Clone(plan.Changes), func(c sandbox.Change) bool {
		_, refusal := view.Check(cmp.Or(c.From, c.Path))
		return refusal != nil
	})}
}

// redactedDiff is a plan's diff as it may enter a run. Whole files are redacted
// before they are compared, since a hunk may hold only part of a secret.
func (s *Session) redactedDiff(plan *sandbox.Plan) (string, error) {
	var patch strings.Builder
	for _, c := range plan.Changes {
		old := cmp.Or(c.From, c.Path)
		before, err := s.workspace.Redact(old, text.Display(c.Before, c.Encoding))
		if err != nil {
			return "", err
		}
		after, err := s.workspace.Redact(c.Path, text.Display(c.After, c.Encoding))
		if err != nil {
			return "", err
		}
		s.record(egress.Facts{FilesRead: []egress.FileRead{{Path: old, SHA256: c.BeforeSHA256}}})
		patch.WriteString(diff.Unified(diff.File{Path: c.Path, From: c.From, Op: c.Op, OldMode: c.BeforeMode, NewMode: c.AfterMode, Old: before, New: after}))
	}
	return patch.String(), nil
}
