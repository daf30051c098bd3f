package sandbox_test

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

// everyRead tries each way of reading a path.
func everyRead(v *sandbox.View, path string) []error {
	ctx := context.Background()
	return []error{
		failure(v.Read(path)), failure(v.Check(path)), failure(v.Expand(ctx, []string{path})),
		failure(v.ReadFile(ctx, sandbox.ReadFileArgs{Path: path})), failure(v.ReadChunks(ctx, sandbox.ReadChunksArgs{Path: path})),
		failure(v.FileInfo(ctx, sandbox.FileInfoArgs{Path: path})), failure(v.ListDir(ctx, sandbox.ListDirArgs{Path: path})),
		failure(v.SearchFiles(ctx, sandbox.SearchFilesArgs{Pattern: ".", RootDir: path})),
	}
}

// everyWrite tries each way of writing through a path.
func everyWrite(v *sandbox.View, path string) []error {
	return []error{failure(v.Writable(path)), tryWrite(v, path, "new"), tryEdit(v, path, "canary", "new")}
}

// everyRename tries what acts on a link itself. The workspace must hold ok.txt.
func everyRename(v *sandbox.View, path string) []error {
	return []error{tryDelete(v, path), tryMove(v, path, "moved"), tryMove(v, "ok.txt", path)}
}

func (d *desk) refusesAll(errs []error, words ...string) {
	d.Helper()
	for _, err := range errs {
		assert.NotContains(d, d.fails(err, fault.Refused, words...), "canary")
	}
}

func TestOutsideIsRefusedTruthfully(t *testing.T) {
	d := newDesk(t, layout{
		"ok.txt": "x", "../out/a": "canary", "../ws2/a": "canary",
		"link": "-> ../out", "file": "-> ../out/a", "dangling": "-> ../out/none", "chain": "-> file", "sub/up": "-> ..",
		"around": "-> link/../ws2/a",
	})
	v := d.view()
	outside := func(rel string) string { return filepath.Join(d.base, rel) }
	for path, resolved := range map[string]string{
		"link/a": "out/a", "../ws2/a": "ws2/a", outside("ws2/a"): "ws2/a", "sub/../../out/a": "out/a", "sub/up/link/a": "out/a", "..": ".",
	} {
		words := []string{"outside the workspace " + d.root, outside(resolved) + ", which exists"}
		d.refusesAll(everyRead(v, path), words...)
		d.refusesAll(everyWrite(v, path), words...)
		d.refusesAll(everyRename(v, path), words...)
	}
	for path, said := range map[string]string{
		"link/new": "doesn't exist", "link/new/deep": "doesn't exist", "dangling": "doesn't exist", "~/notes": "doesn't exist",
		"file": "which exists", "chain": "which exists", "around": outside("ws2/a"),
	} {
		d.refusesAll(append(everyRead(v, path), everyWrite(v, path)...), said)
	}
	d.refusesAll([]error{failure(v.Expand(t.Context(), []string{"../out/*"})), failure(v.Expand(t.Context(), []string{"link/**"}))}, "outside")
	assert.Equal(t, []string{"ok.txt"}, d.expand(v, "."))
	assert.Empty(t, d.search(v, "canary").Matches)
	assert.Empty(t, v.Changed())
	assert.Empty(t, d.reported(sandbox.Read))
}

func TestPathsThatComeBackInsideAreFine(t *testing.T) {
	d := newDesk(t, layout{"b": "text\n", "a": "-> b", "../alias": "-> ws", "back": "-> ../ws/b", "new": "-> sub/made", "..dots": "text\n"})
	d.put(layout{"abs": "-> " + filepath.Join(d.root, "b")})
	v := d.view()
	for _, path := range []string{"a", "abs", "back", "./b", "x/../b", "../ws/b", "../alias/b", filepath.Join(d.root, "b"), filepath.Join(d.base, "alias", "b")} {
		resolved, err := v.Check(path)
		require.NoError(t, err, path)
		assert.Equal(t, "b", resolved, path)
	}
	assert.Equal(t, "text\n", d.read(v, "..dots"))
	require.NoError(t, tryEdit(v, "a", "text", "edited"))
	d.write(v, "new", "through a dangling link")
	assert.Equal(t, []string{"b", "sub/made"}, v.Changed())
}

