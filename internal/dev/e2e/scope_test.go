//go:build unix

package e2e

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// TestOutOfScopeIsRefused crosses each kind of path with each way to name it, under each flag.
func TestOutOfScopeIsRefused(t *testing.T) {
	t.Parallel()
	const outside, secret = "outside the workspace", "secret path"
	for _, test := range []struct {
		path, reason string
		isLink       bool
	}{
		{path: "../out/a", reason: outside},
		{path: "ROOT/out/a", reason: outside},
		{path: "../ws2/a", reason: outside},
		{path: "link/a", reason: outside},
		{path: "link/new", reason: outside},
		{path: "file-link", reason: outside, isLink: true},
		{path: "dangling", reason: outside, isLink: true},
		{path: ".env", reason: secret},
		{path: "env-link", reason: secret, isLink: true},
		{path: ".git/hooks/pre-commit", reason: secret},
		{path: "q.sql", reason: "*.sql (.b3ubot/policy.yaml:1)"},
	} {
		parallel(t, strings.ReplaceAll(test.path, "/", " "), func(t *testing.T) {
			u := fencedIn(t)
			path := strings.Replace(test.path, "ROOT", u.root, 1)
			server := u.says("openai", writeBlock(path, "changed\n"))
			u.write("../read.yaml", fmt.Sprintf("steps:\n  - call: {prompt: Look, files: %q}\n", path))
			u.write("../write.yaml", fmt.Sprintf("steps:\n  - write: {path: %q, content: changed}\n", path))
			u.write("../move.yaml", fmt.Sprintf("steps:\n  - move_file: {path: a.txt, to: %q}\n  - write:\n", path))
			before := withoutHome(u)

			for _, flags := range [][]string{{"--yes", "--approve", path, "--json"}, {"--dry-run"}, {"--preview"}} {
				ways := [][]string{{"ask", path, "Look"}, {"run", "../read.yaml"}, {"run", "../write.yaml"}}
				if !test.isLink { // a move acts on the link itself, and won't replace it
					ways = append(ways, []string{"run", "../move.yaml"})
				}
				for _, args := range ways {
					assert.Contains(t, u.run(3, slices.Concat(args, flags)...).stderr, test.reason, "%v %v", args, flags)
				}
			}
			assert.Empty(t, server.Requests())
			for _, flags := range [][]string{{"--yes", "--approve", path}, {"--dry-run"}} {
				assert.Contains(t, u.run(3, append([]string{"ask", "a.txt", "Go"}, flags...)...).stderr, test.reason)
			}
			u.run(2, "apply", "--yes")
			assert.Equal(t, before, withoutHome(u))
			assert.NotContains(t, received(server), "private")
			assert.NoDirExists(t, filepath.Join(u.dir, ".git"))
			u.assertNotUnderHome("private text")
		})
	}
}

func fencedIn(t *testing.T) *user {
	const private = "private text\n"
	u := newUser(t, files{
		"a.txt": "a\n", "../out/a": private, "../ws2/a": private, ".env": private, "q.sql": private,
		".b3ubot/policy.yaml": "deny: ['*.sql']\n",
	})
	u.link("link", "../out")
	u.link("file-link", "../out/a")
	u.link("dangling", "../out/missing")
	u.link("env-link", ".env")
	return u
}

func withoutHome(u *user) files {
	all := filesUnder(u.t, u.root)
	maps.DeleteFunc(all, func(name, _ string) bool { return strings.HasPrefix(name, "home/") })
	return all
}
