package sandbox_test

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

func TestExpand(t *testing.T) {
	d := newDesk(t, layout{
		"a.go": "x", "a_test.go": "x", "src/b.go": "x", "src/b_test.go": "x", "src/deep/c.go": "x", "src/logo.png": "\x00",
		"app/[id]/page.tsx": "x", "app/i/page.tsx": "x", "!odd": "x", "alias": "-> src", "src/same.go": "-> b.go", "doc/a.go": "-> ../a.go",
		".gitignore": "build/\n*.log\n", "build/out.go": "x", "build/sub/x.go": "x", "run.log": "x", "wide.txt": "\xff\xfeh\x00",
	})
	v := d.view()
	for patterns, want := range map[string]string{
		"*.go":                        "a.go a_test.go",
		"src/b.go ./a.go src/../a.go": "src/b.go a.go",
		"src":                         "src/b.go src/b_test.go src/deep/c.go",
		"!*_test.go **/*.go":          "a.go src/b.go src/deep/c.go",
		"src/ !src/deep/ !b.go":       "src/b_test.go src/same.go",
		"a.go .env !.env":             "a.go",
		"src/*/*.go":                  "src/deep/c.go",
		"{src,x}/b.go":                "src/b.go",
		"app/[id]/page.tsx":           "app/[id]/page.tsx",
		"app/[id]/*.tsx":              "app/[id]/page.tsx",
		"!odd wide.txt":               "!odd wide.txt",
		"alias/deep doc":              "alias/deep/c.go doc/a.go",
		"run.log build":               "run.log build/out.go build/sub/x.go",
	} {
		assert.Equal(t, strings.Fields(want), d.expand(v, strings.Fields(patterns)...), patterns)
	}
	assert.Equal(t, []string{"a.go"}, d.expand(v, filepath.Join(d.root, "*.go"), "!"+filepath.Join(d.root, "a_test.go")))
	assert.Empty(t, d.expand(v))

	for patterns, said := range map[string]string{
		"src/bb.go": "did you mean src/b.go", "deep/c.go": "did you mean src/deep/c.go?", "A.GO": "a.go", "scr/*.go": "did you mean src?",
		"*.tsx": "did you mean **/*.tsx?", "*.log": "git ignores", "src/*.png": "1 binary", "src/logo.png": "binary file",
		"!a.go": "leaves no file", "a.go !*.go": "leaves no file", "src/*[": "not a valid glob",
	} {
		if patterns != "A.GO" || failure(v.Read(patterns)) != nil { // this disk may ignore case
			d.fails(failure(v.Expand(t.Context(), strings.Fields(patterns))), fault.Usage, said)
		}
	}
	require.ErrorIs(t, failure(v.Expand(t.Context(), []string{"new.go"})), fs.ErrNotExist)
	require.ErrorIs(t, failure(v.Expand(t.Context(), []string{"app/[id]/[new].tsx"})), fs.ErrNotExist)
	require.NotErrorIs(t, failure(v.Expand(t.Context(), []string{"*.rs"})), fs.ErrNotExist)
}

// countdown is a context that ends after it has been asked some number of times.
type countdown struct {
	context.Context
	cancel func()
	left   chan struct{}
}

func (c countdown) Err() error {
	select {
	case c.left <- struct{}{}:
	default:
		c.cancel()
	}
	return c.Context.Err()
}

func TestExpandingAgainSeesWhatHasChanged(t *testing.T) {
	d := newDesk(t, layout{"gone.txt": "x", "turned.txt": "x", "logo.png": "\x00"})
	v := d.view()
	fork := v.Fork()
	_, err := fork.DeleteFile(t.Context(), sandbox.DeleteFileArgs{Path: "logo.png"})
	require.NoError(t, err)
	d.write(fork, "logo.png", "text")
	require.Equal(t, []string{"gone.txt", "logo.png", "turned.txt"}, d.expand(fork, "."))

	require.NoError(t, os.Remove(filepath.Join(d.root, "gone.txt")))
	d.put(layout{"turned.txt": "\x00"})

	require.ErrorIs(t, failure(v.Expand(t.Context(), []string{"gone.txt"})), fs.ErrNotExist)
	d.fails(failure(v.Expand(t.Context(), []string{"logo.png"})), fault.Usage, "binary file")
	d.fails(failure(v.Read("turned.txt")), fault.Usage, "binary file")
}

