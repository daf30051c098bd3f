package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/recipes"
	"github.com/b3ubot/b3ubot/steps"
)

func TestEachMistakeHasItsPlaceAndItsFix(t *testing.T) {
	const head = "inputs:\n  mode: {default: a}\n  n: {type: int, default: 1}\n  xs: {type: list, default: []}\nsteps:\n"
	for _, c := range []struct{ steps, place, message, hint string }{
		{"  - call:\n      promt: hi\n", "7:7", `unknown key "promt" in call`, `"prompt"`},
		{"  - call:\n      prompt: a\n      prompt: b\n", "8:7", "7", ""},
		{"  - {id: a, print: x}\n  - {id: a, print: y}\n", "7:10", "on line 7 is already used on line 6", "rename"},
		{"  - prnt: hi\n", "6:5", `unknown key "prnt"`, `"print"`},
		{"  - dif\n", "6:5", "unknown action", `"diff"`},
		{"  - print hello\n", "6:5", "unknown action", `"print: hello"`},
		{"  - call:\n    prompt: hi\n", "7:5", `unknown key "prompt"`, `indent it under "call:"`},
		{"  - print: a\n    fail: b\n", "7:5", "one action", "- fail:"},
		{"  - id: a\n", "6:5", "no action", "read"},
		{"  - print:\n", "6:5", "print needs message", "add it"},
		{"  - call: {system: hi}\n", "6:5", "prompt or prompt_file", "add it"},
		{"  - write: {path: a}\n", "6:5", "write needs content", "add it"},
		{"  - diff: now\n", "6:11", "takes no arguments", "- diff"},
		{"  - {id: My-Step, print: a}\n", "6:10", "an id can't be", "my_step"},
		{"  - if: inputs.mdoe == \"x\"\n    print: a\n", "6:16", `unknown input "mdoe"`, `"mode"`},
		{"  - if: mode == \"x\"\n    print: a\n", "6:9", `unknown name "mode"`, `"inputs.mode"`},
		{"  - if: inputs.mode\n    print: a\n", "6:9", "needs true or false, not text", `!= ""`},
		{"  - if: inputs.n == \"1\"\n    print: a\n", "6:18", "a whole number and text", "convert"},
		{"  - if: ${{ inputs.n }} == 1\n    print: a\n", "6:9", "outside the braces", "remove"},
		{"  - print: é ${{ steps.later.ok }}\n  - {id: later, diff: }\n", "6:24", `unknown step "later"`, "earlier step"},
		{"  - {id: r, read: a}\n  - print: ${{ steps.r.contnet }}\n", "7:24", `unknown field "contnet"`, `"content"`},
		{"  - {id: r, read: a}\n  - each: ${{ steps.r.files }}\n    print: ${{ item.pth }}\n", "8:21", `unknown field "pth"`, `"path"`},
		{"  - {id: r, read: a}\n  - print: ${{ join(map(steps.r.files, .pth)) }}\n", "7:41", `unknown field "pth"`, `"path"`},
		{"  - {id: r, read: a}\n  - print: ${{ steps.r.files.path }}\n", "7:30", "a list has no field", "map(LIST, .path)"},
		{"  - steps: [{id: a, diff: }]\n  - print: ${{ steps.a.text }}\n", "7:22", `unknown step "a"`, "steps.GROUP.steps"},
		{"  - until: previous?.chek.ok\n    steps: [{id: check, diff: }]\n", "6:22", `unknown step "chek"`, `"check"`},
		{"  - print: ${{ item }}\n", "6:16", `unknown name "item"`, "with each"},
		{"  - print: ${{ now() }}\n", "6:16", "clock", "started_at"},
		{"  - print: ${{ $env }}\n", "6:16", "unknown name", "environment"},
		{"  - print: ${{ uper(inputs.mode) }}\n", "6:16", "unknown function", `"upper"`},
		{"  - print: ${{ upper(inputs.xs) }}\n", "6:16", "upper can't take a list", "arguments"},
		{"  - print: ${{ inputs.mode.upper() }}\n", "6:28", "no methods", "upper(x)"},
		{"  - print: ${{ inputs.xs }}\n", "6:12", "needs text, not a list", "join("},
		{"  - print: ${{ 1 +  }}\n", "6:", "in an expression", "syntax"},
		{"  - print: a ${{ inputs.n\n", "6:14", "never closed", "$${{"},
		{"  - print: |\n      one\n      two ${{ inputs.m }}\n", "8:22", `unknown input "m"`, ""},
		{"  - each: inputs.xs\n    print: a\n", "6:11", "each needs a list", "expression"},
		{"  - each: [a]\n    parallel: 0\n    print: a\n", "7:15", "from 1 up", ""},
		{"  - {parallel: 2, print: a}\n", "6:6", "parallel needs each", "add each"},
		{"  - {max_rounds: 2, steps: [diff]}\n", "6:6", "needs until", "add until"},
		{"  - {until: 'true', print: a}\n", "6:6", "repeats a group", "steps:"},
		{"  - {timeout: 30, print: a}\n", "6:15", "needs a duration", "30s"},
		{"  - {on_error: contnue, print: a}\n", "6:16", "can't be", `"continue"`},
		{"  - {each: [a], write: }\n", "6:17", "write can't be inside each", "after the loop"},
		{"  - {until: 'true', steps: [confirm]}\n", "6:29", "confirm can't be inside until", "after the loop"},
		{"  - call: {prompt: a, format: hole}\n", "6:31", "can't be", `"whole"`},
		{"  - call: {prompt: a, tools: [read_fil]}\n", "6:30", "can't be", `"read_file"`},
		{"  - call: {prompt: a, max_turns: many}\n", "6:34", "a whole number", ""},
		{"  - use: nowhere\n", "6:10", "no recipe nowhere", ""},
		{"  - use: sub\n", "6:5", "sub needs text", "with:"},
		{"  - use: {recipe: sub, with: {txt: a}}\n", "6:31", `no input "txt"`, `"text"`},
		{"  - use: {recipe: sub, with: {text: a, check: '${{ inputs.mode }}'}}\n", "6:47", "only fixed text", "as code"},
		{"  - {id: s, use: {recipe: sub, with: {text: a}}}\n  - print: ${{ steps.s.outputs.lod }}\n", "7:32", `unknown output "lod"`, `"loud"`},
		{"  - run: echo \"${{ inputs.mode }}\n", "6:10", "", ""},
		{"\t- print: a\n", "6:1", "tab", "spaces"},
		{"  - read:\n      path: {{ f }}\n", "7:13", "", "${{ f }}"},
		{"  - read: [a, ${{ inputs.mode }}]\n", "6:15", "", `"${{ inputs.mode }}"`},
		{"  - print: ${{ true ? 1 : 2 }}\n", "6:", "", `"${{ true ? 1 : 2 }}"`},
		{"  - read: ${{ map(inputs.xs, #) }}\n", "6:", "", `"${{ map(inputs.xs, #) }}"`},
		{"  - if: ! true\n    print: a\n", "6:9", "", `"! true"`},
	} {
		t.Run(c.steps, func(t *testing.T) {
			b := newBench(t, nil)
			b.recipes = map[string]string{"sub": "inputs: {text: , check: {type: command, default: ''}}\nsteps: [diff]\noutputs: {loud: '${{ upper(inputs.text) }}'}"}
			_, err := b.load(head + c.steps)
			mistakes := fault.All(err)
			require.Len(t, mistakes, 1, "%v", err)
			assert.Contains(t, mistakes[0].Pos.String(), "r.yaml:"+c.place)
			assert.Contains(t, mistakes[0].Message, c.message)
			assert.Contains(t, mistakes[0].Hint, c.hint)
			assert.NotEmpty(t, mistakes[0].Hint)
			assert.Equal(t, fault.Usage, mistakes[0].Kind)
		})
	}
}

