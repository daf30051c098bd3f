package exprs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// inference works out an expression's type, and finds mistyped names and
// fields. expr's own checker stops at the first mistake, suggests nothing, and
// takes time in proportion to the number of steps in scope.
type inference struct {
	expr     *Expr
	scope    Scope
	locals   []local // made by let, innermost last
	elements []*Type // what # stands for, innermost last
	problems []*Problem
}

type local struct {
	name string
	is   *Type
}

func (in *inference) fail(at ast.Node, hint, format string, args ...any) *Type {
	in.problems = append(in.problems, in.expr.at(at.Location(), fmt.Sprintf(format, args...), hint))
	return Any
}

func (in *inference) of(node ast.Node) *Type {
	switch n := node.(type) {
	case *ast.NilNode:
		return Nil
	case *ast.BoolNode:
		return Bool
	case *ast.IntegerNode:
		return Int
	case *ast.FloatNode:
		return Number
	case *ast.StringNode:
		return Text
	case *ast.IdentifierNode:
		return in.name(n)
	case *ast.ChainNode:
		return in.of(n.Node)
	case *ast.MemberNode:
		return in.member(n)
	case *ast.SliceNode:
		return in.slice(n)
	case *ast.UnaryNode:
		return in.unary(n)
	case *ast.BinaryNode:
		return in.binary(n)
	case *ast.ConditionalNode:
		in.wantBool(n.Cond, "a condition")
		return Either(in.of(n.Exp1), in.of(n.Exp2))
	case *ast.CallNode:
		return in.call(n)
	case *ast.BuiltinNode:
		return in.builtin(n)
	case *ast.PredicateNode:
		return in.of(n.Node)
	case *ast.PointerNode:
		return in.pointer(n)
	case *ast.VariableDeclaratorNode:
		in.locals = append(in.locals, local{n.Name, in.of(n.Value)})
		defer func() { in.locals = in.locals[:len(in.locals)-1] }()
		return in.of(n.Expr)
	case *ast.SequenceNode:
		return in.each(n.Nodes)[len(n.Nodes)-1]
	case *ast.ArrayNode:
		return ListOf(Common(in.each(n.Nodes)))
	case *ast.MapNode:
		return in.object(n)
	}
	return Any
}

// Common is the type of a value that may be any of these.
func Common(types []*Type) *Type {
	common := Nil
	for _, t := range types {
		common = Either(common, t)
	}
	return common
}

func (in *inference) each(nodes []ast.Node) []*Type {
	types := make([]*Type, len(nodes))
	for i, node := range nodes {
		types[i] = in.of(node)
	}
	return types
}

func (in *inference) local(name string) *Type {
	for _, l := range slices.Backward(in.locals) {
		if l.name == name {
			return l.is
		}
	}
	return nil
}

func (in *inference) name(n *ast.IdentifierNode) *Type {
	if t := in.local(n.Value); t != nil {
		return t
	}
	if n.Value == "steps" {
		in.expr.uses.allSteps = true
		in.reads(ResultField{})
		return in.scope.Steps.With(nil) // a copy: the scope's own grows with later steps
	}
	if t, ok := in.scope.Names[n.Value]; ok {
		in.expr.uses.names = append(in.expr.uses.names, n.Value)
		return t
	}
	return in.fail(n, in.hintForName(n.Value), "unknown name %q", n.Value)
}

func (in *inference) hintForName(name string) string {
	if inputs := in.scope.Names["inputs"]; inputs != nil && inputs.Fields[name] != nil {
		return fmt.Sprintf("did you mean \"inputs.%s\"?", name)
	}
	if in.scope.Steps.Fields[name] != nil {
		return fmt.Sprintf("did you mean \"steps.%s\"?", name)
	}
	names := append(slices.Sorted(maps.Keys(in.scope.Names)), "steps")
	hint := fault.Suggest(name, names)
	if len(fault.Near(name, names)) == 0 {
		hint = fmt.Sprintf("write '%s' for text, or %s", name, hint)
	}
	return cmp.Or(nameHints[name], hint)
}

