package engine_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

func TestExplainNamesReadsThatNoStepAsksFor(t *testing.T) {
	b := newBench(t, nil)
	for yaml, want := range map[string][]string{
		"steps: [{delete_file: a}, {diff: }]":                                                     {},
		"steps: [{delete_file: a}, {id: d, diff: }, {call: '${{ steps.d.text }}'}]":               {"diff (what the changed files held before)"},
		"inputs: {f: {type: paths, default: [src, '*.c']}}\nsteps: [{call: 'x ${{ inputs.f }}'}]": {"input f (the names of the files in [src, *.c])"},
	} {
		recipe, err := b.load(yaml)
		require.NoError(t, err)
		assert.Equal(t, want, recipe.Explain()[0].Reads, yaml)
	}
}

func TestResumeExpandsPathsThatTheStoppedRunNeverDid(t *testing.T) {
	const yaml = "inputs: {f: {type: paths}, n: {type: int}}\nsteps: [{each: '${{ inputs.f }}', print: '${{ item }} ${{ inputs.n + 1 }}'}]"
	b := newBench(t, map[string]string{"src/a.txt": "a", "src/b.txt": "b"})
	stopped, stop := context.WithCancel(t.Context())
	stop()
	b.ctx, b.options.Inputs = stopped, map[string][]string{"f": {"src"}, "n": {"1"}}
	first, err := b.try(yaml)
	require.Error(t, err)
	require.Equal(t, engine.Interrupted, first.Outcome)

	b.ctx, b.options.Inputs, b.options.Resume = t.Context(), nil, first.RunID
	b.run(yaml)
	assert.Equal(t, []string{"src/a.txt 2", "src/b.txt 2"}, b.printed)
}

func TestANoAfterAWriteDoesNotSayThatNothingWasWritten(t *testing.T) {
	b := newBench(t, nil)
	b.options.Yes = false
	b.options.Ask = func(_ context.Context, q engine.Question) (engine.Answer, error) {
		return engine.Answer{Yes: q.Changes[0].Path == "a", Files: []sandbox.Choice{{Path: "a"}}}, nil
	}
	result, err := b.try("steps: [{write: {path: a, content: x}}, {write: {path: b, content: x}}]")
	require.Error(t, err)
	assert.Equal(t, "the earlier changes stay written; these are saved, and b3ubot apply "+result.RunID+" writes them", fault.From(err).Hint)
	assert.Equal(t, []string{"x", ""}, []string{b.file("a"), b.file("b")})
}
