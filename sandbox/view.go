package sandbox

import (
	"path"

	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// View is the workspace with staged changes laid over it. It is safe for goroutines.
type View struct {
	w      *Workspace
	layer  *stage.Layer
	rights *gate.Rights
	capped bool
	item   string // what changes through this view are put down to
}

// Permissions limits a view to paths that match globs. A folder covers all
// beneath it, and "!" excludes. A nil list sets no limit; an empty one allows nothing.
type Permissions struct {
	Read   []string
	Write  []string
	Source string // who set them, for refusals
}

// Fork starts a view from v as it is now. Neither sees the other's later changes until [View.Merge].
func (v *View) Fork() *View {
	fork := *v
	fork.layer = v.layer.Fork()
	return &fork
}

// Merge takes all of a fork's changes, or none: it is a conflict if v changed one of those files since, to something else.
func (v *View) Merge(fork *View) error { return v.layer.Merge(fork.layer) }

// Narrow gives the same staged changes with fewer rights.
func (v *View) Narrow(p Permissions) *View {
	narrow := *v
	narrow.rights = v.rights.Narrow(p.Read, p.Write, p.Source)
	return &narrow
}

// Capped gives the same staged changes, with the defaults and caps for a model's tool calls.
func (v *View) Capped() *View {
	capped := *v
	capped.capped = true
	return &capped
}

// ForItem gives the same staged changes, and puts later ones down to an item of a loop:
// see [Change.Items]. Within an item it changes nothing, so the outermost loop counts.
func (v *View) ForItem(name string) *View {
	named := *v
	if named.item == "" {
		named.item = name
	}
	return &named
}

// Changed lists, in order, the paths changed in v since it was forked, or last merged into another.
func (v *View) Changed() []string { return v.layer.Changed() }

// Created reports whether this run created a file.
func (v *View) Created(path string) bool {
	target, err := v.w.gate.Pass(path, gate.Request{Overlay: v.stagedNode})
	if err != nil || target.Type != gate.File {
		return false
	}
	if entry := v.layer.Get(target.Path); entry != nil && entry.Created {
		return true
	}
	_, committed := v.w.created.Load(v.w.gate.Key(target.Path))
	return committed
}

// IsMissing reports whether a path, which is never a glob, may be read and leads to nothing.
func (v *View) IsMissing(path string) bool {
	target, err := v.pass(path, gate.Request{})
	return err == nil && target.Type == gate.Missing
}

// Check is the gate for a read. It reads nothing, and the path needn't exist.
func (v *View) Check(path string) (resolved string, err error) {
	target, err := v.pass(path, gate.Request{})
	return target.Path, err
}

// Writable is the gate for a write. It stages nothing.
func (v *View) Writable(path string) (resolved string, err error) {
	target, err := v.passWrite(path, false)
	return target.Path, err
}

// pass is the one gate, as this view sees the workspace.
func (v *View) pass(path string, req gate.Request) (gate.Target, error) {
	req.Rights = v.rights
	req.Overlay = v.stagedNode
	target, err := v.w.gate.Pass(path, req)
	if err != nil {
		return gate.Target{}, err
	}
	if target.Type == gate.Missing && v.layer.IsFolder(target.Path) {
		target.Type = gate.Dir
	}
	return target, nil
}

// passWrite is the gate for changing one file, or with noFollow the link at its path.
func (v *View) passWrite(path string, noFollow bool) (gate.Target, error) {
	target, err := v.pass(path, gate.Request{Write: true, NoFollow: noFollow})
	if err == nil && target.Type == gate.Dir {
		return gate.Target{}, isFolder(target.Typed, "name one file")
	}
	return target, err
}

// hidden judges an entry of a walk, or a path that git names, without touching the disk.
func (v *View) hidden(rel string, isDir bool) (gate.Hiding, error) {
	return v.w.gate.Hidden(rel, isDir, v.rights)
}

func (v *View) stagedNode(rel string) (gate.Node, bool) {
	entry := v.layer.Get(rel)
	if entry == nil {
		return gate.Node{}, false
	}
	node := gate.Node{Name: path.Base(entry.Path)}
	switch {
	case entry.IsLink():
		node.Type, node.Link = gate.Link, string(entry.Data)
	case entry.Exists:
		node.Type = gate.File
	}
	return node, true
}

// overlay lists, in order, every path at which v may differ from the disk, rewound files included.
func (v *View) overlay() []*stage.Entry { return v.layer.Under(".") }

// staged lists, in order, the changes that a commit of v would write. A move is
// two of them: the deletion, and a new file whose From names it.
func (v *View) staged() []stage.Entry {
	overlay := v.overlay()
	changes := make([]stage.Entry, 0, len(overlay))
	claimed := map[string]bool{}
	for _, entry := range overlay {
		if entry.Rewound || entry.Equal(entry.Base) {
			continue
		}
		change := *entry
		if change.From != "" {
			source := v.layer.Get(change.From)
			sourceGoes := source != nil && source.Base.Exists && !source.Exists
			if !sourceGoes || change.Base.Exists || claimed[change.From] {
				change.From = ""
			}
			claimed[change.From] = true
		}
		changes = append(changes, change)
	}
	return changes
}

// clearStaged follows a commit that wrote these paths: nothing is staged any
// more, and they are read afresh from the disk.
func (v *View) clearStaged(written []string) {
	v.w.commands.forgetDisk()
	for _, path := range written {
		v.w.seen.Delete(v.w.gate.Key(path))
	}
	for _, entry := range v.overlay() {
		key := v.w.gate.Key(entry.Path)
		_, unwritten := v.w.seen.Load(key)
		onDisk := !unwritten || entry.Equal(entry.Base)
		if entry.Created && entry.Exists && onDisk {
			v.w.created.Store(key, true)
		}
	}
	v.layer.Clear()
}
