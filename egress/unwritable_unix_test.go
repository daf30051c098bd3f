//go:build unix

package egress_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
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
	home, err := os.MkdirTemp("", "") // the parent of t.TempDir is closed to other users
	require.NoError(t, err)
	defer os.RemoveAll(home)
	require.NoError(t, errors.Join(os.Chmod(home, 0o777), os.Mkdir(filepath.Join(home, "runs"), 0o555)))
	s := serve(t, nil)

	output, err := command("unprivileged", home, s.URL, "a prompt").CombinedOutput()

	if strings.HasPrefix(string(output), errStillRoot.Error()) {
		t.Skipf("%s", output)
	}
	require.Error(t, err)
	assert.Contains(t, string(output), "can't write the trail: write to "+filepath.Join(home, "runs"))
	assert.Empty(t, s.got())
}

var errStillRoot = errors.New("modes don't bind root, and there is no other user")

func init() {
	roles["unprivileged"] = func(args []string) error {
		const nobody = 65534
		if os.Getuid() == 0 && syscall.Setuid(nobody) != nil {
			return errStillRoot
		}
		return playRun(args)
	}
}
