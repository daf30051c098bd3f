package sandbox

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// scenario makes up a workspace and changes to it; one seed always gives the same.
type scenario struct {
	*project
	rng *rand.Rand
}

func newScenario(t *testing.T, seed uint64) scenario {
	s := scenario{newProject(t, nil), rand.New(rand.NewPCG(seed, 9))}
	for _, name := range []string{"a", "b c", "d/é.txt", "d/e/f", "g"} {
		s.put(name, s.text(), s.mode())
	}
	require.NoError(t, os.Symlink("a", s.path("link")))
	return s
}

func (s scenario) name() string {
	names := []string{"a", "b c", "d/é.txt", "d/e/f", "g", "link", "new", "n/e/w", "g/under", "q\"uote", "G"}
	if runtime.GOOS == "linux" {
		names = append(names, "latin\xe9")
	}
	return names[s.rng.IntN(len(names))]
}

func (s scenario) mode() fs.FileMode { return []fs.FileMode{0o644, 0o755, 0o600, 0o664}[s.rng.IntN(4)] }

func (s scenario) text() string {
	words := []string{"one", "two", "", "-- x", "++ y", "@@", "\\ No newline", "gr\xf6\xdfe", "x\x1b[2K\ry"}
	endings := [][]string{{"\n"}, {"\r\n"}, {"\n", "\r\n"}}[s.rng.IntN(3)]
	var text strings.Builder
	for range s.rng.IntN(25) {
		text.WriteString(words[s.rng.IntN(len(words))] + endings[s.rng.IntN(len(endings))])
	}
	return text.String() + []string{"", "end"}[s.rng.IntN(2)]
}

// change stages random steps. One that makes no sense, such as moving a missing file, is refused and stages nothing.
func (s scenario) change(w *Workspace) {
	v, ctx := w.View(), s.t.Context()
	for range 3 + s.rng.IntN(10) {
		switch name := s.name(); s.rng.IntN(5) {
		case 0:
			_, _ = v.DeleteFile(ctx, DeleteFileArgs{Path: name})
		case 1:
			_, _ = v.MoveFile(ctx, MoveFileArgs{Path: name, To: s.name()})
		case 2:
			_, _ = v.WriteFile(ctx, WriteFileArgs{Path: name, Content: "one\ntwo\n"})
		default:
			_ = v.stageRaw(name, stage.State{Exists: true, Data: []byte(s.text()), Mode: s.mode()})
		}
	}
}

// asGitSees drops what a patch can't say: folders, and all of a mode but the owner's execute bit.
func asGitSees(tree map[string]string) map[string]string {
	maps.DeleteFunc(tree, func(_, entry string) bool { return entry[0] == 'd' })
	for name, entry := range tree {
		tree[name] = entry[:1] + entry[3:4] + entry[10:]
	}
	return tree
}

func TestDiffThroughGitApplyIsWhatCommitWrites(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	ops := map[string]int{}
	for seed := range uint64(80) {
		ours, theirs := newScenario(t, seed), newScenario(t, seed)
		w := ours.run("r")
		ours.change(w)
		patch := ours.plan(w).Diff()
		for _, c := range ours.commit(w) {
			ops[c.Op]++
		}
		if patch != "" {
			git := exec.Command("git", "apply", "--whitespace=nowarn")
			git.Dir, git.Stdin = theirs.root, strings.NewReader(patch)
			git.Env = []string{"HOME=" + theirs.home, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(theirs.root)}
			out, err := git.CombinedOutput()
			require.NoError(t, err, "seed %d: %s\n%s", seed, out, patch)
		}
		require.Equal(t, asGitSees(theirs.tree()), asGitSees(ours.tree()), "seed %d\n%s", seed, patch)
	}
	require.Len(t, ops, 4, "every kind of change occurs")
}

func TestUndoRestoresEveryByteAndMode(t *testing.T) {
	for seed := range uint64(80) {
		s := newScenario(t, seed)
		before, w := s.tree(), s.run("r", "always", "x\n")
		if s.change(w); seed%2 == 0 {
			require.NoError(t, w.Save(s.plan(w)))
			s.restage("apply", "r", false)
		} else {
			s.commit(w)
			s.change(w)
			s.commit(w)
		}
		after := s.tree()

		s.restage("undo", "r", true)
		require.Equal(t, before, s.tree(), "seed %d", seed)
		if seed%2 == 0 { // two commits can turn a file into a folder, which the gate refuses in one
			s.restage("redo", "undo", true)
			require.Equal(t, after, s.tree(), "seed %d", seed)
		}
	}
}
