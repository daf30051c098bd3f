package git

import (
	"context"
	"io/fs"
	"slices"
	"strings"
)

// Side is a file before or after a change.
type Side struct {
	Path string // from the top of the work tree
	Hash string // "" if the content is only in the work tree
	mode string
}

// Exists is false on the old side of a new file, and the new side of a deleted one.
func (s Side) Exists() bool { return s.mode != "" && s.mode != "000000" }

// IsSubmodule means that Hash is a commit of another repository.
func (s Side) IsSubmodule() bool { return s.mode == submoduleMode }

const submoduleMode = "160000"

// Mode is the side's file mode.
func (s Side) Mode() fs.FileMode {
	switch s.mode {
	case "120000":
		return fs.ModeSymlink | fs.ModePerm
	case "100755":
		return 0o755
	}
	return 0o644
}

// Change is one file that may differ. With a New.Hash of "" git has only seen
// that the file was touched, since finding out would mean writing its index.
type Change struct {
	Old, New   Side
	CopyOf     string // for a new file, the one that it much resembles
	Conflicted bool
}

// Changes compares base's merge base with the work tree, or with the index if
// cached. It covers the whole repository, so that a file moved or copied into the workspace is known for one.
func (r *Repo) Changes(ctx context.Context, base string, cached bool) ([]Change, error) {
	start, err := r.start(ctx, base)
	if err != nil {
		return nil, err
	}
	if err := r.disableFilters(ctx); err != nil {
		return nil, err
	}
	args := []string{"diff-index", "--raw", "-z", "--no-abbrev", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"}
	if cached {
		args = append(args, "--cached", "--ita-invisible-in-index")
	}
	changes, err := r.list(ctx, append(args, "--no-renames", start, "--"))
	if err != nil || !slices.ContainsFunc(changes, r.isNewHere) {
		return changes, err
	}
	// Any file may be the source, changed or not, and -l0 keeps git from giving up on many.
	traced, err := r.list(ctx, append(args, "--find-copies", "--find-copies-harder", "-l0", start, "--"))
	// In its search git hashes work tree files, and then names blobs that it doesn't hold.
	stored := map[string]string{}
	for _, change := range changes {
		stored[change.New.Path] = change.New.Hash
	}
	for i := range traced {
		traced[i].New.Hash = stored[traced[i].New.Path]
	}
	return traced, err
}

func (r *Repo) isNewHere(c Change) bool {
	_, inside := r.Local(c.New.Path)
	return inside && !c.Old.Exists() && c.New.Exists()
}

func (r *Repo) list(ctx context.Context, args []string) ([]Change, error) {
	out, err := r.git.output(ctx, args...)
	var changes []Change
	for fields := strings.Split(out, "\x00"); len(fields) > 2; fields = fields[2:] {
		head := strings.Fields(strings.TrimPrefix(fields[0], ":")) // two modes, two hashes, a status
		change := Change{Old: side(fields[1], head[0], head[2]), New: side(fields[1], head[1], head[3]), Conflicted: head[4] == "U"}
		if status := head[4][0]; status == 'R' || status == 'C' {
			change.New.Path = fields[2]
			fields = fields[1:]
			if status == 'C' {
				change = asCopy(change)
			}
		}
		changes = append(changes, change)
	}
	return changes, err
}

func side(path, mode, hash string) Side {
	if strings.Trim(hash, "0") == "" {
		hash = ""
	}
	return Side{Path: path, Hash: hash, mode: mode}
}

// emptyBlobs are the hashes of an empty file, in SHA-1 and SHA-256 repositories.
var emptyBlobs = []string{"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813"}

// asCopy makes a copy a new file with a source. To git every empty file is a copy of any other.
func asCopy(c Change) Change {
	if !slices.Contains(emptyBlobs, c.Old.Hash) {
		c.CopyOf = c.Old.Path
	}
	c.Old = Side{Path: c.New.Path}
	return c
}

// Unchanged picks the changes whose work tree file is the old blob once git has
// converted it, as a checkout with core.autocrlf or an expanded $Id$ is.
func (r *Repo) Unchanged(ctx context.Context, changes []Change) (map[string]bool, error) {
	same := map[string]bool{}
	for batch := range slices.Chunk(changes, pathsPerCommand) {
		args := []string{"hash-object", "--"}
		for _, change := range batch {
			args = append(args, change.New.Path)
		}
		out, err := r.git.output(ctx, args...)
		if err != nil {
			return nil, err
		}
		for i, hash := range strings.Fields(out) {
			same[batch[i].New.Path] = hash == batch[i].Old.Hash
		}
	}
	return same, nil
}
