package engine

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/engine/internal/values"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

// Explanation tells what one recipe may do, apart from the recipes it uses.
// Each entry of a list is one step, with its arguments as they are written.
type Explanation struct {
	Recipe string `json:"recipe"`
	Origin string `json:"origin"`
	// MayRead and MayWrite are its permissions. Nil sets no limit.
	MayRead  []string `json:"may_read"`
	MayWrite []string `json:"may_write"`

	Reads   []string `json:"reads"`
	Stages  []string `json:"stages"`
	Runs    []string `json:"runs"`
	Sends   []string `json:"sends"`
	Uses    []string `json:"uses"`
	Commits bool     `json:"commits"` // it writes what is staged, once that is approved
}

// Explain describes the recipe, and then each recipe that it uses, however deep.
func (r *Recipe) Explain() []Explanation {
	var all []Explanation
	for i, recipe := range r.tree.WithUsed() {
		e := Explanation{
			Recipe: recipe.Name, Origin: recipe.Source.Origin, MayRead: recipe.Permissions.Read, MayWrite: recipe.Permissions.Write,
			Reads: []string{}, Stages: []string{}, Runs: []string{}, Sends: []string{}, Uses: []string{},
			Commits: i == 0 && recipe.Effects&syntax.Commits != 0,
		}
		e.addListings(recipe.Inputs)
		syntax.Walk(recipe.Steps, func(step *syntax.Step) {
			e.add(step)
			if step.Action != nil && step.ID != "" && r.actions[step.Word].result == reflect.TypeFor[Diff]() {
				e.Reads = append(e.Reads, step.Word+" (what the changed files held before)")
			}
		})
		all = append(all, e)
	}
	return all
}

// addListings names the defaults that find files with no step, and with nothing typed.
func (e *Explanation) addListings(inputs []*syntax.Input) {
	for _, input := range inputs {
		if patterns, _ := input.Default.([]string); input.Type == "paths" && len(patterns) > 0 {
			e.Reads = append(e.Reads, fmt.Sprintf("input %s (the names of the files in [%s])", input.Name, strings.Join(patterns, ", ")))
		}
	}
}

func (e *Explanation) add(step *syntax.Step) {
	if step.Use != nil {
		e.Uses = append(e.Uses, entry(step.Use.Name, step.Args, func(syntax.Binding) bool { return true }))
	}
	if step.Action == nil {
		return
	}
	lists := map[syntax.Effect]*[]string{syntax.Reads: &e.Reads, syntax.Stages: &e.Stages, syntax.Runs: &e.Runs}
	for effect, list := range lists {
		if step.Effects&effect != 0 {
			*list = append(*list, entry(step.Word, step.Args, func(arg syntax.Binding) bool { return arg.Effects&effect != 0 }))
		}
	}
	if step.Effects&syntax.Sends != 0 {
		e.Sends = append(e.Sends, entry(step.Word, step.Args, carriesText))
	}
}

// carriesText tells the arguments that can hold data from those that only tune a call.
func carriesText(arg syntax.Binding) bool {
	kind := arg.Param.Kind
	return arg.Effects != 0 || len(arg.Param.Choices) == 0 && (kind == values.Text || kind == values.Texts)
}

func entry(word string, args []syntax.Binding, keep func(syntax.Binding) bool) string {
	var parts []string
	for _, arg := range args {
		if keep(arg) {
			parts = append(parts, arg.Param.Name+": "+written(arg.Value.Node))
		}
	}
	if len(parts) == 0 {
		return word
	}
	return fmt.Sprintf("%s (%s)", word, strings.Join(parts, "; "))
}

// written is a value on one line, whole: a cut could hide what a recipe does.
func written(node *yamlx.Node) string {
	var parts []string
	for _, item := range node.Items {
		parts = append(parts, written(item))
	}
	for _, pair := range node.Pairs {
		parts = append(parts, pair.Key.Text+": "+written(pair.Value))
	}
	switch node.Kind {
	case yamlx.List:
		return "[" + strings.Join(parts, ", ") + "]"
	case yamlx.Map:
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return strings.ReplaceAll(strings.TrimSpace(node.Text), "\n", `\n`)
}
