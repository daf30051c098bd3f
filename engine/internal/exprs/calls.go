package exprs

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// call infers a call of anything but expr's own functions.
func (in *inference) call(n *ast.CallNode) *Type {
	args := in.each(n.Arguments)
	callee, ok := n.Callee.(*ast.IdentifierNode)
	if !ok {
		return in.fail(n.Callee, "call a function instead, as in upper(x) or len(x)", "values have no methods")
	}
	f, known := functions[callee.Value]
	switch {
	case slices.Contains(withheld, callee.Value):
		return in.fail(callee, "use started_at, the time at which the run began", "%s() isn't available: a recipe can't read the clock", callee.Value)
	case !known:
		return in.fail(callee, cmp.Or(functionHints[callee.Value], fault.Suggest(callee.Value, functionNames())), "unknown function %q", callee.Value)
	case len(args) != 1:
		return in.fail(callee, "write "+callee.Value+"(VALUE)", "%s takes one argument", callee.Value)
	case f.takes != AnyKind && args[0].Known() && args[0].Kind != f.takes:
		return in.fail(callee, "give it "+(&Type{Kind: f.takes}).String(), "%s can't take %s", callee.Value, args[0])
	}
	return f.gives
}

// builtin infers a call of one of expr's own functions.
func (in *inference) builtin(n *ast.BuiltinNode) *Type {
	f := builtin.Builtins[builtin.Index[n.Name]]
	if f.Predicate && len(n.Arguments) > 0 {
		return in.loop(n)
	}
	args := in.each(n.Arguments)
	if !accepts(f, args) {
		return in.fail(n, "see its arguments at https://expr-lang.org/docs/language-definition", "%s can't take %s", n.Name, listed(args))
	}
	switch n.Name {
	case "first", "last":
		return args[0].Item()
	case "take", "reverse", "uniq", "sort":
		return derived(args[0])
	case "concat":
		return Common(args)
	case "len", "int", "indexOf", "lastIndexOf":
		return Int
	case "float":
		return Number
	case "split", "splitAfter":
		return ListOf(Text)
	case "hasPrefix", "hasSuffix":
		return Bool
	case "string", "type", "trim", "trimPrefix", "trimSuffix", "upper", "lower", "replace", "repeat", "join", "toBase64", "fromBase64":
		return Text
	}
	return Any
}

// loop infers a function that takes a list and then, usually, a body to evaluate for each element.
func (in *inference) loop(n *ast.BuiltinNode) *Type {
	list := in.of(n.Arguments[0])
	if list.Known() && list.Kind != ListKind {
		list = in.fail(n, "give it a list; split(TEXT, SEPARATOR) makes one", "%s can't take %s", n.Name, list)
	}
	in.elements = append(in.elements, list.Item())
	rest := in.each(n.Arguments[1:])
	in.elements = in.elements[:len(in.elements)-1]
	switch n.Name {
	case "all", "any", "one", "none":
		return Bool
	case "count":
		return Int
	case "filter", "sortBy":
		return list
	case "find", "findLast":
		return list.Item()
	case "map":
		return ListOf(Common(rest))
	}
	return Any
}

// accepts asks expr's own description of a function whether it takes such arguments.
func accepts(f *builtin.Function, args []*Type) bool {
	given := make([]reflect.Type, len(args))
	for i, arg := range args {
		given[i] = goType(arg)
	}
	if f.Validate != nil {
		_, err := f.Validate(given)
		return err == nil
	}
	return len(f.Types) == 0 || slices.ContainsFunc(f.Types, func(signature reflect.Type) bool { return fits(signature, given) })
}

func fits(signature reflect.Type, given []reflect.Type) bool {
	if signature.IsVariadic() {
		return true
	}
	if signature.NumIn() != len(given) {
		return false
	}
	for i, t := range given {
		if wanted := signature.In(i).Kind(); wanted != t.Kind() && wanted != reflect.Interface && t.Kind() != reflect.Interface {
			return false
		}
	}
	return true
}

func goType(t *Type) reflect.Type {
	if !t.Known() || t.Kind == NumberKind { // a number may turn out to be whole
		return reflect.TypeFor[any]()
	}
	return reflect.TypeOf((&Type{Kind: t.Kind}).Empty())
}

func listed(types []*Type) string {
	if len(types) == 0 {
		return "nothing"
	}
	text := types[0].String()
	for _, t := range types[1:] {
		text += " and " + t.String()
	}
	return text
}
