package engine

import (
	"context"
	"slices"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

// Deliver asks whether changes may be handed on in another form, such as commits, and
// then calls write, which gives any files that it wrote in the workspace. It is all of
// the changes or none, so a no to one of the Confirm class is a no. A dry run asks nothing.
func (s *Session) Deliver(ctx context.Context, changes []sandbox.Change, question string, write func() ([]sandbox.Change, error)) error {
	if s.options.DryRun {
		s.delivered = true
		return nil
	}
	guarded := &sandbox.Plan{Changes: slices.DeleteFunc(slices.Clone(changes), func(c sandbox.Change) bool { return c.Confirm == "" })}
	if s.options.Ask == nil && !s.options.Yes {
		return s.nobodyToAsk(guarded, nil)
	}
	if _, err := s.ask(ctx, &sandbox.Plan{}, question); err != nil {
		return err
	}
	if err := s.approveEach(ctx, guarded); err != nil {
		return err
	}
	s.acted.Store(true)
	written, err := write()
	s.result.Written = append(s.result.Written, written...)
	s.delivered = err == nil
	return err
}

func (s *Session) approveEach(ctx context.Context, guarded *sandbox.Plan) error {
	if len(guarded.Changes) == 0 {
		return nil
	}
	choices, err := s.ask(ctx, guarded, "")
	if err != nil {
		return err
	}
	for _, c := range guarded.Changes {
		if !slices.ContainsFunc(choices, func(choice sandbox.Choice) bool { return choice.Path == c.Path && choice.Confirmed }) {
			return fault.New(fault.Declined, "%s was not approved", c.Path)
		}
	}
	s.note("approved_by_name", pathsOf(guarded.Changes))
	return nil
}
