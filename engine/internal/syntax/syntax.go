// Package syntax reads a recipe into a checked tree, and reports all its mistakes at once.
//
//	recipe, err := syntax.Load(source, actions, use)
//
// It knows the language's own words. Of an action it knows only the declaration.
package syntax

import (
	"github.com/b3ubot/b3ubot/engine/internal/exprs"
	"github.com/b3ubot/b3ubot/engine/internal/values"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

// Source is a recipe's text and where it came from.
type Source struct {
	Name   string
	Origin string
	Path   string
	Data   []byte
}

// Recipe is a recipe with no mistakes that can be seen before it runs.
type Recipe struct {
	Source      Source
	Name        string
	Description string
	Inputs      []*Input
	Permissions Permissions
	Steps       []*Step
	Outputs     []Binding
	Effects     Effect
	Warnings    fault.List

	outputs *exprs.Type
	depth   int // of the sub-recipes below it
}

// Permissions narrow what a recipe may touch. A nil list sets no limit.
type Permissions struct{ Read, Write []string }

// Input is a value that a recipe asks its caller for.
type Input struct {
	values.Param
	Type        string
	Description string
	Default     any // as Param.Coerce gives it
}

// Binding is a value written for a parameter.
type Binding struct {
	Param   values.Param
	Value   *values.Value
	Effects Effect // of giving this argument

	node *yamlx.Node
}

// Condition is the expression of an if or an until.
type Condition struct {
	Expr *exprs.Expr
	Node *yamlx.Node
}

// Step is an action, a group or a use, with the keys that control it.
type Step struct {
	Pos  fault.Position
	ID   string
	Name string
	Word string // the action's name, "steps" or "use"

	If, Until                          *Condition
	Each, Parallel, MaxRounds, Timeout *Binding
	Sample, Owns                       *Binding
	Continue                           bool

	Action *Action
	Args   []Binding // of the action, or the inputs of Use
	Steps  []*Step
	Use    *Recipe

	Effects Effect
	Body    *exprs.Type // the result of running it once
	Result  *exprs.Type // as Body, but for a step with each

	Releases []exprs.ResultField // of its own result and earlier ones: those that nothing after it reads

	item  *exprs.Type // one entry of an each's result
	idPos fault.Position
}

// Effect is a set of things that a step may do.
type Effect int

// The effects.
const (
	Reads Effect = 1 << iota
	Stages
	Runs
	Sends
	Asks
	Commits
)

// Action is what the loader knows of a kind of step.
type Action struct {
	Name    string
	Effects Effect
	Args    []Arg
	Free    bool // its one argument is the whole value, a map with any keys
	Result  *exprs.Type
}

// Arg is one declared argument of an [Action].
type Arg struct {
	values.Param
	Effects      Effect // of giving it
	NamesActions bool   // its values are actions, whose effects the step takes on
	Needs        string // an argument that must come with it
	Or           string // an argument that must be given if it isn't
}
