package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps/internal/bisect"
	"github.com/b3ubot/b3ubot/steps/internal/check"
)

type bisectArgs struct {
	Command engine.Command `json:"command" required:"true" effect:"run,stage" doc:"The check: a list of words, or a line for sh."`
}

type bisectResult struct {
	Failed []string `json:"failed" doc:"The items that were set aside."`
	Runs   int      `json:"runs" doc:"How often the check ran."`
}

func bisectAction() engine.Action {
	return engine.Define(engine.Spec{
		Name:   "bisect",
		Doc:    "Runs a check on all the staged changes. If it fails, finds the items of an each that are to blame, and sets them aside as failed.",
		Yields: true,
	}, runBisect)
}

func runBisect(ctx context.Context, step *engine.Step, args bisectArgs) (bisectResult, error) {
	status := func(text string) { step.Status(step.Level(), text) }
	b := newBisection(step, step.Files(), args.Command, status)
	result := bisectResult{Failed: []string{}}
	if len(step.Files().Changed()) == 0 && len(b.shares) == 0 {
		return result, nil
	}
	guilty, err := bisect.Find(len(b.shares), func(with []int) (bool, error) { return b.passes(ctx, with) })
	result.Runs = b.runs
	if err != nil {
		return result, b.explain(err)
	}
	for _, i := range guilty {
		reason := fault.New(fault.Failed, "the check of all the changes fails with it: %s", fault.From(b.failures[i]).Message).
			WithHint("it passed its own check, so look for what it breaks in other files")
		if err := step.SetAside(b.shares[i], reason); err != nil {
			return result, err
		}
		result.Failed = append(result.Failed, b.shares[i].Items...)
	}
	if len(guilty) > 0 {
		status(fmt.Sprintf("the check passes without %s; it ran %d times", amount.Count(len(result.Failed), "item"), b.runs))
	}
	return result, nil
}

// bisection runs a check on parts of the staged changes.
type bisection struct {
	runner check.Runner
	view   *sandbox.View
	shares []sandbox.Share
	check  *check.Check
	status func(text string)

	runs     int
	last     error         // the latest failure
	failures map[int]error // for each share, that of the latest failing run which held it
}

func newBisection(runner check.Runner, view *sandbox.View, command []string, status func(string)) *bisection {
	return &bisection{
		runner: runner, view: view, shares: view.Shares(), status: status,
		check: check.New(sandbox.Command{Argv: command}, describeCheck), failures: map[int]error{},
	}
}

// passes runs the check with only some of the shares. One that times out has failed, since a change can cause a hang.
func (b *bisection) passes(ctx context.Context, with []int) (bool, error) {
	var without []string
	for i, share := range b.shares {
		if _, found := slices.BinarySearch(with, i); !found {
			without = append(without, share.Paths...)
		}
	}
	view := b.view.Fork()
	if err := view.Discard(without); err != nil {
		return false, err
	}
	b.runs++
	if b.runs == 2 {
		b.announce()
	}
	result, err := b.check.Run(ctx, b.runner, view)
	if err != nil || result.Failure == nil {
		return err == nil, err
	}
	b.last = result.Failure
	for _, i := range with {
		b.failures[i] = b.last
	}
	return false, nil
}

func (b *bisection) announce() {
	how := "fails"
	if errors.Is(b.last, context.DeadlineExceeded) {
		how = "times out"
	}
	b.status("the check " + how + "; looking for the cause among " + amount.Count(len(b.shares), "item"))
}

func (b *bisection) explain(err error) error {
	switch {
	case errors.Is(err, bisect.ErrFailsAnyway):
		cause := fault.From(b.last)
		return fault.New(fault.Failed, "the check fails without any of the changes too, so none is to blame: %s", cause.Message).
			WithHint("%s", cmp.Or(cause.Hint, "make it pass on the files as they are, then run b3ubot resume"))
	case errors.Is(err, bisect.ErrFlaky):
		return fault.New(fault.Failed, "the check is flaky: it both passed and failed on the same files, so no change is blamed: %s", fault.From(b.last).Message).
			WithHint("make it steady, or leave the unsteady part out of it, then run b3ubot resume")
	}
	return err
}
