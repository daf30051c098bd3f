package git

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Attributes are what .gitattributes says of a file.
type Attributes struct {
	Filtered    bool // git stores what a program makes of it, as with LFS or git-crypt
	Generated   bool // linguist-generated, or -diff
	Handwritten bool // linguist-generated is turned off
}

// Attributes looks up both paths of each change.
func (r *Repo) Attributes(ctx context.Context, changes []Change) (map[string]Attributes, error) {
	return r.attributes(ctx, changes)
}

func (r *Repo) attributes(ctx context.Context, changes []Change, flags ...string) (map[string]Attributes, error) {
	var paths strings.Builder
	for _, change := range changes {
		paths.WriteString(change.New.Path + "\x00")
		if change.Old.Path != change.New.Path {
			paths.WriteString(change.Old.Path + "\x00")
		}
	}
	args := slices.Concat([]string{"check-attr", "-z", "--stdin"}, flags, []string{"filter", "diff", "linguist-generated"})
	out, err := r.git.feed(ctx, paths.String(), args...)
	found := map[string]Attributes{}
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[3:] {
		found[fields[0]] = found[fields[0]].with(fields[1], fields[2])
	}
	return found, err
}

func (a Attributes) with(name, value string) Attributes {
	switch {
	case value == "unspecified":
	case name == "filter":
		a.Filtered = value != "unset"
	case name == "diff":
		a.Generated = value == "unset"
	case value == "unset" || value == "false":
		a.Handwritten = true
	default:
		a.Generated = true
	}
	return a
}

// OnceFiltered picks the paths that have a filter by the old text of a .gitattributes among the changes.
func (r *Repo) OnceFiltered(ctx context.Context, changes []Change) (map[string]bool, error) {
	var entries strings.Builder
	for _, change := range changes {
		if old := change.Old; path.Base(old.Path) == ".gitattributes" && old.Hash != "" {
			fmt.Fprintf(&entries, "%s %s\t%s\x00", old.mode, old.Hash, old.Path)
		}
	}
	if entries.Len() == 0 {
		return nil, nil
	}
	// check-attr reads a commit only since git 2.40, so those files go into an index of their own.
	scratch, err := os.MkdirTemp("", "b3ubot-attributes-")
	if err != nil {
		return nil, noScratch(err)
	}
	defer os.RemoveAll(scratch)
	old := r.withFlags("-c", "core.splitIndex=false").withEnv("GIT_INDEX_FILE=" + filepath.Join(scratch, "index"))
	if _, err := old.git.feed(ctx, entries.String(), "update-index", "-z", "--index-info"); err != nil {
		return nil, err
	}
	attributes, err := old.attributes(ctx, changes, "--cached")
	filtered := map[string]bool{}
	for name, a := range attributes {
		filtered[name] = a.Filtered
	}
	return filtered, err
}
