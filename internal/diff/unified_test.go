package diff

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func git(t testing.TB, dir string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git isn't installed")
	}
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	cmd.Env = []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir)}
	return cmd
}

func TestUnified(t *testing.T) {
	assert.Equal(t, "diff --git a/é b.txt b/é b.txt\n--- a/é b.txt\t\n+++ b/é b.txt\t\n@@ -1,2 +1,2 @@\n a\n-b\n+b\n\\ No newline at end of file\n",
		Unified(File{Path: "é b.txt", Op: "modify", Old: "a\nb\n", New: "a\nb"}))
	assert.Equal(t, "diff --git \"a/\\342\\200\\256\" \"b/\\342\\200\\256\"\nnew file mode 100644\n", Unified(File{Path: "\u202e", Op: "create"}))
	assert.Empty(t, Unified(File{Path: "a", Op: "modify", OldMode: 0o644, NewMode: 0o600, Old: "x", New: "x"}))
}

var (
	lineSamples = []string{"", "a", "b", "  c ", "\td", "-- x", "++ y", `\ z`, "@@ -1 +1 @@", "diff --git a/x b/x", "Gr\xf6\xdfe", "日本", "x\x1b[2K\ry", "h\x00i\x00"}
	nameSamples = []string{"f%d", "a b %d", " lead%d", "trail%d ", "é%d", "e\u0301%d", `q"%d`, `back\%d`, "tab\t%d", "nl\n%d", "dir/sub %d/f", "-%d", "b/%d b/x", "\u202e%d"}
)

func randomText(rng *rand.Rand, from string) string {
	endings := [][]string{{"\n"}, {"\r\n"}, {"\n", "\r\n"}, {"\r"}, {"\r\x00\n\x00"}}[rng.IntN(5)]
	fresh := func() string { return lineSamples[rng.IntN(len(lineSamples))] + endings[rng.IntN(len(endings))] }
	var out strings.Builder
	for line := range strings.Lines(from) {
		if rng.IntN(12) == 0 {
			out.WriteString(fresh())
		}
		if rng.IntN(12) > 0 {
			out.WriteString(line)
		}
	}
	for n := rng.IntN(4) * rng.IntN(15); from == "" && n > 0; n-- {
		out.WriteString(fresh())
	}
	if rng.IntN(4) == 0 {
		return strings.TrimSuffix(out.String(), "\n")
	}
	return out.String()
}

func randomFile(rng *rand.Rand, n int) File {
	name := func(n int) string { return fmt.Sprintf(nameSamples[rng.IntN(len(nameSamples))], n) }
	modes := []fs.FileMode{0o644, 0o644, 0o644, 0o644, 0o755, fs.ModeSymlink}
	f := File{Path: name(2 * n), Op: []string{"create", "modify", "modify", "delete", "move"}[rng.IntN(5)]}
	f.OldMode, f.NewMode = modes[rng.IntN(len(modes))], modes[rng.IntN(len(modes))]
	f.Old = randomText(rng, "")
	if f.New = f.Old; rng.IntN(4) > 0 {
		f.New = randomText(rng, f.Old)
	}
	if f.OldMode == fs.ModeSymlink {
		f.Old = "target"
	}
	if f.NewMode == fs.ModeSymlink {
		f.New = []string{"target", "other target"}[rng.IntN(2)]
	}
	switch f.Op {
	case "create":
		f.Old, f.OldMode = "", 0
	case "delete":
		f.New, f.NewMode = "", 0
	case "move":
		f.From = name(2*n + 1)
	}
	return f
}

type entry struct{ mode, content string }

func put(t *testing.T, path string, mode fs.FileMode, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	if mode == fs.ModeSymlink {
		require.NoError(t, os.Symlink(content, path))
		return
	}
	require.NoError(t, os.WriteFile(path, []byte(content), mode))
}

func tree(t *testing.T, dir string) map[string]entry {
	entries := map[string]entry{}
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		content, err := os.Readlink(path)
		if info.Mode().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			content = string(data)
		}
		entries[path[len(dir)+1:]] = entry{gitMode(info.Mode()), content}
		return err
	}))
	return entries
}

func TestGitApplyGivesTheNewBytes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix names, modes and links")
	}
	for seed := range uint64(10) {
		rng, dir := rand.New(rand.NewPCG(seed, 4)), t.TempDir()
		var patch strings.Builder
		want := map[string]entry{}
		for n := range 200 {
			f := randomFile(rng, n)
			switch f.Op {
			case "move":
				put(t, filepath.Join(dir, f.From), f.OldMode, f.Old)
			case "modify", "delete":
				put(t, filepath.Join(dir, f.Path), f.OldMode, f.Old)
			}
			if f.Op != "delete" {
				want[f.Path] = entry{gitMode(f.NewMode), f.New}
			}
			patch.WriteString(Unified(f))
		}
		apply := git(t, dir, "apply", "--whitespace=nowarn")
		apply.Stdin = strings.NewReader(patch.String())
		out, err := apply.CombinedOutput()
		require.NoError(t, err, "seed %d: %s", seed, out)
		require.Equal(t, want, tree(t, dir), "seed %d", seed)
	}
}
