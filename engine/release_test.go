package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAResultStaysWholeForWhateverReadsIt(t *testing.T) {
	const loop = `
steps:
  - {id: all, each: [a, b], on_error: continue, steps: [{if: item == "b", fail: not b}]}
  - print: ${{ len(steps.all.failed) }}
`
	for name, rest := range map[string]string{
		"a field":       `outputs: {n: "${{ len(steps.all.items) }}"}`,
		"an index":      `outputs: {n: "${{ len(steps['all']['items']) }}"}`,
		"a chain":       `outputs: {n: "${{ len(steps?.all?.items) }}"}`,
		"a computed":    `outputs: {n: "${{ len(steps.all['it' + 'ems']) }}"}`,
		"a variable":    `outputs: {n: "${{ let x = steps.all; len(x.items) }}"}`,
		"all the steps": `outputs: {n: "${{ let x = steps; len(x.all.items) }}"}`,
		"another result": `  - {id: outer, each: "${{ [steps.all] }}", print: x}
outputs: {n: "${{ len(steps.outer.items[0].item.items) }}"}`,
		"an inner step": `  - {id: outer, steps: [{id: inner, each: "${{ steps.all.items }}", print: x}]}
outputs: {n: "${{ len(steps.outer.steps.inner.items) }}"}`,
	} {
		result := newBench(t, nil).run(loop + rest)
		assert.Equal(t, "2", string(result.Outputs["n"]), name)
	}
}

func TestALoopWhoseItemsAreNotReadStillTellsHowTheyWent(t *testing.T) {
	result := newBench(t, nil).run(`
steps:
  - id: all
    each: [changes, fails, idle]
    on_error: continue
    steps:
      - {if: item == "changes", write_file: {path: f, content: x}}
      - {if: item == "fails", fail: no}
outputs: {told: "${{ [map(steps.all.failed, .item), map(steps.all.unchanged, .item), steps.all.error] }}"}`)
	assert.JSONEq(t, `[["fails"], ["idle"], "1 of 3 items failed"]`, string(result.Outputs["told"]))
}