func TestMistakesAboveTheSteps(t *testing.T) {
	for yaml, message := range map[string]string{
		"":                                 "a recipe is a map",
		"- print: a":                       "holds a list",
		"name: x":                          "at least one step",
		"stpes: []\nsteps: [diff]":         `unknown key "stpes"`,
		"version: 2\nfuture: [diff]":       "version 2",
		"provider: x\nsteps: [diff]":       `unknown key "provider"`,
		"inputs: {model: }\nsteps: [diff]": "--model is b3ubot's own flag",
		"inputs: {a: {type: integer}}\nsteps: [diff]":                                                 `type can't be "integer"`,
		"inputs: {a: {type: int, default: x}}\nsteps: [diff]":                                         "a needs a whole number",
		"inputs: {a: {choices: [x], default: y}}\nsteps: [diff]":                                      `a can't be "y"`,
		"permissions: {read: '${{ 1 }}'}\nsteps: [diff]":                                              "can't hold expressions",
		"permissions: {read: ['[a']}\nsteps: [diff]":                                                  "read needs globs",
		"x-d: &d {prompt: a, y: 1}\nsteps: [{call: {<<: *d, system: b}}]":                             `unknown key "y"`,
		"x-a: &a '" + strings.Repeat("${{ 1 }}", 50_000) + "'\nsteps: [{read: [*a, *a, *a, *a, *a]}]": "limit of 2 MiB",
	} {
		_, err := newBench(t, nil).load(yaml)
		assert.ErrorContains(t, err, message, yaml)
		assert.Len(t, fault.All(err), 1, yaml)
	}
}

