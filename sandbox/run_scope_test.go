//go:build linux

package sandbox

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
)

func TestRunCannotReadHiddenFiles(t *testing.T) {
	runEach(t, func(t *testing.T, f *runFixture) {
		f.opts.Home, f.opts.Remote = f.root+"/state", true
		hidden := []string{".env", "sub/id_rsa", ".git/config", "customers/a", "sub/dump.sql", "research/a", "state/kept"}
		for _, path := range hidden {
			f.write(path, "private")
		}
		f.write("sub/a", "1", ".env.example", "2", ".b3ubot/policy.yaml", "{deny: [customers/, '*.sql'], local_only: [research/]}")
		require.NoError(t, os.Link(f.root+"/.env", f.root+"/hard"))
		require.NoError(t, os.Link(f.root+"/customers/a", f.root+"/sub/hard"))
		require.NoError(t, os.Symlink(".env", f.root+"/soft"))
		v := f.open()
		assert.Equal(t, "./.b3ubot/policy.yaml\n./.env.example\n./sub/a\n", f.sh(v, "find . -type f | LC_ALL=C sort"))
		for _, path := range append(hidden, "hard", "sub/hard", "soft") {
			// Split in two, the real path reaches the command as it is.
			f.fails(v, `cat "$3" || cat "$1$2/$3"`, f.root[:2], f.root[2:], path)
		}
	})
}

func TestRunHonoursPermissions(t *testing.T) {
	runEach(t, func(t *testing.T, f *runFixture) {
		f.write("src/a", "1", "src/no", "2", "docs/b", "3", "src/.env", "4")
		require.NoError(t, os.Link(f.root+"/docs/b", f.root+"/src/hard"))
		v := f.open()
		f.stage(v, "docs/new", "5")
		f.stage(v, "src/new", "6")
		narrow := v.Narrow(Permissions{Read: []string{"src", "!src/no"}})
		for range 2 {
			assert.Equal(t, "src/a=1 src/new=6 ", f.files(narrow))
			assert.Equal(t, "docs/b=3 docs/new=5 src/a=1 src/hard=3 src/new=6 src/no=2 ", f.files(v))
		}
	})
}

func TestRunCannotReadOrChangeWhatIsOutside(t *testing.T) {
	runEach(t, func(t *testing.T, f *runFixture) {
		listed := f.base + "/listed/a"
		f.write(f.other+"/a", "private", f.user+"/notes", "private", listed, "shared", "a", "real")
		f.config("commands: {read: [%q]}", f.base+"/listed")
		require.NoError(t, os.Symlink(f.other, f.root+"/out"))
		v := f.open()
		for _, path := range []string{f.other + "/a", "../other/a", "out/a", f.user + "/notes", f.opts.Home + "/config.yaml"} {
			f.fails(v, `cat "$1"`, path)
		}
		f.fails(v, `ls "$1"`, f.other)
		assert.Equal(t, "shared", f.sh(v, `cat "$1"`, listed))

		for _, path := range []string{f.other + "/a", listed, f.root + "/a"} {
			before, err := os.Stat(path)
			require.NoError(t, err)
			f.run(v, runLine(`p=$1$2; ln "$p" linked && echo x >> linked; echo x >> "$p"; chmod 600 "$p"; touch -d 2001-01-01 "$p"; chown "$(id -u)" "$p"
				truncate -s 0 "$p"; echo x > "$p.new"; mv "$p" "$p.new"; rm -f "$p"`, path[:2], path[2:]))
			after, err := os.Stat(path)
			require.NoError(t, err)
			assert.Equal(t, runAttributes(before), runAttributes(after), path)
			assert.NoFileExists(t, path+".new")
		}
	})
}

func TestRunCanChangeAttributesInItsView(t *testing.T) {
	runEach(t, func(t *testing.T, f *runFixture) {
		f.write("dir/a", "1")
		assert.Equal(t, "700 1000\n700 1000\n2000\n", f.sh(f.open(), `set -e; ln -s a dir/l; chmod 700 dir/l; touch -d @1000 dir/a; touch -h -d @2000 dir/l
			chown "$(id -u)" dir/a; cp -a dir "$TMPDIR/copy"; stat -c '%a %Y' dir/a "$TMPDIR/copy/a"; stat -c %Y dir/l`))
	})
}

func TestRunMasksAWorkspaceInsideAReadableFolder(t *testing.T) {
	runEach(t, func(t *testing.T, f *runFixture) {
		f.write(".env", "private", f.other+"/a", "shared", f.base+"/.git/config", "private", f.user+"/notes", "private")
		f.config("commands: {read: [%q]}", f.base)
		v := f.open()
		assert.Equal(t, "shared", f.sh(v, `cat "$1"`, f.other+"/a"))
		for _, path := range []string{f.root + "/.env", f.opts.Home + "/config.yaml", f.base + "/.git/config", f.user + "/notes"} {
			f.fails(v, `cat "$1$2"`, path[:2], path[2:])
		}
	})
}

