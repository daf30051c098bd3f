// Package nofollow opens files beneath an [os.Root] without following any link.
//
//	file, err := nofollow.Open(root, "src/a.go")
//
// A root alone keeps a path inside the workspace, but would follow a link to
// .env that was put in place after the gate looked.
package nofollow

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

var errIrregular = errors.New("it is not a regular file")

// OpenDir opens the folder at a resolved path.
func OpenDir(root *os.Root, rel string) (*Dir, error) {
	if !isLocal(rel) {
		return nil, fs.ErrInvalid
	}
	dir, err := top(root)
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(rel, "/") {
		sub, err := dir.Sub(name)
		dir.Close()
		if err != nil {
			return nil, err
		}
		dir = sub
	}
	return dir, nil
}

func openParent(root *os.Root, rel string) (*Dir, error) {
	if parent := path.Dir(rel); parent != "." {
		return OpenDir(root, parent)
	}
	return top(root)
}

func isLocal(rel string) bool { return filepath.IsLocal(rel) && path.Clean(rel) == rel }

// Open opens the regular file at a resolved path. It never blocks on a pipe.
func Open(root *os.Root, rel string) (*os.File, error) {
	dir, err := openParent(root, rel)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	file, err := dir.file(path.Base(rel))
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, errIrregular
	}
	return file, nil
}
