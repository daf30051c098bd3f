package journal

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
)

// bench is a workspace and home, with what recovery has said.
type bench struct {
	Journal
	tb   testing.TB
	said []string
}

func newBench(tb testing.TB) *bench {
	if runtime.GOOS == "windows" {
		tb.Skip("uses Unix modes and symlinks")
	}
	b := &bench{tb: tb}
	b.Journal = Journal{Home: tb.TempDir(), Root: tb.TempDir(), Notify: func(line string) { b.said = append(b.said, line) }}
	return b
}

func file(text string) *saved.Content { return saved.NewContent([]byte(text), 0o644) }

func link(target string) *saved.Content {
	return saved.NewContent([]byte(target), fs.ModeSymlink|fs.ModePerm)
}

// everyKind has each sort of change that a commit can make.
func everyKind() *saved.Pack {
	return &saved.Pack{Files: []saved.File{
		{Path: "Case", Old: file("case\n")},
		{Path: "a.sh", Old: saved.NewContent([]byte("old\n"), 0o755), New: saved.NewContent([]byte("new\n"), 0o755)},
		{Path: "case", From: "Case", New: file("case\n")},
		{Path: "dir", New: file("now a file\n")},
		{Path: "dir/inner", Old: file("inner\n")},
		{Path: "flat", Old: file("flat\n")},
		{Path: "flat/deep/x", New: file("x\n")},
		{Path: "link", Old: link("a.sh"), New: link("case")},
		{Path: "shortcut", Old: link("sub")},
		{Path: "shortcut/b", New: file("one\n")},
		{Path: "sub/b", Old: file("one\n"), New: file("two\n")},
	}}
}

// lay puts the old contents of a pack in the workspace.
func (b *bench) lay(pack *saved.Pack) {
	for _, f := range pack.Files {
		if f.Old != nil {
			b.put(string(f.Path), f.Old)
		}
	}
}

func (b *bench) put(name string, c *saved.Content) {
	path := filepath.Join(b.Root, name)
	require.NoError(b.tb, os.MkdirAll(filepath.Dir(path), 0o755))
	if c.Mode&fs.ModeSymlink != 0 {
		require.NoError(b.tb, os.Symlink(string(c.Data), path))
		return
	}
	require.NoError(b.tb, os.WriteFile(path, c.Data, 0o600))
	require.NoError(b.tb, os.Chmod(path, c.Mode))
}

func (b *bench) commit(pack *saved.Pack) error {
	return b.Commit(context.Background(), pack, saved.Label{Kind: saved.Write, Run: "r"})
}

// tree describes everything in the workspace, stray files and folders too.
func (b *bench) tree() map[string]string {
	tree := map[string]string{}
	require.NoError(b.tb, filepath.Walk(b.Root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		name := path[len(b.Root):]
		switch {
		case info.IsDir():
			tree[name] = "folder"
		case info.Mode().IsRegular():
			data, readErr := os.ReadFile(path)
			tree[name], err = fmt.Sprintf("%o %s", info.Mode().Perm(), data), readErr
		default:
			tree[name], err = os.Readlink(path)
		}
		return err
	}))
	return tree
}

func (b *bench) pending() int {
	entries, _ := os.ReadDir(b.pendingDir())
	return len(entries)
}

func (b *bench) canUndo() bool {
	history, err := saved.Open(b.Home, b.Root).History()
	require.NoError(b.tb, err)
	return history.State("r").Written
}

// outcomes gives the two trees that everyKind may leave.
func outcomes(tb testing.TB) (before, after map[string]string) {
	old, changed := newBench(tb), newBench(tb)
	old.lay(everyKind())
	changed.lay(everyKind().Reverse())
	return old.tree(), changed.tree()
}
