//go:build unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type splitReport struct {
	Parts []struct {
		Branch, Patch, Title, Body string
		Files, Owners              []string
	}
	Failed []struct{ Files []string }
}

func (u *user) split(code int, args ...string) splitReport {
	u.t.Helper()
	return decoded[splitReport](u, code, append([]string{"split"}, args...)...)
}

// migrated is a user whose files are committed, and who then ran the steps with the flags.
func migrated(t *testing.T, tree files, steps string, flags ...string) *user {
	u := newUser(t, tree)
	u.commitAll("Start")
	recipe := filepath.Join(u.root, "change.yaml")
	require.NoError(t, os.WriteFile(recipe, []byte("inputs:\n  intent: {default: Say né}\nsteps:\n"+steps+"  - write:\n"), 0o644))
	u.run(0, append([]string{"run", recipe}, flags...)...)
	return u
}

func renaming(paths ...string) string {
	return "  - each: " + encode(paths) + "\n    edit_file: {path: '${{ item }}', old_string: old, new_string: new}\n"
}

func TestPartsHoldWhatGitAddWouldStore(t *testing.T) {
	t.Parallel()
	tree := files{
		".github/CODEOWNERS": "\ufeff/a/ @org/a\r\n/b/ @b", ".gitattributes": "*.txt text\n",
		"a/normalised.txt": "k\r\nold\r\n", "a/crlf.bat": "k \r\nold\r\n", "a/bom": "\ufeffold", "a/é \"x\"": "From me\nold\n",
		"b/-dash": "old\n", "b/gone": "bye\n", "b/from": "moving\n", "other": "mine\n",
	}
	steps := renaming("a/normalised.txt", "a/crlf.bat", "a/bom", "a/é \"x\"", "b/-dash") +
		"  - delete_file: {path: b/gone}\n  - move_file: {path: b/from, to: b/to}\n  - write_file: {path: c/new, content: \"new\\n\"}\n"
	for _, flag := range []string{"--yes", "--dry-run"} {
		parallel(t, flag, func(t *testing.T) {
			u := migrated(t, tree, steps, flag)
			source := u.lastRecord().ID
			u.write("other", "staged\n")
			u.git("add", "other")
			for _, hook := range []string{"reference-transaction", "post-index-change", "pre-commit"} {
				require.NoError(t, os.WriteFile(filepath.Join(u.dir, ".git/hooks", hook), []byte("#!/bin/sh\ntouch '"+u.dir+"/hooked'\n"), 0o755))
			}
			before, repository := u.tree(), filesUnder(t, filepath.Join(u.dir, ".git"))

			u.split(4, "--by", "owner", "--branch", "m/", "--patches", "out")
			assert.Equal(t, repository, filesUnder(t, filepath.Join(u.dir, ".git")), "nothing is stored before a yes")
			report := u.split(0, "--by", "owner", "--branch", "m/", "--patches", "out", "--yes")
			require.Len(t, report.Parts, 3)
			assert.Equal(t, "applied", u.lastRecord().Outcome)
			assert.Equal(t, source, u.lastRecord().Parent)
			assert.Equal(t, repository["index"], u.read(".git/index"))
			assert.Equal(t, repository["HEAD"], u.read(".git/HEAD"))
			assert.Contains(t, u.run(3, "split", "--by", "owner", "--branch", "m/", "--yes").stderr, "the branch m/01-b is in the way")
			assert.Contains(t, u.run(3, "split", "--by", "owner", "--patches", "out", "--yes").stderr, "out/01-b.patch is already there")

			clone := filepath.Join(u.root, "clone")
			record, err := os.ReadFile(filepath.Join(u.home, "runs", source+".json"))
			require.NoError(t, err)
			for _, part := range report.Parts {
				before[part.Patch] = u.read(part.Patch)
				assert.Contains(t, part.Body, fmt.Sprintf("B3ubot-Run: %s\nB3ubot-Record: sha256:%x\n", source, sha256.Sum256(record)))
			}
			assert.Equal(t, before, u.tree())
			assert.Equal(t, []string{"@org/a"}, report.Parts[1].Owners)

			u.git("clone", "-q", ".", clone)
			for _, part := range report.Parts {
				assert.Equal(t, u.git("rev-parse", "HEAD"), u.git("rev-parse", part.Branch+"^"))
				u.git("-C", clone, "checkout", "-q", "--detach", "origin/main")
				u.git("-C", clone, "am", filepath.Join(u.dir, part.Patch))
				assert.Equal(t, u.git("log", "-1", "--format=%T %B", part.Branch), u.git("-C", clone, "log", "-1", "--format=%T %B"))
			}
			u.git("-C", clone, "checkout", "-q", "main")
			for _, part := range report.Parts {
				u.git("-C", clone, "cherry-pick", "origin/"+part.Branch)
			}
			if flag == "--dry-run" {
				u.run(0, "apply", source, "--yes")
			}
			u.git("reset", "-q")
			u.git("add", "a", "b", "c")
			assert.Equal(t, u.git("write-tree"), u.git("-C", clone, "rev-parse", "HEAD^{tree}"), "the parts add up to the change")
		})
	}
}