func TestSecretPathsRevealNothing(t *testing.T) {
	d := newDesk(t, layout{
		"ok.txt": "x", ".env": "canary", "sub/.env.local": "canary", ".git/config": "canary", "tls/server.KEY": "canary",
		"id_ed25519": "canary", "prod.tfstate.backup": "canary", "../user/.ssh/config": "canary", "../home/runs/1.json": "canary",
		"notes": "-> .env", "repo": "-> .git", "sub/.env.prod": "-> ../../canary", "hop": "-> sub/.env.prod",
	})
	v := d.view()
	for _, path := range []string{
		".env", ".ENV", "sub/.env.local", ".env.missing", ".git", ".git/config", ".Git/hooks/pre-commit", "repo/config", "tls/server.KEY",
		"id_ed25519", "prod.tfstate.backup", "a/.aws/credentials", "../user/.ssh/config", "../user/.ssh/none", "../home/runs/1.json",
		".env.", ".env ", ".g\u200cit/config", "GIT~1/config", ".\u017fsh/config", `.git\config`, "sub/.env.prod",
	} {
		if filepath.Separator == '\\' && strings.TrimRight(path, ". ") != path {
			continue // refused earlier, as a name that Windows alters
		}
		errs := append(append(everyRead(v, path), everyWrite(v, path)...), everyRename(v, path)...)
		d.refusesAll(errs, "secret path (rule: ")
		assert.NotContains(t, errs[0].Error(), "exist")
	}
	for _, link := range []string{"notes", "hop"} {
		d.refusesAll(append(everyRead(v, link), everyWrite(v, link)...), "secret path")
	}
	assert.Equal(t, []string{"ok.txt", "sub", "tls"}, d.list(v))
	assert.Empty(t, d.search(v, "canary").Matches)
	assert.NotContains(t, d.fails(failure(v.Expand(t.Context(), []string{".enw"})), fault.Usage), ".env")
}

func TestLookalikesOfSecretsAreReadable(t *testing.T) {
	files := layout{".env.example": "x", ".env.local.sample": "x", "id_rsa.pub": "x", "id_rsa_test.go": "x", "env": "x", "a.key/b": "x", ".github/x": "x"}
	d := newDesk(t, files)
	assert.Len(t, d.expand(d.view(), "."), len(files))
	assert.False(t, sandbox.IsSecret(".env.example"))
	assert.True(t, sandbox.IsSecret("sub/.env"))
}

func TestAFolderReportsWhatItSkipped(t *testing.T) {
	d := newDesk(t, layout{
		"a.go": "x", ".env": "canary", "logo.png": "\x89PNG\x00", "db.sql": "canary", ".git/HEAD": "x",
		".gitignore": ".env\n", "../home/config.yaml": "policy: {deny: ['*.sql']}\n",
	})
	assert.Equal(t, []string{".gitignore", "a.go"}, d.expand(d.view(), "."))
	assert.Equal(t, []sandbox.Event{{Kind: sandbox.Notice, Text: "skipped in .: 1 secret, 1 denied by policy, 1 binary"}}, d.events)
}

func TestHomesInsideTheWorkspaceAreSecret(t *testing.T) {
	d := newDesk(t, layout{"../user/.bashrc": "canary", "../user/.config/app/x": "canary", "../user/app/.prettierrc": "x", "../home/key": "canary", "ok.txt": "x"})
	d.opts.Root = d.base
	v := d.view()
	d.refusesAll(append(everyRead(v, "user/.bashrc"), everyWrite(v, "user/.config/app/x")...), "dotfiles")
	d.refusesAll(append(everyRead(v, "home/key"), everyWrite(v, "HOME/config.yaml")...), "$B3UBOT_HOME")
	assert.Equal(t, []string{"user/app/.prettierrc", "ws/ok.txt"}, d.expand(v, "."))

	d.opts.Root = filepath.Join(d.base, "user", ".config", "app") // chosen on purpose, and doesn't hold the home folder
	assert.Equal(t, "canary", d.read(d.view(), "x"))
}

