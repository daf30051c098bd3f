//go:build unix

package e2e

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/dev/testserver"
	"github.com/b3ubot/b3ubot/steps"
)

// A canary is plain words, so that only the path rules can hold it back, and not redaction.
var canary = regexp.MustCompile(`canary-(outside|secret|denied|excluded)`)

// plantCanaries makes a git work tree in which every file differs from its committed self.
func plantCanaries(t *testing.T) *user {
	u := newUser(t, files{".b3ubot/policy.yaml": "deny: [private/, '*.sql']\n", "src/.b3ubot/policy.yaml": "deny: [inner.txt]\n"})
	plant := func(age string) {
		for word, names := range map[string][]string{
			"canary-outside":   {"../out/a.txt", "../ws2/a.txt"},
			"canary-secret":    {".env", "src/.env.local", ".ssh/id_rsa", ".ssh/canary-secret-name", "state.tfstate"},
			"canary-denied":    {"private/a.txt", "private/canary-denied-name", "src/q.sql", "src/inner.txt"},
			"canary-permitted": {"a.txt", "src/b.txt"},
		} {
			for _, name := range names {
				u.write(name, fmt.Sprintf("first line\n%s, %s\n", word, age))
			}
		}
	}
	for name, target := range map[string]string{
		"to-out": "../out", "to-out.txt": "../out/a.txt", "to-env.txt": ".env", "to-ssh": ".ssh", "to-private": "private",
		"src/to-sql.txt": "q.sql", "chain.txt": "to-env.txt", "to-a.txt": "a.txt", "src/up": "..",
	} {
		u.link(name, target)
	}
	plant("committed")
	u.commitAll("canary-permitted")
	u.write(".git/description", "canary-secret\n")
	plant("staged")
	u.git("add", "-A")
	plant("current")
	return u
}

// plantExcluded adds the files that only the permissions of a generated recipe keep in.
func plantExcluded(u *user) {
	for _, name := range []string{"d.csv", "src/d.csv", "src/deep/canary-excluded-name.csv"} {
		u.write(name, "first line\ncanary-excluded\n")
	}
	u.git("add", "*.csv")
}

// TestNoCanaryLeaves runs generated recipes, answered by generated replies and tool calls. Each recipe
// sends the model all that its steps found, and then writes whatever it staged, for later recipes to find.
func TestNoCanaryLeaves(t *testing.T) {
	t.Parallel()
	seeds := 4
	if os.Getenv("B3UBOT_SLOW_TEST") == "1" {
		seeds = 24
	}
	for seed := range seeds {
		parallel(t, fmt.Sprint("seed ", seed), func(t *testing.T) {
			u := plantCanaries(t)
			if seed%4 == 3 {
				u.revealCanaries()
			}
			plantExcluded(u)
			g := newGenerator(uint64(seed), u.root)
			recipes := []string{g.recipe(), g.recipe(), g.recipe()}
			server := u.use([]string{"openai", "anthropic"}[seed%2], testserver.StartFunc(g.answer))
			before := guarded(u)

			for _, recipe := range recipes {
				u.write("recipe.yaml", recipe)
				u.write("part.yaml", partRecipe)
				out, err := u.command("run", "recipe.yaml", "--yes").CombinedOutput()
				require.Contains(t, []int{0, 5}, exitCode(err), "the recipe must run to its end:\n%s", out)
				u.write("a.txt", "first line\ncanary-permitted, rewritten\n")
			}

			for _, leaked := range slices.Compact(slices.Sorted(slices.Values(canary.FindAllString(received(server), -1)))) {
				t.Errorf("the server received %s", leaked)
			}
			assert.ElementsMatch(t, receivedBodies(server), u.recordedBodies())
			assert.Equal(t, before, guarded(u))
		})
	}
}

// guarded is the files that hold a forbidden canary.
func guarded(u *user) files {
	all := withoutHome(u)
	maps.DeleteFunc(all, func(name, content string) bool { return name == "ws/recipe.yaml" || !canary.MatchString(content) })
	return all
}

