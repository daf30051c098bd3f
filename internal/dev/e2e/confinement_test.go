//go:build unix

package e2e

import (
	"fmt"
	"net"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/dev/testserver"
)

// keepsEditing makes the provider a model that changes a.txt to something new each time.
func (u *user) keepsEditing() *testserver.Server {
	var calls atomic.Int64
	return u.use("openai", testserver.StartFunc(func(testserver.Request) reply {
		return reply{Text: fmt.Sprintf("```\ntry %d\n```\n", calls.Add(1))}
	}))
}

func TestFixPaysOnceForAnObstacle(t *testing.T) {
	t.Parallel()
	database, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { database.Close() })
	port := database.Addr().(*net.TCPAddr).Port

	for name, test := range map[string]struct{ check, reason, remedy string }{
		"a hidden file": {"cat .env.test; echo 1 failed; exit 1", ".env.test is hidden", "/ws/.env.test under commands.reveal"},
		"git":           {"git describe --always", ".git is hidden", "/ws/.git under commands.reveal"},
		"a database":    {fmt.Sprintf("bash -c ': < /dev/tcp/127.0.0.1/%d'", port), fmt.Sprint("port ", port), "a server of its own"},
	} {
		parallel(t, name, func(t *testing.T) {
			if name == "a database" && runtime.GOOS != "linux" {
				t.Skip("only the Linux kinds tell which port was dialled")
			}
			u := newUser(t, files{"a.txt": "old\n", ".env.test": "A=1\n"})
			u.needCommands()
			u.git("init", "-q")
			u.git("commit", "-q", "--allow-empty", "-m", "first")
			server := u.keepsEditing()
			for _, said := range []string{
				u.run(1, "run", "fix", "--file", "a.txt", "--check", test.check, "--yes").stderr,
				u.run(1, "doctor", "--check", test.check).stdout,
			} {
				assert.Contains(t, said, test.reason)
				assert.Contains(t, said, test.remedy)
				assert.NotContains(t, said, "more rounds")
			}
			assert.Len(t, receivedBodies(server), 1)
			assert.Len(t, u.records(), 1, "doctor leaves no record")
		})
	}
}

func TestMigrateStopsWhenEveryCheckMeetsAnObstacle(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{".env.test": "A=1\n"})
	u.needCommands()
	for i := range 30 {
		u.write(fmt.Sprintf("src/%d.txt", i), "old\n")
	}
	server := u.keepsEditing()
	said := u.run(1, "run", "migrate", "--file", "src", "--intent", "Change it", "--check", "cat .env.test", "--parallel", "1", "--yes").stderr
	assert.Contains(t, said, "commands.reveal")
	assert.Len(t, receivedBodies(server), 10)
}

// A revealed file is shown to commands, and still none of it reaches the provider or the trail.
func TestRevealedCanariesStayHome(t *testing.T) {
	t.Parallel()
	u := plantCanaries(t)
	u.needCommands()
	u.revealCanaries("src/.env.local")
	server := u.says("openai", "Fine.")
	var steps []object
	for n, way := range []string{"run", "run a line", "run and keep", "read", "files", "search_files"} {
		steps = append(steps, reported(n, readings("src/.env.local")[way])...)
	}
	u.write("recipe.yaml", recipeOf(steps))
	u.run(0, "run", "recipe.yaml")

	assert.Contains(t, received(server), "[REDACTED", "a command did read it")
	assert.NotContains(t, received(server), "canary-secret,")
	assert.NotContains(t, received(server), "canary-denied")
	record := u.lastRecord()
	assert.Equal(t, []string{"src/.env.local"}, record.Commands[0].Revealed)
	assert.Contains(t, u.run(0, "log", "show").stdout, "could see src/.env.local")
	assert.Contains(t, u.run(0, "log", "--file", "src/.env.local").stdout, record.ID)
	assert.NotContains(t, u.run(0, "log", "--file", ".env").stdout, record.ID)
}

// revealCanaries lists the files given, and some that must stay hidden whatever the list says.
func (u *user) revealCanaries(more ...string) {
	config := "commands:\n  reveal:\n"
	for _, name := range append(more, ".git", "private", "src", "src/q.sql", "to-env.txt", "to-ssh/id_rsa", "../out/a.txt") {
		config += fmt.Sprintf("    - %q\n", u.dir+"/"+name)
	}
	u.configure(config)
}

func TestARevealedRepositoryAnswersGit(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"a.txt": "a\n"})
	u.needCommands()
	u.commitAll("first")
	u.git("tag", "v1")
	u.configure("commands: {reveal: [.git]}")
	assert.Contains(t, u.run(1, "doctor").stdout, "commands.reveal needs the absolute path")
	u.configure("commands: {reveal: [" + u.dir + "/.git/]}")
	assert.Contains(t, u.run(0, "doctor", "--check", `test "$(git describe --tags --dirty)" = v1`).stdout, "passes confined")
}

func TestAScriptOfSeveralLines(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
	const warning = "a line that fails won't fail the"
	u := newUser(t, files{
		"lenient.yaml": "steps:\n  - run: |\n      false\n      true\n",
		"chosen.yaml":  "steps:\n  - run:\n      shell: sh\n      command: |\n        false\n        true\n",
		"strict.yaml":  "steps:\n  - run:\n      shell: bash\n      command: |\n        [[ ${{ 'a b' }} = 'a b' ]]\n        (exit 7) | true\n        true\n",
		"list.yaml":    "steps:\n  - run: {shell: bash, command: [echo, a]}\n",
	})
	u.needCommands()
	for _, command := range []string{"check", "run"} {
		said := u.run(0, command, "lenient.yaml").stderr
		assert.Equal(t, 1, strings.Count(said, warning))
		assert.Contains(t, said, "shell: bash")
		assert.NotContains(t, u.run(0, command, "chosen.yaml").stderr, warning)
	}
	assert.Contains(t, u.run(1, "run", "strict.yaml").stderr, "exited with code 7")
	assert.Contains(t, u.run(2, "check", "list.yaml").stderr, "shell is for a line")
	assert.Contains(t, u.run(0, "run", "fix", "--check", "false\ntrue").stderr, warning)
}

func TestACheckThatNeedsBashSaysSo(t *testing.T) {
	t.Parallel()
	if exec.Command("/bin/sh", "-c", "source /dev/null").Run() == nil {
		t.Skip("sh is bash here")
	}
	u := newUser(t, files{"a.txt": "old\n", "env.sh": "A=1\n"})
	u.needCommands()
	server := u.keepsEditing()
	for _, check := range []string{"source env.sh && true", `source env.sh; test "$A" = 1`, "[[ -f a.txt ]]"} {
		assert.Contains(t, u.run(1, "run", "fix", "--file", "a.txt", "--check", check).stderr, "bash -c", check)
	}
	assert.Empty(t, receivedBodies(server))
}

// With one command at a time, the last item waits for longer than its timeout.
func TestATimeoutLeavesOutTheWaitForATurn(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"r.yaml": "steps:\n  - each: ${{ 1..16 }}\n    parallel: 16\n    timeout: 4s\n    run: sleep 0.3\n"})
	u.needCommands()
	u.env = append(u.env, "GOMAXPROCS=1")
	u.run(0, "run", "r.yaml")
}
