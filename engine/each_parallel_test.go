package engine_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAParallelItemPrintsWithoutWaitingForLaterOnes(t *testing.T) {
	b := newBench(t, nil)
	var printedBefore []int
	b.answer(func(context.Context, string) (string, error) {
		printedBefore = append(printedBefore, len(b.printed))
		return "ok", nil
	})
	b.run("steps: [{each: [a, b, c], parallel: 1, steps: [{call: '${{ item }}'}, {print: '${{ item }}'}]}]")
	assert.Equal(t, []int{0, 1, 2}, printedBefore)
}

func TestAConflictThatEndsTheStepStopsFurtherCalls(t *testing.T) {
	b := newBench(t, nil)
	b.answer(echo)
	result, err := b.try(`
steps:
  - each: [a, b, c]
    parallel: 1
    steps:
      - call: ${{ item }}
      - write_file: {path: f, content: "${{ item }}"}`)
	assert.ErrorContains(t, err, "b: conflict")
	assert.Equal(t, 2, result.Calls)
}
