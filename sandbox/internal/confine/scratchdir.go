//go:build linux || darwin

package confine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/b3ubot/b3ubot/sandbox/internal/confine/mirror"
)

// A scratchDir's folders. All but the stubs are emptied for each command.
const (
	tempFolder  = "tmp"
	homeFolder  = "home"
	upperFolder = "upper"
	workFolder  = "work"
	stubFolder  = "stubs"
)

// scratchDir is the scratch space of one command at a time. Its lock tells other
// runs that it is in use, and its path is the same from run to run, because
// build caches are keyed by the paths of the sources.
type scratchDir struct {
	dir      string
	lock     *os.File
	mirrors  map[string]cachedMirror // by Tree.ID
	hasStubs bool
	damaged  bool // it is in an unknown state
}

type cachedMirror struct {
	mirror.Mirror
	tree   *mirror.Tree
	copied bool
}

// claimScratchDir takes a workspace's first free one.
func claimScratchDir(scratch, root string) (*scratchDir, error) {
	name := sha256.Sum256([]byte(root))
	for n := 0; ; n++ {
		s := &scratchDir{dir: filepath.Join(scratch, fmt.Sprintf("%x-%d", name[:4], n)), mirrors: map[string]cachedMirror{}}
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
		for _, name := range []string{"root", "empty", stubFolder} {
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

func (s *scratchDir) path(name string) string { return filepath.Join(s.dir, name) }

func (s *scratchDir) close() error {
	for _, cached := range s.mirrors {
		cached.Close()
	}
	return errors.Join(mirror.Remove(s.dir), s.lock.Close())
}

// reset leaves nothing of the last command.
func (s *scratchDir) reset() error {
	for _, name := range []string{tempFolder, homeFolder, upperFolder, workFolder} {
		if err := errors.Join(mirror.Remove(s.path(name)), os.Mkdir(s.path(name), 0o700)); err != nil {
			return err
		}
	}
	return nil
}

// mirror gives the mirror of a tree, made anew if the workspace was walked again.
func (s *scratchDir) mirror(tree *mirror.Tree, copied, moved bool) (mirror.Mirror, error) {
	known := s.mirrors[tree.ID]
	if known.tree == tree && known.copied == copied {
		return known.Mirror, nil
	}
	if known.Mirror != nil {
		known.Close()
	}
	dir := s.path(tree.ID[:8])
	known = cachedMirror{mirror.NewLayers(dir, s.path(upperFolder), tree), tree, copied}
	if copied {
		known.Mirror = mirror.NewCopy(filepath.Join(dir, filepath.Base(tree.Root)), tree, moved)
	}
	s.mirrors[tree.ID] = known
	return known.Mirror, mirror.Remove(dir)
}
