//go:build linux

package confine

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/dev/need"
	"github.com/b3ubot/b3ubot/internal/stopwatch"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/jail"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/mirror"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/toolchain"
)

func open(t *testing.T, opts Options) *Runner {
	opts.Root, opts.Home = t.TempDir(), t.TempDir()
	opts.Getenv = func(name string) string { return map[string]string{"PATH": "/usr/bin:/bin"}[name] }
	opts.IsSecret = func(string, bool) bool { return false }
	r, err := Open(t.Context(), opts)
	if err != nil {
		require.NotContains(t, err.Error(), "self-check failed")
		need.Confinement(t, "%v", err)
	}
	t.Cleanup(func() { assert.NoError(t, r.Close()) })
	return r
}

func TestTheSelfCheckNoticesABreach(t *testing.T) {
	r := open(t, Options{Only: jail.Landlock})
	leaky := toolchain.System(r.toolchainOptions())
	leaky.Paths = append(leaky.Paths, toolchain.Path{Name: r.scratch})
	assert.EqualError(t, r.selfCheck(t.Context(), leaky, r.scratch, true), "the self-check failed: a command could read a file outside")
}

func TestTheSelfCheckTakesNoneOfAStepsTime(t *testing.T) {
	ctx, cancel := stopwatch.WithLimit(t.Context(), time.Hour)
	defer cancel()
	defer stopwatch.Waiting(ctx)()
	deadline, _ := ctx.Deadline()
	leftBefore := time.Until(deadline) // no more than was left

	r := open(t, Options{})
	require.NoError(t, r.choose(ctx))

	now := time.Now()
	deadline, _ = ctx.Deadline()
	assert.GreaterOrEqual(t, deadline.Sub(now), leftBefore)
}

func TestUnusedCachesAreDropped(t *testing.T) {
	home := t.TempDir()
	old, _ := cacheFolder(Options{Home: home}, strings.Repeat("a", 24))
	recent, _ := cacheFolder(Options{Home: home}, strings.Repeat("b", 24))
	foreign, _ := cacheFolder(Options{Home: home}, "notes")
	for _, dir := range []string{old, foreign} {
		require.NoError(t, os.Chtimes(dir, time.Time{}, time.Now().AddDate(0, 0, -31)))
	}
	dropOldCaches(home)
	assert.NoDirExists(t, old)
	assert.DirExists(t, recent)
	assert.DirExists(t, foreign)
}

func TestScratchSpaceMustBePrivate(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(t.TempDir(), link))
	_, err := openScratch(link)
	assert.ErrorContains(t, err, "isn't a folder of this user's alone")
}

var (
	someFiles   = []string{"a", "b", "d/a", "d/b", "d/e/a", "f/a", "f/g/a", "new/a", "new/h/a"}
	someFolders = []string{"d", "d/e", "f", "f/g", "new", "new/h"}
)

// A view is reused from command to command. Whatever was staged and done before,
// it must show and keep what the same script does in a fresh, plain folder.
func TestViewsAgreeWithAPlainFolder(t *testing.T) {
	for name, opts := range map[string]Options{"overlay": {Only: jail.Namespaces}, "scanned": {Only: jail.Landlock}, "watched": {Only: jail.Landlock}} {
		t.Run(name, func(t *testing.T) {
			r := open(t, opts)
			disk := map[string]string{"a": "1", "b": "2", "d/a": "3", "d/b": "4", "d/e/a": "5", "f/a": "6", "f/g/a": "7"}
			write(t, r.opts.Root, disk)
			for i := 0; name == "watched" && i < mirror.WorthWatching; i++ {
				write(t, r.opts.Root, map[string]string{fmt.Sprint("many/", i): ""})
			}
			tree, err := mirror.Walk(t.Context(), r.opts.Root, func(string, bool) (bool, error) { return false, nil })
			require.NoError(t, err)
			random := rand.New(rand.NewPCG(3, 4))
			for range 25 {
				compareOneCommand(t, r, tree, disk, random)
			}
		})
	}
}

func compareOneCommand(t *testing.T, r *Runner, tree *mirror.Tree, disk map[string]string, random *rand.Rand) {
	plain := t.TempDir()
	write(t, plain, disk)
	before, staged := maps.Clone(disk), randomStaged(random)
	for _, file := range staged {
		if apply(before, *file); file.Deleted {
			_ = os.Remove(filepath.Join(plain, file.Path))
		}
	}
	write(t, plain, before)
	script := "find . -name many -prune -o -type f -exec grep -H '' {} + | sort; exec 2>/dev/null; " + randomScript(random, r.kind)
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = plain, []string{"PATH=/usr/bin:/bin", "TMPDIR=" + t.TempDir()}
	want, err := cmd.Output()
	require.NoError(t, err)

	var out bytes.Buffer
	result, err := r.Run(t.Context(), Job{Tree: tree, Staged: staged, Argv: cmd.Args, Dir: ".", Keep: func(string) bool { return true }, Stdout: &out})
	require.NoError(t, err)
	require.Equal(t, string(want), out.String())
	for _, file := range result.Kept {
		apply(before, file)
	}
	require.Equal(t, read(t, plain), before, script)
}

func randomStaged(random *rand.Rand) (staged []*mirror.File) {
	for _, path := range someFiles {
		if n := random.IntN(8); n < 3 {
			staged = append(staged, &mirror.File{Path: path, Data: fmt.Append(nil, "s", n), Mode: 0o644, Deleted: n == 0})
		}
	}
	return staged
}

func randomScript(random *rand.Rand, kind jail.Kind) string {
	actions := []string{
		"printf x > F", "printf y >> F", "rm F", "mv F G", "rm -r D", "rm -r D; mkdir -p D", "mkdir -p D && printf z > D/z", "touch F",
		"test -d D && mv D moved", "test -d d && test -d f && mv d t && mv f d && mv t f", "chmod 700 D", "test -f F && rm F && mkdir F",
	}
	// In any overlay, copy_file_range can miss what was appended through a new hard link.
	if kind == jail.Landlock {
		actions = append(actions, "test -f F && ln F link && printf l >> link; rm link")
	}
	var lines []string
	for range 1 + random.IntN(4) {
		pick := func(from []string) string { return from[random.IntN(len(from))] }
		lines = append(lines, strings.NewReplacer("F", pick(someFiles), "G", pick(someFiles), "D", pick(someFolders)).Replace(pick(actions)))
	}
	return strings.Join(slices.Concat(lines, []string{"true"}), "; ")
}

func apply(files map[string]string, file mirror.File) {
	if files[file.Path] = string(file.Data); file.Deleted {
		delete(files, file.Path)
	}
}

func write(t *testing.T, dir string, files map[string]string) {
	for rel, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, rel)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, rel), []byte(content), 0o644))
	}
}

func read(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(path)
			files[path[len(dir)+1:]] = string(data)
		}
		return err
	}))
	return files
}

func TestWhyThereAreNoNamespaces(t *testing.T) {
	for file, want := range map[[2]string]string{
		{"proc/sys/user/max_user_namespaces", "0\n"}:                     "max_user_namespaces=",
		{"proc/sys/kernel/unprivileged_userns_clone", "0\n"}:             "unprivileged_userns_clone=1",
		{"proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n"}: "AppArmor profile",
		{".dockerenv", ""}: "--security-opt",
		{"proc/sys/kernel/apparmor_restrict_unprivileged_userns", "0\n"}: "allow user namespaces",
	} {
		root := t.TempDir()
		write(t, root, map[string]string{file[0]: file[1]})
		_, remedy := whyNoNamespaces(root)
		assert.Contains(t, remedy, want)
	}
}
