package exprs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"

	"github.com/b3ubot/b3ubot/internal/jsonx"
)

// withheld are expr's functions that depend on the clock or the machine.
var withheld = []string{"now", "date", "duration", "timezone"}

// function is one of ours. Each takes one argument.
type function struct {
	takes Kind
	gives *Type
	call  func(argument any) (any, error)
}

// functions add to expr's own, or replace those whose result follows Go's map order.
var functions = map[string]function{
	"dirname":  onPath(path.Dir),
	"basename": onPath(path.Base),
	"ext":      onPath(extension),
	"stem":     onPath(func(p string) string { return strings.TrimSuffix(path.Base(p), extension(p)) }),
	"keys":     onEntries(Text, func(key string, _ any) any { return key }),
	"values":   onEntries(Any, func(_ string, value any) any { return value }),
	"toPairs":  onEntries(ListOf(Any), func(key string, value any) any { return []any{key, value} }),
	"toJSON":   {takes: AnyKind, gives: Text, call: indentedJSON},
}

// extension is as path.Ext, but the dot that starts a name such as ".gitignore" begins none.
func extension(p string) string { return path.Ext(strings.TrimLeft(path.Base(p), ".")) }

func onPath(f func(string) string) function {
	return function{takes: TextKind, gives: Text, call: func(argument any) (any, error) {
		text, ok := argument.(string)
		if !ok {
			return nil, fmt.Errorf("expected a path, not %s", Describe(argument))
		}
		return f(text), nil
	}}
}

func onEntries(elem *Type, f func(key string, value any) any) function {
	return function{takes: ObjectKind, gives: ListOf(elem), call: func(argument any) (any, error) {
		plain, err := Plain(argument)
		if err != nil {
			return nil, err
		}
		entries, ok := plain.(map[string]any)
		if !ok {
			return nil, fmt.Errorf("expected a map, not %s", Describe(plain))
		}
		list := make([]any, 0, len(entries))
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			list = append(list, f(key, entries[key]))
		}
		return list, nil
	}}
}

func indentedJSON(argument any) (any, error) {
	plain, err := Plain(argument)
	if err != nil {
		return nil, err
	}
	data, err := jsonx.Marshal(plain)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = json.Indent(&out, data, "", "  ")
	return out.String(), err
}

var baseConfig = sync.OnceValue(func() *conf.Config {
	config := conf.CreateNew()
	config.Optimize = false
	for _, name := range slices.Concat(withheld, slices.Collect(maps.Keys(functions))) {
		config.Disabled[name] = true
		delete(config.Builtins, name)
	}
	for name, f := range functions {
		config.Functions[name] = &builtin.Function{Name: name, Func: func(args ...any) (any, error) { return f.call(args[0]) }}
	}
	for name, f := range map[string]func(...any) (any, error){
		tickName: tick, rangeName: meteredRange, sizeName: chargeForSize, memoryName: chargeForMemory, uniqName: uniq,
		plainName: func(args ...any) (any, error) { return Plain(args[1]) },
	} {
		config.Functions[name] = &builtin.Function{Name: name, Func: f}
	}
	return config
})

// newConfig shares the function tables, which are only read, and nothing else.
func newConfig() *conf.Config {
	base := baseConfig()
	return &conf.Config{
		ShortCircuit: true, MaxNodes: base.MaxNodes,
		Functions: base.Functions, Builtins: base.Builtins, Disabled: base.Disabled,
	}
}

func functionNames() []string {
	return slices.Sorted(slices.Values(slices.Concat(
		slices.Collect(maps.Keys(baseConfig().Builtins)), slices.Collect(maps.Keys(functions)))))
}