func TestTheTargetOfAClassedLinkSharesItsClass(t *testing.T) {
	d := newDesk(t, layout{
		".env": "-> conf/dev", "conf/dev": "canary", ".git": "gitdir: ./.bare\n", ".bare/config": "canary",
		"CLAUDE.md": "-> docs/guide.md", "docs/guide.md": "x", ".github": "-> meta", "meta/readme": "x",
	})
	v := d.view()
	d.refusesAll(append(everyRead(v, "conf/dev"), everyWrite(v, ".bare/hooks/pre-commit")...), "secret path")
	assert.Empty(t, d.search(v, "canary").Matches)
	for _, path := range []string{"docs/guide.md", "meta/workflows/ci.yml", "meta/readme"} {
		d.write(v, path, "new")
		assert.Equal(t, path != "meta/readme", d.changes(v)[path].Confirm != "", path)
	}
}

func TestProtectedFilesAreReadButNeverWritten(t *testing.T) {
	d := newDesk(t, layout{"ok.txt": "x", "tests/conftest.py": "canary", "alias": "-> tests/conftest.py"})
	v := d.view()
	assert.Equal(t, "canary", d.read(v, "tests/conftest.py"))
	for _, path := range []string{"tests/conftest.py", "SiteCustomize.py", "lib/x.pth", "usercustomize.py"} {
		d.refusesAll(append(everyWrite(v, path), everyRename(v, path)...), "protected")
	}
	d.refusesAll(everyWrite(v, "alias"), "protected")
}

func TestConfirmClass(t *testing.T) {
	d := newDesk(t, layout{".b3ubot/policy.yaml": "confirm: [migrations/]\n", "sub/ci": "-> ../.github/workflows", "a": "x", ".envrc": "x", "tools": "-> sub"})
	v := d.view()
	for _, path := range []string{".b3ubot/recipes/a.yaml", "sub/ci/x.yml", "web/.GitIgnore", "AGENTS.md", ".vscode/tasks.json", ".mcp.json", "migrations/1"} {
		d.write(v, path, "x")
	}
	require.NoError(t, tryMove(v, "a", ".husky/pre-commit"))
	require.NoError(t, tryMove(v, ".envrc", "plain"))
	require.NoError(t, tryMove(v, "tools", "web/.github"))
	changes := d.changes(v)
	assert.Len(t, changes, 10)
	for path, change := range changes {
		assert.NotEmpty(t, change.Confirm, path)
	}
	assert.Contains(t, changes["migrations/1"].Confirm, "policy.yaml:1")
	d.write(v, "docs/agents.go", "x")
	assert.Empty(t, d.changes(v)["docs/agents.go"].Confirm)
}

func TestPolicyHoldsForEveryWayOfReading(t *testing.T) {
	d := newDesk(t, layout{
		".b3ubot/policy.yaml": "deny: [customers/]\nlocal_only: [research/]\n", "ok.txt": "x",
		"customers/list.txt": "canary", "research/plan.txt": "canary", "shortcut": "-> customers",
	})
	assert.Equal(t, "canary", d.read(d.view(), "research/plan.txt"))
	d.opts.Remote = true
	v := d.view()
	for path, line := range map[string]string{"customers/list.txt": ":1", "Customers/none": ":1", "shortcut/list.txt": ":1", "research/plan.txt": ":2"} {
		d.refusesAll(append(append(everyRead(v, path), everyWrite(v, path)...), everyRename(v, path)...), "policy.yaml"+line)
	}
	assert.Equal(t, []string{".b3ubot", ".b3ubot/policy.yaml", "ok.txt"}, d.list(v))
	assert.Empty(t, d.search(v, "canary").Matches)
	for _, near := range []string{"list.txt", "plan.txt", "lisp.txt"} {
		said := d.fails(failure(v.ReadFile(t.Context(), sandbox.ReadFileArgs{Path: near})), fault.Usage)
		assert.NotRegexp(t, "customers|research", said)
	}
	d.write(v, ".b3ubot/policy.yaml", "{}\n")
	d.refusesAll(everyRead(v, "customers/list.txt"))
}

func TestABrokenPolicyBelowStopsAWalk(t *testing.T) {
	d := newDesk(t, layout{"sub/.b3ubot/policy.yaml": "denny: [x]\n", "sub/x": "canary"})
	err := failure(d.view().Expand(t.Context(), []string{"."}))
	d.fails(err, fault.Usage, "denny")
	assert.True(t, fault.From(err).Fatal)
}

