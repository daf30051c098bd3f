package yamlx_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

type settings struct {
	Name  string             `json:"name"`
	Mode  string             `json:"mode" choices:"auto,whole" default:"auto"`
	Count int                `json:"count" default:"3"`
	Cost  *float64           `json:"cost"`
	On    bool               `json:"on"`
	List  []string           `json:"list"`
	Files map[string]*string `json:"files"`
	Wait  time.Duration      `json:"wait"`
	Raw   json.RawMessage    `json:"raw"`
	Where []yamlx.Located    `json:"where"`
	Node  *yamlx.Node        `json:"node"`
	Inner *inner             `json:"inner"`
}

type inner struct {
	Need string `json:"need" required:"true"`
}

const valid = `x-base: &base {need: 1.10}
name: 0755
count:
cost: 0
on: Yes
list: no
files: {a: 1234567890123456789012345, b: null}
wait: 90s
raw: {z: 1, a: [true]}
where: [a, ~]
node: [1]
inner: {<<: *base}
`

func TestDecodeKeepsTextAsTyped(t *testing.T) {
	var got settings
	require.NoError(t, yamlx.Load("f.yaml", []byte(valid), &got))
	assert.Equal(t, "f.yaml:10:12", got.Where[1].Pos.String())
	assert.Equal(t, "~", got.Where[1].Text)
	assert.Equal(t, []any{1}, got.Node.Value())
	got.Where, got.Node = nil, nil
	assert.Equal(t, settings{
		Name: "0755", Mode: "auto", Count: 3, Cost: new(0.0), On: true, List: []string{"no"},
		Files: map[string]*string{"a": new("1234567890123456789012345"), "b": nil},
		Wait:  90 * time.Second, Raw: json.RawMessage(`{"z":1,"a":[true]}`), Inner: &inner{Need: "1.10"},
	}, got)
}

func TestDecodeReportsEverythingOnce(t *testing.T) {
	err := yamlx.Load("f.yaml", []byte(`x-base: &base {nede: 1}
naem: a
mode: hole
count: 1.5
cost: .nan
on: maybe
list: [[a]]
wait: 90
inner: {<<: *base}
files: a
on: no
`), &settings{})
	var got []string
	for _, mistake := range fault.All(err) {
		got = append(got, mistake.Error()+" | "+mistake.Hint)
	}
	assert.Equal(t, []string{
		`f.yaml:1:16: unknown key "nede" in inner | did you mean "need"?`,
		`f.yaml:2:1: unknown key "naem" | did you mean "name"?`,
		`f.yaml:3:7: mode can't be "hole" | did you mean "whole"?`,
		`f.yaml:4:8: count must be a whole number, not "1.5" | write digits alone, such as 10`,
		`f.yaml:5:7: cost must be a number, not ".nan" | write digits alone, such as 2.5`,
		`f.yaml:6:5: on must be true or false, not "maybe" | write true, false, yes or no`,
		`f.yaml:7:8: an item of list must be text, not a list | put it in quotes if it starts with a bracket or holds ": "`,
		`f.yaml:8:7: wait must be a length of time, not "90" | write it with a unit, such as 90s, 5m or 1h`,
		`f.yaml:10:8: files must be a map, not "a" | write it as "name: value" lines`,
		`f.yaml:11:1: the key "on" is repeated: it is on line 6 and on line 11 | keep one of them, or start a new list item with "- "`,
	}, got)
	assert.EqualError(t, yamlx.Load("f.yaml", []byte("inner: {}"), &settings{}), `f.yaml:1:8: "need" is missing in inner`)
}

func TestANewerVersionGetsOneError(t *testing.T) {
	err := yamlx.Load("f.yaml", []byte("version: 2\nnovel: 1\n"), &settings{})
	assert.EqualError(t, err, "f.yaml:1:10: this file is version 2, and this b3ubot reads version 1")
}

func TestSchemaAgreesWithDecode(t *testing.T) {
	schema, err := yamlx.Schema(reflect.TypeFor[settings]()).Resolve(nil)
	require.NoError(t, err)
	for _, text := range []string{
		"{x-a: 1, name: 1.10, on: yes, list: a, where: [a], wait: 1m30s, raw: [1], node: {a: 1}, inner: {need: a}}", "list: [a, 1]",
		"naem: a", "on: maybe", "wait: 90", "mode: hole", "inner: {}", "list: [[a]]", "count: 1.5",
	} {
		root := parse(t, text)
		assert.Equal(t, yamlx.Decode(root, &settings{}) == nil, schema.Validate(root.Value()) == nil, text)
	}
}

func TestReadFile(t *testing.T) {
	dir := t.TempDir()
	_, err := yamlx.ReadFile(filepath.Join(dir, "none"), "none")
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = yamlx.ReadFile(dir, "dir")
	assert.ErrorContains(t, err, "not a regular file")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "big"), make([]byte, yamlx.MaxBytes+1), 0o600))
	_, err = yamlx.ReadFile(filepath.Join(dir, "big"), "big")
	assert.ErrorContains(t, err, "1 MiB")
}
