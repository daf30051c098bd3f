package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"

	"github.com/b3ubot/b3ubot/internal/git"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
)

// Git stores a file with a clean filter in another form: encrypted, or as an
// LFS pointer. Filters are never run here, so comparing the stored form with the
// work tree would show the whole plain text. Such a file gets no lines at all.

// filterState is what can be told of a filtered file without its filter.
type filterState int

const (
	filterUnchanged filterState = iota
	filterChanged
	filterUnknown // it was touched, and has kept its size
)

// isFiltered reports whether a change's new side is a work tree file that git would put through a filter.
func (d *gitDiffer) isFiltered(change git.Change) bool {
	inWorkTree := change.New.Exists() && change.New.Hash == "" && change.New.Mode().IsRegular() && !change.New.IsSubmodule()
	return inWorkTree && (d.attributes[change.Old.Path].Filtered || d.attributes[change.New.Path].Filtered)
}

func (d *gitDiffer) lookUpFiltered(ctx context.Context, changes []git.Change) (err error) {
	var paths []string
	for _, change := range changes {
		if d.isFiltered(change) {
			paths = append(paths, change.New.Path)
		}
	}
	d.indexed, err = d.repo.Indexed(ctx, paths)
	return err
}

func (d *gitDiffer) filteredPatch(patch gitPatch, change git.Change) (gitPatch, error) {
	state, err := d.filterStateOf(change)
	switch state {
	case filterChanged:
		d.leftOut.add(omittedFiltered, patch.path)
		return patch.noting("The file changed; git stores it through a filter, so its lines are left out"), err
	case filterUnknown:
		d.leftOut.add(omittedTouched, patch.path)
		patch.mayDiffer = true
	}
	return patch, err
}

func (d *gitDiffer) filterStateOf(change git.Change) (filterState, error) {
	if change.Old.Path != change.New.Path || !change.Old.Exists() || change.Old.Mode() != change.New.Mode() {
		return filterChanged, nil
	}
	stored, err := d.blobs.Read(change.Old)
	if err != nil && !errors.Is(err, git.ErrTooLarge) {
		return filterUnknown, err
	}
	sum, size, err := d.digest(change.New)
	if err != nil {
		return filterUnknown, err
	}
	storedSum := sha256.Sum256(stored)
	isPointer := bytes.HasPrefix(stored, []byte("version https://git-lfs."))
	indexed := d.indexed[change.New.Path]
	switch {
	case stored != nil && bytes.Equal(sum, storedSum[:]): // it was checked out without the filter
		return filterUnchanged, nil
	case isPointer && bytes.Contains(stored, []byte("sha256:"+hex.EncodeToString(sum))):
		return filterUnchanged, nil
	case isPointer, indexed.Hash != change.Old.Hash, indexed.Size != 0 && indexed.Size != uint32(size):
		return filterChanged, nil
	}
	return filterUnknown, nil
}

// digest streams a work tree file, which in LFS may be far too large to hold.
func (d *gitDiffer) digest(side git.Side) (sum []byte, size int64, err error) {
	rel, err := d.inWorkTree(side)
	if err != nil {
		return nil, 0, err
	}
	file, err := d.v.w.openFile(rel)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	hash := sha256.New()
	if size, err = io.Copy(hash, file); err != nil {
		return nil, 0, gate.Unreadable(rel, err)
	}
	return hash.Sum(nil), size, nil
}
