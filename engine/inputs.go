package engine

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/engine/internal/values"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/jsonx"
	"github.com/b3ubot/b3ubot/internal/shell"
	"github.com/b3ubot/b3ubot/sandbox"
)

// typedInputs gives each input that was typed its recipe's type, and reports
// all that are unknown, wrong or missing. Those in earlier needn't be typed.
func typedInputs(recipe *syntax.Recipe, options Options, earlier map[string]json.RawMessage) (fields, error) {
	given := fields{}
	var mistakes fault.List
	var names []string
	for _, input := range recipe.Inputs {
		names = append(names, input.Name)
		texts, typed := options.Inputs[input.Name]
		if !typed {
			if _, known := earlier[input.Name]; input.Required && !known {
				mistakes = append(mistakes, missingInput(recipe, input))
			}
			continue
		}
		value, mistake := typedInput(input, texts, options.Dir)
		if mistake != nil {
			mistakes = append(mistakes, mistake)
		}
		given[input.Name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(options.Inputs)) {
		if !slices.Contains(names, name) {
			mistakes = append(mistakes, fault.New(fault.Usage, "%s has no input %q", recipe.Name, name).WithHint("%s", fault.Suggest(name, names)))
		}
	}
	return given, mistakes.Err()
}

func flagOf(input *syntax.Input) string { return "--" + strings.ReplaceAll(input.Name, "_", "-") }

func missingInput(recipe *syntax.Recipe, input *syntax.Input) *fault.Error {
	hint := "add " + flagOf(input) + " " + strings.ToUpper(strings.Replace(input.Type, "string", "text", 1))
	if input.Description != "" {
		hint += ": " + input.Description
	}
	return fault.New(fault.Usage, "%s needs %s", recipe.Name, flagOf(input)).WithHint("%s", hint)
}

func typedInput(input *syntax.Input, texts []string, dir string) (any, *fault.Error) {
	param := input.Param
	param.Name = flagOf(input)
	list := make([]any, len(texts))
	for i, text := range texts {
		if input.Type == "path" || input.Type == "paths" {
			text = fromDir(dir, text)
		}
		if input.Type == "globs" {
			text = globFromDir(dir, text)
		}
		list[i] = values.Literal{Text: text}
	}
	switch {
	case input.Type == "command" && strings.TrimSpace(strings.Join(texts, "")) == "":
		return nil, fault.New(fault.Usage, "%s is empty", param.Name).WithHint("give it a command; if that is in a variable, check that it is set")
	case param.Kind == values.Texts || param.Kind == values.Paths:
		return param.Coerce(list)
	case len(list) != 1:
		return nil, fault.New(fault.Usage, "%s takes one value, and was given %d", param.Name, len(list)).WithHint("give it once, in quotes if it holds spaces")
	}
	return param.Coerce(list[0])
}

// fromDir makes a typed path or pattern relative to the workspace. It is not
// cleaned: "link/.." must be left for the gate to resolve.
func fromDir(dir, typed string) string {
	if pattern, excludes := strings.CutPrefix(typed, "!"); excludes {
		if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") { // a bare name excludes at any depth
			return typed
		}
		return "!" + fromDir(dir, pattern)
	}
	if dir == "" || dir == "." || typed == "" || filepath.IsAbs(typed) || path.IsAbs(typed) {
		return typed
	}
	return filepath.ToSlash(dir) + "/" + typed
}

// globFromDir is fromDir, but a wildcard with no folder is left to match at any depth.
func globFromDir(dir, typed string) string {
	if strings.ContainsAny(typed, "*?") && !strings.Contains(typed, "/") {
		return typed
	}
	return fromDir(dir, typed)
}

// resolveInputs adds the defaults to the given inputs, and passes paths through the gate.
func resolveInputs(ctx context.Context, view *sandbox.View, recipe *syntax.Recipe, given fields) (fields, error) {
	inputs := make(fields, len(recipe.Inputs))
	for _, input := range recipe.Inputs {
		value := given[input.Name]
		if value == nil {
			value = input.Default
		}
		var err error
		if inputs[input.Name], err = resolveInput(ctx, view, input, value); err != nil {
			return given, err
		}
	}
	return inputs, nil
}

func resolveInput(ctx context.Context, view *sandbox.View, input *syntax.Input, value any) (any, error) {
	switch value := value.(type) {
	case resolvedEarlier:
		return value.value, nil
	case []string:
		if input.Type == "paths" && len(value) > 0 {
			return view.Expand(ctx, value)
		}
	case string:
		if input.Type == "path" && value != "" {
			return view.Check(value)
		}
	}
	return value, nil
}

// redactInputs replaces the secrets in typed text, since that is where they enter a run.
func (r *run) redactInputs(given fields) (redactions []egress.Redaction, err error) {
	redact := func(input *syntax.Input, text string) string {
		clean, found, refusal := r.redactor.redact(flagOf(input), text)
		redactions = append(redactions, found...)
		if refusal != nil {
			err = refusal
		}
		return clean
	}
	for _, input := range r.tree.Inputs {
		if input.Type == "path" || input.Type == "paths" {
			continue
		}
		switch value := given[input.Name].(type) {
		case string:
			given[input.Name] = redact(input, value)
		case []string:
			for i, text := range value {
				value[i] = redact(input, text)
			}
		}
	}
	return redactions, err
}

func encoded(data fields) map[string]json.RawMessage {
	out := make(map[string]json.RawMessage, len(data))
	for name, value := range data {
		if earlier, ok := value.(resolvedEarlier); ok {
			value = earlier.value
		}
		var err error
		if out[name], err = jsonx.Marshal(value); err != nil { // only NaN and infinity, which JSON lacks
			out[name] = json.RawMessage("null")
		}
	}
	return out
}

// warnOfLenientInputs does for a typed command of several lines what loading does for one in a recipe.
func (r *run) warnOfLenientInputs(inputs fields) {
	for _, input := range r.tree.Inputs {
		if script, _ := inputs[input.Name].(string); input.Type == "command" && shell.IgnoresFailure(script) {
			r.report(Event{Kind: Warned, Text: "in " + flagOf(input) + `, a line that fails won't fail the command unless it is the last; join the lines with &&, or start with "set -e"`})
		}
	}
}
