package gate

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/glob"
)

// Type is what stands at a path.
type Type int

// The types.
const (
	Missing Type = iota
	File
	Dir
	Link
	Special // a device, pipe or socket
)

// TypeOf gives the Type of a file mode.
func TypeOf(mode fs.FileMode) Type {
	switch {
	case mode.IsRegular():
		return File
	case mode&fs.ModeSymlink != 0:
		return Link
	case mode.IsDir():
		return Dir
	}
	return Special
}

// Node is one step of a path.
type Node struct {
	Name string // as the disk or the staged change spells it
	Type Type
	Link string // a Link's target
}

// Overlay tells what is staged at a path, in place of what the disk holds.
type Overlay func(rel string) (node Node, staged bool)

const maxLinks = 40

// resolver follows a path one name at a time, as the kernel would, but through
// staged changes and past names that don't exist.
type resolver struct {
	*Gate
	overlay Overlay
	at      string // absolute, and free of links
	typ     Type
	blocked string // a name on the way that isn't a folder
	links   int
	secret  string // the rule for a Secret link on the way, whose target must not be told
}

func (r *resolver) walk(p string, followLast bool) error {
	if volume := filepath.VolumeName(p); volume != "" || p != "" && os.IsPathSeparator(p[0]) {
		r.at = volume + string(filepath.Separator)
		r.typ = Dir
		p = p[len(volume):]
	}
	names := strings.FieldsFunc(p, func(c rune) bool { return c == '/' || c == filepath.Separator })
	for i, name := range names {
		if err := r.step(name, i == len(names)-1, followLast); err != nil {
			return err
		}
	}
	return nil
}

func (r *resolver) step(name string, last, followLast bool) error {
	if r.typ != Dir && r.typ != Missing && r.blocked == "" {
		r.blocked = r.at
	}
	if name == "." || name == ".." {
		if r.blocked != "" {
			return syscall.ENOTDIR
		}
		r.at = filepath.Join(r.at, name)
		r.typ = Dir
		return nil
	}
	node, err := r.lookup(name, last)
	if err != nil {
		return err
	}
	if node.Type != Link || last && !followLast {
		r.at = filepath.Join(r.at, node.Name)
		r.typ = node.Type
		return nil
	}
	r.secret = cmp.Or(r.secret, secretName(glob.Fold(node.Name)))
	r.links++
	if r.links > maxLinks {
		return errLoop
	}
	return r.walk(node.Link, true)
}

var errLoop = errors.New("its symbolic links form a loop")

func (r *resolver) lookup(name string, last bool) (Node, error) {
	if r.blocked != "" {
		return Node{Name: name}, nil
	}
	node, err := r.onDisk(name)
	if rel, inside := r.relative(filepath.Join(r.at, node.Name)); inside && r.overlay != nil {
		if staged, ok := r.overlay(rel); ok {
			if staged.Type == Missing && !last && node.Type != Missing {
				staged.Type = File // its deletion isn't written yet, so it is still in the way
			}
			return staged, nil
		}
	}
	return node, err
}

func (r *resolver) onDisk(name string) (Node, error) {
	name = r.spelling(r.at, name)
	full := filepath.Join(r.at, name)
	info, err := os.Lstat(full)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return Node{Name: name}, nil
	} else if err != nil {
		return Node{Name: name}, err
	}
	node := Node{Name: name, Type: TypeOf(info.Mode())}
	if node.Type == Link || info.Mode()&fs.ModeIrregular != 0 { // a Windows junction is irregular
		if target, err := os.Readlink(full); err == nil {
			node.Type, node.Link = Link, target
		} else if node.Type == Link {
			return node, err
		}
	}
	return node, nil
}

// relative gives an absolute path relative to the root, with slashes.
func (g *Gate) relative(abs string) (rel string, inside bool) {
	if abs == g.root {
		return ".", true
	}
	rel, inside = strings.CutPrefix(abs, g.prefix)
	return filepath.ToSlash(rel), inside
}

// Unreadable explains an error of the disk without its system call's name.
func Unreadable(path string, err error) *fault.Error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fault.New(fault.Failed, "can't open %s: %w", path, err).WithHint("check the path, its links and its permissions")
}
