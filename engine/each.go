package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/b3ubot/b3ubot/engine/internal/exprs"
	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/resources"
	"github.com/b3ubot/b3ubot/sandbox"
)

// maxItems is how long the list of an each may be.
const maxItems = 100_000

// loop is one run of a step with each.
type loop struct {
	frame  frame
	step   *syntax.Step
	items  []any
	labels []string
	ends   []itemEnd
	meter  *meter // nil inside another each, which reports the progress
	logged bool   // it is outermost and its items are costly, so a resume can take them over

	sampling *sampling // nil if all the items run
}

// itemEnd is how one item went.
type itemEnd struct {
	layer  *layer // its changes, until they are collected
	result fields
	err    error
	owned  []string // files whose earlier changes stand or fall with it
	took   time.Duration

	key       string
	ran       bool
	carried   bool // it was taken from an earlier run
	unchanged bool
}

func (f frame) each(ctx context.Context, step *syntax.Step) (fields, error) {
	if step.Effects&syntax.Sends != 0 && !f.inEach {
		if err := f.run.takeOverSources(ctx, f.layer.view); err != nil {
			return nil, err
		}
	}
	l, width, err := f.newLoop(ctx, step)
	switch {
	case err != nil && f.catches(ctx, step, err):
		return withEnding(nil, step.Result, err), nil
	case err != nil || l == nil:
		return nil, f.withPosition(err, step)
	}
	l.meter.beginItems(len(l.items))
	defer l.meter.endItems()
	if width == 0 {
		err = l.inOrder(ctx)
	} else {
		err = l.atOnce(ctx, width)
	}
	err = cmp.Or(err, l.discardUnearned())
	if err == nil && l.sampling != nil {
		l.finishSample(width)
	}
	return l.result(), err
}

// newLoop gives nil for a step that is skipped whole, and a width of zero for one that isn't parallel.
func (f frame) newLoop(ctx context.Context, step *syntax.Step) (l *loop, width int, err error) {
	perItem := step.If != nil && (step.If.Expr.Mentions("item") || step.If.Expr.Mentions("index"))
	if !perItem {
		if wanted, err := f.holds(ctx, step.If); err != nil || !wanted {
			return nil, 0, err
		}
	}
	items, err := setting(ctx, f, step.Each, []any(nil))
	if err != nil {
		return nil, 0, err
	}
	if len(items) > maxItems {
		return nil, 0, fault.New(fault.Failed, "each has %d items, over the limit of 100,000", len(items)).WithHint("split the list over several runs").AsFatal()
	}
	l = &loop{frame: f, step: step, items: items, labels: itemLabels(items), ends: make([]itemEnd, len(items))}
	if err = l.findOwned(ctx); err == nil {
		err = l.takeSample(ctx)
	}
	if err == nil && !perItem {
		err = f.run.checkCallBudget(len(l.items), step.CallsAtLeast())
	}
	if err == nil && step.Parallel != nil {
		width, err = f.width(ctx, step, len(l.items))
	}
	if !f.inEach && step.Effects&(syntax.Sends|syntax.Runs) != 0 {
		l.meter = &f.run.meter
		l.logged = true
	}
	l.frame.inEach = true
	l.frame.lastErr = nil
	return l, width, err
}

func (f frame) width(ctx context.Context, step *syntax.Step, items int) (int, error) {
	width, err := setting(ctx, f, step.Parallel, 1)
	if f.run.options.Preview {
		return 1, err // the first request is then the first item's
	}
	wanted := cmp.Or(f.run.options.Parallel, width)
	width = resources.Parallel(wanted)
	if width < min(wanted, items) && !f.inEach {
		f.status(LevelNormal, "note: %d items run at once, not %d, since only %d files may be open; ulimit -n raises that", width, wanted, resources.OpenFiles())
	}
	return width, err
}

// inOrder lets each item see the changes of those before it.
func (l *loop) inOrder(ctx context.Context) error {
	for i := range l.items {
		l.runItem(ctx, i, l.frame.layer.view, l.frame.print)
		if err := l.collect(ctx, i); err != nil {
			return err
		}
	}
	return nil
}

