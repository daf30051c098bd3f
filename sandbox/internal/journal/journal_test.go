package journal

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
)

func TestRefusesWhatChangedSinceItWasRead(t *testing.T) {
	for want, meddle := range map[string]func(b *bench){
		"sub/b has changed":          func(b *bench) { b.put("sub/b", file("One\n")) },
		"a.sh has changed":           func(b *bench) { b.put("a.sh", file("old\n")) },
		"dir/other has appeared":     func(b *bench) { b.put("dir/other", file("")) },
		"sub/new has appeared":       func(b *bench) { b.put("sub/new", link("nowhere")) },
		"sub/b was moved or deleted": func(b *bench) { require.NoError(t, os.Remove(filepath.Join(b.Root, "sub/b"))) },
		"sub has stopped being a folder": func(b *bench) {
			require.NoError(t, os.Rename(filepath.Join(b.Root, "sub"), filepath.Join(b.Root, ".git")))
			b.put("sub", link(".git"))
		},
	} {
		b, pack := newBench(t), everyKind()
		pack.Files = append(pack.Files, saved.File{Path: "sub/new", New: file("new\n")})
		b.lay(pack)
		meddle(b)
		before := b.tree()

		err := b.commit(pack)

		require.ErrorContains(t, err, want)
		assert.Equal(t, fault.Refused, fault.From(err).Kind)
		assert.Equal(t, before, b.tree())
	}
}

func oneFile(b *bench) *saved.Pack {
	pack := &saved.Pack{Files: []saved.File{{Path: "a", Old: file("old"), New: file("new")}}}
	b.lay(pack)
	return pack
}

func TestRefusesAnEditMadeWhileItWrites(t *testing.T) {
	b := newBench(t)
	b.beforeStep = func(step string, _ *os.File) error {
		if step == "sync" {
			b.put("a", file("by hand"))
		}
		return nil
	}
	require.ErrorContains(t, b.commit(oneFile(b)), "a has changed")
	assert.Equal(t, map[string]string{"": "folder", "/a": "644 by hand"}, b.tree())
}

func TestInterruptCountsOnlyBeforeTheFirstRename(t *testing.T) {
	for at, want := range map[string]string{"sync": "644 old", "rename": "644 new"} {
		b := newBench(t)
		ctx, cancel := context.WithCancel(t.Context())
		b.beforeStep = func(step string, _ *os.File) error {
			if step == at {
				cancel()
			}
			return nil
		}
		err := b.Commit(ctx, oneFile(b), saved.Label{Kind: saved.Write})
		cancel()
		assert.Equal(t, at == "sync", err != nil && fault.From(err).Kind == fault.Interrupted)
		assert.Equal(t, map[string]string{"": "folder", "/a": want}, b.tree())
	}
}

func TestNewerJournalIsLeftAlone(t *testing.T) {
	b := newBench(t)
	require.NoError(t, os.MkdirAll(b.pendingDir(), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(b.pendingDir(), "1+write+r+"), []byte(`{"version":2,"files":7}`+"\n"), 0o600))
	require.ErrorContains(t, b.Recover(t.Context()), "newer b3ubot")
	assert.Equal(t, 1, b.pending())
}

func TestManyFilesAreSyncedBeforeAnyRename(t *testing.T) {
	b, pack := newBench(t), &saved.Pack{}
	for i := range manyFiles {
		pack.Files = append(pack.Files, saved.File{Path: saved.Path(fmt.Sprintf("d%d/%d", i%4, i)), Old: file("old"), New: file("new")})
	}
	b.lay(pack)
	before := b.tree()
	b.beforeStep = func(step string, _ *os.File) error {
		assert.NotEqual(t, "rename", step)
		if step == "sync" || step == "sync disk" {
			return os.ErrDeadlineExceeded
		}
		return nil
	}
	require.ErrorIs(t, b.commit(pack), os.ErrDeadlineExceeded)
	require.Equal(t, before, b.tree())

	b.beforeStep = nil
	require.NoError(t, b.commit(pack))
	assert.Len(t, b.tree(), len(before))
	assert.Equal(t, "644 new", b.tree()["/d3/127"])
}

func BenchmarkCommit(b *testing.B) {
	for _, n := range []int{1, 1000, 10000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			w, pack := newBench(b), &saved.Pack{}
			old, changed := file(strings.Repeat("an old line\n", 200)), file(strings.Repeat("a new line\n", 200))
			for i := range n {
				pack.Files = append(pack.Files, saved.File{Path: saved.Path(fmt.Sprintf("src/p%d/f%d.go", i/20, i)), Old: old, New: changed})
			}
			w.lay(pack)
			for b.Loop() {
				require.NoError(b, w.commit(pack))
				pack = pack.Reverse()
			}
		})
	}
}
