package egress

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/safefile"
)

// Resumes gives the id of the run that this one resumes, or "". A command such as
// apply has a parent too, and so has a follow-up, but neither repeats its work.
func (r *Record) Resumes() string {
	// The first release gave apply and undo a digest too, and "command" as their source.
	ranRecipe := r.Recipe.SHA256 != "" && r.Recipe.Source != "command"
	if !ranRecipe || r.Parent == r.Settings.Continues {
		return ""
	}
	return r.Parent
}

// Family lists, oldest first, the runs that are joined to this one by resuming.
// Each record has only the fields that come before its inputs.
func (t *Trail) Family(id string) ([]*Record, error) {
	first, err := t.firstOfFamily(id)
	if err != nil {
		return nil, err
	}
	ids, err := t.allIDs()
	if err != nil {
		return nil, err
	}
	resumedBy := map[string][]*Record{}
	for _, other := range ids {
		if record, err := t.head(other); err == nil && other != first.ID {
			resumedBy[record.Resumes()] = append(resumedBy[record.Resumes()], record)
		}
	}
	family := []*Record{first}
	for i := 0; i < len(family); i++ {
		family = append(family, resumedBy[family[i].ID]...)
	}
	slices.SortStableFunc(family[1:], func(a, b *Record) int { return cmp.Compare(a.ID, b.ID) })
	return family, nil
}

func (t *Trail) firstOfFamily(id string) (*Record, error) {
	seen := map[string]bool{} // only an edited trail has a circle
	for {
		record, err := t.head(id)
		if err != nil {
			return nil, err
		}
		seen[id] = true
		if id = record.Resumes(); id == "" || seen[id] {
			return record, nil
		}
	}
}

// LockFamily is [Trail.Family] for a run that is about to join it. Until unlock
// is called no other can, so two never pay for the same work.
func (t *Trail) LockFamily(id string) (family []*Record, unlock func(), err error) {
	first, err := t.firstOfFamily(id)
	if err != nil {
		return nil, nil, err
	}
	path := t.store.resumeLock(first.ID)
	if err := safefile.MkdirAll(filepath.Dir(path)); err != nil {
		return nil, nil, t.store.unwritable(err)
	}
	lock := flock.New(path)
	locked, err := lock.TryLock()
	if err != nil {
		return nil, nil, t.store.unwritable(err)
	}
	if !locked {
		return nil, nil, fault.New(fault.Usage, "run %s is being resumed already", id).WithHint("wait for that to end, or stop it first")
	}
	unlock = func() { _ = lock.Close() }
	if family, err = t.Family(id); err != nil {
		unlock()
		return nil, nil, err
	}
	return family, unlock, nil
}
