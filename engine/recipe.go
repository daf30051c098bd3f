package engine

import (
	"encoding/json"
	"slices"

	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/jsonx"
)

// Source is a recipe's text and where it came from.
type Source struct {
	Name   string // used unless the recipe names itself
	Origin string // how messages refer to it: a short path, or "built-in"
	Path   string // the file, as an absolute path; empty if there is none
	Data   []byte
}

// LoadOptions give a recipe its vocabulary.
type LoadOptions struct {
	Actions []Action
	// Use finds the recipe that a use step of caller names. Without it, use is a mistake.
	Use func(caller Source, ref string) (Source, error)
}

// Recipe is a recipe that passed every check that can be made before a run.
// It may be run many times, and from several goroutines.
type Recipe struct {
	Name        string
	Description string
	Inputs      []Input
	Effects     Effect // of all its steps and sub-recipes
	Warnings    error  // about what is allowed but probably not meant; nil if nothing is

	tree    *syntax.Recipe
	actions map[string]Action
}

// Input is a value that a recipe asks for.
type Input struct {
	Name        string          `json:"name"`
	Type        string          `json:"type"` // string, int, number, bool, list, path, paths, globs or command
	Description string          `json:"description"`
	Choices     []string        `json:"choices,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"` // nil for a required input
}

// Load reads and checks a recipe, and those it uses. It runs nothing. The error
// unwraps to one error for each mistake, each starting with file:line:column.
func Load(source Source, options LoadOptions) (*Recipe, error) {
	usable := withoutYielding(options.Actions)
	actions := make(map[string]Action, len(usable))
	declared := make([]syntax.Offer, len(usable))
	taken := syntax.ReservedNames()
	for i, action := range usable {
		if slices.Contains(taken, action.Name()) {
			return nil, fault.New(fault.Usage, "the name %q is taken by another action or by the language", action.Name()).WithHint("give the action another name")
		}
		taken = append(taken, action.Name())
		actions[action.Name()] = action
		declared[i] = syntax.Offer{Name: action.Name(), Declare: action.declaration}
	}
	tree, err := syntax.Load(syntax.Source(source), declared, finder(options.Use))
	if err != nil {
		return nil, err
	}
	return &Recipe{
		Name: tree.Name, Description: tree.Description, Inputs: inputsOf(tree),
		Effects: Effect(tree.Effects), Warnings: tree.Warnings.Err(), tree: tree, actions: actions,
	}, nil
}

// withoutYielding leaves out the actions that give way to another of their name.
func withoutYielding(actions []Action) []Action {
	return slices.DeleteFunc(slices.Clone(actions), func(action Action) bool {
		return action.spec.Yields && slices.ContainsFunc(actions, func(other Action) bool {
			return other.Name() == action.Name() && !other.spec.Yields
		})
	})
}

func finder(use func(Source, string) (Source, error)) syntax.Finder {
	if use == nil {
		return nil
	}
	return func(caller syntax.Source, ref string) (syntax.Source, error) {
		source, err := use(Source(caller), ref)
		return syntax.Source(source), err
	}
}

func inputsOf(tree *syntax.Recipe) []Input {
	inputs := make([]Input, len(tree.Inputs))
	for i, input := range tree.Inputs {
		inputs[i] = Input{Name: input.Name, Type: input.Type, Description: input.Description, Choices: input.Choices}
		if !input.Required {
			inputs[i].Default, _ = jsonx.Marshal(input.Default) // a coerced value always encodes
		}
	}
	return inputs
}
