package engine_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/steps"
)

// The first release had none of these names, so a program may have taken them.
func TestAProgramsOwnActionKeepsANameThatWasAddedLater(t *testing.T) {
	type args struct {
		Topic string `json:"topic" required:"true"`
	}
	for _, name := range []string{"report", "select_files", "bisect", "sample", "owns"} {
		var topics []string
		own := engine.Define(engine.Spec{Name: name}, func(_ context.Context, _ *engine.Step, given args) (struct{}, error) {
			topics = append(topics, given.Topic)
			return struct{}{}, nil
		})
		source := engine.Source{Name: "r", Data: []byte("steps:\n  - " + name + ": one\n  - {each: [a], " + name + ": {topic: two}}\n")}
		for _, actions := range [][]engine.Action{append(steps.All(), own), append([]engine.Action{own}, steps.All()...)} {
			topics = nil
			recipe, err := engine.Load(source, engine.LoadOptions{Actions: actions})
			require.NoError(t, err, name)

			_, err = engine.Run(t.Context(), recipe, engine.Options{Home: t.TempDir(), Workspace: t.TempDir()})

			require.NoError(t, err, name)
			assert.Equal(t, []string{"one", "two"}, topics, name)
		}
	}
}

func TestTheSchemaDescribesAProgramsOwnActionOfSuchAName(t *testing.T) {
	type args struct {
		Topic string `json:"topic" required:"true"`
	}
	for _, name := range []string{"report", "sample"} {
		own := engine.Define(engine.Spec{Name: name}, func(context.Context, *engine.Step, args) (struct{}, error) { return struct{}{}, nil })
		data, err := engine.Schema(append(steps.All(), own))
		require.NoError(t, err, name)
		var schema jsonschema.Schema
		require.NoError(t, json.Unmarshal(data, &schema))
		resolved, err := schema.Resolve(nil)
		require.NoError(t, err)

		var recipe any
		require.NoError(t, json.Unmarshal([]byte(`{"steps": [{"`+name+`": {"topic": "one"}}]}`), &recipe))
		assert.NoError(t, resolved.Validate(recipe), name)
	}
}
