package nofollow

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNoLinkIsFollowedEvenInsideTheRoot(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "sub"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "sub", "a"), nil, 0o644))
	if err := os.Symlink("sub", filepath.Join(dir, "folder")); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	require.NoError(t, os.Symlink("a", filepath.Join(dir, "sub", "file")))
	root, err := os.OpenRoot(dir)
	require.NoError(t, err)
	defer root.Close()

	file, err := Open(root, "sub/a")
	require.NoError(t, err)
	require.NoError(t, file.Close())
	for _, path := range []string{"folder/a", "sub/file", "sub", "../a", "sub/../../a"} {
		_, err := Open(root, path)
		require.Error(t, err, path)
	}
	_, err = OpenDir(root, "..")
	require.Error(t, err)
}