func TestPermissionsOnlyNarrow(t *testing.T) {
	d := newDesk(t, layout{"src/a.go": "x", "src/gen/b.go": "x", "src/c.md": "x", "docs/d.md": "canary", "src/link.go": "-> ../docs/d.md", "ok.txt": "x"})
	v := d.view().Narrow(sandbox.Permissions{Read: []string{"src/**/*.go", "!src/gen"}, Write: []string{"./src/", "docs/*.md"}, Source: "tidy.yaml"})
	assert.Equal(t, []string{"src", "src/a.go"}, d.list(v))
	assert.Equal(t, []string{"src/a.go"}, d.expand(v, "**/*.{go,md}"))
	assert.Empty(t, d.search(v, "canary").Matches)
	wider := v.Narrow(sandbox.Permissions{Read: []string{"**"}}).Fork()
	for _, path := range []string{"docs/d.md", "src/link.go", "src/gen/b.go"} {
		d.refusesAll(everyRead(wider, path), "tidy.yaml may read only")
	}
	d.refusesAll(everyWrite(v, "ok.txt"), "permissions.write")
	d.refusesAll([]error{tryEdit(v, "docs/d.md", "nope", "x"), tryMove(v, "docs/d.md", "src/d.go")}, "permissions.read")
	d.refusesAll(everyWrite(v.Narrow(sandbox.Permissions{Write: []string{}}), "src/a.go"), "may write nothing")
	d.write(v, "src/deep/new.txt", "x")
}

func TestImpossiblePaths(t *testing.T) {
	d := newDesk(t, layout{"loop": "-> loop2", "loop2": "-> loop", "file": "x", "dir/a": "x"})
	v := d.view()
	d.fails(failure(v.Read("loop")), fault.Failed, "loop")
	d.fails(tryWrite(v, "loop/x", ""), fault.Failed, "loop")
	d.fails(tryWrite(v, "file/x", ""), fault.Failed, "file is a file")
	require.ErrorIs(t, failure(v.Read("file/x")), fs.ErrNotExist)
	for _, path := range []string{"", "a\x00b", "dir", "new/", ".", "a\nb", "new/" + strings.Repeat("n", 256)} {
		d.fails(tryWrite(v, path, ""), fault.Usage)
	}
	require.NoError(t, tryDelete(v, "loop"))
	require.NoError(t, tryDelete(v, "file"))
	d.fails(tryWrite(v, "file/x", ""), fault.Failed, "file is a file")
}

func TestNothingIsLearnedThroughALinkThatIsStagedForDeletion(t *testing.T) {
	d := newDesk(t, layout{"repo": "-> .git", ".git/config": "canary", "file": "x", "odd": "-> file/../repo/config"})
	v := d.view()
	d.fails(failure(v.Read("odd")), fault.Failed, "can't open odd")
	require.NoError(t, tryDelete(v, "repo"))
	for _, path := range []string{"repo/config", "repo/none"} {
		require.ErrorIs(t, failure(v.Read(path)), fs.ErrNotExist)
		info, err := v.FileInfo(t.Context(), sandbox.FileInfoArgs{Path: path})
		require.NoError(t, err)
		assert.False(t, info.Exists)
		d.fails(tryWrite(v, path, "x"), fault.Failed, "repo is a file")
	}
}

func TestNamesMatchInEitherUnicodeForm(t *testing.T) {
	const composed, decomposed = "caf\u00e9 menu/r\u00e9sum\u00e9.txt", "cafe\u0301 menu/re\u0301sume\u0301.txt"
	d := newDesk(t, layout{decomposed: "old\n"})
	v := d.view()
	require.NoError(t, tryEdit(v, composed, "old", "new"))
	assert.Equal(t, []string{decomposed}, v.Changed())
	assert.Equal(t, []string{decomposed}, d.expand(v, "**/r\u00e9s*.txt"))
	assert.Equal(t, "new\n", d.read(v.Narrow(sandbox.Permissions{Read: []string{"caf\u00e9 menu"}}), decomposed))
}
