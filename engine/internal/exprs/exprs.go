// Package exprs checks and evaluates the ${{ }} expressions of a recipe.
//
//	template, problems := exprs.Parse("Hello ${{ inputs.name }}", scope)
//	value, err := template.Eval(ctx, env)
//
// Values are plain data: nil, bool, int, float64, string, []any and
// map[string]any. An expression can't reach the environment, disk, network or
// clock, and sees maps in sorted order, so a run can be repeated exactly.
package exprs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
)

// Scope gives the types of the names that an expression may use.
type Scope struct {
	Names map[string]*Type // all but "steps"
	Steps *Type

	// OnRead, if set, hears of each part of the steps' results that an expression may read.
	OnRead func(ResultField)
}

// ResultField is a field of a step's result. An empty Field stands for all of them, and an empty Step for all steps.
type ResultField struct{ Step, Field string }

// Env gives the values of the names in a [Scope].
type Env interface {
	Name(name string) any
	Step(id string) any
	StepIDs() []string
}

// Problem is a mistake in an expression. Offset and Length are in bytes of the text that held it.
type Problem struct {
	Offset, Length int
	Message, Hint  string
}

func (p *Problem) Error() string { return p.Message }

// Expr is one checked expression.
type Expr struct {
	Type *Type

	source  string
	offset  int
	program *vm.Program
	uses    uses
}

// uses lists what an expression mentions, so that evaluating it costs the same in a recipe of any length.
type uses struct {
	names    []string
	steps    []string
	allSteps bool
}

// compile checks source, which stands at offset in its text. The Expr is usable only if there is no problem.
func compile(source string, offset int, scope Scope) (*Expr, []*Problem) {
	e := &Expr{Type: Any, source: source, offset: offset}
	config := newConfig()
	tree, err := parser.ParseWithConfig(source, config)
	if err != nil {
		return e, []*Problem{e.problem(err, syntaxHint(source))}
	}
	in := inference{expr: e, scope: scope}
	e.Type = in.of(tree.Node)
	if len(in.problems) > 0 {
		e.Type = Any
		return e, in.problems
	}
	// The program is compiled without our types: with them, "previous?.x == ''" would fail on nil.
	meterLoops(&tree.Node)
	if _, err = checker.Check(tree, config); err == nil {
		e.program, err = compiler.Compile(tree, config)
	}
	if err != nil {
		return e, []*Problem{e.problem(err, "check the types of the values; int(), float() and string() convert")}
	}
	return e, nil
}

// Mentions tells whether the expression uses a name.
func (e *Expr) Mentions(name string) bool { return slices.Contains(e.uses.names, name) }

// Eval gives the expression's value. Its error is a [*Problem] or the context's.
func (e *Expr) Eval(ctx context.Context, env Env) (any, error) {
	machine := vm.VM{MemoryBudget: MaxSize}
	value, err := machine.Run(e.program, e.bind(ctx, env))
	if err == nil {
		value, err = Plain(value)
	}
	switch {
	case err == nil:
		return value, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, errTooLarge) || strings.Contains(err.Error(), "memory budget exceeded"):
		return nil, e.whole("an expression's value is over the limit of 32 MiB", "work on smaller parts, with each or read_chunks")
	case errors.Is(err, errTooMuch):
		return nil, e.whole(errTooMuch.Error(), "work on smaller parts, with each or read_chunks")
	case errors.Is(err, errTooLong):
		return nil, e.whole(errTooLong.Error(), "work on a shorter list")
	}
	return nil, e.problem(err, "guard a value that may be missing with ?. or ??")
}

func (e *Expr) bind(ctx context.Context, env Env) map[string]any {
	names := map[string]any{meterName: &meter{ctx: ctx}}
	for _, name := range e.uses.names {
		names[name] = env.Name(name)
	}
	ids := e.uses.steps
	if e.uses.allSteps {
		ids = env.StepIDs()
	}
	steps := make(map[string]any, len(ids))
	for _, id := range ids {
		steps[id] = env.Step(id)
	}
	names["steps"] = steps
	return names
}

// whole is a problem with all of the expression.
func (e *Expr) whole(message, hint string) *Problem {
	trimmed := strings.TrimSpace(e.source)
	return &Problem{e.offset + strings.Index(e.source, trimmed), len(trimmed), message, hint}
}

// at is a problem with the part of the expression that expr locates in characters.
func (e *Expr) at(where file.Location, message, hint string) *Problem {
	runes := []rune(e.source)
	from := max(0, min(where.From, len(runes)))
	to := max(from, min(where.To, len(runes)))
	return &Problem{e.offset + len(string(runes[:from])), max(1, len(string(runes[from:to]))), message, hint}
}

func (e *Expr) problem(err error, hint string) *Problem {
	if located, ok := errors.AsType[*file.Error](err); ok {
		return e.at(located.Location, fmt.Sprintf("in an expression: %s", plainWords(located.Message)), hint)
	}
	return e.whole(fmt.Sprintf("in an expression: %s", err), hint)
}
