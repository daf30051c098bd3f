package journal

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/b3ubot/b3ubot/internal/resources"
	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
)

// modeBits are the parts of a file's mode that a commit compares and keeps.
const modeBits = fs.ModeType | fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// findLinks notes the links among the folders above the pack's files, so that lstat never looks through one.
func (t *transaction) findLinks() {
	t.links = map[saved.Path]saved.Path{}
	for _, dir := range parents(t.pack.Files) {
		if link, ok := t.links[parent(dir)]; ok {
			t.links[dir] = link
		} else if info, _ := t.lstat(dir); info != nil && info.Mode()&fs.ModeSymlink != 0 {
			t.links[dir] = dir
		}
	}
}

// lstat gives nil where there is nothing.
func (t *transaction) lstat(name saved.Path) (fs.FileInfo, error) {
	if t.links[parent(name)] != "" {
		return nil, nil
	}
	info, err := t.root.Lstat(string(name))
	if absent(err) || err == nil && t.twins[name] && !t.spelledExactly(string(name)) {
		return nil, nil
	}
	return info, err
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// contentAt gives what is at a file's path. A folder counts as no file. Data is left
// out where the kind or size already shows that it is neither Old nor New.
func (t *transaction) contentAt(f saved.File) (*saved.Content, fs.FileInfo, error) {
	info, err := t.lstat(f.Path)
	if info == nil || info.IsDir() {
		return nil, info, err
	}
	found := &saved.Content{Mode: info.Mode() & modeBits}
	fits := func(c *saved.Content) bool { return c != nil && int64(len(c.Data)) == info.Size() }
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		var target string
		target, err = t.root.Readlink(string(f.Path))
		found.Data = []byte(target)
		found.Mode = fs.ModeSymlink | fs.ModePerm
	case info.Mode().IsRegular() && (fits(f.Old) || fits(f.New)):
		found.Data, err = t.read(f.Path, info.Size())
	default:
		found.Mode |= fs.ModeIrregular
	}
	return found, info, err
}

// read takes one byte more than size, to notice a file that has just grown.
func (t *transaction) read(name saved.Path, size int64) ([]byte, error) {
	file, err := t.root.OpenFile(string(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size+1)
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return data[:n], err
}

// caseTwins finds the two ends of each rename like Foo to foo. A disk that
// ignores case shows the file under both, so only its listing can tell them apart.
func caseTwins(files []saved.File) map[saved.Path]bool {
	twins := map[saved.Path]bool{}
	gone := map[string]saved.Path{}
	for _, f := range files {
		if f.New == nil {
			gone[strings.ToLower(string(f.Path))] = f.Path
		}
	}
	for _, f := range files {
		if twin, ok := gone[strings.ToLower(string(f.Path))]; ok && f.Old == nil {
			twins[twin], twins[f.Path] = true, true
		}
	}
	return twins
}

func (t *transaction) spelledExactly(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		entries, err := t.readDir(path.Dir(name))
		if err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == path.Base(name) }) {
			return false
		}
	}
	return true
}

func (t *transaction) readDir(name string) ([]fs.DirEntry, error) {
	dir, err := t.root.Open(name)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.ReadDir(-1)
}

// inParallel calls do for 0 to n-1, stops at an error, and gives the earliest.
// It is wider than the cores since most of the time goes in waiting for syncs,
// which the disk can then share.
func inParallel(n int, do func(i int) error) error {
	width := resources.Parallel(32)
	if n == 1 {
		return do(0)
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	errs := make([]error, n)
	for range min(n, width) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if errs[i] = do(i); errs[i] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}
