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
	tree *view.Tree
	last []*judged // the last command's staged files: the next has nearly the same, so each is judged and hashed once
}

type judged struct {
	entry  *stage.Entry
	file   view.File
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
	if err := s.update(v); err != nil {
		return "", err
	}
	job.Tree, job.Staged = s.tree, make([]view.File, 0, len(s.last))
	for _, known := range s.last {
		if known.hidden {
			continue
		}
		job.Staged = append(job.Staged, known.file)
		// A rewound file is how the disk was in the run that saved the result.
		if !known.entry.Rewound {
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
		state.sights = map[string]*sight{"": {tree: tree}}
		state.hidden = tree.Unseen(func(rel string) bool { return !gate.IsSecret(rel) })
	}
	key := v.rights.ReadKey()
	if state.sights[key] == nil {
		tree, err := state.sights[""].tree.Narrow(key, v.hides)
		if err != nil {
			return nil, err
		}
		state.sights[key] = &sight{tree: tree}
	}
	return state.sights[key], nil
}

func (v *View) hides(rel string, isDir bool) (bool, error) {
	hiding, err := v.hidden(rel, isDir)
	return hiding != gate.Shown, err
}

// update makes last hold v's staged files. Both lists are in order.
func (s *sight) update(v *View) error {
	entries, old := v.overlay(), s.last
	next := make([]*judged, len(entries))
	for i, entry := range entries {
		for len(old) > 0 && old[0].entry != entry && old[0].file.Path <= entry.Path {
			old = old[1:]
		}
		if len(old) > 0 && old[0].entry == entry {
			next[i], old = old[0], old[1:]
			continue
		}
		hidden, err := v.hides(entry.Path, false)
		if err != nil {
			return err
		}
		next[i] = &judged{
			entry: entry, hidden: hidden || s.tree.Hides(entry.Path),
			file:   view.File{Path: entry.Path, Data: entry.Data, Mode: entry.Mode, Deleted: !entry.Exists},
			digest: sha256.Sum256(fmt.Appendf(nil, "%q %d %s", entry.Path, entry.Mode, entry.SHA256())),
		}
	}
	s.last = next
	return nil
}