func TestAllMistakesComeAtOnceInOrder(t *testing.T) {
	_, err := newBench(t, nil).load("steps:\n  - print: ${{ a }} ${{ b }}\n  - raed: x\n  - print: a\n    print: b\nnaem: x\n")
	var lines []int
	for _, mistake := range fault.All(err) {
		lines = append(lines, mistake.Pos.Line)
	}
	assert.Equal(t, []int{2, 2, 3, 5, 6}, lines)
}

func TestCyclesAndDepthOfUse(t *testing.T) {
	b := newBench(t, nil)
	b.recipes = map[string]string{"a": "steps: [{use: b}]", "b": "steps: [{use: a}]", "n0": "steps: [diff]"}
	_, err := b.load("steps: [{use: a}]")
	assert.ErrorContains(t, err, "cycle: a -> b -> a")

	for i := 1; i <= 16; i++ { // each level uses the next three times, which must not cost 3^16
		b.recipes[fmt.Sprint("n", i)] = fmt.Sprintf("steps: [{use: n%d}, {use: n%[1]d}, {use: n%[1]d}]", i-1)
	}
	recipe, err := b.load("steps: [{use: n15}]")
	require.NoError(t, err)
	assert.Len(t, recipe.Explain(), 17)
	for _, yaml := range []string{"steps: [{use: n16}]", "steps: [{use: n3}, {use: n16}]"} {
		_, err = b.load(yaml)
		assert.ErrorContains(t, err, "limit of 16")
	}
}

func TestTypesThatDoubleAreCheckedQuickly(t *testing.T) {
	expression := "let a0 = {x: 1}; let b0 = {y: 1}; "
	for i := 1; i <= 60; i++ {
		expression += fmt.Sprintf("let a%d = {x: a%d, y: a%[2]d}; let b%[1]d = {x: b%[2]d, y: b%[2]d}; ", i, i-1)
	}
	b := newBench(t, nil)
	b.recipes = map[string]string{"sub": "steps: [diff]\noutputs: {v: '${{ " + expression + "a60 ?? b60 }}'}"}
	assert.Equal(t, engine.NoChange, b.run("steps: [{id: u, if: no, use: sub}]").Outcome)
}

