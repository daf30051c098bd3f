package exprs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/b3ubot/b3ubot/internal/jsonx"
	"github.com/b3ubot/b3ubot/internal/shape"
)

// MaxSize is the most bytes that one expression's value may hold.
const MaxSize = 32 << 20

// elementSize is what a list element or map entry counts towards MaxSize, beside its text.
const elementSize = 16

var (
	errTooLarge = errors.New("value too large")
	marshaler   = reflect.TypeFor[json.Marshaler]()
)

// ValueOf turns a step's result into plain data, with fields named by their json tags.
func ValueOf(v any) any {
	c := converter{room: math.MaxInt}
	return c.convert(reflect.ValueOf(v))
}

// Plain gives a value as plain data, or fails if it is over [MaxSize]. One that is plain already,
// such as a step's result, isn't copied: no value changes once an expression can see it.
func Plain(v any) (any, error) {
	c := converter{room: MaxSize}
	if !c.isPlain(v) {
		c.room = MaxSize
		v = c.convert(reflect.ValueOf(v))
	}
	if c.room < 0 {
		return nil, errTooLarge
	}
	return v, nil
}

type converter struct{ room int }

// isPlain uses up room as convert does, and gives up where that ends.
func (c *converter) isPlain(v any) bool {
	switch v := v.(type) {
	case nil, bool, int, float64:
		return true
	case string:
		c.room -= len(v)
		return true
	case []any:
		c.room -= len(v) * elementSize
		return v != nil && !slices.ContainsFunc(v, func(item any) bool { return c.room >= 0 && !c.isPlain(item) })
	case map[string]any:
		for name, field := range v {
			if c.room -= len(name) + elementSize; c.room >= 0 && !c.isPlain(field) {
				return false
			}
		}
		return v != nil
	}
	return false
}

func (c *converter) convert(v reflect.Value) any {
	switch {
	case !v.IsValid() || c.room < 0:
		return nil
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		return c.convert(v.Elem())
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.CanInt():
		return int(v.Int())
	case v.CanUint():
		return int(v.Uint())
	case v.CanFloat():
		return v.Float()
	case v.Type() == reflect.TypeFor[json.Number]():
		return number(json.Number(v.String()))
	case v.Kind() == reflect.String:
		c.room -= v.Len()
		return v.String()
	case v.Type().Implements(marshaler):
		data, _ := json.Marshal(v.Interface())
		return FromJSON(data)
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		return c.list(v)
	}
	return c.object(v)
}

var emptyList any = []any{}

func (c *converter) list(v reflect.Value) any {
	if c.room -= v.Len() * elementSize; c.room < 0 {
		return nil
	}
	if v.Len() == 0 {
		return emptyList
	}
	list := make([]any, v.Len())
	for i := range list {
		list[i] = c.convert(v.Index(i))
	}
	return list
}

func (c *converter) object(v reflect.Value) any {
	fields := map[string]any{}
	switch v.Kind() {
	case reflect.Map:
		for key, value := range v.Seq2() {
			name := fmt.Sprint(key.Interface())
			c.room -= len(name) + elementSize
			fields[name] = c.convert(value)
		}
	case reflect.Struct:
		for _, field := range shape.Fields(v.Type()) {
			fields[field.Name] = c.convert(v.FieldByIndex(field.Index))
		}
	default:
		return nil
	}
	return fields
}

func number(n json.Number) any {
	if whole, err := strconv.Atoi(n.String()); err == nil {
		return whole
	}
	fraction, _ := n.Float64()
	return fraction
}

// FromJSON gives the plain data in a JSON text, or nil if it isn't one.
func FromJSON(data []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var v any
	if decoder.Decode(&v) != nil {
		return nil
	}
	return ValueOf(v)
}

// ToText is a value as it reads inside text. Lists and maps become JSON.
func ToText(v any) (string, error) {
	switch v := v.(type) {
	case string:
		return v, nil
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), nil
	}
	data, err := jsonx.Marshal(v)
	return string(data), err
}

// Describe names a value's type as a message would, with the value itself if it is short.
func Describe(v any) string {
	switch v := v.(type) {
	case nil:
		return "nil"
	case []any:
		return "a list"
	case map[string]any:
		return "a map"
	case string:
		if len(v) > 40 || strings.Contains(v, "\n") {
			return "text"
		}
		return strconv.Quote(v)
	}
	return fmt.Sprint(v)
}
