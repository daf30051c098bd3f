package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/sandbox"
)

func TestASkippedStepIsEmpty(t *testing.T) {
	result := newBench(t, nil).run(`
steps:
  - id: g
    if: no
    steps: [{id: d, diff: }]
outputs: {g: "${{ steps.g }}"}`)
	assert.JSONEq(t, `{"ok": false, "error": "", "skipped": true, "steps": {"d":
		{"ok": false, "error": "", "skipped": true, "text": "", "files": [], "added": 0, "removed": 0}}}`, string(result.Outputs["g"]))
}

func TestItemsInOrderSeeEarlierChangesAndFailedOnesAreDropped(t *testing.T) {
	b := newBench(t, map[string]string{"log": "-\n"})
	result := b.run(`
steps:
  - id: all
    each: [a, b, skip, c]
    if: item != "skip"
    on_error: continue
    steps:
      - {id: log, read: log}
      - write_file: {path: log, content: "${{ steps.log.content }}${{ index }}${{ item }}\n"}
      - {if: item == "b", fail: not b}
  - write
outputs:
  ok: ${{ map(steps.all.items, .ok) }}
  failed: ${{ map(steps.all.failed, .item + "=" + .error) }}`)
	assert.Equal(t, "-\n0a\n3c\n", b.file("log"))
	assert.Equal(t, `[true,false,false,true]`, string(result.Outputs["ok"]))
	assert.Equal(t, `["b=not b"]`, string(result.Outputs["failed"]))
	assert.Equal(t, []engine.FailedItem{{Item: "b", Error: "not b"}}, result.Failed)
	assert.Equal(t, engine.Applied, result.Outcome)
}

func TestParallelResultsComeInListOrder(t *testing.T) {
	const items = 20
	b := newBench(t, nil)
	finished := make([]chan struct{}, items+1)
	for i := range finished {
		finished[i] = make(chan struct{})
	}
	close(finished[items])
	b.answer(func(_ context.Context, prompt string) (string, error) { // each waits for the next, so they finish backwards
		i, _ := strconv.Atoi(prompt)
		<-finished[i+1]
		close(finished[i])
		return "r" + prompt, nil
	})
	b.options.Parallel = items
	result := b.run(`
steps:
  - id: all
    each: ${{ 0..19 }}
    parallel: 2
    steps:
      - {id: reply, call: "${{ item }}"}
      - print: ${{ steps.reply.text }}
      - write_file: {path: "f${{ item }}", content: "${{ steps.reply.text }}"}
  - write
outputs: {texts: "${{ join(map(steps.all.items, .steps.reply.text), ' ') }}"}`)
	var want []string
	for i := range items {
		want = append(want, fmt.Sprint("r", i))
	}
	assert.Equal(t, want, b.printed)
	assert.Equal(t, strconv.Quote(strings.Join(want, " ")), string(result.Outputs["texts"]))
	assert.Len(t, result.Written, items)
}

func TestParallelIsBounded(t *testing.T) {
	b := newBench(t, nil)
	var running, most atomic.Int32
	var three sync.WaitGroup
	three.Add(3)
	b.answer(func(_ context.Context, prompt string) (string, error) {
		most.Store(max(most.Load(), running.Add(1)))
		defer running.Add(-1)
		if len(prompt) == 1 {
			three.Done()
			three.Wait()
		}
		return "ok", nil
	})
	b.run("steps: [{each: '${{ 7..40 }}', parallel: 3, call: '${{ item }}'}]")
	assert.LessOrEqual(t, most.Load(), int32(3))
}

func TestParallelItemsAreIsolatedAndConflict(t *testing.T) {
	const yaml = `
steps:
  - each: [a, b]
    parallel: 1
    on_error: %s
    steps:
      - {id: f, read: f}
      - print: ${{ steps.f.content }}
      - write_file: {path: f, content: "${{ item }}"}
  - write`
	b := newBench(t, map[string]string{"f": "old"})
	_, err := b.try(fmt.Sprintf(yaml, "stop"))
	assert.ErrorContains(t, err, "b: ")
	assert.Equal(t, "old", b.file("f"))

	result := b.run(fmt.Sprintf(yaml, "continue"))
	assert.Equal(t, []string{"old", "old"}, b.printed)
	assert.Equal(t, "a", b.file("f"))
	require.Len(t, result.Failed, 1)
	assert.Equal(t, "b", result.Failed[0].Item)
}

