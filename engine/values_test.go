package engine_test

import (
	"encoding/json"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
)

func TestExpressions(t *testing.T) {
	for text, want := range map[string]string{
		`${{ 1 + 2 }}`:                         `3`,
		`${{ [1, "a"] }}`:                      `[1,"a"]`,
		`n=${{ 1 / 4 }} ${{ [1, "<"] }}`:       `"n=0.25 [1,\"<\"]"`,
		`$${{ a }} ${{ "}}" }}`:                `"${{ a }} }}"`,
		`${{ {a: {b: 1}}}}`:                    `{"a":{"b":1}}`,
		`${{ keys({c: 1, a: 2, b: 3}) }}`:      `["a","b","c"]`,
		`${{ values({c: 1, a: 2}) }}`:          `[2,1]`,
		`${{ toPairs(groupBy(1..4, # % 2)) }}`: `[["0",[2,4]],["1",[1,3]]]`,
		`${{ let p = "a/b.tar.gz"; [dirname(p), basename(p), stem(p), ext(p)] }}`: `["a","b.tar.gz","b.tar",".gz"]`,
		`${{ [stem(".gitignore"), ext(".gitignore"), dirname("a")] }}`:            `[".gitignore","","."]`,
		`${{ fromJSON('{"a": 1}').a == 1 }}`:                                      `true`,
		`${{ toJSON({a: "<"}) }}`:                                                 `"{\n  \"a\": \"<\"\n}"`,
		`${{ reduce(1..3, #acc + #, 0) + sum([1, 2]) + count([true]) }}`:          `10`,
		`${{ 3 in 1..5 and "a" not in ["b"] }}`:                                   `true`,
		`${{ len(repeat("abcd", 1000000)) }}`:                                     `4000000`,
		`${{ sortBy([{n: 2}, {n: 1}], .n, "desc")[0].n }}`:                        `2`,
		`${{ " a " | trim() | upper() }}`:                                         `"A"`,
		`${{ started_at matches "^20..-..-..T.*Z$" }}`:                            `true`,
	} {
		result := newBench(t, nil).run("steps: [diff]\noutputs:\n  v: " + strconv.Quote(text))
		assert.Equal(t, want, string(result.Outputs["v"]), text)
	}
}

func TestTextKeepsAScalarAsTyped(t *testing.T) {
	b := newBench(t, nil)
	b.run(`
inputs:
  a: {default: 1.10}
  b: {default: 0755}
  c: {default: no}
  d: {default: 1234567890123456789012345}
  e: {type: list, default: [1.10, no]}
steps:
  - print: ${{ inputs.a }} ${{ inputs.b }} ${{ inputs.c }} ${{ inputs.d }} ${{ join(inputs.e, "+") }}
  - print: 1.10
  - print: 2026-01-02
  - print: |
      ${{ 1 }}
`)
	assert.Equal(t, []string{"1.10 0755 no 1234567890123456789012345 1.10+no", "1.10", "2026-01-02", "1\n"}, b.printed)
}

func TestDataIsNeverEvaluated(t *testing.T) {
	b := newBench(t, map[string]string{"f.txt": "${{ a.b }}"})
	b.answer(echo)
	b.options.Inputs = map[string][]string{"text": {"a\nsteps: [] ${{ 1 }}"}}
	b.run(`
inputs: {text: }
steps:
  - {id: f, read: f.txt}
  - id: reply
    call: ${{ inputs.text }} ${{ steps.f.content }}
  - print: ${{ steps.reply.text }}
`)
	assert.Equal(t, []string{"re: a\nsteps: [] ${{ 1 }} ${{ a.b }}"}, b.printed)
}

