package yamlx

import (
	"reflect"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/b3ubot/b3ubot/internal/shape"
)

// Schema describes what [Decode] accepts for t, for editors.
func Schema(t reflect.Type) *jsonschema.Schema { return shape.SchemaWith(t, widen) }

func widen(t reflect.Type, s *jsonschema.Schema) *jsonschema.Schema {
	switch {
	case t == reflect.TypeFor[Node]():
		return &jsonschema.Schema{}
	case t == reflect.TypeFor[time.Duration]():
		return &jsonschema.Schema{Type: "string", Pattern: `^(0|([0-9.]+(ns|us|µs|ms|s|m|h))+)$`}
	case t == reflect.TypeFor[Located](), t.Kind() == reflect.String:
		return &jsonschema.Schema{Types: []string{"string", "number", "boolean"}}
	case t.Kind() == reflect.Bool:
		return &jsonschema.Schema{Types: []string{"boolean", "string"}, Pattern: `^(true|True|TRUE|false|False|FALSE|[Yy]es|YES|[Nn][Oo]|[Oo][Nn]|[Oo]ff|OFF)$`}
	case s.Type == "array" && slices.Contains(s.Items.Types, "string"):
		s.Type, s.Types = "", append([]string{"array"}, s.Items.Types...)
	case s.Type == "object":
		s.Type, s.Types = "", []string{"object", "null"}
		if t.Kind() == reflect.Struct {
			s.PatternProperties = map[string]*jsonschema.Schema{"^x-": {}}
		}
	}
	return s
}
