package policy_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/policy"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

const own = ".b3ubot/policy.yaml"

func tree(t testing.TB, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}
	return root
}

func open(t testing.TB, root, user string) *policy.Set {
	t.Helper()
	var file policy.File
	require.NoError(t, yamlx.Load("config.yaml", []byte(user), &file))
	set, err := policy.Open(root, file)
	require.NoError(t, err)
	return set
}

// denies checks paths, of which those that end in a slash are folders.
func denies(t *testing.T, set *policy.Set, want bool, paths ...string) {
	t.Helper()
	for _, path := range paths {
		verdict, err := set.Check(strings.TrimSuffix(path, "/"), strings.HasSuffix(path, "/"))
		require.NoError(t, err)
		assert.Equal(t, want, verdict.Deny != nil, path)
	}
}

func TestStoredSample(t *testing.T) {
	sample, err := os.ReadFile("../../testdata/formats/policy/v1/policy.yaml")
	require.NoError(t, err)
	set := open(t, tree(t, map[string]string{own: string(sample)}), "")
	verdict, _ := set.Check("src/a.sql", false)
	assert.Equal(t, "deny: *.sql (.b3ubot/policy.yaml:2)", verdict.Deny.String())
	verdict, _ = set.Check("main.go", false)
	assert.Equal(t, "allow: [src/, docs/, migrations/, research/] (.b3ubot/policy.yaml:3)", verdict.Deny.String())
	verdict, _ = set.Check("migrations/research/1.py", false)
	assert.Nil(t, verdict.Deny)
	assert.Equal(t, []string{"migrations/", "research/"}, []string{verdict.Confirm.Pattern, verdict.LocalOnly.Pattern})
	assert.Nil(t, set.Provider("work"))
	assert.Equal(t, "providers: [work, ollama] (.b3ubot/policy.yaml:5)", set.Provider("openai").String())
	assert.Equal(t, "on_secret: refuse (.b3ubot/policy.yaml:8)", set.Limits().RefuseSecrets.String())
	assert.Equal(t, []string{own}, set.Files())
}

func TestDenyMatchesEverySpelling(t *testing.T) {
	set := open(t, tree(t, map[string]string{own: `deny: [Data/, "*.sql", "!ok.sql", ./top.txt, "#x", "caf\u00e9/", "my files/", "[a-c]?.bin"]`}), "")
	denies(t, set, true, "data/", "DATA/a", "x/data/y/z", "a/B.SQL", "top.txt", "#x", "cafe\u0301/a", "CAF\u00c9/a", "my files/a", "b1.bin")
	denies(t, set, false, "./", "data", "database/a", "ok.sql", "a/top.txt")
}

func TestNamesWithSpacesAndDashesAreOnePattern(t *testing.T) {
	set := open(t, tree(t, map[string]string{own: "deny:\n  - Q1 - Report v1.2 final.pdf\n  - -x\n  - '*.a\\ b'\n  - '**/no'\nconfirm: -y"}), "")
	denies(t, set, true, "Q1 - Report v1.2 final.pdf", "-x", "x.a b", "no")
}

func TestAnAbsolutePathForbidsThatPlace(t *testing.T) {
	root, err := filepath.EvalSymlinks(tree(t, map[string]string{"Mine/x": "", "other/x": ""}))
	require.NoError(t, err)
	user := fmt.Sprintf("deny: ['%[1]s/Mine/', '%[1]s/other/*.sql', '/%[2]s/']", filepath.ToSlash(root), strings.Split(filepath.ToSlash(root), "/")[1])
	denies(t, open(t, root, user), true, "Mine/x", "other/a.sql")
	denies(t, open(t, root, user), false, "other/x", "a.sql")
	denies(t, open(t, filepath.Join(root, "Mine"), user), true, "x")
}

func TestAllow(t *testing.T) {
	set := open(t, tree(t, map[string]string{own: `allow: ["!/src/app/gen/", /src/app/, "docs/**/*.md"]`}), "")
	denies(t, set, false, "./", "src/", "src/app/", "src/app/a/b.go", "docs/", "docs/a/b/", "docs/a/b.md")
	denies(t, set, true, "main.go", "lib/", "src/lib/", "src/a.go", "docs/a.txt", "src/app/gen/", "src/app/gen/a.go")
	denies(t, open(t, tree(t, map[string]string{own: "allow: []"}), ""), true, "a", "a/")
}

