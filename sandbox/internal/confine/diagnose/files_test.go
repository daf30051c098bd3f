package diagnose

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHistoryAboveTheWorkspaceIsNamed(t *testing.T) {
	base := t.TempDir()
	for _, dir := range []string{"main/.git/objects", "main/.git/refs", "main/sub", "linked/sub"} {
		require.NoError(t, os.MkdirAll(filepath.Join(base, dir), 0o700))
	}
	history := filepath.Join(base, "main", ".git")
	require.NoError(t, os.WriteFile(filepath.Join(history, "HEAD"), []byte("ref: refs/heads/main\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(base, "linked", ".git"), []byte("gitdir: "+history+"\n"), 0o600))

	for _, top := range []string{"main", "linked"} {
		cause := Find(Failure{Root: filepath.Join(base, top, "sub"), ExitCode: 128, Output: "fatal: not a git repository"})
		require.NotNil(t, cause, top)
		assert.Equal(t, "git's history is outside the workspace, in "+history, cause.Reason)
	}
}
