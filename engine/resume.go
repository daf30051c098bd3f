package engine

import (
	"encoding/json"
	"slices"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// history is what a run takes over from the one that it resumes.
type history struct {
	runs      []string // that run and those it resumed in turn, oldest first
	inputs    map[string]json.RawMessage
	startedAt string
}

func historyOf(options Options) (history, error) {
	var h history
	if options.Resume == "" {
		return h, nil
	}
	trail, err := egress.OpenTrail(options.Home)
	if err != nil {
		return h, err
	}
	for id := options.Resume; id != "" && !slices.Contains(h.runs, id); {
		record, err := trail.Walk(id, nil)
		if err != nil {
			return h, err
		}
		if record.Pruned != nil {
			return h, fault.New(fault.Usage, "run %s can't be resumed: its contents were pruned", id).WithHint("start a new run")
		}
		if id == options.Resume {
			h.inputs, h.startedAt = record.Inputs, record.Settings.StartedAt
		}
		h.runs, id = append(h.runs, id), record.Parent
	}
	slices.Reverse(h.runs)
	return h, nil
}
