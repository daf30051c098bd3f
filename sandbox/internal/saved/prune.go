package saved

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// Prune removes the packs of every run whose last one is older than before, and
// counts those runs. A run goes whole, so that undo never does half its job.
// One with a pack of a newer version stays, and is the error once the others are gone.
func Prune(home string, before time.Time) (int, error) {
	dirs, err := workspaceDirs(home)
	total := 0
	var refusal error
	for _, dir := range dirs {
		all, listErr := labels(dir)
		stays, newer := runsToKeep(dir, all, before)
		n, removeErr := removeOthers(dir, all, stays)
		total += n
		refusal = cmp.Or(refusal, newer)
		err = errors.Join(err, listErr, removeErr, removeAbandoned(dir, before))
	}
	if err != nil {
		return total, fault.New(fault.Failed, "can't remove old saved changes: %w", err).WithHint("check the permissions of %s", Dir(home))
	}
	return total, refusal
}

// runsToKeep gives the runs that are recent or of a newer version, and the refusal for one of the latter.
func runsToKeep(dir string, all []Label, before time.Time) (runs map[string]bool, refusal error) {
	runs = map[string]bool{}
	for _, l := range all {
		runs[l.Run] = !l.Time.Before(before)
	}
	for _, l := range all {
		if runs[l.Run] {
			continue
		}
		if _, err := readHeader(filepath.Join(dir, l.Name())); errors.Is(err, errNewer) {
			runs[l.Run] = true
			refusal = err
		}
	}
	return runs, refusal
}

func removeOthers(dir string, all []Label, stays map[string]bool) (runs int, _ error) {
	pruned := map[string]bool{}
	for _, l := range all {
		if !stays[l.Run] {
			if err := os.Remove(filepath.Join(dir, l.Name())); err != nil {
				return len(pruned), err
			}
			pruned[l.Run] = true
		}
	}
	return len(pruned), nil
}

// removeAbandoned removes what a run killed in the middle of Keep left.
func removeAbandoned(dir string, before time.Time) error {
	entries, err := list(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".tmp-") {
			continue
		}
		if info, statErr := entry.Info(); statErr == nil && info.ModTime().Before(before) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