func TestOnePolicyNeverLoosensAnother(t *testing.T) {
	root := tree(t, map[string]string{
		own:           "deny: [\"*.sql\"]\nmax_calls: 10\nmax_cost: 1\nproviders: [a, b]\non_secret: refuse\nredact: A+",
		"ws/" + own:   "deny: [\"!*.sql\", \"!*.csv\"]\nallow: [\"*\"]\nmax_calls: 99\nmax_cost: 0.5\nproviders: [b, c]\non_secret: redact",
		"ws/x/" + own: "deny: [\"!*\", /here]\nmax_calls: 5\nproviders: []\nredact: B+",
	})
	set := open(t, filepath.Join(root, "ws"), `deny: ["*.csv"]`)
	assert.Equal(t, "max_calls: 10 (../.b3ubot/policy.yaml:2)", set.Limits().CallsRule.String())
	assert.InDelta(t, 0.5, *set.Limits().MaxCost, 0)
	assert.NotNil(t, set.Limits().RefuseSecrets)
	assert.Equal(t, []bool{false, true, false}, []bool{set.Provider("a") == nil, set.Provider("b") == nil, set.Provider("c") == nil})

	denies(t, set, true, "a.sql", "a.csv", "x/a.sql", "x/a.csv", "x/here")
	denies(t, set, false, "here", "x/y/here")
	assert.Equal(t, 5, set.Limits().MaxCalls, "the policy below counts once it is touched")
	assert.NotNil(t, set.Provider("b"))
	assert.Len(t, set.Limits().Redact, 2)
}

func TestChoosingAnotherWorkspaceOpensNothing(t *testing.T) {
	root := tree(t, map[string]string{own: "deny: [/a/b/key, closed/]", ".git/HEAD": "", "a/b/key": "", "closed/x": "", "mine/x": ""})
	denies(t, open(t, filepath.Join(root, "a"), ""), true, "b/key")
	denies(t, open(t, filepath.Join(root, "closed"), ""), true, "x", "./")
	denies(t, open(t, filepath.Join(root, "mine"), "deny: [mine/]"), true, "x")
}

func TestAPolicyThatCannotWorkStopsTheRun(t *testing.T) {
	for content, message := range map[string]string{
		"denny: [a]": `1:1: unknown key "denny"`, "deny: [*.sql]": "alias", "deny: [a]\ndeny: [b]": "repeated",
		"allow:": "no value", "providers:": "no value", "max_calls: 0": "at least 1", "max_calls: -1": "at least 1",
		"max_cost: -1": "negative", "max_cost: $5": "a number", "on_secret: block": "can't be", "version: 2": "version 2",
		"redact: ['(?=a)']": "1:10: a pattern in redact is not valid", "redact: ['a*']": "empty text",
		"deny:\n  - #x": "empty", "deny: a/, b/": "several", "deny: |\n  a\n  b\n": "several", "deny: [../a]": "leads out", "deny: [~/a]": "leads out",
		`deny: ['a\b']`: "backslash", `deny: ["*.{a,b}"]`: "{a,b}", `deny: ["a["]`: "never closed", "deny: [a//b]": "no path",
		"deny:\n  -a/\n  -b/": "not as a list", "deny:\n  -a/": "not as a list", "deny:\n  a\n  b": "not as a list",
		"deny:\n  - a\n    - b": "not as a list", "redact:\n  -A[0-9]\n  -B[0-9]": "not as a list", "deny: [a\n  b]": "not as a list",
		"deny: [a/ b/]": "several", `deny: ["*.a *.b"]`: "several", "local_only: true": "not a switch", "confirm: Yes": "not a switch",
	} {
		_, err := policy.Open(tree(t, map[string]string{own: content}), policy.File{})
		require.ErrorContains(t, err, message, content)
		assert.Len(t, fault.All(err), 1, content)
		assert.True(t, fault.From(err).Fatal && fault.From(err).Hint != "" && fault.From(err).Kind == fault.Usage, content)
	}
}

