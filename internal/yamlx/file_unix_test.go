//go:build unix

package yamlx_test

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/yamlx"
)

func TestAPipeIsRefusedWithoutBlocking(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe.yaml")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	_, err := yamlx.ReadFile(pipe, "pipe.yaml")
	require.ErrorContains(t, err, "not a regular file")
}
