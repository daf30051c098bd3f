package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/b3ubot/b3ubot/engine"
)

func printing(expression string) string {
	return "steps:\n  - print: >-\n      ${{ " + expression + " }}"
}

func TestNoFunctionFillsTheMemory(t *testing.T) {
	const big = `let a = repeat("A", 100000); `
	for expression, limit := range map[string]string{
		big + "len(string(map(1..10000, a)))":             "32 MiB",
		big + "len(map(1..10000, upper(a)))":              "128 MiB",
		big + "len(map(1..10000, split(a, '')))":          "128 MiB",
		"len(reduce(1..40, concat(#acc, #acc), [1]))":     "128 MiB",
		"let a = 1..10000; len(flatten(map(1..9999, a)))": "32 MiB",
	} {
		_, err := newBench(t, nil).try(printing(expression))
		assert.ErrorContains(t, err, "limit of "+limit, expression)
	}
}

func TestMeteredFunctionsKeepTheirValues(t *testing.T) {
	for expression, want := range map[string]string{
		"len(uniq(1..200000))":                                  "200000",
		`"" + string(uniq([2, 1, 2.0, "2", [1], [1]]))`:         "[2 1 2 [1]]",
		`join(uniq(split("b a b", " ")), "+") | upper()`:        "B+A",
		`join(sort(concat(keys({b: 1}), flatten([["a"]]))))`:    "ab",
		`fromJSON(toJSON({a: reverse([1, 2])})).a[0] + len("")`: "2",
	} {
		b := newBench(t, nil)
		b.run(printing(expression))
		assert.Equal(t, []string{want}, b.printed, expression)
	}
}

func TestOnlyTheLastRoundsFailedItemsCount(t *testing.T) {
	result := newBench(t, nil).run(`
steps:
  - until: round_number == 2
    steps:
      - each: [mended, broken]
        parallel: 2
        on_error: continue
        if: item == "broken" or round_number == 1
        fail: round ${{ round_number }}`)
	assert.Equal(t, []engine.FailedItem{{Item: "broken", Error: "round 2"}}, result.Failed)
}

func TestChoicesAreComparedAsTheInputsType(t *testing.T) {
	b := newBench(t, nil)
	const recipe = "inputs: {n: {type: number, choices: [1.0, 1.50], default: 1.0}}\nsteps: [print: '${{ inputs.n }}']"
	b.options.Inputs = map[string][]string{"n": {"1.5"}}
	b.run(recipe)
	assert.Equal(t, []string{"1.5"}, b.printed)
	b.options.Inputs["n"] = []string{"2"}
	_, err := b.try(recipe)
	assert.ErrorContains(t, err, `--n can't be "2"`)
}
