package cli

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/sandbox"
)

// jsonRun is a run under --json.
type jsonRun struct {
	RunID    *string                    `json:"run_id"`  // null if there is no record
	Outcome  *engine.Outcome            `json:"outcome"` // null for bad usage
	Changes  []jsonChange               `json:"changes"`
	Diff     string                     `json:"diff"`
	Outputs  map[string]json.RawMessage `json:"outputs"`
	Usage    *pal.Usage                 `json:"usage"`
	Error    *jsonError                 `json:"error,omitempty"`
	Warnings []jsonWarning              `json:"warnings,omitempty"`
	Failed   []engine.FailedItem        `json:"failed,omitempty"`
	Untried  int                        `json:"untried,omitempty"`
	Held     []jsonChange               `json:"held,omitempty"`
	Attempts []jsonChange               `json:"attempts,omitempty"`
	Printed  []string                   `json:"printed,omitempty"`
	Preview  *jsonPreview               `json:"preview,omitempty"`
	Sample   *engine.Sample             `json:"sample,omitempty"`
}

type jsonChange struct {
	Path string `json:"path"`
	Op   string `json:"op"`
	From string `json:"from,omitempty"`
}

type jsonWarning struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

type jsonPreview struct {
	Destination string `json:"destination"`
	Body        string `json:"body"`
}

func runJSON(result engine.Result, printed []string, err error) jsonRun {
	changes := slices.Concat(result.Written, result.Saved)
	out := jsonRun{
		Changes: changesJSON(changes), Diff: patchOf(changes), Outputs: result.Outputs,
		Usage: result.Usage, Error: errorJSON(err), Failed: result.Failed, Printed: printed, Sample: result.Sample,
	}
	if result.RunID != "" {
		out.RunID = &result.RunID
	}
	if err == nil || fault.From(err).Kind != fault.Usage {
		out.Outcome = new(cmp.Or(result.Outcome, engine.Failed))
	}
	if out.Outputs == nil {
		out.Outputs = map[string]json.RawMessage{}
	}
	if out.Usage == nil && result.Calls == 0 {
		out.Usage = &pal.Usage{}
	}
	for _, c := range changes {
		for _, message := range c.Warnings {
			out.Warnings = append(out.Warnings, jsonWarning{Path: c.Path, Message: message})
		}
	}
	out.Untried = result.Untried
	out.Held = changesJSON(result.Held)
	out.Attempts = changesJSON(result.Attempts)
	if p := result.Preview; p != nil {
		out.Preview = &jsonPreview{Destination: p.Destination, Body: string(p.Body)}
	}
	return out
}

func changesJSON(changes []sandbox.Change) []jsonChange {
	listed := make([]jsonChange, len(changes))
	for i, c := range changes {
		listed[i] = jsonChange{Path: c.Path, Op: c.Op, From: c.From}
	}
	return listed
}
