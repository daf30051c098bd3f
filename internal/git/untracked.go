package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// Untracked lists the workspace's files that git neither tracks nor ignores.
// A folder that holds nothing else is one entry, which ends in a slash.
func (r *Repo) Untracked(ctx context.Context) ([]string, error) {
	out, err := r.git.output(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory", "--", cmp.Or(r.prefix, "."))
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}

// Submodules lists the workspace's submodules that are checked out.
func (r *Repo) Submodules(ctx context.Context) ([]string, error) {
	// The listing is streamed, since that of a large index is over the limit for output.
	cmd := r.git.command(ctx, "ls-files", "-z", "--stage", "--", cmp.Or(r.prefix, "."))
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, r.git.failure(ctx, "ls-files", "", err)
	}
	var paths []string
	entries := bufio.NewReader(stdout)
	for {
		entry, err := entries.ReadString(0)
		if err != nil {
			break
		}
		_, path, _ := strings.Cut(strings.TrimSuffix(entry, "\x00"), "\t")
		if strings.HasPrefix(entry, submoduleMode) && Folder(filepath.Join(r.git.Dir, path)) != "" {
			paths = append(paths, path)
		}
	}
	if err := cmd.Wait(); err != nil {
		return nil, r.git.failure(ctx, "ls-files", "", err)
	}
	return slices.Compact(paths), nil // one in conflict is listed for each side
}

// SubmoduleIsDirty reports whether a submodule holds uncommitted work. Git's own
// check isn't used, since it would run the filters in the submodule's config.
func (r *Repo) SubmoduleIsDirty(ctx context.Context, path string) (bool, error) {
	sub, err := Open(ctx, filepath.Join(r.git.Dir, path))
	if err != nil {
		return false, err
	}
	if err := sub.disableFilters(ctx); err != nil {
		return false, err
	}
	status, statusErr := sub.git.output(ctx, "status", "--porcelain", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty")
	nested, listErr := sub.Submodules(ctx)
	if err := errors.Join(statusErr, listErr); err != nil || status != "" {
		return status != "", err
	}
	for _, path := range nested {
		if dirty, err := sub.SubmoduleIsDirty(ctx, path); dirty || err != nil {
			return dirty, err
		}
	}
	return false, nil
}
