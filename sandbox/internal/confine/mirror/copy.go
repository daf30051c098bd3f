package mirror

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Copy is a mirror made of copies. After a command, only what it changed is copied again.
type Copy struct {
	dir    string
	tree   *Tree
	moved  bool
	staged stagedSet
	have   map[string]*placed
	stale  map[string]bool // paths to put right before the next command
	scans  int

	watcher *watcher // may be nil
	scanAll bool
}

// holdsFolder reports whether the copy was given a folder at a path.
func (c *Copy) holdsFolder(rel string) bool {
	known := c.have[rel]
	return known != nil && known.stamp.mode.IsDir()
}

// placed is something that the copy holds, as it was put there.
type placed struct {
	stamp stamp
	seen  int // the last scan that found it
}

// stamp differs after any write to one file. Files get a time that the clock won't give again.
type stamp struct {
	mode              fs.FileMode
	size              int64
	modified, changed int64
}

func stampOf(info fs.FileInfo) stamp {
	if info.IsDir() {
		return stamp{mode: info.Mode()}
	}
	return stamp{info.Mode(), info.Size(), info.ModTime().UnixNano(), changeTime(info)}
}

// WorthWatching is the number of files from which a scan takes longer than setting up a watch.
const WorthWatching = 500

// NewCopy keeps the copy at dir. If the command sees it there and not at the
// workspace's path, moved makes links and Python's environments follow it.
func NewCopy(dir string, tree *Tree, moved bool) *Copy {
	c := &Copy{dir: dir, tree: tree, moved: moved, have: map[string]*placed{}, stale: map[string]bool{}}
	folders := 1
	for _, n := range tree.nodes[1:] {
		c.stale[n.path] = true
		if n.mode.IsDir() {
			folders++
		}
	}
	if len(tree.nodes) >= WorthWatching {
		c.watcher = newWatcher(folders)
	}
	return c
}

// Dir is where the copy is.
func (c *Copy) Dir() string { return c.dir }

// Show implements Mirror.
func (c *Copy) Show(ctx context.Context, staged []*File) error {
	if err := errors.Join(os.MkdirAll(c.dir, 0o700), os.Chmod(c.dir, c.tree.folderMode("."))); err != nil {
		return err
	}
	c.watch(".")
	for _, rel := range c.staged.update(staged) {
		c.stale[rel] = true
	}
	paths := slices.Sorted(maps.Keys(c.stale))
	for _, rel := range slices.Backward(paths) {
		c.clear(rel)
	}
	for _, rel := range paths {
		if err := errors.Join(ctx.Err(), c.place(rel)); err != nil {
			return err
		}
	}
	c.stale = map[string]bool{}
	if c.watcher != nil {
		c.watcher.drain() // its own writes
	}
	return nil
}

// clear removes a file, and the folders that only staged files needed.
func (c *Copy) clear(rel string) {
	for name := rel; name != "."; name = path.Dir(name) {
		known := c.have[name]
		if known == nil {
			continue
		}
		n, onDisk := c.tree.find(name)
		workspaceFolder := onDisk && n.mode.IsDir()
		fileAbove := name != rel && !known.stamp.mode.IsDir()
		if workspaceFolder || fileAbove || os.Remove(filepath.Join(c.dir, name)) != nil {
			return
		}
		delete(c.have, name)
	}
}

func (c *Copy) place(rel string) error {
	file, isStaged := c.staged.byPath[rel]
	n, onDisk := c.tree.find(rel)
	wanted := !file.Deleted && (isStaged || onDisk)
	if !wanted || c.have[rel] != nil {
		return nil
	}
	if !isStaged && n.mode.IsDir() {
		return c.makeFolder(rel)
	}
	err := c.makeFolder(path.Dir(rel))
	if err == nil && isStaged {
		err = c.write(file, time.Now())
	} else if err == nil {
		err = c.copyFromDisk(rel)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil // gone since the walk, or closed to this user in the workspace too
	}
	return errors.Join(err, c.record(rel))
}

func (c *Copy) makeFolder(rel string) error {
	if rel == "." || c.holdsFolder(rel) {
		return nil
	}
	if err := c.makeFolder(path.Dir(rel)); err != nil {
		return err
	}
	if err := makeFolder(filepath.Join(c.dir, rel), c.tree.folderMode(rel)); err != nil {
		return err
	}
	c.watch(rel)
	return c.record(rel)
}

func (c *Copy) record(rel string) error {
	info, err := os.Lstat(filepath.Join(c.dir, rel))
	if err == nil {
		c.have[rel] = &placed{stamp: stampOf(info)}
	}
	return err
}

func (c *Copy) write(file File, modified time.Time) error {
	isLink := file.Mode&fs.ModeSymlink != 0
	holdsPaths := isLink || c.namesRoot(file.Path) && !bytes.ContainsRune(file.Data, 0)
	if c.moved && holdsPaths {
		file.Data = []byte(Relocate(string(file.Data), c.tree.Root, c.dir))
	}
	target := filepath.Join(c.dir, file.Path)
	if err := file.write(target); err != nil || isLink {
		return err
	}
	return os.Chtimes(target, modified, modified)
}

// namesRoot reports whether a file is one in which a Python environment keeps absolute paths.
func (c *Copy) namesRoot(rel string) bool {
	return slices.ContainsFunc(c.tree.Venvs, func(venv string) bool {
		name := path.Base(rel)
		isScript := path.Dir(rel) == path.Join(venv, "bin")
		isEditable := path.Ext(name) == ".pth" || path.Ext(name) == ".egg-link" || strings.HasPrefix(name, "__editable__")
		return isScript || isEditable && strings.HasPrefix(rel, path.Join(venv, "lib"))
	})
}

func (c *Copy) copyFromDisk(rel string) error {
	const largestScript = 1 << 20
	source := filepath.Join(c.tree.Root, rel)
	info, err := os.Lstat(source)
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return c.write(File{Path: rel, Data: []byte(target), Mode: info.Mode()}, info.ModTime())
	case !info.Mode().IsRegular():
		return fs.ErrNotExist
	case c.moved && info.Size() < largestScript && c.namesRoot(rel):
		data, err := os.ReadFile(source)
		if err != nil {
			return err
		}
		return c.write(File{Path: rel, Data: data, Mode: info.Mode()}, info.ModTime())
	}
	return copyFile(source, filepath.Join(c.dir, rel), info)
}

// copyFile shares the file's blocks where the file system can.
func copyFile(source, target string, info fs.FileInfo) error {
	if clone(source, target) {
		return nil
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Chmod(info.Mode().Perm()), out.Close(), os.Chtimes(target, info.ModTime(), info.ModTime()))
}
