package schema

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSchemaDecodes(t *testing.T) {
	schema, err := New(json.RawMessage(`{"type": "object", "required": ["n"], "properties": {"n": {"type": "integer"}}}`))
	require.NoError(t, err)
	want := map[string]any{"n": 9007199254740993, "list": []any{1.5, 2, nil}}
	const value = `{"n": 9007199254740993, "list": [1.5, 2, null]}`
	for _, text := range []string{value, "```json\n" + value + "\n```", "Here:\r\n```\r\n" + value + "\r\n```\r\n"} {
		got, err := schema.Decode(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for text, want := range map[string]string{
		`{"n": 1`: "not JSON", `{"n": 1} {}`: "not JSON", `{"n": 1,}`: "not JSON", `{}`: "doesn't fit", `{"n": "1"}`: "doesn't fit",
	} {
		_, err := schema.Decode(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestTheErrorNamesThePlaceAndNeverVaries(t *testing.T) {
	schema, err := New(json.RawMessage(`{"$id": "https://schemas.invalid/s", "additionalProperties": false, "properties": {
		"a": {"type": "string"}, "b": {"type": "string"}, "c d/e": {"items": {"$ref": "#/$defs/row"}}},
		"$defs": {"row": {"required": ["p"], "additionalProperties": {"type": "null"}}}}`))
	require.NoError(t, err)
	for text, want := range map[string]string{
		`{"a": 1, "b": 2}`:                         `$.a is 1, but must satisfy {"type":"string"}`,
		`{"x": 1, "y": 2, "z": 3}`:                 `$.x is not allowed`,
		`{"c d/e": [{"p": null}, {}]}`:             `$.c d/e[1] lacks the required key "p"`,
		`{"c d/e": [{"p": null, "q": 2, "r": 3}]}`: `$.c d/e[0].q is 2, but must satisfy {"type":"null"}`,
	} {
		for range 20 {
			_, err := schema.Decode(text)
			require.EqualError(t, err, "the reply doesn't fit the schema: "+want)
		}
	}
}

func TestSchemaMayBeGivenAsText(t *testing.T) {
	schema, err := New(json.RawMessage(`"{\"type\": \"array\"}"`))
	require.NoError(t, err)
	assert.Equal(t, `{"type":"array"}`, string(schema.JSON))
}

func TestBadSchemas(t *testing.T) {
	for _, schema := range []string{
		`[]`, `"object"`, `""`, `{"type": 3}`, `{"type": "strng"}`, `{"properties": {"a": {"type": ["int"]}}}`, `{"pattern": "("}`,
		`{"$ref": "https://schemas.invalid/a.json"}`, `{"$ref": "other.json"}`, `{"$ref": "#/$defs/none"}`,
		`{"$schema": "http://json-schema.org/draft-04/schema#"}`, `{"$ref": "#"}`, `{"$defs": {"a b": {"$ref": "#/$defs/a%20b"}}}`,
		`{"$defs": {"a": {"anyOf": [{"$ref": "#/$defs/a"}]}}, "properties": {"x": {"$ref": "#/$defs/a"}}}`,
	} {
		_, err := New(json.RawMessage(schema))
		assert.Error(t, err, schema)
	}
}

func TestSchemaMayDescribeATree(t *testing.T) {
	schema, err := New(json.RawMessage(`{"type": "array", "items": {"$ref": "#"}}`))
	require.NoError(t, err)
	_, err = schema.Decode(`[[], [[1]]]`)
	assert.ErrorContains(t, err, "doesn't fit")
}
