package exprs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/b3ubot/b3ubot/internal/jsonx"
)

// expr's own budget leaves out many functions that make a new value, so a loop
// over one of them could fill the memory. Their results pay the meter instead.
const (
	memoryName = "<memory>"
	plainName  = "<plain>"
	uniqName   = "<uniq>"

	maxAllocated = 4 * MaxSize
)

var (
	errTooMuch = errors.New("an expression is over the limit of 128 MiB of values made along the way")

	allocating = []string{
		"upper", "lower", "string", "split", "splitAfter", "fromBase64", "fromJSON", "toJSON",
		"flatten", "reverse", "sort", "uniq", "keys", "values", "toPairs", "fromPairs",
	}
)

// chargeForMemory gives its argument back, and counts what it took to make.
func chargeForMemory(args ...any) (any, error) {
	m := args[0].(*meter)
	switch v := args[1].(type) {
	case string:
		m.allocated += len(v)
	case []string:
		m.allocated += len(v) * elementSize
	default:
		const most = maxAllocated / elementSize
		m.allocated += (most - partsLeft(v, most)) * elementSize
	}
	if m.allocated > maxAllocated {
		return nil, errTooMuch
	}
	return args[1], m.ctx.Err()
}

// uniq takes linear time, where expr's own compares every pair.
func uniq(args ...any) (any, error) {
	list, ok := args[1].([]any)
	if !ok {
		return nil, fmt.Errorf("uniq needs a list, not %s", Describe(args[1]))
	}
	seen := map[string]bool{}
	kept := []any{}
	for _, item := range list {
		key, err := jsonx.Marshal(item)
		if err != nil {
			return nil, err
		}
		if !seen[string(key)] {
			seen[string(key)] = true
			kept = append(kept, item)
		}
	}
	return kept, nil
}

// meterBuiltin also measures the arguments of functions whose result can be far larger than the memory those take.
func meterBuiltin(n *ast.BuiltinNode) ast.Node {
	for i, arg := range n.Arguments {
		switch n.Name {
		case "string", "flatten", "uniq":
			n.Arguments[i] = meteredCall(n, plainName, arg)
		case "concat":
			n.Arguments[i] = meteredCall(n, memoryName, arg)
		}
	}
	if n.Name == "uniq" && len(n.Arguments) == 1 {
		return meterIfAllocating(n.Name, meteredCall(n, uniqName, n.Arguments[0]))
	}
	return meterIfAllocating(n.Name, n)
}

func meterIfAllocating(name string, call ast.Node) ast.Node {
	if slices.Contains(allocating, name) {
		return meteredCall(call, memoryName, call)
	}
	return call
}
