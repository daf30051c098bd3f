package engine

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/engine/internal/exprs"
	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

// history is what a run takes over from the one that it resumes.
type history struct {
	runs       []string // that run's whole family, oldest first
	inputs     map[string]json.RawMessage
	startedAt  string
	continues  string // the run that they follow up, if any
	sample     sampleState
	model      string
	triedAll   bool   // it came to the end of its items
	onlyFailed bool   // one of them worked on the failed items alone
	unlock     func() // lets another run resume the family
}

func historyOf(options Options) (history, error) {
	h := history{unlock: func() {}}
	if options.Resume == "" {
		return h, nil
	}
	trail, err := egress.OpenTrail(options.Home)
	if err != nil {
		return h, err
	}
	family, unlock, err := trail.LockFamily(options.Resume)
	if err != nil {
		return h, err
	}
	h.unlock = unlock
	if err = h.read(trail, options.Resume, family); err != nil {
		unlock()
	}
	return h, err
}

func (h *history) read(trail *egress.Trail, id string, family []*egress.Record) error {
	for _, member := range family {
		if member.Pruned != nil {
			return fault.New(fault.Usage, "run %s can't be resumed: its contents were pruned", member.ID).WithHint("start a new run")
		}
		h.runs = append(h.runs, member.ID)
		h.onlyFailed = h.onlyFailed || member.Settings.OnlyFailed
	}
	record, err := trail.Walk(id, nil)
	if err != nil {
		return err
	}
	h.sample = sampleOf(record)
	h.model = record.Settings.Model
	ended := slices.Contains([]Outcome{Applied, NoChange, DryRun, Proposed, Declined}, Outcome(record.Outcome))
	h.triedAll = ended && record.UntriedItems == 0 && h.sample.Result == nil
	h.inputs = record.Inputs
	h.continues = record.Settings.Continues
	h.startedAt = record.Settings.StartedAt
	return nil
}

// resolvedEarlier is the value of an input as an earlier run resolved it: a glob must not find new files.
type resolvedEarlier struct{ value any }

// addInputs adds the inputs of a resumed run that weren't given anew. If that run
// stopped before its recipe started, their folders and globs are still to be expanded.
func (h history) addInputs(given fields, recipe *syntax.Recipe) {
	for _, input := range recipe.Inputs {
		data, known := h.inputs[input.Name]
		if _, anew := given[input.Name]; anew || !known {
			continue
		}
		value := exprs.FromJSON(data)
		if typed, mistake := input.Coerce(value); mistake == nil && h.startedAt == "" {
			given[input.Name] = typed
		} else {
			given[input.Name] = resolvedEarlier{value}
		}
	}
}

// dropDeleted takes the files that were deleted since the resumed run out of
// its inputs, so that no stored reply creates them again.
func (r *run) dropDeleted(view *sandbox.View) error {
	for _, input := range r.tree.Inputs {
		earlier, _ := r.given[input.Name].(resolvedEarlier)
		paths, _ := earlier.value.([]any)
		if input.Type != "paths" || len(paths) == 0 {
			continue
		}
		left := slices.DeleteFunc(paths, func(path any) bool { return view.IsMissing(fmt.Sprint(path)) })
		if len(left) == 0 {
			return fault.New(fault.Usage, "the files of %s no longer exist", flagOf(input)).WithHint("start a new run")
		}
		if gone := len(paths) - len(left); gone > 0 {
			r.status(LevelNormal, "left out, as deleted since: %s of %s", amount.Count(gone, "file"), flagOf(input))
		}
		r.given[input.Name] = resolvedEarlier{left}
	}
	return nil
}
