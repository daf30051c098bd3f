package engine

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/b3ubot/b3ubot/engine/internal/exprs"
	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/engine/internal/values"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/jsonx"
	"github.com/b3ubot/b3ubot/internal/shape"
)

// Effect is a set of things that a step may do. A step's handle refuses those
// that weren't declared, so what [Recipe.Explain] says is true.
type Effect int

// The effects, in the order of the loader's.
const (
	Reads   Effect = 1 << iota // files of the workspace
	Stages                     // changes to them; this includes Reads, since an edit reads what it changes
	Runs                       // confined commands
	Sends                      // to the provider
	Asks                       // the person running the recipe
	Commits                    // what is staged
)

// Spec names an action and declares what it does whatever its arguments.
type Spec struct {
	Name    string
	Doc     string
	Effects Effect
	// Vet holds further checks by an argument's name. Each runs when the recipe is loaded, if the value has no expression.
	Vet map[string]func(value json.RawMessage) error
	// Choices holds, by an argument's name, the values that it takes, where they are too many or too changeable for a tag.
	Choices map[string][]string
	// Yields lets another action take its name. A built-in that is newer than a program then can't break it.
	Yields bool
}

// Paths is an argument that takes a path, a list of paths, or the files of a
// read step. It is nil when left out, and empty when given an empty list.
type Paths []string

// Command is an argument that takes an argv, or a line for sh in which values arrive as data.
type Command []string

// Action is a kind of step.
type Action struct {
	spec         Spec
	args, result reflect.Type
	run          func(ctx context.Context, step *Step, args reflect.Value) (any, error)
}

// Define declares an action. Its checks, schema and help all follow from the
// fields of the structs A and R, and from these tags on them:
//
//	json:"name"       the name in a recipe
//	doc:"..."         one sentence for help and editors
//	default:"2"       required:"true"       choices:"a,b"
//	needs:"other"     it can't be given without that argument
//	or:"other"        it or that argument must be given
//	effect:"read"     giving it adds effects: read, stage, run, or "actions" for those of the actions it names
//
// A step's bare value goes to the first field of A. A may also be a map, which
// takes any keys. A result that comes with an error is still visible to a
// recipe that goes on. [WithHint] and [Reject] say more about an error.
func Define[A, R any](spec Spec, run func(ctx context.Context, step *Step, args A) (R, error)) Action {
	return Action{
		spec: spec, args: reflect.TypeFor[A](), result: reflect.TypeFor[R](),
		run: func(ctx context.Context, step *Step, args reflect.Value) (any, error) {
			return run(ctx, step, args.Interface().(A))
		},
	}
}

// Name is the action's word in a recipe.
func (a Action) Name() string { return a.spec.Name }

func (a Action) free() bool { return a.args.Kind() != reflect.Struct }

// declaration is what the loader needs to know of the action.
func (a Action) declaration() *syntax.Action {
	declared := &syntax.Action{
		Name: a.spec.Name, Effects: syntax.Effect(a.spec.Effects), Free: a.free(),
		Result: syntax.ResultOf(exprs.TypeOf(a.result).Fields),
	}
	if a.free() {
		declared.Args = []syntax.Arg{{Param: values.Param{Name: a.spec.Name, Kind: values.Map}}}
		return declared
	}
	for _, field := range shape.Fields(a.args) {
		arg := argOf(field)
		if choices := a.spec.Choices[field.Name]; choices != nil {
			arg.Choices = choices
		}
		if vet := a.spec.Vet[field.Name]; vet != nil {
			arg.Vet = onJSON(vet)
		}
		declared.Args = append(declared.Args, arg)
	}
	return declared
}

func onJSON(vet func(json.RawMessage) error) func(any) error {
	return func(value any) error {
		data, err := jsonx.Marshal(value)
		if err != nil {
			return err
		}
		return vet(data)
	}
}

func argOf(field shape.Field) syntax.Arg {
	arg := syntax.Arg{
		Param: values.Param{Name: field.Name, Kind: kindOf(field.Type), Required: field.Required, Choices: field.Choices},
		Needs: field.Tag.Get("needs"), Or: field.Tag.Get("or"),
	}
	for word := range strings.SplitSeq(field.Tag.Get("effect"), ",") {
		switch word {
		case "read":
			arg.Effects |= syntax.Reads
		case "stage":
			arg.Effects |= syntax.Stages
		case "run":
			arg.Effects |= syntax.Runs
		case "actions":
			arg.NamesActions = true
		}
	}
	return arg
}

func kindOf(t reflect.Type) values.Kind {
	switch t {
	case reflect.TypeFor[Paths]():
		return values.Paths
	case reflect.TypeFor[Command]():
		return values.Command
	case reflect.TypeFor[[]string]():
		return values.Texts
	case reflect.TypeFor[map[string]string]():
		return values.TextMap
	}
	switch t.Kind() {
	case reflect.Pointer:
		return kindOf(t.Elem())
	case reflect.String:
		return values.Text
	case reflect.Int, reflect.Int64:
		return values.Int
	case reflect.Float64:
		return values.Number
	case reflect.Bool:
		return values.Bool
	}
	return values.Data
}

// arguments evaluates what a step gives the action into its argument struct.
func (a Action) arguments(ctx context.Context, env exprs.Env, given []syntax.Binding) (reflect.Value, error) {
	args := reflect.New(a.args)
	if !a.free() {
		shape.SetDefaults(args)
	}
	for _, binding := range given {
		value, err := binding.Param.Get(ctx, env, binding.Value)
		if err != nil {
			return args, err
		}
		if value == nil {
			continue
		}
		if err := assign(a.target(args.Elem(), binding.Param.Name), value); err != nil {
			mistake := fault.New(fault.Failed, "%s doesn't take this value: %w", binding.Param.Name, err).WithHint("see what it takes in b3ubot schema recipe")
			mistake.Pos = binding.Value.Node.Pos
			return args, mistake
		}
	}
	return args.Elem(), nil
}

func (a Action) target(args reflect.Value, name string) reflect.Value {
	if !a.free() {
		for _, field := range shape.Fields(a.args) {
			if field.Name == name {
				return args.FieldByIndex(field.Index)
			}
		}
	}
	return args
}

func assign(target reflect.Value, value any) error {
	if kindOf(target.Type()) == values.Data {
		data, err := jsonx.Marshal(value)
		if err != nil {
			return err
		}
		return json.Unmarshal(data, target.Addr().Interface())
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	target.Set(reflect.ValueOf(value).Convert(target.Type()))
	return nil
}
