// Package walk visits a folder's entries in parallel, staged changes included.
//
//	err := walk.Walk(ctx, walk.Options{Root: root, Dir: dir, Start: "src", Visit: visit})
//
// It follows no link, and marks what git would ignore.
package walk

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/ignore"
	"github.com/b3ubot/b3ubot/sandbox/internal/nofollow"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// Options describes a walk.
type Options struct {
	Root   *os.Root
	Dir    string         // the root's absolute path
	Start  string         // a resolved folder; it isn't visited itself
	Staged []*stage.Entry // those beneath Start
	// Visit is called from several goroutines, in no order. It says whether to enter a folder.
	Visit func(Entry) (enter bool, err error)
	// Unreadable is told of a folder that can't be listed. The walk goes on.
	Unreadable func(path string)
}

// Entry is a file, folder or link. Its methods work only during its visit.
type Entry struct {
	Path    string
	Type    gate.Type
	Depth   int // 1 directly in Start
	Ignored bool
	Staged  *stage.Entry // nil for what is on disk, and for folders

	dir  *nofollow.Dir
	disk fs.DirEntry // nil if only staged
}

// Open reads a regular file.
func (e Entry) Open() (io.ReadCloser, error) {
	if e.Staged != nil {
		return io.NopCloser(bytes.NewReader(e.Staged.Data)), nil
	}
	return e.dir.Open(e.disk.Name())
}

// Size is a regular file's length in bytes, and 0 for anything else.
func (e Entry) Size() int64 {
	if e.Type != gate.File {
		return 0
	}
	if e.Staged != nil {
		return int64(len(e.Staged.Data))
	}
	if info, err := e.disk.Info(); err == nil {
		return info.Size()
	}
	return 0
}

type walker struct {
	Options
	ctx    context.Context
	group  *errgroup.Group
	staged overlay
}

// spareWalkers wait for a core. A walker only starts between folders, so without them a core would idle until the next one.
const spareWalkers = 16

// folder is one that is being walked.
type folder struct {
	path  string
	depth int
	dir   *nofollow.Dir // nil if only staged files make it
	rules *ignore.Rules
}

// Walk visits everything beneath opts.Start, until an error or the end of ctx.
func Walk(ctx context.Context, opts Options) error {
	opts.Dir = filepath.ToSlash(opts.Dir)
	w := &walker{Options: opts, staged: newOverlay(opts.Start, opts.Staged)}
	w.group, w.ctx = errgroup.WithContext(ctx)
	w.group.SetLimit(runtime.GOMAXPROCS(0) + spareWalkers)
	dir, err := nofollow.OpenDir(opts.Root, opts.Start)
	if err != nil && len(w.staged) == 0 {
		return gate.Unreadable(opts.Start, err)
	}
	w.group.Go(func() error { return w.walk(folder{path: opts.Start, dir: dir, rules: w.rulesAbove()}) })
	return w.group.Wait()
}

func (w *walker) absolute(rel string) string {
	if rel == "." {
		return w.Dir
	}
	return strings.TrimSuffix(w.Dir, "/") + "/" + rel
}

// rulesAbove gathers the ignore rules on the way down to Start.
func (w *walker) rulesAbove() *ignore.Rules {
	rules := ignore.Above(w.Dir)
	at := "."
	if w.Start == "." {
		return rules
	}
	for name := range strings.SplitSeq(w.Start, "/") {
		_, err := w.Root.Lstat(path.Join(at, ".git"))
		rules = rules.Enter(w.absolute(at), err == nil, readRules(nofollow.Open(w.Root, path.Join(at, ".gitignore"))))
		at = path.Join(at, name)
		rules = rules.Named(w.absolute(at))
	}
	return rules
}

func readRules(file io.ReadCloser, err error) []byte {
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, ignore.MaxFile))
	return data
}

func (w *walker) walk(f folder) error {
	if f.dir != nil {
		defer f.dir.Close()
	}
	for _, entry := range w.staged.apply(f.path, w.list(&f)) {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		entry.Depth = f.depth + 1
		entry.Ignored = f.rules.Ignored(w.absolute(entry.Path), entry.Type == gate.Dir)
		enter, err := w.Visit(entry)
		if err == nil && enter && entry.Type == gate.Dir {
			err = w.enter(entry, f.rules)
		}
		if err != nil {
			return err
		}
	}
	return w.ctx.Err()
}

// list reads a folder from the disk, and adds its own ignore rules to f.
func (w *walker) list(f *folder) []Entry {
	if f.dir == nil {
		return nil
	}
	found, err := f.dir.Entries()
	if err != nil {
		w.Unreadable(f.path)
	}
	entries := make([]Entry, len(found))
	hasGit, gitignore := false, []byte(nil)
	for i, disk := range found {
		entries[i] = Entry{Path: join(f.path, disk.Name()), Type: gate.TypeOf(disk.Type()), dir: f.dir, disk: disk}
		hasGit = hasGit || disk.Name() == ".git"
		if disk.Name() == ".gitignore" && disk.Type().IsRegular() {
			gitignore = readRules(entries[i].Open())
		}
	}
	f.rules = f.rules.Enter(w.absolute(f.path), hasGit, gitignore)
	return entries
}

// enter walks a folder in a goroutine of its own if the limit allows, and else here.
func (w *walker) enter(entry Entry, rules *ignore.Rules) error {
	sub := folder{path: entry.Path, depth: entry.Depth, rules: rules}
	if entry.disk != nil {
		var err error
		if sub.dir, err = entry.dir.Sub(entry.disk.Name()); err != nil {
			w.Unreadable(entry.Path)
		}
	}
	if w.group.TryGo(func() error { return w.walk(sub) }) {
		return nil
	}
	return w.walk(sub)
}

func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}