func TestABrokenPolicyBelowFailsOnlyItsOwnPaths(t *testing.T) {
	set := open(t, tree(t, map[string]string{own: "deny: [closed/]", "sub/" + own: "denny: a", "closed/" + own: "denny: a"}), "")
	denies(t, set, false, "a", "sub/")
	denies(t, set, true, "closed/a")
	for range 2 {
		_, err := set.Check("sub/deep/a", false)
		assert.ErrorContains(t, err, "sub/.b3ubot/policy.yaml:1:1")
	}
}

func TestANearMissIsNotIgnored(t *testing.T) {
	for _, name := range []string{"policy.yml", "Policy.yaml", "policy.yaml.txt", "policies.yaml", "polcy.yaml", "policy", "policy.json", ".policy.yaml"} {
		_, err := policy.Open(tree(t, map[string]string{".b3ubot/" + name: "deny: [a]"}), policy.File{})
		assert.ErrorContains(t, err, name+": this looks like a policy")
	}
	for _, name := range []string{"policy.yaml.bak", "policy.yaml~", ".policy.yaml.swp", "policy.example.yaml", "policy.md", "recipes.lock", "config.yaml"} {
		assert.Empty(t, open(t, tree(t, map[string]string{".b3ubot/" + name: "deny: [a]"}), "").Files())
	}
	_, err := policy.Open(tree(t, map[string]string{own + "/a": ""}), policy.File{})
	assert.ErrorContains(t, err, "not a regular file")
}

func TestLinks(t *testing.T) {
	linked := func(name, target string) (*policy.Set, error) {
		root := tree(t, map[string]string{"good.yaml": "deny: [a]", "private": "canary: canary"})
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		if err := os.Symlink(target, filepath.Join(root, name)); err != nil {
			t.Skip("this system makes no links:", err)
		}
		return policy.Open(root, policy.File{})
	}
	set, err := linked(own, "../good.yaml")
	require.NoError(t, err)
	denies(t, set, true, "a")
	for _, name := range []string{own, ".b3ubot"} {
		_, err = linked(name, "nowhere")
		assert.ErrorContains(t, err, "leads nowhere")
		assert.NotErrorIs(t, err, fs.ErrNotExist)
	}
	_, err = linked(own, "../private")
	require.Error(t, err)
	assert.NotContains(t, fmt.Sprintf("%#v", *fault.From(err)), "canary")
}

func TestGoroutinesLoadAPolicyOnce(t *testing.T) {
	set := open(t, tree(t, map[string]string{"a/b/" + own: "deny: [x]"}), "")
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			verdict, _ := set.Check(fmt.Sprintf("a/b/%d/x", i), false)
			assert.NotNil(t, verdict.Deny)
			assert.Len(t, set.Files(), 1)
		})
	}
	group.Wait()
}

func BenchmarkCheck(b *testing.B) {
	set := open(b, tree(b, map[string]string{own: "deny: [customer-data/, \"*.sql\"]\nallow: [src/]\nconfirm: [migrations/]"}), "")
	for b.Loop() {
		_, _ = set.Check("src/net/http/server.go", false)
	}
}

func TestBracketsInAPatternMatchThatVeryName(t *testing.T) {
	set := open(t, tree(t, map[string]string{own: `deny: [x, "app/[id]/", "lib/[v]/*.[ch]", "[[...opt]].tsx"]`}), "")
	denies(t, set, true, "app/[id]/page.tsx", "app/i/page.tsx", "lib/[v]/a.c", "p/[[...opt]].tsx")
	denies(t, set, false, "app/[slug]/page.tsx", "lib/[v]/a.go")
	verdict, _ := set.Check("lib/[v]/a.c", false)
	assert.Equal(t, "lib/[v]/*.[ch]", verdict.Deny.Pattern)

	set = open(t, t.TempDir(), `allow: ["/app/[id]/"]`)
	denies(t, set, false, "app/", "app/[id]/", "app/[id]/page.tsx")
	denies(t, set, true, "app/[slug]/page.tsx")
}
