package engine

import (
	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/sandbox"
)

// standingProposal gives the latest run whose proposal no later run has superseded, or "".
func (s *Session) standingProposal() (string, error) {
	saved, err := s.workspace.Saved()
	if err != nil {
		return "", err
	}
	trail, err := egress.OpenTrail(s.options.Home)
	if err != nil {
		return "", err
	}
	superseded := map[string]bool{}
	read := 0 // records are read only as far as there is a proposal to judge
	for i, run := range saved {
		if !run.CanApply {
			continue
		}
		for ; read < i; read++ {
			noteSuperseded(trail, saved[read], superseded)
		}
		if !superseded[run.ID] {
			return run.ID, nil
		}
	}
	return "", nil
}

// noteSuperseded adds the runs that this one resumes or follows up, if it proposed or wrote changes
// in place of theirs. A run whose record can't be read supersedes none.
func noteSuperseded(trail *egress.Trail, run sandbox.SavedRun, superseded map[string]bool) {
	record, err := trail.Walk(run.ID, nil)
	if err != nil || record.Recipe.Source == "command" { // such as an apply, which only acts on its parent
		return
	}
	undoneSince := Outcome(record.Outcome) == Applied
	if !run.CanApply && !run.CanUndo && !undoneSince {
		return
	}
	for err == nil && record.Parent != "" && !superseded[record.Parent] {
		superseded[record.Parent] = true
		record, err = trail.Walk(record.Parent, nil)
	}
}
