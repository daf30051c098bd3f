package sandbox

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"slices"

	"github.com/b3ubot/b3ubot/sandbox/internal/confine"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/mirror"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/results"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// commandView is what commands with one set of permissions see. One command's staged
// files are nearly those of the last, so each is checked and hashed only once.
type commandView struct {
	tree  *mirror.Tree
	stamp *mirror.Stamp // of the tree; made with the first job
	last  []stagedFile
	spare []stagedFile      // the list before last, for its memory
	sum   [sha256.Size]byte // the digests in last, xored, so that one can be taken out again
}

// stagedFile is a staged entry, with what was worked out about it.
type stagedFile struct {
	entry  *stage.Entry
	file   *mirror.File       // nil if it is hidden
	digest *[sha256.Size]byte // nil if it is no part of a result's key
}

// prepareJob fills in the files that a job sees, and starts its result.
func (v *View) prepareJob(ctx context.Context, job *confine.Job, c Command) (results.Result, error) {
	v.w.commands.mu.Lock()
	defer v.w.commands.mu.Unlock()
	s, err := v.commandView(ctx)
	if err != nil {
		return results.Result{}, err
	}
	if err := s.update(v); err != nil {
		return results.Result{}, err
	}
	job.Keep = exceptRevealed(job.Keep, v.w.commands.revealed)
	job.Tree = s.tree
	job.Staged = make([]*mirror.File, 0, len(s.last))
	for _, known := range s.last {
		if known.file != nil {
			job.Staged = append(job.Staged, known.file)
		}
	}
	text := fmt.Appendf(nil, "%q %q %q %q %q %s %x", c.Key, c.Argv, c.Env, job.Dir, c.Keep, s.tree.ID, s.sum)
	if s.stamp == nil {
		s.stamp = new(s.tree.Stamp(v.w.rewoundPaths()))
	}
	return results.Result{Key: fmt.Sprintf("%x", sha256.Sum256(text)), Scope: c.Scope, Files: *s.stamp}, nil
}

// HiddenFromCommands is [CommandResult.Hidden], found without running anything.
func (w *Workspace) HiddenFromCommands(ctx context.Context) ([]string, error) {
	w.commands.mu.Lock()
	defer w.commands.mu.Unlock()
	_, err := w.top.commandView(ctx)
	return w.commands.hidden, err
}

// commandView walks the workspace once, and narrows that in memory for each set of permissions.
func (v *View) commandView(ctx context.Context) (*commandView, error) {
	state := &v.w.commands
	if state.views != nil && state.runner != nil && state.runner.Overlays() {
		outdated, err := state.views[""].tree.Outdated(ctx, v.w.top.hidesFromCommands)
		if err != nil {
			return nil, err
		}
		if outdated {
			state.views = nil
		}
	}
	if state.views == nil {
		tree, err := v.w.walkForCommands(ctx)
		if err != nil {
			return nil, err
		}
		state.views = map[string]*commandView{"": {tree: tree}}
		state.hidden = tree.DescribeHidden(func(rel string) bool { return !gate.IsSecret(rel) })
	}
	key := v.rights.ReadKey()
	if state.views[key] == nil {
		tree, err := state.views[""].tree.Narrow(key, v.hidesFromCommands)
		if err != nil {
			return nil, err
		}
		state.views[key] = &commandView{tree: tree}
	}
	return state.views[key], nil
}

// update makes last hold v's staged files. Both lists are in order.
func (s *commandView) update(v *View) (err error) {
	entries := v.overlay()
	old := s.last
	sum := s.sum
	next := slices.Grow(s.spare[:0], len(entries))[:len(entries)]
	for i, entry := range entries {
		for len(old) > 0 && old[0].entry != entry && old[0].entry.Path <= entry.Path {
			old[0].toggle(&sum)
			old = old[1:]
		}
		if len(old) > 0 && old[0].entry == entry {
			next[i] = old[0]
			old = old[1:]
			continue
		}
		if next[i], err = s.describe(v, entry); err != nil {
			return err
		}
		next[i].toggle(&sum)
	}
	for _, gone := range old {
		gone.toggle(&sum)
	}
	s.last, s.spare = next, s.last
	s.sum = sum
	return nil
}

func (s *commandView) describe(v *View, entry *stage.Entry) (stagedFile, error) {
	known := stagedFile{entry: entry}
	if hidden, err := v.hidesFromCommands(entry.Path, false); err != nil || hidden || s.tree.Hides(entry.Path) {
		return known, err
	}
	known.file = &mirror.File{Path: entry.Path, Data: entry.Data, Mode: entry.Mode, Deleted: !entry.Exists}
	if !entry.Rewound { // a rewound file is how the disk was in the run that saved the result
		known.digest = new(sha256.Sum256(fmt.Appendf(nil, "%q %d %s", entry.Path, entry.Mode, entry.SHA256())))
	}
	return known, nil
}

// toggle adds the file to a sum, or takes it out.
func (f stagedFile) toggle(sum *[sha256.Size]byte) {
	if f.digest != nil {
		subtle.XORBytes(sum[:], sum[:], f.digest[:])
	}
}
