package journal

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
)

// verify refuses unless every file is as it was read and may be replaced. It
// also works out which folders the commit makes and removes.
func (t *transaction) verify() error {
	files := t.pack.Files
	t.findLinks()
	if err := t.planFolders(); err != nil {
		return err
	}
	infos := make([]fs.FileInfo, len(files))
	err := inParallel(len(files), func(i int) (err error) {
		infos[i], err = t.verifyFile(files[i])
		return err
	})
	if err != nil {
		return err
	}
	t.remember(files, infos)
	return t.planRemovals()
}

func (t *transaction) remember(files []saved.File, infos []fs.FileInfo) {
	t.seen = make(map[saved.Path]fs.FileInfo, len(files))
	for i, f := range files {
		t.seen[f.Path] = infos[i]
	}
}

func (t *transaction) verifyFile(f saved.File) (fs.FileInfo, error) {
	found, info, err := t.contentAt(f)
	switch {
	case err != nil:
		return nil, err
	case found == nil && f.Old != nil:
		return nil, stale(f.Path, "was moved or deleted")
	case found != nil && f.Old == nil:
		return nil, stale(f.Path, "has appeared")
	case !saved.Same(found, f.Old):
		return nil, stale(f.Path, "has changed")
	case found != nil && found.Mode.IsRegular() && !writable(filepath.Join(t.Root, string(f.Path)), info):
		return nil, fault.New(fault.Refused, "%s is read-only, so nothing was written", f.Path).
			WithHint("make it writable, then run \"b3ubot apply\"")
	}
	return info, nil
}

func stale(name saved.Path, what string) error {
	return fault.New(fault.Refused, "%s %s since it was read, so nothing was written", name, what).
		WithHint("run the command again on the files as they are now, or put %s back as it was and run \"b3ubot apply\"", name)
}

// recheck catches an edit made while the temporary files were being written.
func (t *transaction) recheck() error {
	return inParallel(len(t.pack.Files), func(i int) error {
		name := t.pack.Files[i].Path
		was := t.seen[name]
		now, err := t.lstat(name)
		switch {
		case err != nil, was == nil && now == nil:
			return err
		case was == nil || now == nil || was.Mode() != now.Mode():
		case was.IsDir(), os.SameFile(was, now) && was.Size() == now.Size() && was.ModTime().Equal(now.ModTime()):
			return nil
		}
		return stale(name, "has changed")
	})
}

func (t *transaction) deleted() map[saved.Path]bool {
	gone := map[saved.Path]bool{}
	for _, f := range t.pack.Files {
		if f.New == nil {
			gone[f.Path] = true
		}
	}
	return gone
}

// planFolders lists the missing folders in Made. The gate resolved each path, so
// a link among its folders has appeared since, and could lead anywhere.
func (t *transaction) planFolders() error {
	modes := map[saved.Path]fs.FileMode{}
	for _, folder := range t.pack.Made {
		modes[folder.Path] = folder.Mode
	}
	t.pack.Made = nil
	gone := t.deleted()
	missing := map[saved.Path]bool{}
	for _, dir := range parents(t.pack.Files) {
		missing[dir] = gone[dir] || missing[parent(dir)]
		if !missing[dir] {
			info, err := t.lstat(dir)
			if err != nil {
				return err
			}
			if info != nil && !info.IsDir() {
				return stale(dir, "has stopped being a folder")
			}
			missing[dir] = info == nil
		}
		if missing[dir] {
			t.pack.Made = append(t.pack.Made, saved.Folder{Path: dir, Mode: modes[dir]})
		}
	}
	return nil
}

// planRemovals completes Removed: the folders asked for that exist, and those that stand where a file goes.
func (t *transaction) planRemovals() error {
	wanted := t.pack.Removed
	gone := t.deleted()
	t.pack.Removed = nil
	for _, folder := range wanted {
		if info, _ := t.lstat(folder.Path); info != nil && info.IsDir() {
			t.pack.Removed = append(t.pack.Removed, saved.Folder{Path: folder.Path, Mode: info.Mode() & modeBits})
		}
	}
	for _, f := range t.pack.Files {
		if info := t.seen[f.Path]; info != nil && info.IsDir() {
			if err := t.planEmptied(f.Path, info, gone); err != nil {
				return err
			}
		}
	}
	slices.SortFunc(t.pack.Removed, func(a, b saved.Folder) int { return cmp.Compare(a.Path, b.Path) })
	t.pack.Removed = slices.Compact(t.pack.Removed)
	return nil
}

// planEmptied plans the removal of a folder all of whose files the commit deletes.
func (t *transaction) planEmptied(dir saved.Path, info fs.FileInfo, gone map[saved.Path]bool) error {
	t.pack.Removed = append(t.pack.Removed, saved.Folder{Path: dir, Mode: info.Mode() & modeBits})
	entries, err := t.readDir(string(dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := dir + "/" + saved.Path(entry.Name())
		if gone[name] {
			continue
		}
		if info, err = t.lstat(name); err != nil || info == nil || !info.IsDir() {
			return stale(name, "has appeared")
		}
		if err := t.planEmptied(name, info, gone); err != nil {
			return err
		}
	}
	return nil
}

func parent(name saved.Path) saved.Path { return saved.Path(path.Dir(string(name))) }

// parents lists every folder above files, but for the root, each before those it holds.
func parents(files []saved.File) []saved.Path {
	var dirs []saved.Path
	seen := map[saved.Path]bool{".": true}
	for _, f := range files {
		for dir := parent(f.Path); !seen[dir]; dir = parent(dir) {
			seen[dir] = true
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return dirs
}