func TestRunSeesNoKey(t *testing.T) {
	runEach(t, func(t *testing.T, f *runFixture) {
		t.Setenv("WORK_KEY", "dummy-key-value")
		t.Setenv("LISTED", "passed")
		f.config("commands: {env: [LISTED]}")
		holder := runSleeper(t)
		inherited := runInheritable(t, f.other+"/open")
		v := f.open()
		assert.Equal(t, "passed", f.sh(v, `printf %s "$LISTED$WORK_KEY"`))
		f.fails(v, `cat /proc/self/environ /proc/$PPID/environ "/proc/$1/environ" | grep -a dummy-key`, holder)
		f.fails(v, `cat "/proc/$1/cwd/$2" || cat "/proc/$PPID/root/$2"`, holder, f.opts.Home+"/config.yaml")
		f.fails(v, `test -e "/proc/self/fd/$1"`, inherited)
		assert.Equal(t, "CapEff:\t0000000000000000\nNoNewPrivs:\t1\n", f.sh(v, "grep -E '^(CapEff|NoNewPrivs)' /proc/self/status"))
		assert.Equal(t, fmt.Sprintf("%d %d\n", os.Geteuid(), os.Getegid()), f.sh(v, `echo "$(id -u) $(id -g)"`))
	})
}

func TestRunFollowsTheConfigAfterARefresh(t *testing.T) {
	runEach(t, func(t *testing.T, f *runFixture) {
		t.Setenv("LISTED", "passed")
		f.config("commands: {env: [LISTED]}")
		v := f.open()
		assert.Equal(t, "passed", f.sh(v, `printf %s "$LISTED"`))

		f.config("commands: {env: []}")
		_, _, err := v.w.Refresh()
		require.NoError(t, err)
		assert.Empty(t, f.sh(v, `printf %s "$LISTED"`))
	})
}

func TestRunRefusesToPassTheProvidersKey(t *testing.T) {
	f := runSetUp(t, runKind{})
	t.Setenv("WORK_KEY", "dummy-key-value")
	f.config("commands: {env: [WORK_KEY]}")
	w, err := Open(Options{Root: f.root, Home: f.opts.Home, Secrets: []string{"dummy-key-value"}})
	require.NoError(t, err)
	defer w.Close()
	f.w = w
	f.refused(w.View(), runLine("true"), fault.Usage, "WORK_KEY")
}

func TestRunFindsToolchains(t *testing.T) {
	runEach(t, func(t *testing.T, f *runFixture) {
		const script = "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../lib/name\""
		f.write(f.base+"/sdk-1/bin/installed", script, f.base+"/sdk-1/lib/name", "a", f.base+"/sdk-1/.npmrc", "private",
			f.user+"/.nvm/v1/bin/managed", script, f.user+"/.nvm/v1/lib/name", "b", f.user+"/.cargo/credentials.toml", "private",
			f.user+"/.cargo/registry/crate", "c", "tools/local", "#!/bin/sh\nprintf d")
		require.NoError(t, os.Symlink("sdk-1", f.base+"/sdk"))
		t.Setenv("PATH", f.base+"/sdk/bin:"+f.user+"/.nvm/v1/bin:/usr/bin:/bin")
		v := f.open()
		assert.Equal(t, "abcd", f.sh(v, "installed; managed; cat ~/.cargo/registry/crate; tools/local"))
		f.fails(v, `cat "$1" || cat "$2"`, f.base+"/sdk-1/.npmrc", f.user+"/.cargo/credentials.toml")
	})
}

func TestRunRefusesAProgramThatWouldResolveDifferently(t *testing.T) {
	runEach(t, func(t *testing.T, f *runFixture) {
		f.write(f.user+"/bin/uname", "#!/bin/sh\nprintf mine")
		t.Setenv("PATH", f.user+"/bin:/usr/bin:/bin")
		v := f.open()
		f.refused(v, Command{Argv: []string{"uname"}}, fault.Refused, "commands.read")
		f.refused(v, Command{Argv: []string{f.user + "/bin/uname"}}, fault.Refused, "commands.read")
		f.refused(v, runLine("env uname 2>/dev/null || true"), fault.Refused, f.user+"/bin/uname")
		f.sh(v, "true")
		f.config("commands: {read: [~/bin]}")
		assert.Equal(t, "mine", f.sh(f.open(), "uname"))
	})
}

func TestRunSaysWhatPolicyHid(t *testing.T) {
	f := runSetUp(t, runKind{})
	f.write(".b3ubot/policy.yaml", `deny: ["*.sql", Customers/, /notes.md, plan.md]`, ".env", "", ".git/HEAD", "", ".ssh/config", "",
		"a.sql", "", "db/b.sql", "", "Customers/a.txt", "", "notes.md", "", "docs/notes.md", "", "docs/plan.md", "")
	assert.Equal(t, []string{"*.sql", "/notes.md", "customers", "plan.md"}, f.run(f.open(), runLine("true")).Hidden)
}
