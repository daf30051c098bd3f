package cli

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/cli/catalog"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/shell"
)

// resumable finds the run to go on from: the latest of the family that the prefix names.
func (a *app) resumable(where place, prefix string) (*egress.Record, error) {
	trail, err := a.settledTrail(where)
	if err != nil {
		return nil, err
	}
	if prefix == "" {
		return latestUnfinished(trail, where)
	}
	id, err := trail.Resolve(prefix)
	if err != nil {
		return nil, err
	}
	record, err := latestOfFamily(trail, id)
	switch {
	case err != nil:
		return nil, err
	case record.WorkspaceRoot != where.workspace:
		return nil, elsewhere(id, record)
	case record.Outcome == "running":
		return nil, fault.New(fault.Usage, "run %s is still under way", record.ID).WithHint("wait for it to end, or stop it first")
	case unfinished(record) || blockedByEdits(where, record):
		return record, nil
	}
	reason := "its outcome is " + record.Outcome
	if record.ID != id {
		reason = "run " + record.ID + " finished it, with the outcome " + record.Outcome
	}
	return nil, fault.New(fault.Usage, "run %s has nothing to resume: %s", id, reason).
		WithHint("b3ubot apply writes changes that a run saved; b3ubot log show %s tells more", record.ID)
}

// settledTrail opens the trail once the workspace's recipes have stopped running, or after a short wait.
// A killed run looks alive until its process has gone, and so has any child that it was just starting.
func (a *app) settledTrail(where place) (*egress.Trail, error) {
	const patience, pause = 3 * time.Second, 50 * time.Millisecond
	deadline := time.Now().Add(patience)
	for tries := 0; ; tries++ {
		trail, err := egress.OpenTrail(where.home)
		if err != nil {
			return nil, err
		}
		live := trail.UnderWay(where.workspace)
		at := slices.IndexFunc(live, ranRecipe)
		if at < 0 || time.Now().After(deadline) {
			return trail, nil
		}
		if tries == 0 {
			a.term().Note("waiting for run " + live[at].ID + " to end")
		}
		select {
		case <-a.ctx.Done():
			return nil, a.ctx.Err()
		case <-time.After(pause):
		}
	}
}

// elsewhere refuses a run of another workspace.
func elsewhere(id string, record *egress.Record) error {
	return fault.New(fault.Usage, "run %s belongs to another workspace", id).WithHint("add %s", shell.Show([]string{"-C", record.WorkspaceRoot}))
}

func latestOfFamily(trail *egress.Trail, id string) (*egress.Record, error) {
	family, err := trail.Family(id)
	if err != nil {
		return nil, err
	}
	for _, member := range slices.Backward(family[1:]) {
		if record, err := trail.Walk(member.ID, nil); err != nil || !falseStart(record) {
			return record, err
		}
	}
	return trail.Walk(family[0].ID, nil)
}

// falseStart is a resume that policy or its recipe turned away, as for a bad --set. It finishes nothing.
func falseStart(record *egress.Record) bool {
	outcome := engine.Outcome(record.Outcome)
	return (outcome == engine.Rejected || outcome == engine.Refused) && len(record.Changes) == 0 && record.FailedItems == 0
}

func latestUnfinished(trail *egress.Trail, where place) (*egress.Record, error) {
	resumed := map[string]bool{}
	applyFellShort := map[string]bool{}
	record, err := trail.Latest(where.workspace, func(record *egress.Record) bool {
		if !falseStart(record) {
			resumed[record.Resumes()] = true
		}
		if !ranRecipe(record) && (record.FailedItems > 0 || engine.Outcome(record.Outcome) == engine.Refused) {
			applyFellShort[record.Parent] = true
		}
		if resumed[record.ID] || record.Pruned != nil {
			return false
		}
		return unfinished(record) || applyFellShort[record.ID] && blockedByEdits(where, record)
	})
	if err == nil && record == nil {
		err = fault.New(fault.Usage, "there is nothing to resume in %s", where.workspace).WithHint("b3ubot log lists the runs and their outcomes")
	}
	return record, err
}

func ranRecipe(record *egress.Record) bool {
	return record.Recipe.Source == catalog.BuiltIn || filepath.IsAbs(record.Recipe.Source)
}

func unfinished(record *egress.Record) bool {
	outcome := engine.Outcome(record.Outcome)
	stopped := outcome == engine.Interrupted || outcome == engine.Failed
	refusedCommit := outcome == engine.Refused && len(record.Changes) > 0
	itemsLeft := record.FailedItems+record.UntriedItems > 0 || engine.SampleLeftItems(record)
	return ranRecipe(record) && (stopped || refusedCommit || itemsLeft)
}

// blockedByEdits tells whether a run saved changes to files that were edited since.
func blockedByEdits(where place, record *egress.Record) bool {
	if !ranRecipe(record) {
		return false
	}
	saved, err := engine.Changes(record.ID, engine.Options{Home: where.home, Workspace: where.workspace})
	return err == nil && len(saved.Edited) > 0
}
