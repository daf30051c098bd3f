package adapt

import (
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/pal"
	"github.com/tidwall/gjson"
)

// SystemWithSchema is the system text for a provider that can't be given the schema itself.
func SystemWithSchema(req pal.Request) string {
	if len(req.Schema) == 0 || strings.Contains(req.System, string(req.Schema)) {
		return req.System
	}
	return Join(req.System, "Your final answer must be one JSON value and nothing else. It must satisfy this JSON Schema:\n"+string(req.Schema))
}

// ObjectSchema tells whether the schema describes an object, the only root that the services take.
func ObjectSchema(schema []byte) bool { return gjson.GetBytes(schema, "type").Str == "object" }

// ClosedSchema tells whether the schema stays within what both services can
// enforce: plain keywords, and objects that allow no other properties.
// With allRequired, no property may be optional either.
func ClosedSchema(schema []byte, allRequired bool) bool {
	return ObjectSchema(schema) && closed(gjson.ParseBytes(schema), allRequired)
}

func closed(schema gjson.Result, allRequired bool) bool {
	fields := schema.Map()
	var children []gjson.Result
	for keyword, value := range fields {
		switch keyword {
		case "type", "title", "description", "enum", "const", "required", "additionalProperties":
		case "items":
			children = append(children, value)
		case "properties", "anyOf":
			children = append(children, value.Get("@values").Array()...)
		default:
			return false
		}
	}
	switch kind := fields["type"].Raw; {
	case kind == "" && !fields["anyOf"].Exists():
		return false
	case strings.Contains(kind, "array") && !fields["items"].Exists():
		return false
	case strings.Contains(kind, "object") && (fields["additionalProperties"].Type != gjson.False || !fields["properties"].Exists()):
		return false
	case allRequired && len(fields["required"].Array()) != len(fields["properties"].Map()):
		return false
	}
	return !slices.ContainsFunc(children, func(child gjson.Result) bool { return !closed(child, allRequired) })
}
