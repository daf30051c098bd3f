package journal

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/b3ubot/b3ubot/internal/safefile"
	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
)

// tempPrefix starts the name of each of this transaction's temporary files.
func (t *transaction) tempPrefix() string {
	sum := sha256.Sum256([]byte(t.name))
	return fmt.Sprintf(".b3ubot-%x-", sum[:6])
}

// prepare writes and syncs a temporary file for each new content, and gives
// their paths. Each lies in the nearest folder that already exists, so that
// until swap nothing else in the workspace has changed.
func (t *transaction) prepare(ctx context.Context, pack *saved.Pack) ([]string, error) {
	made := map[saved.Path]bool{}
	for _, folder := range pack.Made {
		made[folder.Path] = true
	}
	prefix, temps := t.tempPrefix(), make([]string, len(pack.Files))
	return temps, inParallel(len(pack.Files), func(i int) error {
		f := pack.Files[i]
		if err := ctx.Err(); err != nil || f.New == nil {
			return err
		}
		dir := parent(f.Path)
		for made[dir] {
			dir = parent(dir)
		}
		temps[i] = path.Join(string(dir), fmt.Sprint(prefix, i))
		return about(f.Path, t.writeTemp(temps[i], f))
	})
}

func (t *transaction) writeTemp(temp string, f saved.File) error {
	if err := t.step("create", nil); err != nil {
		return err
	}
	if f.New.Mode&fs.ModeSymlink != 0 {
		return t.root.Symlink(string(f.New.Data), temp)
	}
	perm := fs.FileMode(0o600)
	if f.New.Umask {
		perm = f.New.Mode.Perm()
	}
	file, err := t.root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	err = t.steps(file,
		action{"write", func() error { _, err := file.Write(f.New.Data); return err }},
		action{"set mode", func() error { return t.inherit(file, f) }},
		action{"sync", file.Sync})
	return cmp.Or(err, file.Close())
}

// inherit gives a new content the owner and mode of the file that it replaces or was moved from.
func (t *transaction) inherit(file *os.File, f saved.File) error {
	if was := t.seen[cmp.Or(f.From, f.Path)]; was != nil && was.Mode().IsRegular() {
		keepOwner(file, was)
	}
	if f.New.Umask {
		return nil
	}
	err := file.Chmod(f.New.Mode) // after the owner, whose change clears setuid
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission) {
		return nil // a disk such as FAT, which has no modes to keep
	}
	return err
}

// swap deletes, then renames the temporary files into place, then syncs the
// folders. Deleting first frees names for a folder, or for another letter case.
func (t *transaction) swap(pack *saved.Pack, temps []string) error {
	for _, f := range pack.Files {
		if f.New == nil {
			if err := t.steps(nil, action{"delete", func() error { return t.root.Remove(string(f.Path)) }}); err != nil {
				return about(f.Path, err)
			}
		}
	}
	if err := t.swapFolders(pack); err != nil {
		return err
	}
	for i, f := range pack.Files {
		if f.New != nil {
			if err := t.steps(nil, action{"rename", func() error { return t.root.Rename(temps[i], string(f.Path)) }}); err != nil {
				return about(f.Path, err)
			}
		}
	}
	return t.syncFolders()
}

func (t *transaction) swapFolders(pack *saved.Pack) error {
	for _, folder := range slices.Backward(pack.Removed) {
		if err := t.step("remove folder", nil); err != nil {
			return err
		}
		if info, _ := t.lstat(folder.Path); info != nil && info.IsDir() {
			_ = t.root.Remove(string(folder.Path)) // it stays if anything else is in it
		}
	}
	for _, folder := range pack.Made {
		if err := t.steps(nil, action{"make folder", func() error { return t.mkdir(folder) }}); err != nil {
			return about(folder.Path, err)
		}
	}
	return nil
}

func (t *transaction) mkdir(folder saved.Folder) error {
	err := t.root.Mkdir(string(folder.Path), 0o777)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil || folder.Mode == 0 {
		return err
	}
	return t.root.Chmod(string(folder.Path), folder.Mode)
}

// folders lists each folder in which the transaction adds or removes a name, in either direction.
func (t *transaction) folders() []saved.Path {
	dirs := map[saved.Path]bool{}
	for _, f := range t.pack.Files {
		dirs[parent(f.Path)] = true
	}
	for _, folder := range slices.Concat(t.pack.Made, t.pack.Removed) {
		dirs[parent(folder.Path)] = true
	}
	return slices.Collect(maps.Keys(dirs))
}

func (t *transaction) syncFolders() error {
	dirs := t.folders()
	return inParallel(len(dirs), func(i int) error {
		dir, err := t.root.Open(string(dirs[i]) + "/.")
		if absent(err) {
			return nil
		}
		if err != nil {
			return about(dirs[i], err)
		}
		defer dir.Close()
		return about(dirs[i], t.steps(nil, action{"sync folder", func() error { return safefile.SyncOpenDir(dir) }}))
	})
}

// about makes err name the user's file, not a temporary one.
func about(name saved.Path, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