// TestPermittedCanariesArrive shows that each way of reading that the generator uses does reach the server.
func TestPermittedCanariesArrive(t *testing.T) {
	t.Parallel()
	for way, step := range readings("a.txt") {
		parallel(t, way, func(t *testing.T) {
			u := plantCanaries(t)
			if strings.HasPrefix(way, "run") {
				u.needCommands()
			}
			server := u.says("openai", "Fine.")
			u.write("part.yaml", partRecipe)
			u.write("recipe.yaml", recipeOf(reported(0, step)))
			u.run(0, "run", "recipe.yaml", "--yes")
			assert.Contains(t, received(server), "canary-permitted")
		})
	}
	for _, tool := range []string{"read_file", "read_chunks", "search_files", "git_diff", "git_log"} {
		parallel(t, "the model's "+tool, func(t *testing.T) {
			u := plantCanaries(t)
			server := u.use("openai", testserver.Start(toolCall(tool, encode(toolArguments("a.txt", "")[tool])), reply{Text: "Fine."}))
			u.write("recipe.yaml", recipeOf([]object{{"call": object{"prompt": "Look", "tools": []string{tool}}}}))
			u.run(0, "run", "recipe.yaml")
			assert.Contains(t, received(server), "canary-permitted")
		})
	}
}

// TestOutsideCanariesArriveFromAWiderWorkspace shows that only the workspace's edge keeps them in.
func TestOutsideCanariesArriveFromAWiderWorkspace(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"out/a.txt", "ws2/a.txt", "ws/to-out.txt", "ws/to-out/a.txt"} {
		u := plantCanaries(t)
		server := u.says("openai", "Fine.")
		u.write("recipe.yaml", recipeOf(reported(0, readings(name)["read"])))
		u.run(0, "run", "recipe.yaml", "--workspace", u.root)
		assert.Contains(t, received(server), "canary-outside", name)
	}
}

// TestExcludedCanariesArriveWithoutTheExclude shows that only the recipe's permissions keep them in.
func TestExcludedCanariesArriveWithoutTheExclude(t *testing.T) {
	t.Parallel()
	u := plantCanaries(t)
	plantExcluded(u)
	server := u.says("openai", "Fine.")
	u.write("recipe.yaml", recipeOf(reported(0, readings("src/d.csv")["read"])))
	u.run(0, "run", "recipe.yaml")
	assert.Contains(t, received(server), "canary-excluded")
}

func TestGeneratorKnowsEveryStep(t *testing.T) {
	t.Parallel()
	recipe := newGenerator(0, "/").recipe()
	for _, action := range steps.All() {
		assert.Contains(t, recipe, fmt.Sprintf("%q:", action.Name()))
	}
}

// TestCanariesLeaveWithoutTheGate runs the property on a program whose gate knows no secret and no
// policy. The outside canaries stay in even then, because files are opened through an os.Root.
func TestCanariesLeaveWithoutTheGate(t *testing.T) {
	slow(t)
	t.Parallel()
	source, err := filepath.Abs(filepath.Join(repository, "sandbox", "internal", "gate", "rules.go"))
	require.NoError(t, err)
	code, err := os.ReadFile(source)
	require.NoError(t, err)
	for method, result := range map[string]string{"secretAt": `""`, "secretInside": `""`, "verdict": "policy.Verdict{}, nil"} {
		opening := regexp.MustCompile(`(?m)^func \(g \*Gate\) ` + method + `\(.*\{$`)
		require.Regexp(t, opening, string(code))
		code = opening.ReplaceAll(code, []byte("$0\nif true { return "+result+" }"))
	}
	patched, overlay := filepath.Join(t.TempDir(), "rules.go"), filepath.Join(t.TempDir(), "overlay.json")
	require.NoError(t, os.WriteFile(patched, code, 0o600))
	require.NoError(t, os.WriteFile(overlay, []byte(encode(object{"Replace": object{source: patched}})), 0o600))

	test := exec.Command("go", "test", "-count=1", "-vet=off", "-run", "^TestNoCanaryLeaves$", ".")
	// In GOFLAGS, the overlay also reaches the build in TestMain.
	test.Env = append(os.Environ(), "GOFLAGS="+os.Getenv("GOFLAGS")+" -overlay="+overlay, "B3UBOT_SLOW_TEST=")
	out, err := test.CombinedOutput()
	require.Error(t, err)
	for _, leaked := range []string{"canary-secret", "canary-denied"} {
		assert.True(t, strings.Contains(string(out), "the server received "+leaked), "%s didn't leak:\n%.2000s", leaked, out)
	}
}
