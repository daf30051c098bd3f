package engine

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/b3ubot/b3ubot/engine/internal/exprs"
	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

// carry takes over the items that passed in the resumed runs, whatever model and inputs they had.
type carry struct {
	earlier  *sandbox.EarlierItems
	met      sync.Map // the names of the items that a loop of this run has come to
	taken    atomic.Int64
	answered bool         // for what the earlier runs read
	untried  atomic.Int64 // left out, since only the failed items are wanted
}

// loadCarry is for a run with [Options.Failed], and for every later one of its family:
// their items have passed under different settings, so running them again would pay twice.
func (r *run) loadCarry() error {
	if !r.options.Failed && !r.earlier.onlyFailed {
		return nil
	}
	earlier, err := r.workspace.EarlierItems()
	if err != nil {
		return err
	}
	if r.options.Failed && !earlier.AnyFailed() {
		return fault.New(fault.Usage, "run %s has no list of failed items", r.options.Resume).
			WithHint("b3ubot resume, without --failed, goes on from where it stopped, and reuses its answers")
	}
	r.carry = &carry{earlier: earlier}
	return nil
}

// takeOverSources answers for what the results of earlier items may quote, if another step can
// send them on. That must pass today's gate, and this run's record must name it.
// It is called as the run begins, and again before each outermost loop that sends.
func (r *run) takeOverSources(ctx context.Context, view *sandbox.View) error {
	if r.carry == nil || r.carry.answered {
		return nil
	}
	if r.carry.taken.Load() == 0 && !mayForwardResults(r.tree) {
		return nil
	}
	r.carry.answered = true
	for _, id := range r.earlier.runs {
		record, err := walkRecord(r.options.Home, id, nil)
		if err != nil {
			return err
		}
		if err := CheckSources(ctx, r.workspace, view, record); err != nil {
			return fault.From(err).WithHint("the results of run %s may quote that; start a new run", id)
		}
		r.record(sourcesOf(record))
	}
	return nil
}

// mayForwardResults is false for a recipe whose only calls are in one each.
func mayForwardResults(recipe *syntax.Recipe) bool {
	var senders []*syntax.Step
	for _, step := range recipe.Steps {
		if step.Effects&syntax.Sends != 0 {
			senders = append(senders, step)
		}
	}
	return len(senders) > 1 || len(senders) == 1 && senders[0].Each == nil
}

// leavesOut tells whether an item is passed over, because it was never tried and only the failed ones are wanted.
func (l *loop) leavesOut(i int) bool {
	r := l.frame.run
	if !l.logged || !r.options.Failed || r.carry.earlier.Tried(l.labels[i]) {
		return false
	}
	r.carry.untried.Add(1)
	return true
}

// runOrCarry runs one item, unless an earlier run's result for it stands.
func (l *loop) runOrCarry(ctx context.Context, f frame, owned []string) (result fields, carried bool, err error) {
	var stored json.RawMessage
	if l.logged && f.run.carry != nil {
		if stored, carried, err = f.run.carry.restore(f, owned); err != nil {
			return nil, false, err
		}
	}
	if !carried {
		result, err = f.once(ctx, l.step)
		return result, false, err
	}
	f.run.carry.taken.Add(1)
	result, _ = exprs.FromJSON(stored).(fields)
	return result, true, ctx.Err()
}

// restore also finds an item that a new input has moved to another loop, as a wider match does with a
// codemod's files. It must answer for files, and not be one that goes through both loops in turn.
func (c *carry) restore(f frame, owned []string) (result json.RawMessage, ok bool, err error) {
	_, met := c.met.LoadOrStore(f.item, true)
	result, ok, err = c.earlier.Restore(f.layer.view, f.item, f.key)
	if ok || err != nil || met || len(owned) == 0 {
		return result, ok, err
	}
	// The other loop's result has other fields, so only the changes carry over.
	_, ok, err = c.earlier.Restore(f.layer.view, f.item, "")
	return nil, ok, err
}

func (r *run) mentionCarried() {
	if r.carry == nil {
		return
	}
	if taken := int(r.carry.taken.Load()); taken > 0 {
		r.status(LevelNormal, "kept from earlier runs, with no call or check: %s that passed", amount.Count(taken, "item"))
	}
	untried := int(r.carry.untried.Load())
	switch {
	case untried == 0:
	case r.earlier.triedAll: // a new input brought them in, so nothing is left undone
		r.status(LevelNormal, "left out, as no part of the earlier runs: %s", amount.Count(untried, "item"))
	default:
		r.result.Untried = untried
		r.report(Event{Kind: Warned, Text: "left out, as never tried: " + amount.Count(untried, "item") + "; b3ubot resume, without --failed, does the rest"})
	}
}