func TestUntil(t *testing.T) {
	const yaml = `
steps:
  - id: loop
    until: steps.reply.text == "[3 [2 [1 ]]]"
    max_rounds: %d
    steps:
      - id: reply
        call: "${{ round_number }} ${{ previous?.reply.text ?? '' }}"
  - print: ${{ steps.loop.steps.reply.text }}`
	b := newBench(t, nil)
	b.answer(func(_ context.Context, prompt string) (string, error) { return "[" + prompt + "]", nil })
	b.run(fmt.Sprintf(yaml, 3))
	assert.Equal(t, []string{"[3 [2 [1 ]]]"}, b.printed)

	result, err := b.try(fmt.Sprintf(yaml, 2))
	assert.ErrorContains(t, err, "gave up after 2 rounds")
	assert.Equal(t, 2, result.Calls)
}

func TestOnErrorCatchesOnlyWhatItMay(t *testing.T) {
	for step, outcome := range map[string]engine.Outcome{
		"read: missing":                     engine.NoChange,
		"read: ../outside":                  engine.NoChange,
		"call: broken":                      engine.NoChange,
		"print: ${{ [][0] }}":               engine.NoChange,
		"fail: no":                          engine.Rejected,
		"confirm: sure?":                    engine.Declined,
		"steps: [{call: a}, {call: again}]": engine.Failed, // the budget
	} {
		b := newBench(t, nil)
		b.options.Yes, b.options.MaxCalls = false, 1
		b.answer(func(_ context.Context, prompt string) (string, error) {
			if prompt == "broken" {
				return "", errors.New("no")
			}
			return "ok", nil
		})
		result, _ := b.try("steps:\n  - id: g\n    on_error: continue\n    steps:\n      - write_file: {path: f, content: x}\n      - " + step +
			"\n  - print: ${{ steps.g.ok }} ${{ steps.g.error != '' }}")
		assert.Equal(t, outcome, result.Outcome, step)
		if outcome == engine.NoChange {
			assert.Equal(t, []string{"false true"}, b.printed, step)
		}
	}
}

func TestTimeoutAndInterrupt(t *testing.T) {
	b := newBench(t, nil)
	b.answer(func(ctx context.Context, _ string) (string, error) { <-ctx.Done(); return "", ctx.Err() })
	b.run("steps:\n  - {id: c, call: a, timeout: 1ms, on_error: continue}\n  - print: ${{ steps.c.error }}")
	assert.Equal(t, []string{"c timed out after 1ms"}, b.printed)

	_, err := b.try("steps:\n  - {timeout: 1ms, steps: [{call: a, on_error: continue}, {print: late}]}")
	assert.ErrorContains(t, err, "timed out")
	assert.Empty(t, b.printed)

	var cancel func()
	b.ctx, cancel = context.WithCancel(t.Context())
	b.answer(func(ctx context.Context, _ string) (string, error) { cancel(); return "", ctx.Err() })
	result, err := b.try("steps:\n  - {each: [a, b], call: a, on_error: continue}\n  - print: late")
	assert.Equal(t, engine.Interrupted, result.Outcome)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, b.printed)
	assert.Equal(t, 1, result.Calls)
}

func TestASubRecipeLeavesChangesToItsCaller(t *testing.T) {
	b := newBench(t, nil)
	b.recipes = map[string]string{"put": `
inputs: {name: , text: {default: hi}}
steps: [{write: {path: "${{ inputs.name }}", content: "${{ inputs.text }}"}}, confirm]
outputs: {size: "${{ len(inputs.text) }}"}`}
	const uses = "steps:\n  - id: u\n    each: [a, b]\n    use: {recipe: put, with: {name: '${{ item }}'}}\n  - print: ${{ steps.u.items[1].outputs.size }}\n"
	result := b.run(uses)
	assert.Equal(t, engine.Proposed, result.Outcome)
	assert.Equal(t, []string{"2"}, b.printed)
	assert.Empty(t, b.file("a"))

	assert.Len(t, b.run(uses+"  - write").Written, 2)
	assert.Equal(t, "hi", b.file("b"))
}