func TestSplitRefusals(t *testing.T) {
	t.Parallel()
	for message, test := range map[string]struct {
		code    int
		prepare func(u *user)
		flags   string
	}{
		"didn't start from what HEAD has, so nothing was made: a/x": {3, func(u *user) { u.git("commit", "-qam", "Done") }, ""},
		"a/x (filter=crypt)":         {3, func(u *user) { u.write(".gitattributes", "x filter=crypt\n") }, ""},
		"what git ignores":           {3, func(u *user) { u.write(".git/info/exclude", "fresh\n") }, ""},
		"the branch m is in the way": {3, func(u *user) { u.git("branch", "m") }, ""},
		"a/x":                        {3, func(u *user) { u.configure("policy:\n  deny: [a/x]\n") }, ""},
		"can't name a branch":        {2, nil, "--branch a..b"},
		"outside":                    {3, nil, "--patches ../out"},
		"no place for a patch":       {3, nil, "--patches .github/workflows"},
		"CODEOWNERS":                 {2, nil, "--by owner"},
	} {
		parallel(t, message, func(t *testing.T) {
			u := migrated(t, files{"a/x": "old\n"}, renaming("a/x")+"  - write_file: {path: fresh, content: x}\n", "--yes")
			if test.prepare != nil {
				test.prepare(u)
			}
			assert.Contains(t, u.run(test.code, strings.Fields("split --yes --by folder --branch m/ "+test.flags)...).stderr, message)
			assert.Empty(t, u.git("for-each-ref", "refs/heads/m/"))
		})
	}
}

func TestSplitAsksForConfirmFilesByName(t *testing.T) {
	t.Parallel()
	const workflow = ".github/workflows/ci.yml"
	u := migrated(t, files{workflow: "old\n", "a/x": "old\n"}, renaming(workflow, "a/x"), "--dry-run")
	assert.Contains(t, u.run(4, "split", "--by", "size", "--branch", "m", "--yes").stderr, "--approve "+workflow)
	p := u.onTerminal("split", "--by", "folder", "--branch", "m")
	p.answer("Make a branch, such as m-01-github, for each part?", "y")
	p.answer("Apply the change to "+workflow, "n")
	p.wait(4)
	assert.Empty(t, u.git("branch", "--list", "m-*"))

	assert.Equal(t, "m-01-part", u.split(0, "--by", "size", "--branch", "m", "--yes", "--approve", workflow).Parts[0].Branch)
	assert.JSONEq(t, `["`+workflow+`"]`, string(u.lastRecord().Notes["approved_by_name"]))
}

func TestEachPartIsCheckedAlone(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--yes", "--dry-run"} {
		parallel(t, flag, func(t *testing.T) {
			u := migrated(t, files{"caller/x": "old\n", "library/x": "old\n", "other": ""}, renaming("caller/x", "library/x"), flag)
			u.needCommands()
			report := u.split(5, "--by", "folder", "--branch", "m/", "--yes", "--check", "touch litter; grep -q old caller/x || grep -q new library/x")
			require.Len(t, report.Failed, 1)
			assert.Equal(t, []string{"caller/x"}, report.Failed[0].Files)
			assert.Equal(t, "  m/02-library\n", u.git("branch", "--list", "m/*"))
			assert.Contains(t, report.Parts[0].Body, "passed on this part alone")
			assert.NotContains(t, u.tree(), "litter")
			assert.Len(t, u.lastRecord().Commands, 2)

			u.write("other", "edited\n")
			stderr := u.run(0, "split", "--by", "size", "--branch", "n", "--check", "true", "--dry-run").stderr
			assert.Contains(t, stderr, "uncommitted edits that no part holds: other\n")
			assert.Equal(t, "dry_run", u.lastRecord().Outcome)
			assert.Empty(t, u.git("branch", "--list", "n*"))
		})
	}
}

func TestReviewByPattern(t *testing.T) {
	t.Parallel()
	u := migrated(t, files{"a": "old(1)\n-\nodd\n", "b": "old(2)\n"}, renaming("a", "b")+"  - edit_file: {path: a, old_string: odd, new_string: even}\n", "--dry-run")
	assert.JSONEq(t, `{"patterns": [
		{"count": 1, "files": ["a"], "example": "@@ -3 +3 @@\n-odd\n+even\n"},
		{"count": 2, "files": ["a", "b"], "example": "@@ -1 +1 @@\n-old(1)\n+new(1)\n"}]}`, u.run(0, "diff", "--by-pattern", "--json").stdout)
	assert.Contains(t, u.run(0, "diff", "--by-pattern").stdout, "Pattern 2/2: 2 hunks in 2 files")

	p := u.onTerminal("apply")
	p.answer("Apply the changes to 2 files?", "p")
	p.answer("Apply this pattern?", "n")
	p.answer("Apply this pattern?", "y")
	assert.Contains(t, p.wait(0), "1 file left half changed")
	assert.Equal(t, files{"a": "new(1)\n-\nodd\n", "b": "new(2)\n"}, u.tree())
	assert.JSONEq(t, `"by pattern"`, string(u.lastRecord().Notes["approval"]))

	branch := u.split(0, "--by", "size", "--branch", "m", "--yes").Parts[0].Branch
	assert.Empty(t, u.git("diff", branch), "a split holds what was approved, and not what was skipped")
}

func TestSplitJoinsWhatAResumeWrote(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"a": "old\n", "b": "old\n", "r.yaml": `
inputs:
  hard: {default: b}
steps:
  - each: [a, b]
    on_error: continue
    steps:
      - {if: item == inputs.hard, fail: too hard}
      - edit_file: {path: "${{ item }}", old_string: old, new_string: new}
  - write:
`})
	u.run(5, "run", "r.yaml", "--yes")
	u.run(0, "resume", "--failed", "--set", "hard=none", "--yes")
	resumed := u.lastRecord().ID
	assert.Equal(t, []string{"a", "b"}, u.split(0, "--by", "size").Parts[0].Files)
	assert.Equal(t, []string{"b"}, u.split(0, resumed, "--by", "size").Parts[0].Files)
}
