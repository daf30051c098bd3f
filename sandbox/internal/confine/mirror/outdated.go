package mirror

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Outdated reports whether the workspace has gained something that hide names. An
// overlay shows the disk as it is now, and would show that too. It costs a stat for each folder.
func (t *Tree) Outdated(ctx context.Context, hide Hide) (bool, error) {
	added := &Tree{Root: t.Root, hidden: map[string]bool{}}
	for _, n := range t.nodes {
		if !n.mode.IsDir() {
			continue
		}
		dir := filepath.Join(t.Root, n.path)
		if info, err := os.Lstat(dir); err != nil || changeTime(info) == n.changed {
			continue
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			rel := path.Join(n.path, entry.Name())
			if _, known := t.index[rel]; known || t.hidden[rel] {
				continue
			}
			if err := added.visit(ctx, rel, entry, hide); err != nil {
				return false, err
			}
		}
	}
	// A new hard link may be another name for a hidden file.
	return len(added.hidden) > 0 || slices.ContainsFunc(added.nodes, node.hasOtherNames), nil
}