// runItem runs an item on a fork of start.
func (l *loop) runItem(ctx context.Context, i int, start *sandbox.View, output func(string)) {
	if l.leavesOut(i) {
		return
	}
	f := l.frame.below("["+l.labels[i]+"]").with("item", l.items[i]).with("index", i)
	f.item = l.labels[i]
	f.thread = newThread(f.key, f.thread)
	f.outermost = cmp.Or(f.outermost, f.item)
	f.layer = &layer{view: start.Fork().ForItem(f.item), under: f.layer}
	f.print = output
	end := &l.ends[i]
	end.ran = true
	end.layer = f.layer
	end.key = f.key
	l.meter.beginItem()
	started := time.Now()
	if end.err = f.layer.view.Claim(end.owned); end.err == nil {
		end.result, end.carried, end.err = l.runOrCarry(ctx, f, end.owned)
	}
	end.took = time.Since(started)
	l.meter.endItem(end.err == nil)
	if l.step.ID == "" {
		end.result = nil // nothing can read it, and thousands of them add up
	}
}

// collect keeps an item's changes if it succeeded, and gives its error unless that is caught.
func (l *loop) collect(ctx context.Context, i int) error {
	end := &l.ends[i]
	if !end.ran {
		return nil
	}
	changes := end.layer.view.Delta()
	if end.err == nil {
		end.err = end.layer.merge()
	}
	end.layer = nil
	if end.err != nil {
		end.result = withEnding(end.result, l.step.Body, end.err)
		return l.fail(ctx, i, changes)
	}
	end.unchanged = end.result != nil && changes.Empty()
	if l.logged && !end.carried {
		l.frame.run.items.pass(passedItem{name: l.labels[i], key: end.key, result: resultJSON(end.result), changes: changes})
	}
	if !end.unchanged && !l.listsItems() {
		end.result = nil
	}
	return nil
}

// fail keeps an item's attempt, and gives its error unless that is caught.
func (l *loop) fail(ctx context.Context, i int, attempt sandbox.Delta) error {
	err := l.ends[i].err
	cause := fault.From(err)
	item := failure{
		FailedItem: FailedItem{Item: l.labels[i], Error: cause.Message, Hint: cause.Hint},
		outermost:  cmp.Or(l.frame.outermost, l.labels[i]),
		attempt:    attempt,
	}
	switch interrupted := errors.Is(ctx.Err(), context.Canceled); {
	case l.frame.catches(ctx, l.step, err):
		l.frame.itemFailed(item)
		return nil
	case !didNotPass(err):
		l.frame.run.items.cutShort(attempt)
	case interrupted && l.step.Continue: // it had failed before that
		l.frame.itemFailed(item)
	default:
		l.frame.run.items.fail(item)
	}
	return l.withItemName(i, err)
}

// withItemName says which item an error is about, unless it is about the whole run.
func (l *loop) withItemName(i int, err error) error {
	cause := fault.From(err)
	if cause.Fatal || cause.Kind == fault.Interrupted || cause.Kind == fault.Rejected {
		return err
	}
	cause.Message = l.labels[i] + ": " + cause.Message
	return cause
}

// listsItems is false if nothing reads the items of the loop's result.
func (l *loop) listsItems() bool {
	return !slices.Contains(l.step.Releases, exprs.ResultField{Step: l.step.ID, Field: "items"})
}

func (l *loop) result() fields {
	if l.step.ID == "" {
		return nil
	}
	items := []any{}
	failed := []any{}
	unchanged := []any{}
	for i, end := range l.ends {
		if end.result == nil && !l.listsItems() {
			continue
		}
		entry := orEmpty(end.result, l.step.Body)
		entry["item"] = l.items[i]
		items = append(items, entry)
		if end.err != nil {
			failed = append(failed, entry)
		}
		if end.unchanged {
			unchanged = append(unchanged, entry)
		}
	}
	var err error
	if len(failed) > 0 {
		err = fault.New(fault.Failed, "%d of %s failed", len(failed), amount.Count(len(l.ends), "item"))
	}
	return withEnding(fields{"items": items, "failed": failed, "unchanged": unchanged}, l.step.Result, err)
}
