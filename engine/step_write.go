package engine

import (
	"context"

	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/sandbox"
)

// leavesStaged tells whether asking and writing are someone else's job: a later apply's, or the calling recipe's.
func (s *Step) leavesStaged() bool {
	return s.frame.inUse || s.frame.run.options.DryRun || s.frame.run.options.Preview
}

// Confirm shows what the person hasn't seen of the staged changes, and asks.
// With nothing staged and no message it asks nothing. A no is an error.
func (s *Step) Confirm(ctx context.Context, message string) error {
	if err := s.may(syntax.Asks, "Asks"); err != nil {
		return err
	}
	if s.leavesStaged() {
		return s.confirmSending(ctx, message)
	}
	return s.withRevisions(ctx, func() error { return s.confirm(ctx, message) })
}

func (s *Step) confirm(ctx context.Context, message string) error {
	r := s.frame.run
	plan, err := s.frame.layer.view.Plan()
	if err != nil {
		return err
	}
	if _, err := r.Approve(ctx, plan, message); err != nil {
		return r.saveUnwritten(plan, err)
	}
	return nil
}

// confirmSending asks a question where nothing will be written, if it may be the one that guards a call.
func (s *Step) confirmSending(ctx context.Context, message string) error {
	r := s.frame.run
	if message == "" || !s.frame.sendsLater || r.options.Preview {
		return nil
	}
	_, err := r.ask(ctx, &sandbox.Plan{}, message)
	return err
}

// Commit writes what is staged and gives the paths written. Unless [Step.Confirm]
// got a yes for exactly these changes, it first shows them and asks.
func (s *Step) Commit(ctx context.Context) (written []string, err error) {
	if err := s.may(syntax.Commits, "Commits"); err != nil || s.leavesStaged() {
		return nil, err
	}
	err = s.withRevisions(ctx, func() (err error) {
		written, err = s.commit(ctx)
		return err
	})
	return written, err
}

func (s *Step) commit(ctx context.Context) ([]string, error) {
	view, err := s.frame.layer.mergeDown()
	if err != nil {
		return nil, err
	}
	defer s.frame.layer.renew()
	written, err := s.frame.run.commit(ctx, view)
	return pathsOf(written), err
}

func pathsOf(changes []sandbox.Change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}
