package sandbox

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/b3ubot/b3ubot/sandbox/internal/confine"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/view"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// sight is what commands with one set of permissions see.
type sight struct {
	tree   *view.Tree
	staged map[string]judged // by path, so that a long run judges and hashes each staged file once
}

type judged struct {
	entry  *stage.Entry
	hidden bool
	digest [sha256.Size]byte
}

// aim fills in the files that a job sees, and gives the key of its result.
func (v *View) aim(ctx context.Context, job *confine.Job, c Command) (key string, err error) {
	v.w.commands.mu.Lock()
	defer v.w.commands.mu.Unlock()
	s, err := v.sight(ctx)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q %q %s\n", c.Key, c.Argv, c.Env, job.Dir, c.Keep, s.tree.ID)
	entries := v.overlay()
	job.Tree, job.Staged = s.tree, make([]view.File, 0, len(entries))
	for _, entry := range entries {
		known, err := s.judge(v, entry)
		if err != nil {
			return "", err
		}
		if known.hidden {
			continue
		}
		job.Staged = append(job.Staged, view.File{Path: entry.Path, Data: entry.Data, Mode: entry.Mode, Deleted: !entry.Exists})
		// A rewound file is how the disk was in the run that saved the result.
		if !entry.Rewound {
			hash.Write(known.digest[:])
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

// sight walks the workspace once, and narrows that in memory for each set of permissions.
func (v *View) sight(ctx context.Context) (*sight, error) {
	state := &v.w.commands
	if state.sights == nil {
		tree, err := view.Walk(ctx, v.w.opts.Root, v.w.top.hides)
		if err != nil {
			return nil, err
		}
		state.sights = map[string]*sight{"": {tree, map[string]judged{}}}
	}
	key := v.rights.ReadKey()
	if state.sights[key] == nil {
		tree, err := state.sights[""].tree.Narrow(key, v.hides)
		if err != nil {
			return nil, err
		}
		state.sights[key] = &sight{tree, map[string]judged{}}
	}
	return state.sights[key], nil
}

func (v *View) hides(rel string, isDir bool) (bool, error) {
	hiding, err := v.hidden(rel, isDir)
	return hiding != gate.Shown, err
}

func (s *sight) judge(v *View, entry *stage.Entry) (judged, error) {
	if known := s.staged[entry.Path]; known.entry == entry {
		return known, nil
	}
	hidden, err := v.hides(entry.Path, false)
	if err != nil {
		return judged{}, err
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %d %s", entry.Path, entry.Mode, entry.SHA256()))
	s.staged[entry.Path] = judged{entry, hidden || s.tree.Hides(entry.Path), digest}
	return s.staged[entry.Path], nil
}
