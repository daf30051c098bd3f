//go:build linux || darwin

package confine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/b3ubot/b3ubot/sandbox/internal/confine/toolchain"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/view"
)

// A slot's folders. All but the guards are emptied for each command.
const (
	tempFolder  = "tmp"
	homeFolder  = "home"
	upperFolder = "upper"
	workFolder  = "work"
	guardFolder = "guards"
)

// slot is the scratch space of one command at a time. Its lock tells other
// runs that it is in use, and its path is the same from run to run, because
// build caches are keyed by the paths of the sources.
type slot struct {
	dir     string
	lock    *os.File
	views   map[string]slotView // by Tree.ID
	guarded bool
	spoiled bool // it is in an unknown state
}

type slotView struct {
	view.View
	tree   *view.Tree
	copied bool
}

// claim takes a workspace's first free slot.
func claim(scratch, root string) (*slot, error) {
	name := sha256.Sum256([]byte(root))
	for n := 0; ; n++ {
		s := &slot{dir: filepath.Join(scratch, fmt.Sprintf("%x-%d", name[:4], n)), views: map[string]slotView{}}
		if err := os.Mkdir(s.dir, 0o700); errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		var err error
		if s.lock, err = lock(s.dir); errors.Is(err, unix.EWOULDBLOCK) || errors.Is(err, fs.ErrNotExist) {
			continue // another run swept it away
		} else if err != nil {
			return nil, errors.Join(err, os.Remove(s.dir))
		}
		for _, name := range []string{"root", "empty", guardFolder} {
			if err := os.Mkdir(s.path(name), 0o700); err != nil {
				return nil, errors.Join(err, s.close())
			}
		}
		return s, nil
	}
}

// lock takes a folder without waiting. The kernel lets go of it when its holder dies.
func lock(dir string) (*os.File, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
		held, _ := file.Stat()
		if now, _ := os.Lstat(dir); os.SameFile(held, now) {
			return file, nil
		}
		err = fs.ErrNotExist
	}
	file.Close()
	return nil, &fs.PathError{Op: "lock", Path: dir, Err: err}
}

func (s *slot) path(name string) string { return filepath.Join(s.dir, name) }

func (s *slot) close() error {
	for _, v := range s.views {
		v.Close()
	}
	return errors.Join(view.Remove(s.dir), s.lock.Close())
}

// reset leaves nothing of the last command.
func (s *slot) reset(homeLinks []toolchain.Link) error {
	for _, name := range []string{tempFolder, homeFolder, upperFolder, workFolder} {
		if err := errors.Join(view.Remove(s.path(name)), os.Mkdir(s.path(name), 0o700)); err != nil {
			return err
		}
	}
	var made []string
	for _, link := range homeLinks {
		// A link beneath another would be made in the real toolchain's folder.
		if slices.ContainsFunc(made, func(dir string) bool { return toolchain.Inside(link.Path, dir) }) {
			continue
		}
		path := filepath.Join(s.path(homeFolder), link.Path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.Symlink(link.Target, path)); err == nil {
			made = append(made, link.Path)
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// view gives the slot's view of a tree, made anew if the workspace was walked again.
func (s *slot) view(tree *view.Tree, copied, moved bool) (view.View, error) {
	known := s.views[tree.ID]
	if known.tree == tree && known.copied == copied {
		return known.View, nil
	}
	if known.View != nil {
		known.Close()
	}
	dir := s.path(tree.ID[:8])
	known = slotView{view.NewLayers(dir, s.path(upperFolder), tree), tree, copied}
	if copied {
		known.View = view.NewCopy(filepath.Join(dir, filepath.Base(tree.Root)), tree, moved)
	}
	s.views[tree.ID] = known
	return known.View, view.Remove(dir)
}