// stepID gives the ID of a node that reads "steps.ID", or nil.
func (in *inference) stepID(node ast.Node) *ast.StringNode {
	member, ok := node.(*ast.MemberNode)
	if !ok {
		return nil
	}
	root, ok := member.Node.(*ast.IdentifierNode)
	if !ok || root.Value != "steps" || in.local("steps") != nil {
		return nil
	}
	id, _ := member.Property.(*ast.StringNode)
	return id
}

// result is the type of a step's result, of which one field is read, or with "" any.
func (in *inference) result(id *ast.StringNode, field string) *Type {
	in.expr.uses.steps = append(in.expr.uses.steps, id.Value)
	in.reads(ResultField{Step: id.Value, Field: field})
	return in.field(in.scope.Steps, id)
}

func (in *inference) reads(part ResultField) {
	if in.scope.OnRead != nil {
		in.scope.OnRead(part)
	}
}

func (in *inference) member(n *ast.MemberNode) *Type {
	if id := in.stepID(n); id != nil {
		return in.result(id, "")
	}
	key, named := n.Property.(*ast.StringNode)
	if id := in.stepID(n.Node); id != nil && named {
		return in.field(in.result(id, key.Value), key)
	}
	owner := in.of(n.Node)
	if named {
		return in.field(owner, key)
	}
	in.of(n.Property)
	return owner.Item()
}

func (in *inference) field(owner *Type, key *ast.StringNode) *Type {
	switch {
	case !owner.Known() || owner.Kind == ObjectKind && owner.Fields == nil:
		return Any
	case key.Value == "length" && owner.Kind != ObjectKind:
		return in.fail(key, functionHints["length"], "%s has no field %q", owner, key.Value)
	case owner.Kind == ListKind:
		return in.fail(key, fmt.Sprintf("pick one element with [0], or use map(LIST, .%s)", key.Value), "a list has no field %q", key.Value)
	case owner.Kind != ObjectKind:
		return in.fail(key, "remove ."+key.Value, "%s has no field %q", owner, key.Value)
	case owner.Fields[key.Value] != nil:
		return owner.Fields[key.Value]
	}
	hint := fault.Suggest(key.Value, owner.fieldNames())
	if habit := fieldHints[key.Value]; owner.Fields[habit.field] != nil {
		hint = habit.hint
	} else if len(fault.Near(key.Value, owner.fieldNames())) == 0 {
		switch {
		case owner == in.scope.Steps:
			hint = "name the id of an earlier step in this or an enclosing group; a group's own are under steps.GROUP.steps"
		case owner.Noun == "input":
			hint = "declare it under inputs"
		}
	}
	return in.fail(key, hint, "unknown %s %q", cmp.Or(owner.Noun, "field"), key.Value)
}

func (in *inference) slice(n *ast.SliceNode) *Type {
	for _, bound := range []ast.Node{n.From, n.To} {
		if bound != nil {
			in.of(bound)
		}
	}
	return derived(in.of(n.Node))
}

// derived is the type of a value computed from a t: part of a command is only text.
func derived(t *Type) *Type {
	if t == Command {
		return Text
	}
	return t
}

func (in *inference) pointer(n *ast.PointerNode) *Type {
	switch {
	case n.Name == "index":
		return Int
	case n.Name == "" && len(in.elements) > 0:
		return in.elements[len(in.elements)-1]
	}
	return Any
}

func (in *inference) object(n *ast.MapNode) *Type {
	fields := map[string]*Type{}
	allNamed := true
	for _, node := range n.Pairs {
		pair := node.(*ast.PairNode)
		in.of(pair.Key)
		value := in.of(pair.Value)
		if key, ok := pair.Key.(*ast.StringNode); ok {
			fields[key.Value] = value
		} else {
			allNamed = false
		}
	}
	if !allNamed {
		return Object(nil)
	}
	return Bounded(Object(fields))
}
