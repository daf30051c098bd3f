package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
)

const habitsHead = "inputs: {s: {default: a}}\nsteps:\n  - {id: a, run: ls}\n"

func TestHabitsFromOtherToolsGetTheirTranslation(t *testing.T) {
	for rest, hint := range map[string]string{
		"  - {print: a, when: true}":                   `write "if"`,
		"  - {print: a, continue-on-error: true}":      "on_error: continue",
		"  - {print: a, register: b}":                  "steps.ID",
		"  - prompt: hi":                               `under "call:"`,
		"  - {print: a, each: inputs.s}":               "${{ inputs.s }}",
		"  - {print: a, each: '*.go'}":                 "read step",
		"  - {print: a, if: success()}":                "steps.ID.ok",
		"  - {print: a, if: inputs.s == null}":         "write nil",
		"  - {print: a, if: inputs.s = 'a'}":           "==",
		"  - {print: a, if: inputs.s is defined}":      "!= nil",
		"  - {print: a, if: inputs.s == “a”}":          "straight quotes",
		`  - {print: a, if: "contains(inputs.s,'a')"}`: "TEXT contains 'x'",
		"  - {print: a, if: steps.a.rc == 0}":          "exit_code",
		"  - print: ${{ inputs.s | upper }}":           "VALUE | upper()",
		"  - print: ${{ inputs.s | length }}":          "len(VALUE)",
		"  - print: ${{ inputs.s.length }}":            "len(VALUE)",
		"  - print: ${{ inputs.s || 'b' }}":            "??",
		"  - print: ${{ steps.a.outputs.stdout }}":     "leave out .outputs",
		"provider: openai":                             "--provider",
	} {
		_, err := newBench(t, nil).load(habitsHead + rest)
		require.Len(t, fault.All(err), 1, rest)
		assert.Contains(t, fault.From(err).Hint, hint, rest)
		assert.NotContains(t, err.Error(), "token", rest)
	}
	for input, hint := range map[string]string{"type: boolean": "write bool", "required: true": "unless it has a default"} {
		_, err := newBench(t, nil).load("inputs: {a: {" + input + "}}\nsteps: [diff]")
		require.Len(t, fault.All(err), 1, input)
		assert.Contains(t, fault.From(err).Hint, hint)
	}
}

func TestAValueInOtherBracesIsAWarning(t *testing.T) {
	for step, hint := range map[string]string{
		`print: "hi {{ inputs.s }}"`:                  "${{ inputs.s }}",
		`call: {prompt: "${steps.a.stdout}"}`:         "${{ steps.a.stdout }}",
		`{each: [a], print: "{{ item }}"}`:            "${{ item }}",
		`print: "{{ item }} is Ansible's"`:            "",
		`print: "{{ inputs.other }}"`:                 "",
		`print: "{ ${{ inputs.s }} $${{ inputs.s }}"`: "",
		`{each: [a], run: "echo ${item}"}`:            "",
	} {
		recipe, err := newBench(t, nil).load(habitsHead + "  - " + step)
		require.NoError(t, err, step)
		if hint == "" {
			assert.NoError(t, recipe.Warnings, step)
			continue
		}
		require.Error(t, recipe.Warnings, step)
		assert.Contains(t, fault.From(recipe.Warnings).Hint, hint)
	}
}