func TestBracketsInAGlobMatchThatVeryName(t *testing.T) {
	const page, test, all = "app/[id]/page.tsx", "app/[id]/page.test.tsx", "pages/[...all].tsx"
	d := newDesk(t, layout{page: "x", test: "x", all: "x", "app/[id]/.env": "x"})
	v := d.view()
	assert.Equal(t, []string{page}, d.expand(v, "app", "!app/[id]/*.test.tsx"))
	assert.Equal(t, []string{test, page}, d.expand(v, ".", "![...all].tsx"))
	assert.Equal(t, []string{page}, d.expand(v, "**/[id]/page.tsx"))
	assert.Equal(t, []string{page}, d.expand(v.Narrow(sandbox.Permissions{Read: []string{"*/[id]/*", "!app/[id]/*.test.tsx"}}), "."))

	found, err := v.SearchFiles(t.Context(), sandbox.SearchFilesArgs{Pattern: "x", Glob: "app/[id]/*.test.tsx"})
	require.NoError(t, err)
	assert.Equal(t, []string{test}, found.Paths)
	d.fails(failure(v.Expand(t.Context(), []string{"app/[id]/pag.tsx"})), fault.Usage, "doesn't exist", "did you mean "+page)
	d.fails(failure(v.Expand(t.Context(), []string{"app/[id]/.env"})), fault.Refused, "secret path")
}

func TestAWalkStopsWhenInterrupted(t *testing.T) {
	files, _ := manyFiles(200)
	d := newDesk(t, files)
	v := d.view()
	ctx, cancel := context.WithCancel(t.Context())
	reads := make(chan struct{}, 10)
	require.ErrorIs(t, failure(v.SearchFiles(countdown{ctx, cancel, reads}, sandbox.SearchFilesArgs{Pattern: "old"})), context.Canceled)
	assert.Len(t, reads, 10, "the walk had begun")
	assert.Empty(t, d.events)
	require.ErrorIs(t, failure(v.ListDir(ctx, sandbox.ListDirArgs{})), context.Canceled)
	require.ErrorIs(t, failure(v.Expand(ctx, []string{"."})), context.Canceled)
}

