//go:build linux

package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/dev/need"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/jail"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/mirror"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

type runKind struct {
	name   string
	choice confine.Options
}

var (
	runOverlay  = runKind{"overlay", confine.Options{Only: jail.Namespaces}}
	runCopied   = runKind{"copied", confine.Options{Only: jail.Namespaces, Copied: true}}
	runLandlock = runKind{"landlock", confine.Options{Only: jail.Landlock}}
	// The first version of Landlock leaves the most to the filter.
	runOldLandlock = runKind{"landlock-1", confine.Options{Only: jail.Landlock, MaxABI: 1}}

	runKinds = []runKind{runOverlay, runCopied, runLandlock, runOldLandlock}
)

// runFixture is a workspace, a user's home, b3ubot's home and a folder outside them all.
type runFixture struct {
	t                       testing.TB
	kind                    runKind
	base, root, user, other string
	opts                    Options
	w                       *Workspace
}

// runEach tries a case under each kind with B3UBOT_SLOW_TEST=1, and otherwise under the first that the system offers.
func runEach(t *testing.T, test func(t *testing.T, f *runFixture), kinds ...runKind) {
	if len(kinds) == 0 {
		kinds = runKinds
	}
	var tried bool
	for _, kind := range kinds {
		t.Run(kind.name, func(t *testing.T) {
			if tried {
				runOnlyIfSlow(t)
			}
			defer func() { tried = !t.Skipped() }()
			test(t, runSetUp(t, kind))
		})
	}
}

func runOnlyIfSlow(t *testing.T) {
	if os.Getenv("B3UBOT_SLOW_TEST") != "1" {
		t.Skip("it repeats a case under another kind or user; set B3UBOT_SLOW_TEST=1")
	}
}

func runSetUp(t testing.TB, kind runKind) *runFixture {
	base, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { _ = mirror.Remove(base) })
	f := &runFixture{t: t, kind: kind, base: base, root: base + "/my app, é:1", user: base + "/user", other: base + "/other"}
	f.opts = Options{Home: base + "/b3", RunID: "first"}
	for _, dir := range []string{f.root, f.user, f.other, f.opts.Home} {
		require.NoError(t, os.Mkdir(dir, 0o700))
	}
	if _, err := os.Stat("/usr/bin/find"); err != nil {
		need.Confinement(t, "the commands under test need the usual tools in /usr/bin")
	}
	t.Setenv("HOME", f.user)
	t.Setenv("PATH", "/usr/bin:/bin")
	for _, name := range []string{"GOPATH", "GOMODCACHE", "GOENV", "XDG_CONFIG_HOME", "CARGO_HOME", "RUSTUP_HOME", "PYENV_ROOT", "NVM_DIR", "VIRTUAL_ENV"} {
		t.Setenv(name, "")
	}
	return f
}

// write takes pairs of a path, absolute or in the workspace, and its content. A script becomes executable.
func (f *runFixture) write(pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		path, mode := pairs[i], os.FileMode(0o644)
		if !filepath.IsAbs(path) {
			path = filepath.Join(f.root, path)
		}
		if strings.HasPrefix(pairs[i+1], "#!") {
			mode = 0o755
		}
		require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(f.t, os.WriteFile(path, []byte(pairs[i+1]), mode))
	}
}

func (f *runFixture) config(format string, args ...any) {
	f.write(f.opts.Home+"/config.yaml", fmt.Sprintf(format, args...))
}

// open starts a run, and skips the test where the system doesn't offer its kind.
func (f *runFixture) open() *View {
	if f.w != nil {
		require.NoError(f.t, f.w.Close())
	}
	f.opts.Root = f.root
	w, err := Open(f.opts)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = w.Close() })
	f.w, w.commands.choice = w, f.kind.choice
	if _, err := w.Confinement(f.t.Context()); err != nil {
		require.NotContains(f.t, err.Error(), "self-check failed")
		require.Equal(f.t, fault.Refused, fault.From(err).Kind, err)
		need.Confinement(f.t, "%v", err)
	}
	return w.View()
}

func (f *runFixture) stage(v *View, path, content string) {
	require.NoError(f.t, v.stageRaw(path, stage.State{Exists: true, Data: []byte(content)}))
}

func runLine(script string, args ...string) Command {
	return Command{Argv: append([]string{"sh", "-c", script, "sh"}, args...)}
}

func (f *runFixture) run(v *View, c Command) CommandResult {
	f.t.Helper()
	result, err := f.w.Run(f.t.Context(), v, c)
	require.NoError(f.t, err)
	return result
}

// sh gives the output of a script that must succeed.
func (f *runFixture) sh(v *View, script string, args ...string) string {
	f.t.Helper()
	result := f.run(v, runLine(script, args...))
	require.Zero(f.t, result.ExitCode, result.Output)
	return result.Stdout
}

func (f *runFixture) fails(v *View, script string, args ...string) {
	f.t.Helper()
	result := f.run(v, runLine(script, args...))
	assert.NotZero(f.t, result.ExitCode, "%s %q gave %s", script, args, result.Output)
}

func (f *runFixture) refused(v *View, c Command, kind fault.Kind, text string) {
	f.t.Helper()
	_, err := f.w.Run(f.t.Context(), v, c)
	require.ErrorContains(f.t, err, text)
	assert.Equal(f.t, kind, fault.From(err).Kind, err)
	assert.NotEmpty(f.t, fault.From(err).Hint)
}

// files lists what a command sees, with each file's content.
func (f *runFixture) files(v *View) string {
	return f.sh(v, `find . -type f | LC_ALL=C sort | while read -r name; do printf '%s=%s ' "${name#./}" "$(cat "$name")"; done`)
}

func runStaged(v *View) map[string]string {
	staged := map[string]string{}
	for _, entry := range v.staged() {
		if staged[entry.Path] = string(entry.Data); !entry.Exists {
			staged[entry.Path] = "deleted"
		}
	}
	return staged
}