func TestNil(t *testing.T) {
	b := newBench(t, map[string]string{"f.txt": "abc"})
	const head = "inputs: {n: {type: int, default: null}}\nsteps:\n"
	b.run(head + "  - id: f\n    read_file: {path: f.txt, max_bytes: '${{ inputs.n }}'}\n  - print: ${{ steps.f.content }}")
	assert.Equal(t, []string{"abc"}, b.printed, "a nil optional argument is left out")

	_, err := b.try(head + "  - print: a ${{ inputs.n }}")
	assert.EqualError(t, err, "r.yaml:3:18: inputs.n is nil, which can't be part of a text")
	result, err := b.try(head + "  - print: ${{ inputs.n }}")
	assert.ErrorContains(t, err, "message is required, but its value is nil")
	assert.Equal(t, engine.Failed, result.Outcome)
}

const typedRecipe = `
inputs:
  s: {choices: [a, b], default: a}
  i: {type: int, default: 0}
  n: {type: number, default: 0}
  b: {type: bool, default: no}
  l: {type: list, default: []}
  p: {type: path, default: ""}
  ps: {type: paths, default: []}
steps: [diff]
outputs: {all: "${{ inputs }}"}
`

func TestInputTypes(t *testing.T) {
	b := newBench(t, map[string]string{"src/a.go": "", "src/b.go": "", "src/b_test.go": "", "top.go": ""})
	b.options.Dir = "src"
	b.options.Inputs = map[string][]string{
		"s": {"b"}, "i": {"010"}, "n": {"1.5"}, "b": {"yes"}, "l": {"x,y", "z"}, "p": {"new/dir"}, "ps": {"*.go", "../top.go", "!*_test.go"},
	}
	assert.JSONEq(t, `{"s": "b", "i": 10, "n": 1.5, "b": true, "l": ["x,y", "z"], "p": "src/new/dir", "ps": ["src/a.go", "src/b.go", "top.go"]}`,
		string(b.run(typedRecipe).Outputs["all"]))
}

func TestBadInputsAreAllReportedAndLeaveNoRecord(t *testing.T) {
	b := newBench(t, nil)
	b.options.Inputs = map[string][]string{"s": {"c"}, "i": {"1.5"}, "n": {"NaN"}, "b": {"maybe"}, "p": {"a", "b"}, "sp": {"x"}}
	result, err := b.try(typedRecipe)
	assert.Len(t, fault.All(err), 6, "%v", err)
	assert.Equal(t, fault.Usage, fault.From(err).Kind)
	assert.Empty(t, result.RunID)
}

func TestNotesReachTheRecord(t *testing.T) {
	b := newBench(t, nil)
	result := b.run("steps:\n  - {id: r, record: {ticket: 12, who: '${{ [\"a\"] }}'}}\noutputs: {path: '${{ steps.r.path }}'}")
	var path string
	require.NoError(t, json.Unmarshal(result.Outputs["path"], &path))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	var record struct{ Notes json.RawMessage }
	require.NoError(t, json.Unmarshal(data, &record))
	assert.JSONEq(t, `{"ticket": 12, "who": ["a"]}`, string(record.Notes))
}

func TestLimitsOfARun(t *testing.T) {
	const big = `let s = repeat(repeat("x", 1000), 20000); `
	for step, limit := range map[string]string{
		`print: '${{ ` + big + `s + s + s }}'`:                                                                "32 MiB",
		`each: '${{ ` + big + `[s, s] }}'` + "\n    print: a":                                                 "32 MiB",
		`print: '${{ ` + big + `s }}${{ ` + big + `s }}'`:                                                     "32 MiB",
		`print: '${{ len(1..9000000000000000000) }}'`:                                                         "2,000,000 loop turns",
		`print: '${{ let r = 1..9999; all(r, all(r, true)) }}'`:                                               "2,000,000 loop turns",
		`print: '${{ string(reduce(1..60, [#acc, #acc], 1)) }}'`:                                              "32 MiB",
		"each: ${{ 0..100000 }}\n    print: a":                                                                "limit of 100,000",
		"until: 'false'\n    max_rounds: 9999999\n    on_error: continue\n    steps: [{if: 'false', diff: }]": "1,000,000 steps",
	} {
		b := newBench(t, nil)
		b.options.Report = nil
		_, err := b.try("steps:\n  - " + step)
		assert.ErrorContains(t, err, limit, step)
	}
}
