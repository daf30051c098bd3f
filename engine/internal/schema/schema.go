// Package schema describes the recipe language as JSON Schema, from the same
// tables and declarations that the loader checks against.
package schema

import (
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/engine/internal/values"
	"github.com/b3ubot/b3ubot/internal/shape"
)

type schema = jsonschema.Schema

// Action is an action's declaration with the Go types that it was made from.
type Action struct {
	*syntax.Action
	Doc                  string
	ArgsType, ResultType reflect.Type
}

// Recipe is the schema of a whole recipe.
func Recipe(actions []Action) *schema {
	recipe := object(syntax.RecipeWords)
	recipe.Schema = "https://json-schema.org/draft/2020-12/schema"
	recipe.Title = "b3ubot recipe"
	recipe.Required = []string{"steps"}
	refine(recipe, "version", &schema{Enum: []any{syntax.Version}})
	refine(recipe, "permissions", orNull(object(syntax.PermissionWords)))
	refine(recipe, "steps", stepList())
	refine(recipe, "inputs", &schema{
		Types:                []string{"object", "null"},
		PropertyNames:        &schema{Pattern: "^(x-.*|" + syntax.NamePattern + ")$"},
		PatternProperties:    extensions(),
		AdditionalProperties: orNull(object(syntax.InputWords)),
	})
	recipe.Defs = map[string]*schema{"step": step(actions)}
	for _, action := range actions {
		recipe.Defs[action.Name] = arguments(action)
		recipe.Defs[action.Name+"_result"] = shape.Schema(action.ResultType)
	}
	return recipe
}

func stepList() *schema {
	return &schema{Type: "array", MinItems: new(1), Items: &schema{Ref: "#/$defs/step"}}
}

func step(actions []Action) *schema {
	long := object(slices.DeleteFunc(slices.Clone(syntax.StepWords), func(word syntax.Word) bool {
		return slices.ContainsFunc(actions, func(action Action) bool { return action.Name == word.Key })
	}))
	bare := &schema{}
	long.Properties["id"].Pattern = "^" + syntax.NamePattern + "$"
	long.DependentRequired = map[string][]string{"parallel": {"each"}, "max_rounds": {"until"}, "until": {"steps"}}
	add := func(word, doc string, s *schema) {
		s.Description = doc
		long.Properties[word] = s
		long.PropertyOrder = append(long.PropertyOrder, word)
		long.OneOf = append(long.OneOf, &schema{Required: []string{word}})
	}
	for _, action := range actions {
		forms := &schema{AnyOf: []*schema{{Ref: "#/$defs/" + action.Name}}}
		if len(action.Args) > 0 && !action.Free {
			forms.AnyOf = append(forms.AnyOf, &schema{AllOf: []*schema{param(action.Args[0].Param), {Not: &schema{Types: []string{"object", "null"}}}}})
		}
		if !slices.ContainsFunc(action.Args, func(arg syntax.Arg) bool { return arg.Required || arg.Or != "" }) {
			forms.AnyOf = append(forms.AnyOf, &schema{Type: "null"})
			bare.Enum = append(bare.Enum, action.Name)
		}
		add(action.Name, action.Doc, forms)
	}
	use := object(syntax.UseWords)
	use.Required = []string{"recipe"}
	add("steps", "A group of steps. Their results are under its own steps field.", stepList())
	add("use", "Runs another recipe, and gives its outputs.", &schema{AnyOf: []*schema{{Type: "string"}, use}})
	return &schema{AnyOf: []*schema{long, bare}}
}

func arguments(action Action) *schema {
	if action.Free {
		return param(action.Args[0].Param)
	}
	declared := shape.Schema(action.ArgsType)
	args := object(nil)
	args.Required = declared.Required
	for _, arg := range action.Args {
		s := param(arg.Param)
		s.Description = declared.Properties[arg.Name].Description
		s.Default = declared.Properties[arg.Name].Default
		args.Properties[arg.Name] = s
		args.PropertyOrder = append(args.PropertyOrder, arg.Name)
	}
	return args
}

// object is a map with these keys, and any that start with "x-".
func object(words []syntax.Word) *schema {
	s := &schema{Type: "object", Properties: map[string]*schema{}, PatternProperties: extensions(), AdditionalProperties: &schema{Not: &schema{}}}
	for _, word := range words {
		s.Properties[word.Key] = param(values.Param{Kind: word.Kind, Choices: word.Choices})
		s.Properties[word.Key].Description = word.Doc
		s.PropertyOrder = append(s.PropertyOrder, word.Key)
	}
	return s
}

func extensions() map[string]*schema { return map[string]*schema{"^x-": {}} }

// refine replaces the schema of a key, and keeps its description.
func refine(parent *schema, key string, s *schema) {
	s.Description = parent.Properties[key].Description
	parent.Properties[key] = s
}

func orNull(s *schema) *schema {
	s.Type, s.Types = "", []string{s.Type, "null"}
	return s
}

// param is the schema of a value that may also be left empty, or be an expression.
func param(p values.Param) *schema {
	literal := func() *schema {
		if len(p.Choices) == 0 {
			return &schema{Types: []string{"string", "number", "boolean"}}
		}
		choices := &schema{}
		for _, choice := range p.Choices {
			choices.Enum = append(choices.Enum, choice)
		}
		return choices
	}
	unknown := func() *schema { return &schema{Types: []string{"string", "null"}, Pattern: `\$\{\{`} }
	var forms []*schema
	switch p.Kind {
	case values.Data:
		return &schema{}
	case values.Int:
		forms = []*schema{{Type: "integer"}}
	case values.Count:
		forms = []*schema{{Type: "integer", Minimum: new(1.0)}}
	case values.Number:
		forms = []*schema{{Type: "number"}}
	case values.Bool:
		forms = []*schema{{Type: "boolean"}, {Enum: []any{"yes", "no", "on", "off"}}}
	case values.Duration:
		forms = []*schema{{Type: "string", Pattern: `^([0-9.]+(ns|us|ms|s|m|h))+$`}}
	case values.List:
		forms = []*schema{{Type: "array"}}
	case values.Map, values.TextMap:
		forms = []*schema{{Type: "object"}}
	case values.Texts, values.Paths, values.Command:
		forms = []*schema{literal(), {Type: "array", Items: &schema{AnyOf: []*schema{literal(), unknown()}}}}
	default:
		forms = []*schema{literal()}
	}
	return &schema{AnyOf: append(forms, unknown())}
}
