package journal

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/b3ubot/b3ubot/internal/spill"
	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
)

// tempPrefix starts the name of each of this transaction's temporary files.
func (t *transaction) tempPrefix() string {
	sum := sha256.Sum256([]byte(t.name))
	return fmt.Sprintf(".b3ubot-%x-", sum[:6])
}

// manyFiles is the count from which one sync of the whole disk replaces a sync
// of each file. Below it, waiting for other programs' writes isn't worth the risk.
const manyFiles = 128

// prepare writes and syncs a temporary file for each new content, and gives their paths.
func (t *transaction) prepare(ctx context.Context, pack *saved.Pack) ([]string, error) {
	temps, folders := t.tempPaths(pack)
	var disk *os.File
	if len(pack.Files) >= manyFiles {
		disk = openDisk(t.root, folders)
		defer disk.Close()
	}
	err := inParallel(len(pack.Files), func(i int) error {
		if err := ctx.Err(); err != nil || temps[i] == "" {
			return err
		}
		return withPath(pack.Files[i].Path, t.writeTemp(temps[i], pack.Files[i], disk == nil))
	})
	if err == nil && disk != nil {
		err = t.steps(nil, action{"sync disk", func() error { return syncDisk(disk) }})
	}
	return temps, err
}

// tempPaths puts each temporary file in the nearest folder that already exists,
// so that until swap nothing else in the workspace has changed. A deletion gets "".
func (t *transaction) tempPaths(pack *saved.Pack) (temps []string, folders map[string]bool) {
	made := map[saved.Path]bool{}
	for _, folder := range pack.Made {
		made[folder.Path] = true
	}
	temps = make([]string, len(pack.Files))
	folders = map[string]bool{}
	prefix := t.tempPrefix()
	for i, f := range pack.Files {
		if f.New == nil {
			continue
		}
		dir := parent(f.Path)
		for made[dir] {
			dir = parent(dir)
		}
		temps[i] = path.Join(string(dir), fmt.Sprint(prefix, i))
		folders[string(dir)] = true
	}
	return temps, folders
}

func (t *transaction) writeTemp(temp string, f saved.File, sync bool) error {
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
		action{"write", func() error { _, err := file.Write(spill.Use(f.New.Data)); return err }},
		action{"set mode", func() error { return t.inherit(file, f) }})
	if err == nil && sync {
		err = t.steps(file, action{"sync", file.Sync})
	}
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
