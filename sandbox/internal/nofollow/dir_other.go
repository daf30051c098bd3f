//go:build !unix

package nofollow

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// Dir is an open folder.
type Dir struct{ root *os.Root }

func top(root *os.Root) (*Dir, error) { return (&Dir{root}).Sub(".") }

// Sub opens a folder in d.
func (d *Dir) Sub(name string) (*Dir, error) {
	sub, err := d.root.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	opened, err := sub.Stat(".")
	if err != nil || !d.holds(name, opened) {
		sub.Close()
		return nil, errors.New("it is not a plain folder")
	}
	return &Dir{sub}, nil
}

// holds reports whether what was opened is the entry itself, not a link's target.
func (d *Dir) holds(name string, opened fs.FileInfo) bool {
	entry, err := d.root.Lstat(name)
	return err == nil && os.SameFile(entry, opened)
}

// Entries lists d, in no order.
func (d *Dir) Entries() ([]fs.DirEntry, error) { return fs.ReadDir(d.root.FS(), ".") }

// Close releases d.
func (d *Dir) Close() { d.root.Close() }

func (d *Dir) file(name string) (*os.File, error) {
	file, err := d.root.Open(name)
	if err != nil {
		return nil, err
	}
	if opened, err := file.Stat(); err != nil || !d.holds(name, opened) {
		file.Close()
		return nil, errIrregular
	}
	return file, nil
}

// Open opens a file that d lists as regular.
func (d *Dir) Open(name string) (io.ReadCloser, error) {
	file, err := d.file(name)
	if err != nil {
		return nil, err
	}
	return file, nil
}
