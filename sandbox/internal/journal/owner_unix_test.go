//go:build unix

package journal

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
)

func TestOwnerIsKept(t *testing.T) {
	b := newBench(t)
	pack := oneFile(b)
	path := filepath.Join(b.Root, "a")
	if os.Chown(path, 1234, 4321) != nil {
		t.Skip("only root can give a file away")
	}

	require.NoError(t, b.commit(pack))

	info, err := os.Stat(path)
	require.NoError(t, err)
	stat := info.Sys().(*syscall.Stat_t)
	assert.Equal(t, [2]uint32{1234, 4321}, [2]uint32{stat.Uid, stat.Gid})
}

func TestUmaskNarrowsOnlyBrandNewFiles(t *testing.T) {
	b := newBench(t)
	pack, fresh := oneFile(b), file("fresh")
	fresh.Umask = true
	pack.Files = append(pack.Files, saved.File{Path: "b", New: fresh})
	defer syscall.Umask(syscall.Umask(0o077))

	require.NoError(t, b.commit(pack))

	assert.Equal(t, map[string]string{"": "folder", "/a": "644 new", "/b": "600 fresh"}, b.tree())
}
