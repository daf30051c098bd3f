// Package tools offers each of the sandbox's file tools in two more forms: as a
// recipe step, and as a tool that a model may call.
//
//	tool, _ := tools.Named("read_file")
//	call, err := tool.Bind(toolCall.Arguments)
//	result, err := call.Run(ctx, view)
package tools

import (
	"context"
	"encoding/json"
	"reflect"
	"regexp"
	"sync"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/shape"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/sandbox"
)

// Tool is one file tool.
type Tool struct {
	Name   string
	Stages bool
	// Action is the tool as a recipe step.
	Action func() engine.Action
	// Spec is the tool as a model sees it.
	Spec func() pal.Tool
	// Bind reads a model's arguments. The error is worded for the model.
	Bind func(arguments json.RawMessage) (Call, error)
}

// Call is a tool with its arguments.
type Call struct {
	Args any // one of the sandbox's argument structs
	// Run applies the defaults and caps that hold for a model.
	Run func(context.Context, *sandbox.View) (Result, error)
}

// Result is what a model gets back.
type Result struct {
	Text    string
	Sources []string // the files whose text it holds
	Quotes  []string // that text, as it stands in them
	Binary  string   // a file that was described, and has no text to show
	Page    *Page    // set when the one quote is a stretch of the one source
}

// Page is a stretch of a file.
type Page struct {
	InRunes  bool // From and To count characters, not bytes
	From, To int
	Last     bool // it reaches the end of the file
}

func define[A, R any](
	name string, effects engine.Effect,
	run func(*sandbox.View, context.Context, A) (R, error), show func(R) Result, doc string,
) Tool {
	action := func() engine.Action {
		return engine.Define(engine.Spec{Name: name, Doc: doc, Effects: effects, Vet: map[string]func(json.RawMessage) error{"pattern": vetPattern}},
			func(ctx context.Context, step *engine.Step, args A) (R, error) { return run(step.Files(), ctx, args) })
	}
	spec := sync.OnceValue(func() pal.Tool {
		parameters, err := json.Marshal(shape.Schema(reflect.TypeFor[A]()))
		if err != nil {
			panic(err) // a mistake in A's tags
		}
		return pal.Tool{Name: name, Description: doc, Parameters: parameters}
	})
	bind := func(arguments json.RawMessage) (Call, error) {
		var args A
		if err := decode(arguments, reflect.ValueOf(&args)); err != nil {
			return Call{}, err
		}
		return Call{Args: args, Run: func(ctx context.Context, view *sandbox.View) (Result, error) {
			result, err := run(view.Capped(), ctx, args)
			if err != nil {
				return Result{}, err
			}
			return show(result), nil
		}}, nil
	}
	return Tool{Name: name, Stages: effects&engine.Stages != 0, Action: action, Spec: spec, Bind: bind}
}

// vetPattern checks a search's pattern, the one argument of a tool that has a syntax.
func vetPattern(value json.RawMessage) error {
	var pattern string
	if err := json.Unmarshal(value, &pattern); err != nil {
		return err
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return fault.BadSearch(pattern, err)
	}
	return nil
}
