package engine

import (
	"context"
	"errors"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

// Close ends a session whose work ended with err, which may be nil. It gives the
// run its outcome, finishes the record and releases the workspace.
func (s *Session) Close(ctx context.Context, err error) (Result, error) {
	defer s.workspace.Close()
	err = s.finalError(ctx, err)
	result := s.result
	result.Outcome = s.outcome(err)
	s.redactor.mentionTotal()
	if s.door == nil {
		return result, err
	}
	result.RunID = s.id
	if closing := s.closeRecord(result, err); closing != nil && err == nil {
		result.Outcome = Failed
		return result, closing
	}
	return result, err
}

func (s *Session) outcome(err error) Outcome {
	saved := len(s.result.Saved) > 0
	switch {
	case err != nil:
		return outcomeOf(err)
	case len(s.result.Written) > 0, s.delivered && !s.options.DryRun:
		return Applied
	case s.options.Preview, s.delivered, saved && s.options.DryRun:
		return DryRun
	case saved:
		return Proposed
	}
	return NoChange
}

func outcomeOf(err error) Outcome {
	switch fault.From(err).Kind {
	case fault.Refused:
		return Refused
	case fault.Declined:
		return Declined
	case fault.Rejected:
		return Rejected
	case fault.Interrupted:
		return Interrupted
	}
	return Failed
}

// finalError is the error that a run ends with, given the one that stopped its work.
func (s *Session) finalError(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, errPreviewed) {
		return nil
	}
	cause := fault.From(err)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return s.interrupted(ctx)
	case cause.Kind == fault.Usage && s.acted.Load(): // bad usage means that nothing ran
		cause.Kind = fault.Failed
		return cause
	}
	return err
}

func (s *Session) interrupted(ctx context.Context) error {
	err := fault.New(fault.Interrupted, "interrupted; nothing was written")
	err.Cause = ctx.Err()
	if len(s.result.Written) > 0 {
		err.Message = "interrupted after writing " + amount.Count(len(s.result.Written), "file")
	}
	switch {
	case s.canWriteLater():
		return err.WithHint("the changes are saved: %s writes them", s.writeCommand)
	case s.resumable && s.door != nil:
		return err.WithHint("b3ubot resume goes on from here, and reuses the answers so far")
	}
	return err.WithHint("run the command again")
}

func (s *Session) closeRecord(result Result, err error) error {
	s.recordFailures(result.Failed)
	s.recordChanges(result.Written)
	s.recordChanges(result.Saved)
	if s.review.byPattern { // noted last, so that no note of the recipe's can replace it
		s.note("approval", "by pattern")
	}
	end := egress.End{Outcome: string(result.Outcome), FailedItems: len(result.Failed), UntriedItems: result.Untried}
	if err != nil {
		end.Error = err.Error()
	}
	return s.door.Close(end)
}

func (s *Session) recordChanges(changes []sandbox.Change) {
	recorded := make([]egress.Change, len(changes))
	for i, c := range changes {
		recorded[i] = egress.Change{
			Path: c.Path, From: c.From, Op: c.Op, BeforeSHA256: c.BeforeSHA256, AfterSHA256: c.AfterSHA256, Warning: c.Warning,
		}
	}
	s.door.Add(egress.Facts{Changes: recorded})
}

func (s *Session) recordFailures(items []FailedItem) {
	failures := make([]egress.Failure, len(items))
	for i, item := range items {
		failures[i] = egress.Failure{Item: item.Item, Error: item.Error}
	}
	s.door.Add(egress.Facts{Failures: failures})
}
