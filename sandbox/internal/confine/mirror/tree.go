// Package mirror builds the throwaway form of a workspace that a command sees.
//
//	tree, err := mirror.Walk(ctx, root, hide) // once a run
//	m := mirror.NewCopy(dir, tree, false)     // or NewLayers, for an overlay
//	err = m.Show(ctx, staged)                 // before each command
//	kept, err := m.Collect(keep)              // after it
//
// A mirror serves one command at a time, and from one to the next only what
// differs is written.
package mirror

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Hide reports whether a command must not see a path, which is relative and has slashes.
type Hide func(rel string, isDir bool) (bool, error)

// Tree is what a workspace held when it was walked, less what is hidden. It never changes.
type Tree struct {
	Root     string
	ID       string   // the same for the same set of hidden files
	Venvs    []string // Python's virtual environments, relative to Root
	Projects []string // the folders with a pyproject.toml, likewise
	// OtherOwner is a path whose owner a user namespace can't map, so that an overlay couldn't write it; or "".
	OtherOwner string

	nodes  []node // a folder comes right before its contents
	index  map[string]int
	hidden map[string]bool // none beneath another
}

type node struct {
	path    string
	mode    fs.FileMode
	inode   inode // zero unless the file has other names
	changed int64
}

type inode struct{ device, number uint64 }

func (n node) hasOtherNames() bool { return n.inode != inode{} }

// Walk lists a workspace. Besides what hide names, it hides hard links to that, and devices, pipes and sockets.
func Walk(ctx context.Context, root string, hide Hide) (*Tree, error) {
	t := &Tree{Root: root, hidden: map[string]bool{}}
	info, err := os.Lstat(root)
	if err != nil {
		return nil, err
	}
	if !isMine(info) {
		t.OtherOwner = "."
	}
	t.nodes = []node{{path: ".", mode: info.Mode(), changed: changeTime(info)}}
	if err := t.walk(ctx, ".", hide); err != nil {
		return nil, err
	}
	t.finish("", t.hiddenInodes())
	return t, nil
}

func (t *Tree) walk(ctx context.Context, dir string, hide Hide) error {
	entries, err := os.ReadDir(filepath.Join(t.Root, dir))
	if err != nil && dir == "." {
		return err
	} else if err != nil {
		t.hidden[dir] = true // what can't be listed can't be checked
		return nil
	}
	for _, entry := range entries {
		if err := t.visit(ctx, path.Join(dir, entry.Name()), entry, hide); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (t *Tree) visit(ctx context.Context, rel string, entry fs.DirEntry, hide Hide) error {
	hidden, err := hide(rel, entry.IsDir())
	if err != nil {
		return err
	}
	info, err := entry.Info()
	isSpecial := entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0
	if hidden || err != nil || isSpecial {
		t.hidden[rel] = true
		return nil
	}
	t.nodes = append(t.nodes, node{rel, info.Mode(), sharedInode(info), changeTime(info)})
	if t.OtherOwner == "" && isUnmappable(info) {
		t.OtherOwner = rel
	}
	if entry.IsDir() {
		return t.walk(ctx, rel, hide)
	}
	return nil
}

// hiddenInodes looks into hidden folders only if some visible file has another name.
func (t *Tree) hiddenInodes() map[inode]bool {
	inodes := map[inode]bool{}
	if !slices.ContainsFunc(t.nodes, node.hasOtherNames) {
		return inodes
	}
	for rel := range t.hidden {
		_ = filepath.WalkDir(filepath.Join(t.Root, rel), func(_ string, entry fs.DirEntry, err error) error {
			if err == nil {
				if info, err := entry.Info(); err == nil {
					inodes[sharedInode(info)] = true
				}
			}
			return nil
		})
	}
	return inodes
}

// Narrow hides more, without touching the disk. The label tells one hide from another.
func (t *Tree) Narrow(label string, hide Hide) (*Tree, error) {
	narrow := &Tree{Root: t.Root, OtherOwner: t.OtherOwner, nodes: slices.Clone(t.nodes), hidden: map[string]bool{}}
	inodes := map[inode]bool{}
	for _, n := range t.nodes[1:] {
		if narrow.Hides(n.path) {
			inodes[n.inode] = true
		} else if hidden, err := hide(n.path, n.mode.IsDir()); err != nil {
			return nil, err
		} else if hidden {
			narrow.hidden[n.path] = true
			inodes[n.inode] = true
		}
	}
	for rel := range t.hidden {
		if !narrow.Hides(rel) {
			narrow.hidden[rel] = true
		}
	}
	narrow.finish(label, inodes)
	return narrow, nil
}

// finish hides the other names of hidden inodes, and drops all that is hidden from the list.
func (t *Tree) finish(label string, inodes map[inode]bool) {
	t.nodes = slices.DeleteFunc(t.nodes, func(n node) bool {
		if n.hasOtherNames() && inodes[n.inode] && !t.Hides(n.path) {
			t.hidden[n.path] = true
		}
		return t.Hides(n.path)
	})
	t.index = make(map[string]int, len(t.nodes))
	for i, n := range t.nodes {
		t.index[n.path] = i
		if path.Base(n.path) == "pyvenv.cfg" && n.mode.IsRegular() {
			t.Venvs = append(t.Venvs, path.Dir(n.path))
		}
		if path.Base(n.path) == "pyproject.toml" {
			t.Projects = append(t.Projects, path.Dir(n.path))
		}
	}
	names := append([]string{label, t.Root}, t.Hidden()...)
	t.ID = fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(names, "\x00"))))[:24]
}

// Hides reports whether a path, or a folder above it, was hidden in the walk.
func (t *Tree) Hides(rel string) bool { return within(t.hidden, rel) }

// Hidden lists the hidden paths in order, none beneath another.
func (t *Tree) Hidden() []string { return slices.Sorted(maps.Keys(t.hidden)) }

// Shows reports whether a path was there in the walk, and isn't hidden.
func (t *Tree) Shows(rel string) bool {
	_, ok := t.index[rel]
	return ok
}

// FilesAt lists the regular files at or under a path.
func (t *Tree) FilesAt(rel string) (files []string) {
	for _, n := range t.beneath(rel) {
		if n.mode.IsRegular() {
			files = append(files, n.path)
		}
	}
	return files
}

func within(paths map[string]bool, rel string) bool {
	for !paths[rel] {
		slash := strings.LastIndexByte(rel, '/')
		if slash < 0 {
			return false
		}
		rel = rel[:slash]
	}
	return true
}

func (t *Tree) find(rel string) (node, bool) {
	i, ok := t.index[rel]
	return t.nodes[i], ok
}

// beneath lists what lies at or under a path.
func (t *Tree) beneath(rel string) []node {
	start, ok := t.index[rel]
	if !ok {
		return nil
	}
	end := start + 1
	for end < len(t.nodes) && strings.HasPrefix(t.nodes[end].path, rel+"/") {
		end++
	}
	return t.nodes[start:end]
}

// folderMode is a folder's mode in a mirror, where it must stay open to its owner.
func (t *Tree) folderMode(rel string) fs.FileMode {
	if n, ok := t.find(rel); ok && n.mode.IsDir() {
		return n.mode.Perm() | 0o700
	}
	return 0o755
}
