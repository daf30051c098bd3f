//go:build unix

package egress_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/egress"
)

// A limit on file size fails a write halfway, as a full disk does, and binds root too.
func TestAFullDiskStopsTheSending(t *testing.T) {
	home, s := t.TempDir(), serve(t, nil)
	args := self("run", home, s.URL, "fits", strings.Repeat("too long ", 5000))
	cmd := exec.Command("/bin/sh", append([]string{"-c", `ulimit -f 16; exec "$@"`, "sh"}, args...)...)
	cmd.Env = []string{}

	output, err := cmd.CombinedOutput()

	require.Error(t, err)
	assert.Contains(t, string(output), "can't write the trail")
	require.Len(t, s.got(), 1)
	assert.EqualValues(t, len(s.got()[0]), query(t, home, egress.Query{})[0].Traffic.Bytes)
	assert.Empty(t, verify(t, home, "").Problems)
}

func TestAReadOnlyFolderOpensNoDoor(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("modes don't bind root")
	}
	home := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(home, "runs"), 0o500))
	_, err := egress.Open(egress.Options{Home: home})
	failed(t, err, "can't write the trail")
}
