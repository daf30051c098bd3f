package engine

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/b3ubot/b3ubot/engine/internal/exprs"
	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/engine/internal/values"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/resources"
	"github.com/b3ubot/b3ubot/internal/stopwatch"
)

// maxSteps is how many steps one run may execute.
const maxSteps = 1_000_000

// fields are a step's result, as expressions see it.
type fields = map[string]any

// steps runs a list in a scope of its own, and returns the frame that holds
// its results. After a failure, the steps that weren't reached count as skipped.
func (f frame) steps(ctx context.Context, steps []*syntax.Step) (frame, error) {
	f.results = &results{byID: fields{}, outer: f.results}
	var err error
	for i, step := range steps {
		var result fields
		if err == nil {
			inner := f.below(cmp.Or(step.ID, step.Word+"#"+strconv.Itoa(i+1)))
			inner.sendsLater = f.sendsLater || syntax.AsksBeforeSending(steps, i)
			result, err = inner.step(ctx, step)
		}
		if step.ID != "" {
			f.results.byID[step.ID] = orEmpty(result, step.Result)
		}
		f.results.release(step.Releases)
	}
	return f, err
}

func orEmpty(result fields, t *exprs.Type) fields {
	if result == nil {
		return t.Empty().(fields)
	}
	return result
}

// step runs one step, and catches its failure if the recipe asks for that. A nil result means skipped.
func (f frame) step(ctx context.Context, step *syntax.Step) (fields, error) {
	if step.Each != nil {
		return f.each(ctx, step)
	}
	inner := f
	if step.Continue {
		inner = f.forked()
	}
	result, err := inner.once(ctx, step)
	if err == nil && step.Continue {
		err = inner.layer.merge()
	}
	if err == nil {
		return result, nil
	}
	if !f.catches(ctx, step, err) {
		if step.Continue {
			_ = inner.layer.merge() // so that its work is saved as the run ends; err says more than a conflict would
		}
		return result, err
	}
	f.status(LevelSteps, "%s failed, going on: %s", label(step), fault.Headline(err))
	if f.lastErr != nil {
		*f.lastErr = err
	}
	return withEnding(result, step.Body, err), nil
}

// catches tells whether "on_error: continue" applies to err.
func (f frame) catches(ctx context.Context, step *syntax.Step, err error) bool {
	cause := fault.From(err)
	switch {
	case !step.Continue || cause.Fatal || ctx.Err() != nil:
		return false
	case cause.Kind == fault.Rejected:
		return f.inEach
	}
	return cause.Kind != fault.Declined && cause.Kind != fault.Interrupted
}

// withEnding completes a result with the fields that tell how its step ended.
func withEnding(result fields, t *exprs.Type, err error) fields {
	result = orEmpty(result, t)
	result["ok"] = err == nil
	result["skipped"] = false
	result["error"] = ""
	if err != nil {
		result["error"] = fault.From(err).Message
	}
	return result
}

// once runs a step that has no each, or one item of a step that has.
func (f frame) once(ctx context.Context, step *syntax.Step) (fields, error) {
	if err := f.run.countStep(ctx); err != nil {
		return nil, err
	}
	if wanted, err := f.holds(ctx, step.If); err != nil || !wanted {
		f.status(LevelDetail, "%s skipped", label(step))
		return nil, err
	}
	if step.Name != "" && !f.inEach {
		f.status(LevelNormal, "%s", step.Name)
	} else {
		f.status(LevelSteps, "%s", label(step))
	}
	started := time.Now()
	result, err := f.timed(ctx, step)
	f.status(LevelDetail, "%s took %s", label(step), time.Since(started).Round(time.Millisecond))
	return withEnding(result, step.Body, err), f.withPosition(err, step)
}

