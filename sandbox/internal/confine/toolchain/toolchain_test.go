//go:build linux || darwin

package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// machine is a folder that stands for the root. In its paths and values, @ is that folder.
type machine struct {
	t    *testing.T
	base string
	env  map[string]string
}

// newMachine makes executable files, links ("a -> b") and files with content ("a: text").
func newMachine(t *testing.T, entries ...string) *machine {
	base, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	m := &machine{t, base, map[string]string{"HOME": "@/home"}}
	for _, entry := range append(entries, "@/home/app/a") {
		path, target, isLink := strings.Cut(m.expand(entry), " -> ")
		path, content, _ := strings.Cut(path, ": ")
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if isLink {
			require.NoError(t, os.Symlink(target, path))
		} else {
			require.NoError(t, os.WriteFile(path, []byte(content), 0o755))
		}
	}
	return m
}

func (m *machine) expand(text string) string { return strings.ReplaceAll(text, "@", m.base) }

func (m *machine) discover(readable, closed []string) *Set {
	set := Discover(Options{
		Workspace: m.expand("@/home/app"), Venvs: []string{m.expand("@/home/app/.venv")},
		Getenv:   func(name string) string { return m.expand(m.env[name]) },
		IsSecret: func(name string, _ bool) bool { return name == ".env" || name == ".git" },
	})
	for _, path := range readable {
		assert.True(m.t, set.Allows(m.expand(path)), path)
	}
	for _, path := range closed {
		assert.False(m.t, set.Allows(m.expand(path)), path)
	}
	return set
}

func TestInstallationsOnPath(t *testing.T) {
	m := newMachine(t, "@/opt/a/bin/a", "@/opt/a/lib/x", "@/opt/a/.env", "@/opt/a/etc/npmrc", "@/opt/a/.git/config", "@/opt/a/var/db",
		"@/opt/b/bin/b", "@/opt/b/lib/x", "@/links/b -> ../opt/b/bin/b", "@/links/loop -> loop", "@/team/bin/c", "@/team/notes", "@/lib/x", "@/bin/d")
	m.env["PATH"] = "@/opt/a/bin:@/links:@/team/bin:@/bin:@:@/missing:node_modules/.bin"
	set := m.discover(
		[]string{"@/opt/a/lib/x", "@/opt/b/lib/x", "@/team/bin/c", "@/bin/d"},
		[]string{"@/opt/a/.env", "@/opt/a/etc/npmrc", "@/opt/a/.git/config", "@/opt/a/var/db", "@/team/notes", "@/lib/x", "/etc/shadow", "/etc/ssh", "/etc/ssl/private"},
	)
	assert.Equal(t, m.expand("@/opt/a/bin:@/links:@/team/bin:@/bin:node_modules/.bin"), strings.Join(set.Search, ":"))
	assert.Empty(t, set.Hidden)
}

func TestOnlyKnownFoldersUnderHome(t *testing.T) {
	m := newMachine(t, "@/home/.pyenv/shims/python", "@/home/.pyenv/versions/3/x", "@/home/.cargo/bin/cargo", "@/home/.cargo/credentials.toml",
		"@/home/bin/mine", "@/home/bin/python", "@/home/.local/bin/tool -> ../../src/tool", "@/home/src/tool", "@/home/.m2/settings.xml", "@/home/.m2/repository/x")
	m.env["PATH"], m.env["JAVA_HOME"] = "@/home/.pyenv/shims:@/home/bin:@/home/.local/bin", "@/home/src"
	set := m.discover(
		[]string{"@/home/.pyenv/versions/3/x", "@/home/.cargo/bin/cargo", "@/home/.m2/repository/x"},
		[]string{"@/home/.cargo/credentials.toml", "@/home/bin/mine", "@/home/src/tool", "@/home/.m2/settings.xml"},
	)
	assert.Equal(t, map[string]string{"mine": m.expand("@/home/bin/mine"), "tool": m.expand("@/home/src/tool")}, set.Hidden)
	assert.Equal(t, 1, set.HiddenAt)
	assert.Contains(t, set.HomeLinks, Link{".cargo/bin", m.expand("@/home/.cargo/bin")})
	assert.NotContains(t, set.Env, "JAVA_HOME")
}

func TestGoModuleCache(t *testing.T) {
	m := newMachine(t, "@/home/.config/go/env: GOPATH=@/home/code\nGOPROXY=https://example.com", "@/home/code/pkg/mod/x", "@/home/code/src/x")
	set := m.discover([]string{"@/home/code/pkg/mod/x"}, []string{"@/home/code/src/x", "@/home/.config/go/env"})
	assert.Equal(t, map[string]string{"GOMODCACHE": m.expand("@/home/code/pkg/mod")}, set.Env)
}

func TestAVenvOpensOnlyARealPython(t *testing.T) {
	python := []string{"@/python/bin/python3", "@/python/lib/python3.12/os.py"}
	newMachine(t, append(python, "@/home/app/.venv/bin/python -> @/python/bin/python3")...).discover(python, nil)
	newMachine(t, append(python, "@/home/app/.venv/pyvenv.cfg: home = @/python/bin")...).discover(python, nil)

	private := []string{"@/data/bin/tool", "@/data/lib/x"}
	m := newMachine(t, append(private, "@/home/app/.venv/bin/python -> @/data/bin/tool", "@/home/app/.venv/pyvenv.cfg: home = @/data/bin")...)
	m.env["PATH"], m.env["VIRTUAL_ENV"] = "@/home/app/.venv/bin", "@/home/app/.venv"
	assert.Contains(t, m.discover(nil, private).Hidden, "python")
}
