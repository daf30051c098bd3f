package gate

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/policy"
)

func newGate(t *testing.T, files ...string) *Gate {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for _, name := range files {
		require.NoError(t, os.MkdirAll(filepath.Join(root, filepath.Dir(name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), nil, 0o644))
	}
	rules, err := policy.Open(root, policy.File{})
	require.NoError(t, err)
	g, err := New(Options{Root: root, Home: t.TempDir(), Policy: rules})
	require.NoError(t, err)
	return g
}

func TestOneFileHasOnePathOnADiskThatIgnoresCase(t *testing.T) {
	g := newGate(t, "Src/ReadMe.md", "Src/E\u0301te\u0301.txt")
	g.folds = true
	for typed, want := range map[string]string{
		"src/README.MD": "Src/ReadMe.md", "SRC/New.txt": "Src/New.txt", "src/\u00e9t\u00e9.txt": "Src/E\u0301te\u0301.txt",
	} {
		target, err := g.Pass(typed, Request{Write: true})
		require.NoError(t, err)
		assert.Equal(t, want, target.Path)
	}
	assert.Equal(t, g.Key("Src/New.txt"), g.Key("src/new.TXT"))
}

func TestNamesThatWindowsWouldAlterAreRefusedThere(t *testing.T) {
	g := newGate(t)
	g.windows = true
	for _, name := range []string{"NUL", "sub/con.txt", "COM1", "lpt².log", "aux .c", "a.txt:stream", "a.", "dir /a", "CONOUT$"} {
		_, err := g.Pass(name, Request{})
		require.ErrorContains(t, err, "Windows", name)
	}
	for _, name := range []string{"console.go", "com10", "com", "null", "a.b/../c", "."} {
		_, err := g.Pass(name, Request{})
		require.NoError(t, err, name)
	}
}

func FuzzPass(f *testing.F) {
	for _, seed := range []string{"a/../.env", "../x", "/etc/passwd", "a//b/.", "GIT~1", "\xff", "~/x"} {
		f.Add(seed)
	}
	root, err := filepath.EvalSymlinks(f.TempDir())
	require.NoError(f, err)
	rules, err := policy.Open(root, policy.File{})
	require.NoError(f, err)
	g, err := New(Options{Root: root, Home: filepath.Join(root, "home"), Policy: rules})
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, typed string) {
		target, err := g.Pass(filepath.Join(root, typed), Request{Write: true})
		if err != nil || target.Path == "." {
			return
		}
		require.True(t, filepath.IsLocal(target.Path), target.Path)
		require.NotRegexp(t, `(?i)(^|/)(\.git|\.env)(/|$)|^home(/|$)`, target.Path)
	})
}
