package converse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/steps/internal/check"
	"github.com/b3ubot/b3ubot/steps/internal/prompt"
	"github.com/b3ubot/b3ubot/steps/internal/repair"
)

const onlyWithChangedTests = "the check passes only with the changed tests"

// untilPassing follows a first reply with the check, and sends each failure
// back. The conversation only grows, so a provider's cache serves its start.
func (c *conversation) untilPassing(ctx context.Context, reply Result) (Result, error) {
	result := reply
	questioned := false // the model was asked about the tests that it changed
	for round := 1; ; {
		checked, err := c.Check.Run(ctx, c.step, c.work)
		if err != nil {
			return result, err
		}
		if checked.Failure == nil {
			old, err := c.runOldTests(ctx)
			if err != nil || old.Failure == nil || questioned {
				return result, err
			}
			questioned = true
			if reply, err = c.questionTests(ctx, old); err != nil || len(reply.Changed) == 0 {
				return result, err
			}
		} else {
			if err := c.reasonToStop(round, reply, checked); err != nil {
				return result, err
			}
			round++
			c.step.Status(c.step.Level(), fmt.Sprintf("round %d of %d: %s", round, c.Rounds, fault.Headline(checked.Failure)))
			if reply, err = c.nextRound(ctx, prompt.CheckFails(c.Format, c.Check.String(), checked.Excerpt)); err != nil {
				return result, err
			}
			if len(reply.Changed) == 0 {
				return result, c.gaveUp(reply, checked)
			}
		}
		result = reply
	}
}

// reasonToStop is nil if a failed check is worth another round.
func (c *conversation) reasonToStop(round int, reply Result, checked check.Result) error {
	switch {
	case checked.Hopeless:
		return checked.Failure
	case len(reply.Changed) == 0:
		return c.gaveUp(reply, checked)
	case round < c.Rounds:
		return nil
	}
	return fault.New(fault.Failed, "gave up after %s: %s", amount.Count(round, "round"), fault.From(checked.Failure).Message).
		WithHint("%s", checked.HintOr("allow more rounds, or tell the model more about what is wanted"))
}

// gaveUp ends the rounds after one that changed nothing. The model's words are its reason.
func (c *conversation) gaveUp(reply Result, checked check.Result) error {
	const longest = 1000
	reason := fmt.Sprintf("%.*s", longest, strings.Join(strings.Fields(reply.Text), " "))
	return fault.New(fault.Failed, "the check fails, and the model changed nothing: %s\n%s", cmp.Or(reason, "it gave no reason"), fault.From(checked.Failure).Message).
		WithHint("%s", checked.HintOr("give the model what it lacks, such as more files or a clearer intent, or try another --model"))
}

// round takes one final reply, with the tool turns and repairs that lead to it.
func (c *conversation) round(ctx context.Context) (Result, error) {
	c.repairs = 0
	c.queries = 0
	c.callsBefore = c.calls
	result, err := c.converse(ctx)
	if err != nil {
		return result, err
	}
	err = c.work.Merge(c.session.View())
	c.session.EndRound()
	return result, err
}

// nextRound tells the model something, and takes its reply.
func (c *conversation) nextRound(ctx context.Context, message string) (Result, error) {
	c.entries = append(c.entries, pal.Entry{Role: pal.User, Content: message})
	return c.round(ctx)
}

// runOldTests follows a passing check. It sees whether that is owed to changed tests, and sets the flags to match.
func (c *conversation) runOldTests(ctx context.Context) (old check.OldTests, err error) {
	changed := unique(c.Earlier.Changed, c.work.Changed())
	if !c.testsAreTheTask() {
		if old, err = c.Check.RunOldTests(ctx, c.step, c.work, changed); err != nil {
			return old, err
		}
	}
	view := c.session.View() // a flag set beneath it would conflict with the next round's changes
	for _, path := range changed {
		err = cmp.Or(err, view.Unflag(path, unchecked), view.Unflag(path, onlyWithChangedTests))
		if old.Failure != nil && slices.Contains(old.Changed, path) {
			err = cmp.Or(err, view.Flag(path, onlyWithChangedTests+"; with the old ones, "+fault.Headline(old.Failure)))
		}
	}
	return old, cmp.Or(err, c.work.Merge(view))
}

// testsAreTheTask holds when every file to edit is a test, as in a move to another test framework.
func (c *conversation) testsAreTheTask() bool {
	isCode := func(file prompt.File) bool { return !check.IsTest(file.Path) }
	return len(c.task.Edit) > 0 && !slices.ContainsFunc(c.task.Edit, isCode)
}

// questionTests gives the model one chance to mend the code instead. The change passes as
// it is, flagged, so a reply that can't be used counts as one that stands by it.
func (c *conversation) questionTests(ctx context.Context, old check.OldTests) (Result, error) {
	c.step.Status(c.step.Level(), "asking again: "+onlyWithChangedTests)
	reply, err := c.nextRound(ctx, prompt.OldTestsFail(old.Changed, old.Excerpt))
	switch {
	case err != nil && repair.IsFatal(ctx, err):
		return Result{}, err
	case err != nil:
		c.step.Status(c.step.Level(), "going on with the changed tests: "+fault.Headline(err))
		return Result{}, nil
	case len(reply.Changed) == 0 && strings.TrimSpace(reply.Text) != "":
		c.step.Remark(strings.TrimSpace(reply.Text))
	}
	return reply, nil
}
