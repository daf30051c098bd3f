package sandbox

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"slices"

	"github.com/b3ubot/b3ubot/sandbox/internal/confine"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/view"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// sight is what commands with one set of permissions see. One command's staged
// files are nearly those of the last, so each is judged and hashed only once.
type sight struct {
	tree  *view.Tree
	last  []judged
	spare []judged          // the list before last, for its memory
	sum   [sha256.Size]byte // the digests in last, xored, so that one can be taken out again
}

type judged struct {
	entry  *stage.Entry
	file   *view.File         // nil if it is hidden
	digest *[sha256.Size]byte // nil if it is no part of a result's key
}

// aim fills in the files that a job sees, and gives the key of its result.
func (v *View) aim(ctx context.Context, job *confine.Job, c Command) (key string, err error) {
	v.w.commands.mu.Lock()
	defer v.w.commands.mu.Unlock()
	s, err := v.sight(ctx)
	if err != nil {
		return "", err
	}
	if err := s.update(v); err != nil {
		return "", err
	}
	job.Tree, job.Staged = s.tree, make([]*view.File, 0, len(s.last))
	for _, known := range s.last {
		if known.file != nil {
			job.Staged = append(job.Staged, known.file)
		}
	}
	text := fmt.Appendf(nil, "%q %q %q %q %q %s %x", c.Key, c.Argv, c.Env, job.Dir, c.Keep, s.tree.ID, s.sum)
	return fmt.Sprintf("%x", sha256.Sum256(text)), nil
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
func (s *sight) update(v *View) (err error) {
	entries, old, sum := v.overlay(), s.last, s.sum
	next := slices.Grow(s.spare[:0], len(entries))[:len(entries)]
	for i, entry := range entries {
		for len(old) > 0 && old[0].entry != entry && old[0].entry.Path <= entry.Path {
			old[0].toggle(&sum)
			old = old[1:]
		}
		if len(old) > 0 && old[0].entry == entry {
			next[i], old = old[0], old[1:]
			continue
		}
		if next[i], err = s.judge(v, entry); err != nil {
			return err
		}
		next[i].toggle(&sum)
	}
	for _, gone := range old {
		gone.toggle(&sum)
	}
	s.last, s.spare, s.sum = next, s.last, sum
	return nil
}

func (s *sight) judge(v *View, entry *stage.Entry) (judged, error) {
	known := judged{entry: entry}
	if hidden, err := v.hides(entry.Path, false); err != nil || hidden || s.tree.Hides(entry.Path) {
		return known, err
	}
	known.file = &view.File{Path: entry.Path, Data: entry.Data, Mode: entry.Mode, Deleted: !entry.Exists}
	if !entry.Rewound { // a rewound file is how the disk was in the run that saved the result
		known.digest = new(sha256.Sum256(fmt.Appendf(nil, "%q %d %s", entry.Path, entry.Mode, entry.SHA256())))
	}
	return known, nil
}

// toggle adds the file to a sum, or takes it out.
func (j judged) toggle(sum *[sha256.Size]byte) {
	if j.digest != nil {
		subtle.XORBytes(sum[:], sum[:], j.digest[:])
	}
}