func TestWarnsOfChangesNeverWritten(t *testing.T) {
	for yaml, warns := range map[string]bool{
		"steps: [{call: {prompt: a, edit: b}}]":                      true,
		"steps: [{call: {prompt: a, tools: [edit_file]}}]":           true,
		"steps: [write, {steps: [{delete_file: a}]}]":                true,
		"steps: [{call: {prompt: a, edit: b}}, {steps: [write]}]":    false,
		"steps: [{call: {prompt: a, files: b, tools: [read_file]}}]": false,
		"steps: [{write: {path: a, content: b}}]":                    false,
	} {
		recipe, err := newBench(t, nil).load(yaml)
		require.NoError(t, err)
		assert.Equal(t, warns, recipe.Warnings != nil, yaml)
	}
}

func TestARecipeAsPeopleSaveIt(t *testing.T) {
	const clean = "x-say: &say {message: 'café ${{ inputs.on }}'}\ninputs:\n  on: {type: bool, default: true}\nsteps:\n  - print: {<<: *say}\n  - print: |\n      two\n      lines\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(clean, "\n", "\r\n"))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, yaml := range map[string]string{
		"clean":           clean,
		"BOM":             "\ufeff" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":          string(wide),
		"document marks":  "# note\n---\n" + clean + "...\n",
		"comments, space": strings.NewReplacer("inputs:\n", "inputs:  \n", "steps:\n", "steps: # go\n\n").Replace(clean),
		"yes":             strings.Replace(clean, "true", "Yes", 1),
	} {
		b := newBench(t, nil)
		b.run(yaml)
		assert.Equal(t, []string{"café true", "two\nlines\n"}, b.printed, name)
	}
}

func TestExplainCoversSubRecipes(t *testing.T) {
	b := newBench(t, nil)
	b.recipes = map[string]string{"sub": "permissions: {read: [docs/]}\nsteps: [{run: make}, {search_files: key}, write]"}
	recipe, err := b.load("steps:\n  - call: {prompt: hi, files: a.md, max_tokens: 5}\n  - use: sub\n")
	require.NoError(t, err)
	top, sub := recipe.Explain()[0], recipe.Explain()[1]
	assert.Equal(t, []string{"call (files: a.md)"}, top.Reads)
	assert.Equal(t, []string{"call (prompt: hi; files: a.md)"}, top.Sends)
	assert.Equal(t, []string{"sub"}, top.Uses)
	assert.Empty(t, top.Stages)
	assert.False(t, top.Commits || sub.Commits)
	assert.Equal(t, []string{"run (command: make)"}, sub.Runs)
	assert.Equal(t, []string{"docs/"}, sub.MayRead)
	assert.Equal(t, engine.Reads|engine.Runs|engine.Sends, recipe.Effects)
}

func TestAnActionCannotTakeAWordOfTheLanguage(t *testing.T) {
	_, err := engine.Load(engine.Source{}, engine.LoadOptions{Actions: append(steps.All(), steps.All()[0])})
	assert.ErrorContains(t, err, `"read" is taken`)
}

func FuzzLoad(f *testing.F) {
	for _, name := range []string{"ask", "migrate", "review", "summarize"} {
		data, err := recipes.FS.ReadFile(name + ".yaml")
		require.NoError(f, err)
		f.Add(data)
	}
	f.Add([]byte("steps:\n- {id: a, each: [1], use: {recipe: r, with: {a: 1}}}\n- record: {a: '${{ let x = steps; x?.a[0] }}'}"))
	actions := steps.All()
	f.Fuzz(func(t *testing.T, data []byte) {
		source := engine.Source{Name: "r", Data: data}
		recipe, err := engine.Load(source, engine.LoadOptions{Actions: actions, Use: func(engine.Source, string) (engine.Source, error) { return source, nil }})
		for _, mistake := range fault.All(err) {
			require.Equal(t, fault.Usage, mistake.Kind, mistake.Message)
			require.NotEmpty(t, mistake.Hint, mistake.Message)
			require.NotEmpty(t, mistake.Pos.File, mistake.Message)
		}
		if err == nil {
			require.Len(t, recipe.Explain(), 1)
		}
	})
}
