package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/shell"
	"github.com/b3ubot/b3ubot/sandbox"
)

// Commit shows what is staged, asks, and writes what the person approves. In a dry run it is [Session.Propose].
func (s *Session) Commit(ctx context.Context) ([]sandbox.Change, error) {
	if s.options.DryRun || s.options.Preview {
		return nil, s.Propose()
	}
	written, err := s.commit(ctx, s.workspace.View())
	return slices.Clone(written), err // the result has the original
}

func (s *Session) commit(ctx context.Context, view *sandbox.View) ([]sandbox.Change, error) {
	var offered *sandbox.Plan
	var edited []string
	written, err := s.workspace.Commit(ctx, view, func(ctx context.Context, plan *sandbox.Plan) ([]sandbox.Choice, error) {
		offered = plan
		plan.Checked = s.review.checked.Load()
		choices, err := s.Approve(ctx, plan, "")
		if err == nil {
			choices, edited, err = s.withoutEdited(ctx, plan, choices)
		}
		return choices, err
	})
	if err != nil && offered != nil {
		return nil, s.saveUnwritten(offered, err)
	}
	if len(written) > 0 {
		s.acted.Store(true)
		s.review.digest = ""
		s.savedDigest = ""
		s.result.Saved = nil
		s.noteWritten(written)
		s.noteSkipped(offered, written)
		s.edited = append(s.edited, edited...)
		s.failEdited(edited)
	}
	return written, err
}

// noteWritten doesn't copy a run's first commit, which may be very large.
func (s *Session) noteWritten(written []sandbox.Change) {
	if len(s.result.Written) == 0 {
		s.result.Written = slices.Clip(written)
		return
	}
	s.result.Written = append(s.result.Written, written...)
}

// noteSkipped finds the changes that a commit left out, whole or in part. The workspace has kept them.
func (s *Session) noteSkipped(offered *sandbox.Plan, written []sandbox.Change) {
	if s.savedUnder == "" {
		return
	}
	wrote := make(map[string]string, len(written))
	for _, c := range written {
		wrote[c.Path] = c.AfterSHA256
	}
	for _, c := range offered.Changes {
		if hash, ok := wrote[c.Path]; !ok || hash != c.AfterSHA256 {
			s.skipped = append(s.skipped, c)
			s.result.Held = append(s.result.Held, c)
		}
	}
}

// Propose shows what is staged and saves it for [Apply], in place of what the session saved before.
func (s *Session) Propose() error {
	plan, err := s.workspace.View().Plan()
	if err != nil || s.options.Preview {
		return err
	}
	s.show(plan)
	return s.save(plan)
}

func (s *Session) save(plan *sandbox.Plan) error {
	s.result.Saved = nil
	if len(plan.Changes) == 0 {
		return nil
	}
	if !s.task.Repeatable {
		plan.Checked = s.review.checked.Load()
		if err := s.workspace.Save(plan); err != nil {
			return err
		}
	}
	s.result.Saved = plan.Changes
	s.savedDigest = plan.Digest
	return nil
}

func (s *Session) canWriteLater() bool { return len(s.result.Saved) > 0 && s.writeCommand != "" }

// saveUnwritten saves a plan that err kept from being written, and adds to err how to write it later.
func (s *Session) saveUnwritten(plan *sandbox.Plan, err error) error {
	if _, sentBack := errors.AsType[revision](err); sentBack {
		return err
	}
	if saving := s.save(plan); saving != nil {
		s.status(LevelNormal, "the changes could not be saved: %s", fault.Headline(saving))
	}
	cause := fault.From(err)
	if cause.Kind == fault.Refused && s.canWriteLater() {
		if edited := s.workspace.Edited(plan); len(edited) > 0 {
			return s.withWayAroundEdits(withEditedList(cause, edited), len(plan.Changes)-len(edited))
		}
	}
	if cause.Kind != fault.Declined {
		return err
	}
	cause.Hint = s.declinedHint(cause)
	return cause
}

func (s *Session) declinedHint(cause *fault.Error) string {
	needsFlags := len(cause.Flags) > 0
	withFlags := s.writeCommand + " " + shell.Show(cause.Flags)
	switch {
	case !s.canWriteLater() && cause.Hint == "":
		return "run it again, and answer y to go on"
	case !s.canWriteLater():
		return cause.Hint
	case needsFlags && s.task.Repeatable:
		return "run " + withFlags
	case needsFlags:
		return cause.Hint + ", or write the saved changes: " + withFlags
	case len(s.result.Written) > 0:
		return "the earlier changes stay written; these are saved, and " + s.writeCommand + " writes them"
	}
	return "nothing was written; the changes are saved, and " + s.writeCommand + " writes them"
}
