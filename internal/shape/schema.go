package shape

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema describes t as JSON. Structs allow no other keys than their own.
func Schema(t reflect.Type) *jsonschema.Schema {
	return SchemaWith(t, func(_ reflect.Type, s *jsonschema.Schema) *jsonschema.Schema { return s })
}

// Adapt replaces the schema of one type, which is never a pointer.
type Adapt func(reflect.Type, *jsonschema.Schema) *jsonschema.Schema

// SchemaWith is [Schema] for a format that accepts more than JSON does: t and
// each type inside it pass through adapt, innermost first.
func SchemaWith(t reflect.Type, adapt Adapt) *jsonschema.Schema {
	return builder{adapt: adapt, open: map[reflect.Type]bool{}}.schema(t)
}

type builder struct {
	adapt Adapt
	open  map[reflect.Type]bool // a type that holds itself is left open the second time
}

func (b builder) schema(t reflect.Type) *jsonschema.Schema {
	t = indirect(t)
	if b.open[t] {
		return &jsonschema.Schema{}
	}
	b.open[t] = true
	defer delete(b.open, t)
	return b.adapt(t, b.plain(t))
}

func (b builder) plain(t reflect.Type) *jsonschema.Schema {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[json.RawMessage]():
		return &jsonschema.Schema{}
	case kind == reflect.String, t == reflect.TypeFor[time.Time](), t == reflect.TypeFor[time.Duration]():
		return &jsonschema.Schema{Type: "string"}
	case kind == reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return &jsonschema.Schema{Type: "integer"}
	case kind == reflect.Float32, kind == reflect.Float64:
		return &jsonschema.Schema{Type: "number"}
	case kind == reflect.Slice, kind == reflect.Array:
		return &jsonschema.Schema{Type: "array", Items: b.schema(t.Elem())}
	case kind == reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: b.schema(t.Elem())}
	case kind == reflect.Struct:
		return b.object(t)
	}
	return &jsonschema.Schema{}
}

func (b builder) object(t reflect.Type) *jsonschema.Schema {
	object := &jsonschema.Schema{
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}, // written as false
	}
	for _, field := range Fields(t) {
		object.Properties[field.Name] = b.property(field)
		object.PropertyOrder = append(object.PropertyOrder, field.Name)
		if field.Required {
			object.Required = append(object.Required, field.Name)
		}
	}
	return object
}

func (b builder) property(field Field) *jsonschema.Schema {
	property := b.schema(field.Type)
	property.Description = field.Doc
	if field.Default != "" {
		property.Default = defaultJSON(field)
	}
	chosen := property
	if property.Items != nil {
		chosen = property.Items
	}
	for _, choice := range field.Choices {
		chosen.Enum = append(chosen.Enum, choice)
	}
	return property
}

func defaultJSON(field Field) json.RawMessage {
	if indirect(field.Type).Kind() != reflect.String && json.Valid([]byte(field.Default)) {
		return json.RawMessage(field.Default)
	}
	quoted, _ := json.Marshal(field.Default) // a string always encodes
	return quoted
}
