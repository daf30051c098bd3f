//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/dev/need"
	"github.com/b3ubot/b3ubot/internal/dev/testserver"
	"github.com/b3ubot/b3ubot/pal"
)

type (
	files  = map[string]string
	reply  = testserver.Reply
	object = map[string]any
)

// parallel runs a subtest beside the others.
func parallel(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}

// eachProvider runs a test on both HTTP adapters.
func eachProvider(t *testing.T, name string, test func(t *testing.T, provider string)) {
	for _, provider := range []string{"openai", "anthropic"} {
		parallel(t, strings.TrimSpace(name+" "+provider), func(t *testing.T) { test(t, provider) })
	}
}

func slow(t *testing.T) {
	if os.Getenv("B3UBOT_SLOW_TEST") != "1" {
		t.Skip("slow: set B3UBOT_SLOW_TEST=1 to run it")
	}
}

// needCommands skips a test on a system that can't confine commands.
func (u *user) needCommands() {
	u.t.Helper()
	probe := newUser(u.t, files{"probe.yaml": "steps:\n  - run: exit 0\n"})
	if out, err := probe.command("run", "probe.yaml").CombinedOutput(); exitCode(err) == 3 {
		need.Confinement(u.t, "commands can't run here: %s", out)
	}
}

// says makes the user's provider a server that gives these texts in turn, and then repeats the last.
func (u *user) says(provider string, texts ...string) *testserver.Server {
	replies := make([]reply, len(texts))
	for i, text := range texts {
		replies[i].Text = text
	}
	return u.use(provider, testserver.Start(replies...))
}

func (u *user) link(name, target string) {
	require.NoError(u.t, os.Symlink(target, filepath.Join(u.dir, name)))
}

func (u *user) configure(config string) {
	require.NoError(u.t, os.MkdirAll(u.home, 0o700))
	require.NoError(u.t, os.WriteFile(filepath.Join(u.home, "config.yaml"), []byte(config), 0o600))
}

// entry makes the server the provider work, with these settings. URL in them stands for its address.
func (u *user) entry(server *testserver.Server, settings string) *testserver.Server {
	u.configure("providers:\n  work: {" + strings.ReplaceAll(settings, "URL", server.URL) + "}\n")
	return u.use("work", server)
}

func (u *user) git(args ...string) string {
	u.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = u.dir, append([]string{"GIT_CONFIG_NOSYSTEM=1"}, u.env...)
	out, err := cmd.CombinedOutput()
	require.NoError(u.t, err, "git %v: %s", args, out)
	return string(out)
}

// commitAll makes the workspace a repository with one commit, on main.
func (u *user) commitAll(message string) {
	u.git("init", "-q", "-b", "main")
	u.git("add", "-A")
	u.git("commit", "-qm", message)
}

// tree is every file of the workspace, less .git.
func (u *user) tree() files { return filesUnder(u.t, u.dir) }

func filesUnder(t testing.TB, root string) files {
	t.Helper()
	found := files{}
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		var data []byte
		switch {
		case err != nil:
		case name == ".git":
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			found[name], err = os.Readlink(filepath.Join(root, name))
		case entry.Type().IsRegular():
			data, err = os.ReadFile(filepath.Join(root, name))
			found[name] = string(data)
		}
		return err
	}))
	return found
}

// assertNotUnderHome looks through all that the program keeps.
func (u *user) assertNotUnderHome(secret string) {
	u.t.Helper()
	kept := filesUnder(u.t, u.home)
	require.NotEmpty(u.t, kept)
	for name, content := range kept {
		assert.NotContains(u.t, content, secret, name)
	}
}

// recordedBodies are the bodies of every attempt in the trail.
func (u *user) recordedBodies() (bodies []string) {
	for _, record := range u.records() {
		for _, call := range record.Calls {
			for _, attempt := range call.Attempts {
				bodies = append(bodies, string(attempt.Bytes()))
			}
		}
	}
	return bodies
}

func receivedBodies(server *testserver.Server) (bodies []string) {
	for _, request := range server.Requests() {
		bodies = append(bodies, string(request.Body))
	}
	return bodies
}

func received(server *testserver.Server) string { return strings.Join(receivedBodies(server), "\n") }

// runReport is what a run prints under --json.
type runReport struct {
	RunID   string `json:"run_id"`
	Outcome string
	Changes []struct{ Path, Op string }
	Diff    string
	Outputs map[string]json.RawMessage
	Usage   *pal.Usage
	Error   *struct{ Message, Hint string }
	Failed  []struct{ Item, Error string }
	Preview *struct{ Destination, Body string }
}

// decoded runs with --json, and fails unless standard output is one JSON value and nothing else.
func decoded[T any](u *user, code int, args ...string) (value T) {
	u.t.Helper()
	out := u.run(code, append(slices.Clip(args), "--json")...)
	require.NoError(u.t, json.Unmarshal([]byte(out.stdout), &value), out.stdout)
	return value
}

func (u *user) report(code int, args ...string) runReport {
	u.t.Helper()
	return decoded[runReport](u, code, args...)
}

func lastLine(text string) string {
	text = strings.TrimRight(text, "\r\n")
	return text[strings.LastIndex(text, "\n")+1:]
}

func editBlock(path, before, after string) string {
	return fmt.Sprintf("<edit_file path=%q>\n<old_string>\n%s\n</old_string>\n<new_string>\n%s\n</new_string>\n</edit_file>\n", path, before, after)
}

func replaces(path, content string) reply { return reply{Text: writeBlock(path, content)} }

func toolCall(name, arguments string) reply {
	return reply{ToolCalls: []testserver.ToolCall{{Name: name, Arguments: arguments}}}
}

// numbered gives lines that each hold their number, from 1.
func numbered(format string, count int) string {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, format+"\n", i+1)
	}
	return lines.String()
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
