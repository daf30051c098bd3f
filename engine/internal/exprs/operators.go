package exprs

import "github.com/expr-lang/expr/ast"

// BoolHint says how to make a condition of another value.
const BoolHint = `compare it, as in x != "", x != nil or len(x) > 0`

func (in *inference) wantBool(node ast.Node, what string) *Type {
	if t := in.of(node); t.Known() && t.Kind != BoolKind {
		in.fail(node, BoolHint, "%s needs true or false, not %s", what, t)
	}
	return Bool
}

func (in *inference) unary(n *ast.UnaryNode) *Type {
	if n.Operator == "!" || n.Operator == "not" {
		return in.wantBool(n.Node, n.Operator)
	}
	t := in.of(n.Node)
	if t.Known() && !t.Numeric() {
		return in.fail(n, "convert it with int() or float()", "%s needs a number, not %s", n.Operator, t)
	}
	return t
}

func (in *inference) binary(n *ast.BinaryNode) *Type {
	switch n.Operator {
	case "and", "&&", "or", "||":
		if left := in.of(n.Left); left.Known() && left.Kind != BoolKind {
			return in.fail(n.Left, BoolHint+"; for a fallback, write x ?? FALLBACK", "%s needs true or false, not %s", n.Operator, left)
		}
		return in.wantBool(n.Right, n.Operator)
	}
	left, right := in.of(n.Left), in.of(n.Right)
	result, fits := operate(n.Operator, left, right)
	switch {
	case fits || !left.Known() || !right.Known():
		return result
	case n.Operator == "+" && left.Kind == ListKind:
		return in.fail(n, "join lists with concat(a, b)", "+ can't take %s and %s", left, right)
	case n.Operator == "contains" && left.Kind == ListKind:
		return in.fail(n, "write: VALUE in LIST", "contains can't take %s and %s", left, right)
	}
	return in.fail(n, "convert one side with string(), int() or float()", "%s can't take %s and %s", n.Operator, left, right)
}

// operate gives an operator's result, and whether it takes such operands.
func operate(operator string, left, right *Type) (result *Type, fits bool) {
	numbers := left.Numeric() && right.Numeric()
	texts := left.Kind == TextKind && right.Kind == TextKind
	switch operator {
	case "==", "!=":
		return Bool, numbers || left.Kind == right.Kind
	case "<", ">", "<=", ">=":
		return Bool, numbers || texts
	case "contains", "startsWith", "endsWith", "matches":
		return Bool, texts
	case "in":
		return Bool, right.Kind == ListKind || right.Kind == ObjectKind
	case "??":
		return Either(left, right), true
	case "..":
		return ListOf(Int), numbers
	case "/", "**", "^":
		return Number, numbers
	case "+":
		return derived(Either(left, right)), numbers || texts
	case "-", "*", "%":
		return derived(Either(left, right)), numbers
	}
	return Any, true
}
