package shape_test

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/shape"
)

type paging struct {
	Depth int `json:"depth,omitempty" default:"2"`
}

type args struct {
	Path string `json:"path" doc:"The file." required:"true"`
	paging
	Mode   string          `json:"mode" choices:"auto,whole" default:"auto"`
	Hide   *bool           `json:"hide" default:"true"`
	Wait   time.Duration   `json:"wait" default:"2s"`
	Tools  []string        `json:"tools" choices:"a,b"`
	Any    json.RawMessage `json:"any"`
	More   map[string]args `json:"more"`
	Hidden bool            `json:"-"`
}

func TestDefaultsFillOnlyWhatIsZero(t *testing.T) {
	no, yes := false, true
	filled, given := args{}, args{paging: paging{Depth: 5}, Hide: &no}
	shape.SetDefaults(reflect.ValueOf(&filled))
	shape.SetDefaults(reflect.ValueOf(&given))
	assert.Equal(t, args{paging: paging{Depth: 2}, Mode: "auto", Hide: &yes, Wait: 2 * time.Second}, filled)
	assert.Equal(t, args{paging: paging{Depth: 5}, Mode: "auto", Hide: &no, Wait: 2 * time.Second}, given)
}

func TestSchemaFollowsTheTags(t *testing.T) {
	got, err := json.Marshal(shape.Schema(reflect.TypeFor[*args]()))
	require.NoError(t, err)
	assert.JSONEq(t, `{"type": "object", "additionalProperties": false, "required": ["path"], "properties": {
		"path": {"type": "string", "description": "The file."},
		"depth": {"type": "integer", "default": 2},
		"mode": {"type": "string", "default": "auto", "enum": ["auto", "whole"]},
		"hide": {"type": "boolean", "default": true},
		"wait": {"type": "string", "default": "2s"},
		"tools": {"type": "array", "items": {"type": "string", "enum": ["a", "b"]}},
		"any": true,
		"more": {"type": "object", "additionalProperties": true}}}`, string(got))
}
