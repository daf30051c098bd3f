// Package values turns what a recipe writes for an argument into what a step takes.
//
//	value, mistakes := values.Compile(node, scope)
//	param := values.Param{Name: "path", Kind: values.Paths}
//	mistake := param.Check(value)
//	paths, err := param.Get(ctx, env, value)
package values

import (
	"context"
	"errors"

	"github.com/b3ubot/b3ubot/engine/internal/exprs"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

// Value is a YAML value with its expressions checked.
type Value struct {
	Node *yamlx.Node
	Type *exprs.Type

	template *exprs.Template // of a scalar that holds an expression
	literal  Literal         // of any other scalar
	children []*Value        // of a list, or of a map in the order of its pairs
	constant bool
}

// Literal is a scalar as it was typed, on the command line or in YAML. What it
// means depends on where it goes: 1.10 is a number or four characters.
type Literal struct {
	Text string
	node *yamlx.Node // when YAML gives it a type
}

// Compile checks the expressions in node and below it.
func Compile(node *yamlx.Node, scope exprs.Scope) (*Value, fault.List) {
	v := &Value{Node: node, Type: exprs.Nil, constant: true}
	var mistakes fault.List
	add := func(child *yamlx.Node) *exprs.Type {
		compiled, found := Compile(child, scope)
		v.children = append(v.children, compiled)
		mistakes = append(mistakes, found...)
		v.constant = v.constant && compiled.constant
		return compiled.Type
	}
	switch node.Kind {
	case yamlx.Scalar:
		mistakes = v.compileScalar(scope)
	case yamlx.List:
		elem := exprs.Nil
		for _, item := range node.Items {
			elem = exprs.Either(elem, add(item))
		}
		v.Type = exprs.ListOf(elem)
	case yamlx.Map:
		v.Type = exprs.Object(map[string]*exprs.Type{})
		for _, pair := range node.Pairs {
			v.Type.Fields[pair.Key.Text] = add(pair.Value)
		}
	}
	return v, mistakes
}

func (v *Value) compileScalar(scope exprs.Scope) fault.List {
	template, problems := exprs.Parse(v.Node.Text, scope)
	text, isLiteral := template.Literal()
	if !isLiteral {
		v.template = template
		v.Type = template.Type()
		v.constant = false
		return Mistakes(v.Node, problems)
	}
	v.literal = Literal{Text: text}
	if text == v.Node.Text {
		v.literal.node = v.Node
	}
	switch v.literal.data().(type) {
	case bool:
		v.Type = exprs.Bool
	case int:
		v.Type = exprs.Int
	case float64:
		v.Type = exprs.Number
	default:
		v.Type = exprs.Text
	}
	return nil
}

// checkNumbers finds a literal that would lose digits as a number, as the version 3.10 does.
func (v *Value) checkNumbers() *fault.Error {
	if number, ok := v.literal.data().(float64); ok {
		if text, _ := exprs.ToText(number); text != v.literal.Text {
			return fault.At(v.Node.Pos, "%s would become the number %s", v.literal.Text, text).WithHint("write %q to keep it as text, or %s for the number", v.literal.Text, text)
		}
	}
	for _, child := range v.children {
		if mistake := child.checkNumbers(); mistake != nil {
			return mistake
		}
	}
	return nil
}

// AsTyped gives node's contents without looking for expressions in it.
func AsTyped(node *yamlx.Node) any {
	switch node.Kind {
	case yamlx.Scalar:
		return Literal{Text: node.Text, node: node}
	case yamlx.List:
		list := make([]any, len(node.Items))
		for i, item := range node.Items {
			list[i] = AsTyped(item)
		}
		return list
	case yamlx.Map:
		return node.Value()
	}
	return nil
}

// data is the literal where no type is asked for.
func (l Literal) data() any {
	if l.node == nil {
		return l.Text
	}
	return l.node.Value()
}

// eval gives plain data, but with each literal scalar still a [Literal].
func (v *Value) eval(ctx context.Context, env exprs.Env, asText bool) (any, error) {
	if v.template != nil {
		eval := v.template.Eval
		if asText {
			eval = v.template.EvalText
		}
		value, err := eval(ctx, env)
		return value, Failure(v.Node, err)
	}
	list := make([]any, len(v.children))
	for i, child := range v.children {
		var err error
		if list[i], err = child.eval(ctx, env, false); err != nil {
			return nil, err
		}
	}
	switch v.Node.Kind {
	case yamlx.Scalar:
		return v.literal, nil
	case yamlx.List:
		return list, nil
	case yamlx.Map:
		fields := make(map[string]any, len(list))
		for i, pair := range v.Node.Pairs {
			fields[pair.Key.Text] = list[i]
		}
		return fields, nil
	}
	return nil, nil
}

// Mistakes places the problems of the expressions in node.
func Mistakes(node *yamlx.Node, problems []*exprs.Problem) fault.List {
	const most = 20 // finding a place takes time, and more would help nobody
	var list fault.List
	for _, p := range problems[:min(most, len(problems))] {
		list = append(list, fault.At(node.Within(p.Offset, p.Length), "%s", p.Message).WithHint("%s", p.Hint))
	}
	return list
}

// Failure places the error, if any, of evaluating an expression in node.
func Failure(node *yamlx.Node, err error) error {
	problem, ok := errors.AsType[*exprs.Problem](err)
	if !ok {
		return err
	}
	failure := Mistakes(node, []*exprs.Problem{problem})[0]
	failure.Kind = fault.Failed
	return failure
}
