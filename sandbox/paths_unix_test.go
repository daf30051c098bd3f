//go:build unix

package sandbox_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/b3ubot/b3ubot/internal/fault"
)

func TestPipesAreRefusedWithoutBlocking(t *testing.T) {
	d := newDesk(t, layout{"ok.txt": "x", "link": "-> pipe"})
	for _, name := range []string{"pipe", ".gitignore", ".editorconfig"} {
		require.NoError(t, unix.Mkfifo(filepath.Join(d.root, name), 0o600))
	}
	v := d.view()
	for _, path := range []string{"pipe", "link"} {
		d.refusesAll(append(everyRead(v, path), everyWrite(v, path)...), "device, pipe or socket")
	}
	assert.Equal(t, []string{"ok.txt"}, d.list(v))
	assert.Equal(t, []string{"ok.txt"}, d.search(v, "x").Paths)
}

func TestWindowsSpellingsOnUnix(t *testing.T) {
	d := newDesk(t, layout{"src/a.go": "x"})
	v := d.view()
	d.fails(tryWrite(v, `src\a.go`, ""), fault.Usage, "separate folders with /")
	d.fails(failure(v.Expand(t.Context(), []string{`src\a.go`})), fault.Usage, "did you mean src/a.go?")
	d.refusesAll(everyWrite(v, ".env::$DATA"), "secret")
	d.refusesAll(everyWrite(v, "conftest.py. "), "protected")
}

func TestModesSurviveEditsAndMoves(t *testing.T) {
	d := newDesk(t, layout{"run.sh": "a\n"})
	require.NoError(t, os.Chmod(filepath.Join(d.root, "run.sh"), 0o750))
	v := d.view()
	d.write(v, "run.sh", "b\n")
	require.NoError(t, tryMove(v, "run.sh", "bin/run"))
	assert.Equal(t, os.FileMode(0o750), d.changes(v)["bin/run"].AfterMode)
}