func TestPermissionsOnlyNarrow(t *testing.T) {
	b := newBench(t, map[string]string{"docs/a": "a", "src/b": "b"})
	b.recipes = map[string]string{"wide": "permissions: {read: ['**'], write: ['**']}\nsteps: [{read: src/b}]"}
	const head = "permissions: {read: [docs/], write: [docs/*.md]}\nsteps:\n  - "
	for _, step := range []string{"read: src/b", "use: wide", "write: {path: docs/a, content: x}", "move_file: {path: docs/a, to: docs/a.md}"} {
		result, _ := b.try(head + step)
		assert.Equal(t, engine.Refused, result.Outcome, step)
	}
	assert.Equal(t, engine.Applied, b.run(head+"write: {path: docs/new.md, content: x}").Outcome)
}

func TestAVerdictStillGivesOutputs(t *testing.T) {
	result, err := newBench(t, map[string]string{"f": "text"}).try(`
steps: [{id: f, read: f}, {fail: 100% bad}, {id: late, diff: }]
outputs: {f: "${{ steps.f.content }}", late: "${{ steps.late.skipped }}"}`)
	assert.EqualError(t, err, "100% bad")
	assert.Equal(t, engine.Rejected, result.Outcome)
	assert.Equal(t, `"text"`, string(result.Outputs["f"]))
	assert.Equal(t, `true`, string(result.Outputs["late"]))
}

func TestAnAnswerStandsOnlyForTheSamePlan(t *testing.T) {
	const stage = "{write_file: {path: f, content: %s}}"
	for yaml, questions := range map[string]int{
		"[" + fmt.Sprintf(stage, "a") + ", diff, confirm, write]":                               1,
		"[" + fmt.Sprintf(stage, "a") + ", write]":                                              1,
		"[" + fmt.Sprintf(stage, "b") + ", confirm, " + fmt.Sprintf(stage, "a") + ", write]":    2,
		"[" + fmt.Sprintf(stage, "b") + ", write, " + fmt.Sprintf(stage, "a") + ", write]":      2,
		"[{on_error: continue, steps: [" + fmt.Sprintf(stage, "a") + ", write, {read: none}]}]": 1,
	} {
		b, asked := newBench(t, nil), 0
		b.options.Yes = false
		b.options.Ask = func(_ context.Context, question engine.Question) (engine.Answer, error) {
			asked++
			return engine.Answer{Yes: true, Files: []sandbox.Choice{{Path: question.Changes[0].Path}}}, nil
		}
		b.run("steps: " + yaml)
		assert.Equal(t, questions, asked, yaml)
		assert.Equal(t, questions, b.diffs, yaml)
		assert.Equal(t, "a", b.file("f"), yaml)
	}
}

func TestAnEachThatMustExceedTheBudgetMakesNoCall(t *testing.T) {
	b := newBench(t, nil)
	b.answer(echo)
	b.options.MaxCalls = 5
	result, err := b.try("steps: [{each: [a, b, c], on_error: continue, steps: [{call: x}, {call: y}]}]")
	assert.ErrorContains(t, err, "at least 6 calls")
	assert.Zero(t, result.Calls)
	assert.Equal(t, 4, b.run("steps: [{each: [a, b, c], steps: [{call: x}, {if: index == 0, call: y}]}]").Calls)
}

func TestAStepGetsOnlyTheEffectsItDeclares(t *testing.T) {
	for name, act := range map[string]func(context.Context, *engine.Step) error{
		"read":   func(_ context.Context, s *engine.Step) error { _, err := s.Files().Read("f"); return err },
		"stage":  func(_ context.Context, s *engine.Step) error { _, err := s.Files().Writable("f"); return err },
		"call":   func(ctx context.Context, s *engine.Step) error { _, err := s.Call(ctx, pal.Request{}); return err },
		"run":    func(ctx context.Context, s *engine.Step) error { _, err := s.Run(ctx, sandbox.Command{}); return err },
		"commit": func(ctx context.Context, s *engine.Step) error { _, err := s.Commit(ctx); return err },
	} {
		b := newBench(t, map[string]string{"f": "x"})
		b.actions = []engine.Action{engine.Define(engine.Spec{Name: "sly"}, func(ctx context.Context, s *engine.Step, _ struct{}) (struct{}, error) {
			return struct{}{}, act(ctx, s)
		})}
		_, err := b.try("steps: [sly]")
		require.Error(t, err, name)
		assert.Equal(t, fault.Refused, fault.From(err).Kind, name)
	}
}
