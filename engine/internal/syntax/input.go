package syntax

import (
	"cmp"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/engine/internal/values"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

var (
	inputTypeNames = []string{"string", "int", "number", "bool", "list", "path", "paths", "globs", "command"}
	inputKinds     = []values.Kind{values.Text, values.Int, values.Number, values.Bool, values.Texts, values.Text, values.Paths, values.Texts, values.ShellText}
)

// flagNames can't name an input. The list never grows: a newer flag yields to
// an input of its name, so that no recipe stops loading.
var flagNames = []string{
	"provider", "model", "yes", "approve", "dry_run", "preview", "mock", "encoding", "max_calls", "max_cost",
	"parallel", "workspace", "json", "quiet", "verbose", "color", "set", "help",
}

func (l *loader) inputs(node *yamlx.Node) []*Input {
	if !l.isMap(node, "inputs", "write each as NAME: {type: string, description: ...}") {
		return nil
	}
	var inputs []*Input
	for _, pair := range node.Pairs {
		if isExtension(pair.Key) {
			continue
		}
		l.name(pair.Key, "an input's name")
		if name := pair.Key.Text; slices.Contains(flagNames, name) {
			l.fail(pair.Key.Pos, "an input can't be named %q: --%s is b3ubot's own flag", name, strings.ReplaceAll(name, "_", "-")).
				WithHint("give it another name")
		}
		inputs = append(inputs, l.input(pair.Key.Text, pair.Value))
	}
	return inputs
}

func (l *loader) name(node *yamlx.Node, what string) {
	if isName(node.Text) {
		return
	}
	hint := "use lower-case letters, digits and _, and start with a letter"
	if fixed := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(node.Text)); isName(fixed) {
		hint = "write " + fixed
	}
	l.fail(node.Pos, "%s can't be %s", what, node.Describe()).WithHint("%s", hint)
}

func (l *loader) input(name string, node *yamlx.Node) *Input {
	input := &Input{Param: values.Param{Name: name, Kind: values.Text, Required: true}, Type: "string"}
	if !l.keys(node, "input "+name, Keys(InputWords)) {
		return input
	}
	input.Description = strings.TrimSpace(l.text(node, "description"))
	input.Choices, _ = l.fixed(paramFor(InputWords, "choices"), node.Get("choices")).([]string)
	if given := node.Get("type"); given != nil && typeHabits[given.Text] != "" {
		l.fail(given.Pos, "type can't be %q", given.Text).WithHint("%s", typeHabits[given.Text]) // the first mistake at a place is the one shown
	}
	typeName, valid := l.fixed(paramFor(InputWords, "type"), node.Get("type")).(string)
	if !valid && !absent(node.Get("type")) {
		input.Kind = values.Data // so that one mistake doesn't bring others
		return input
	}
	input.Type = cmp.Or(typeName, "string")
	input.Kind = inputKinds[slices.Index(inputTypeNames, input.Type)]
	if fallback := node.Get("default"); fallback != nil {
		input.Required = false
		input.Default = l.fixed(input.Param, fallback)
	}
	return input
}

// fixed reads a value that holds no expressions. It gives nil for one that is absent or wrong.
func (l *loader) fixed(param values.Param, node *yamlx.Node) any {
	if absent(node) {
		return nil
	}
	value, mistake := param.Coerce(values.AsTyped(node))
	if mistake != nil {
		mistake.Pos = node.Pos
		l.add(mistake)
	}
	return value
}
