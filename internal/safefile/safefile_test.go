package safefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWriteIsPrivateAndReplaces(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	path := filepath.Join(dir, "f")
	require.NoError(t, MkdirAll(dir))
	require.NoError(t, MkdirAll(dir))
	require.NoError(t, Write(path, []byte("one")))
	require.NoError(t, Write(path, []byte("two")))

	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "two", string(data))
	require.Error(t, MkdirAll(path), "a file is in the way")
	if runtime.GOOS == "windows" {
		return
	}
	for name, mode := range map[string]os.FileMode{filepath.Dir(dir): 0o700, dir: 0o700, path: 0o600} {
		info, err := os.Stat(name)
		require.NoError(t, err)
		require.Equal(t, mode, info.Mode().Perm(), name)
	}
}

func TestFailedWriteLeavesTheOldFileAndNoOther(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "f")
	require.NoError(t, Write(path, []byte("old")))
	full := errors.New("disk full")

	err := WriteFrom(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return full
	})

	require.ErrorIs(t, err, full)
	data, _ := os.ReadFile(path)
	require.Equal(t, "old", string(data))
	entries, _ := os.ReadDir(dir)
	require.Len(t, entries, 1)
}
