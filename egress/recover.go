package egress

import (
	"errors"
	"slices"

	"github.com/b3ubot/b3ubot/egress/internal/chain"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// UnderWay lists a workspace's runs that haven't ended, without their calls. One that was killed
// a moment ago is among them until its process has gone and the trail is opened again.
func (t *Trail) UnderWay(workspace string) []*Record {
	var runs []*Record
	ids, _ := listIDs(t.store.live(), journalSuffix) // with no folder there are none
	for _, id := range ids {
		if record, err := t.Walk(id, nil); err == nil && record.WorkspaceRoot == workspace && record.Outcome == running {
			runs = append(runs, record)
		}
	}
	return runs
}

// recoverAll finishes the journals whose runs have died, and lists those that it couldn't.
func (s store) recoverAll() (problems fault.List) {
	ids, _ := listIDs(s.live(), journalSuffix)
	for _, id := range ids {
		lock := s.lock(id)
		if locked, _ := lock.TryLock(); !locked {
			continue
		}
		if err := s.recoverRun(id); err != nil {
			problems = append(problems, fault.New(fault.Failed, "can't finish the record of run %s: %w", id, err).
				WithHint("its journal is kept, in %s; check the disk, and that this b3ubot is not older than the one that ran it", s.live()))
		}
		s.release(lock)
	}
	return problems
}

func (s store) recoverRun(id string) error {
	if !s.hasJournal(id) {
		return nil // it ended just now
	}
	if exists(s.record(id)) {
		return s.rejoin(id)
	}
	if err := s.prepare(); err != nil {
		return err
	}
	err := s.finish(id, End{Outcome: interrupted})
	if errors.Is(err, errNoRun) {
		return s.discard(id)
	}
	return err
}

// rejoin mends a run that died after writing its record.
func (s store) rejoin(id string) error {
	all, err := chain.Read(s.chain())
	if err != nil {
		return err
	}
	if slices.ContainsFunc(all.Links, func(link chain.Link) bool { return link.ID == id }) {
		return s.discard(id)
	}
	digest, err := fileDigest(s.record(id))
	if err != nil {
		return err
	}
	if err := chain.Append(s.chain(), chain.Link{ID: id, SHA256: digest}); err != nil {
		return err
	}
	return s.discard(id)
}
