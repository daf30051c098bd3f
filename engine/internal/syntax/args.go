package syntax

import (
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/engine/internal/exprs"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

func (l *loader) argNames(word string) []string {
	if word == "use" {
		return Keys(UseWords)
	}
	var names []string
	if action := l.action(word); action != nil {
		for _, arg := range action.Args {
			names = append(names, arg.Name)
		}
	}
	return names
}

// args matches what a step gives its action with what the action declares.
func (l *loader) args(step *Step, node *yamlx.Node) []Binding {
	action := step.Action
	var given []Binding
	switch {
	case absent(node):
	case len(action.Args) == 0:
		if node.Kind != yamlx.Map || len(node.Pairs) > 0 {
			l.fail(node.Pos, "%s takes no arguments", action.Name).WithHint("write \"- %s\"", action.Name)
		}
	case action.Free || node.Kind != yamlx.Map:
		given = []Binding{{Param: action.Args[0].Param, node: node}}
	default:
		l.keys(node, action.Name, l.argNames(action.Name))
		for _, arg := range action.Args {
			if value := node.Get(arg.Name); !absent(value) {
				given = append(given, Binding{Param: arg.Param, node: value})
			}
		}
	}
	return given
}

func (l *loader) missingArgs(step *Step) {
	has := func(name string) bool {
		return slices.ContainsFunc(step.Args, func(b Binding) bool { return b.Param.Name == name })
	}
	var missing []string
	for _, arg := range step.Action.Args {
		switch {
		case arg.Required && !has(arg.Name):
			missing = append(missing, arg.Name)
		case arg.Needs != "" && has(arg.Name) && !has(arg.Needs):
			missing = append(missing, arg.Needs)
		case arg.Or != "" && !has(arg.Name) && !has(arg.Or):
			missing = append(missing, arg.Name+" or "+arg.Or)
		}
	}
	if len(missing) > 0 {
		l.fail(step.Pos, "%s needs %s", step.Word, strings.Join(missing, " and ")).WithHint("add it, indented under \"%s:\"", step.Word)
	}
}

func (l *loader) useStep(step *Step, node *yamlx.Node) {
	ref := node
	var with *yamlx.Node
	if node.Kind == yamlx.Map {
		l.keys(node, "use", Keys(UseWords))
		ref, with = node.Get("recipe"), node.Get("with")
	}
	switch {
	case ref == nil || ref.Kind != yamlx.Scalar:
		l.fail(step.Pos, "use needs a recipe").WithHint("write \"use: NAME\", or give it recipe and with")
	case strings.Contains(ref.Text, "${{"):
		l.fail(ref.Pos, "use can't take an expression: sub-recipes are known before a run").WithHint("write one use step for each recipe, each with an if")
	default:
		step.Use = l.use(ref)
	}
	if step.Use == nil {
		return
	}
	step.Effects = step.Use.Effects &^ (Asks | Commits) // a sub-recipe leaves those to its caller
	step.Body = ResultOf(map[string]*exprs.Type{"outputs": step.Use.outputs})
	step.Args = l.with(step, with)
}

func (l *loader) with(step *Step, node *yamlx.Node) []Binding {
	var given []Binding
	var names, missing []string
	for _, input := range step.Use.Inputs {
		names = append(names, input.Name)
		if value := node.Get(input.Name); !absent(value) {
			given = append(given, Binding{Param: input.Param, node: value})
		} else if input.Required {
			missing = append(missing, input.Name)
		}
	}
	mistakes := len(l.mistakes)
	if l.isMap(node, "with", "write each input as NAME: VALUE") {
		for _, pair := range node.Pairs {
			if !slices.Contains(names, pair.Key.Text) && !isExtension(pair.Key) {
				l.fail(pair.Key.Pos, "%s has no input %q", step.Use.Name, pair.Key.Text).WithHint("%s", fault.Suggest(pair.Key.Text, names))
			}
		}
	}
	if len(missing) > 0 && len(l.mistakes) == mistakes {
		l.fail(step.Pos, "%s needs %s", step.Use.Name, strings.Join(missing, " and ")).WithHint("give it under \"with:\"")
	}
	return given
}

// SpellsOut reports whether one of the step's arguments is this very text in the recipe, with no expression.
func (s *Step) SpellsOut(text string) bool {
	return slices.ContainsFunc(s.Args, func(arg Binding) bool { return arg.node != nil && arg.node.Text == text })
}