func (r *run) countStep(ctx context.Context) error {
	if r.executed.Add(1) > maxSteps {
		return fault.New(fault.Failed, "the run is over the limit of 1,000,000 steps").WithHint("split the work over several runs").AsFatal()
	}
	return cmp.Or(ctx.Err(), resources.CheckMemory())
}

// holds evaluates a condition. A missing one holds.
func (f frame) holds(ctx context.Context, condition *syntax.Condition) (bool, error) {
	if condition == nil {
		return true, nil
	}
	value, err := condition.Expr.Eval(ctx, f)
	if err != nil {
		return false, values.Failure(condition.Node, err)
	}
	truth, isBool := value.(bool)
	if !isBool && value != nil {
		failure := fault.New(fault.Failed, "a condition needs true or false, not %s", exprs.Describe(value)).WithHint("%s", exprs.BoolHint)
		failure.Pos = condition.Node.Pos
		return false, failure
	}
	return truth, nil
}

// setting evaluates one of a step's control keys.
func setting[T any](ctx context.Context, f frame, binding *syntax.Binding, fallback T) (T, error) {
	if binding == nil {
		return fallback, nil
	}
	value, err := binding.Param.Get(ctx, f, binding.Value)
	if typed, ok := value.(T); ok {
		return typed, nil
	}
	return fallback, err
}

func (f frame) timed(ctx context.Context, step *syntax.Step) (fields, error) {
	limit, err := setting(ctx, f, step.Timeout, time.Duration(0))
	if err != nil {
		return nil, err
	}
	if limit == 0 {
		return f.body(ctx, step)
	}
	limited, cancel := stopwatch.WithLimit(ctx, limit)
	defer cancel()
	result, err := f.body(limited, step)
	if err != nil && ctx.Err() == nil && errors.Is(limited.Err(), context.DeadlineExceeded) {
		err = fault.New(fault.Failed, "%s timed out after %s", label(step), limit).WithHint("raise the step's timeout if it needs longer")
	}
	return result, err
}

func (f frame) body(ctx context.Context, step *syntax.Step) (fields, error) {
	switch {
	case step.Until != nil:
		return f.until(ctx, step)
	case step.Use != nil:
		return f.use(ctx, step)
	case step.Action == nil:
		group, err := f.steps(ctx, step.Steps)
		return fields{"steps": group.results.byID}, err
	}
	action := f.run.actions[step.Word]
	args, err := action.arguments(ctx, f, step.Args)
	if err != nil {
		return nil, err
	}
	f.run.beforeAction(step)
	result, err := action.run(ctx, &Step{frame: f, node: step}, args)
	converted, _ := exprs.ValueOf(result).(fields)
	return converted, err
}

func (f frame) until(ctx context.Context, step *syntax.Step) (fields, error) {
	rounds, err := setting(ctx, f, step.MaxRounds, 3)
	if err != nil {
		return nil, err
	}
	var previous any
	var last *failures
	defer func() {
		for _, item := range last.items {
			f.itemFailed(item)
		}
	}()
	for number := 1; ; number++ {
		var caught error
		round := f.below("round "+strconv.Itoa(number)).with("round_number", number).with("previous", previous)
		last = &failures{}
		round.lastErr = &caught
		round.failures = last
		round, err := round.steps(ctx, step.Steps)
		result := fields{"steps": round.results.byID}
		done := false
		if err == nil {
			done, err = round.holds(ctx, step.Until)
		}
		switch {
		case err != nil || done:
			return result, err
		case isObstructed(caught):
			return result, caught
		case number == rounds:
			return result, outOfRounds(step, rounds, caught)
		}
		previous = round.results.byID
	}
}

func outOfRounds(step *syntax.Step, rounds int, caught error) error {
	reason := step.Until.Node.Text + " is still false"
	if caught != nil {
		reason = fault.From(caught).Message
	}
	return fault.New(fault.Failed, "gave up after %s: %s", amount.Count(rounds, "round"), reason).
		WithHint("allow more rounds, or tell the model more about what is wanted")
}
