package steps

import (
	"context"
	"encoding/json"

	"github.com/b3ubot/b3ubot/engine"
)

type recordResult struct {
	ID   string `json:"id" doc:"The run's id."`
	Path string `json:"path" doc:"Where the record is once the run ends."`
}

func recordAction() engine.Action {
	spec := engine.Spec{Name: "record", Doc: "Keeps a map of notes in the run's record. A run is recorded with or without this step."}
	return engine.Define(spec, func(_ context.Context, step *engine.Step, notes map[string]json.RawMessage) (recordResult, error) {
		id, path := step.Record(notes)
		return recordResult{ID: id, Path: path}, nil
	})
}
