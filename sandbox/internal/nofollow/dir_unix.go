//go:build unix

package nofollow

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Dir is an open folder.
type Dir struct {
	handle *os.File
	fd     int
}

func openAt(dir int, name string, flags int) (int, error) {
	for {
		fd, err := unix.Openat(dir, name, flags|unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

// top opens the root, as the start of a path. Listing it would stat each entry, as a Root does.
func top(root *os.Root) (*Dir, error) {
	// Without O_NONBLOCK, os spends four system calls on setting it and taking it back.
	handle, err := root.OpenFile(".", os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return &Dir{handle, int(handle.Fd())}, nil
}

// Sub opens a folder in d.
func (d *Dir) Sub(name string) (*Dir, error) {
	fd, err := openAt(d.fd, name, unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	return &Dir{os.NewFile(uintptr(fd), d.handle.Name()+"/"+name), fd}, nil
}

// Entries lists d, in no order.
func (d *Dir) Entries() ([]fs.DirEntry, error) { return d.handle.ReadDir(-1) }

// Close releases d.
func (d *Dir) Close() { d.handle.Close() }

func (d *Dir) file(name string) (*os.File, error) {
	fd, err := openAt(d.fd, name, unix.O_NONBLOCK)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

// Open opens a file that d lists as regular, with one system call.
func (d *Dir) Open(name string) (io.ReadCloser, error) {
	fd, err := openAt(d.fd, name, unix.O_NONBLOCK)
	if err != nil {
		return nil, err
	}
	return descriptor(fd), nil
}

// descriptor spares a search the system calls and the finalizer of an os.File.
type descriptor int

func (fd descriptor) Read(p []byte) (int, error) {
	for {
		switch n, err := unix.Read(int(fd), p); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, err
		case n == 0 && len(p) > 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

func (fd descriptor) Close() error { return unix.Close(int(fd)) }