func (d *desk) git(stdin string, args ...string) []string {
	if _, err := exec.LookPath("git"); err != nil {
		d.Skip("git is not installed")
	}
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin = d.root, strings.NewReader(stdin)
	out, err := cmd.Output()
	if noneIgnored := args[0] == "check-ignore" && cmd.ProcessState.ExitCode() == 1; !noneIgnored {
		require.NoError(d, err, args)
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}

func TestIgnoreRulesReachAWorkspaceInsideARepository(t *testing.T) {
	d := newDesk(t, layout{".gitignore": "*.log\n/tmp\n", "sub/.gitignore": "!k.log\n", "sub/k.log": "", "sub/x.log": "", "tmp/a.log": ""})
	d.git("", "init", "-q")
	assert.Equal(t, []string{"sub/x.log"}, d.git("sub/k.log\x00sub/x.log\x00", "check-ignore", "-z", "--stdin"))
	d.opts.Root = filepath.Join(d.root, "sub")
	assert.Equal(t, []string{".gitignore", "k.log"}, d.expand(d.view(), "."))
	d.opts.Root = filepath.Join(d.root, "tmp")
	assert.Equal(t, []string{"a.log"}, d.expand(d.view(), "."), "an ignored folder was named as the workspace")
}

func TestIgnoreRulesComeFromPlainFilesOnDisk(t *testing.T) {
	d := newDesk(t, layout{
		".gitignore": "\ufeff*.log\r\n", "a.log": "", "../rules": "*.txt\n", "sub/.gitignore": "-> ../../rules", "sub/a.txt": "",
		"../user/.config/git/ignore": "*.swp\n", "a.swp": "", "nested/.git/info/exclude": "*.tmp\n", "nested/a.log": "", "nested/a.tmp": "",
		"nested/.git/HEAD": "ref: refs/heads/main\n", "nested/.git/objects/x": "", "nested/.git/refs/x": "", "sub/.git/stray": "",
	})
	v := d.view()
	d.write(v, ".gitignore", "*\n")
	assert.Equal(t, []string{".gitignore", "nested/a.log", "sub/a.txt"}, d.expand(v, "."))
	assert.Equal(t, []string{"sub/a.txt"}, d.expand(v, "sub"))
}

func TestIgnoreRulesInALinkedWorkTreeWithIncludedConfig(t *testing.T) {
	d := newDesk(t, layout{
		"kept.log": "", ".gitignore": "*.LOG\n", "../user/mine": "*.swp\n",
		"../user/.gitconfig": "[user]\nname = t\nemail = t@example.com\n[includeIf \"gitdir:ws/\"]\n\tpath = more\n",
		"../user/more":       "[Core] ExcludesFile = \"~/mine\" # comment\n\tignoreCase\n",
	})
	d.git("", "init", "-q", "--object-format=sha256")
	d.git("", "config", "core.ignorecase", "true")
	d.git("", "add", "-f", ".")
	d.git("", "commit", "-qm", "x")
	d.git("", "worktree", "add", "-q", "../linked")
	d.put(layout{".git/info/exclude": "*.tmp\n", "../linked/a.tmp": "", "../linked/a.swp": "", "../linked/a.log": "", "../linked/a.go": ""})
	d.opts.Root = filepath.Join(d.base, "linked")
	assert.Equal(t, []string{".gitignore", "a.go", "kept.log"}, d.expand(d.view(), "."))
}

func randomRules(r *rand.Rand) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	var rules strings.Builder
	for range r.IntN(5) {
		rules.WriteString(pick("", "", "!") + pick("", "", "", "/", "**/", "a/", "*/", "b/**/") +
			pick("a", "b", "c d", "*.log", "x.*", "[xy].go", "[!x].go", "?.log", "*", "**", `\#z`, "#z", "é*") +
			pick("", "", "", "/", "/*", "/**", " ") + pick("\n", "\n", "\r\n"))
	}
	return rules.String()
}

func randomTree(r *rand.Rand) (files layout, dirs []string) {
	files, dirs = layout{"../user/.config/git/ignore": randomRules(r), ".git/info/exclude": randomRules(r)}, []string{"."}
	for range 7 {
		dirs = append(dirs, path.Join(dirs[r.IntN(len(dirs))], []string{"a", "b", "c d"}[r.IntN(3)]))
	}
	for _, dir := range dirs {
		files[path.Join(dir, ".gitignore")] = randomRules(r)
		for _, name := range []string{"x.log", "x.go", "y.go", "#z", "été"} {
			files[path.Join(dir, name)] = ""
		}
	}
	return files, dirs
}

func TestIgnoreRulesAgreeWithGit(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 1))
			files, dirs := randomTree(r)
			d := newDesk(t, files)
			var all []string
			for name := range files {
				if !strings.HasPrefix(name, "../") && !strings.HasPrefix(name, ".git/") {
					all = append(all, name)
				}
			}
			slices.Sort(all)
			d.git("", "init", "-q", "--template=")
			d.git("", "update-index", "--add", "--index-version", fmt.Sprint(2+2*r.IntN(2)), all[r.IntN(len(all))], all[r.IntN(len(all))])
			d.git("", "add", "-fN", all[r.IntN(len(all))]) // an entry with extended flags
			sub := dirs[r.IntN(len(dirs))]
			ignored := d.git(strings.Join(append(all, sub), "\x00"), "check-ignore", "-z", "--stdin")
			want := slices.DeleteFunc(all, func(name string) bool { return slices.Contains(ignored, name) })

			got, _ := d.view().Expand(t.Context(), []string{"."})
			assert.ElementsMatch(t, want, got)
			if want = within(sub, want); sub != "." && len(want) > 0 {
				d.opts.Root = filepath.Join(d.root, sub)
				assert.ElementsMatch(t, want, d.expand(d.view(), "."), sub)
			}
		})
	}
}

func within(dir string, paths []string) (inside []string) {
	for _, p := range paths {
		if rest, ok := strings.CutPrefix(p, dir+"/"); ok {
			inside = append(inside, rest)
		}
	}
	return inside
}
