// Package shape reads declarations from struct tags, so that checks, schemas
// and the reference all follow from one place.
//
//	type Args struct {
//		Path  string `json:"path" doc:"The file." required:"true"`
//		Depth int    `json:"depth" doc:"How far down." default:"2"`
//		Mode  string `json:"mode" doc:"How to ask." choices:"auto,whole"`
//	}
//
//	fields := shape.Fields(reflect.TypeFor[Args]())
package shape

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
)

// Field is one declared key of a struct.
type Field struct {
	Name     string
	Doc      string
	Default  string
	Required bool
	Choices  []string
	Index    []int // for reflect.Value.FieldByIndex
	Type     reflect.Type
	Tag      reflect.StructTag
}

var declared sync.Map // reflect.Type to []Field

// Fields lists the keys of a struct, or of a pointer to one, in order, with
// embedded structs flattened. The slice is shared: don't change it.
func Fields(t reflect.Type) []Field {
	t = indirect(t)
	if t.Kind() != reflect.Struct {
		return nil
	}
	if known, ok := declared.Load(t); ok {
		return known.([]Field)
	}
	fields := slices.Clip(collect(t, nil))
	declared.Store(t, fields)
	return fields
}

func collect(t reflect.Type, outer []int) []Field {
	var fields []Field
	for i := range t.NumField() {
		f := t.Field(i)
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		index := append(slices.Clone(outer), i)
		switch {
		case name == "-":
		case name == "" && f.Anonymous && f.Type.Kind() == reflect.Struct:
			fields = append(fields, collect(f.Type, index)...)
		case f.IsExported():
			fields = append(fields, declare(f, name, index))
		}
	}
	return fields
}

func declare(f reflect.StructField, name string, index []int) Field {
	field := Field{
		Name: name, Doc: f.Tag.Get("doc"), Default: f.Tag.Get("default"),
		Required: f.Tag.Get("required") == "true", Index: index, Type: f.Type, Tag: f.Tag,
	}
	if name == "" {
		field.Name = f.Name
	}
	if choices := f.Tag.Get("choices"); choices != "" {
		field.Choices = strings.Split(choices, ",")
	}
	return field
}

// SetDefaults gives each zero field of the struct at ptr its `default` tag.
// It panics on a tag that doesn't fit its field, which is a mistake in Go code.
func SetDefaults(ptr reflect.Value) {
	target := reflect.Indirect(ptr)
	for _, field := range Fields(target.Type()) {
		if value := target.FieldByIndex(field.Index); field.Default != "" && value.IsZero() {
			if err := parse(field.Default, value); err != nil {
				panic(fmt.Sprintf("shape: the default of %s.%s: %v", target.Type(), field.Name, err))
			}
		}
	}
}

func parse(text string, into reflect.Value) error {
	switch {
	case into.Kind() == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return parse(text, into.Elem())
	case into.Kind() == reflect.String:
		into.SetString(text)
		return nil
	case into.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(text)
		into.SetInt(int64(duration))
		return err
	}
	return json.Unmarshal([]byte(text), into.Addr().Interface())
}

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
