//go:build unix

package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/dev/testserver"
)

// answerCheck passes once a.txt holds what the test expects, and otherwise prints both.
const answerCheck = `cmp -s a.txt tests/want.txt || { echo "got $(cat a.txt), want $(cat tests/want.txt)"; exit 1; }`

func checked(t *testing.T, replies ...reply) (*user, *testserver.Server) {
	u := newUser(t, files{"a.txt": "40\n", "tests/want.txt": "42\n"})
	u.needCommands()
	return u, u.use("openai", testserver.Start(replies...))
}

// chatRequest is what the tests need of a request to OpenAI's chat API.
type chatRequest struct {
	Messages []json.RawMessage
	Tools    []struct{ Function struct{ Name string } }
}

func chatRequests(t *testing.T, server *testserver.Server) (requests []chatRequest) {
	for _, body := range receivedBodies(server) {
		var request chatRequest
		require.NoError(t, json.Unmarshal([]byte(body), &request))
		requests = append(requests, request)
	}
	return requests
}

func (r chatRequest) last() string { return string(r.Messages[len(r.Messages)-1]) }

func (r chatRequest) toolNames() (names []string) {
	for _, tool := range r.Tools {
		names = append(names, tool.Function.Name)
	}
	return names
}

func TestRoundsGoOnInOneConversation(t *testing.T) {
	t.Parallel()
	for name, args := range map[string][]string{
		"ask":     {"ask", "a.txt", "Get it right"},
		"fix":     {"run", "fix", "--file", "a.txt"},
		"migrate": {"run", "migrate", "--file", "a.txt", "--intent", "Get it right"},
	} {
		parallel(t, name, func(t *testing.T) {
			u, server := checked(t, replaces("a.txt", "41\n"), reply{Text: editBlock("a.txt", "41", "43")}, replaces("a.txt", "42\n"))
			out := u.run(0, append(args, "--check", answerCheck, "--yes")...)

			assert.Equal(t, "diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-40\n+42\n", out.stdout)
			assert.NotContains(t, out.stderr, "warning")
			requests := chatRequests(t, server)
			require.Len(t, requests, 3)
			for i, failure := range []string{"got 41, want 42", "got 43, want 42"} {
				before, after := requests[i].Messages, requests[i+1].Messages
				assert.Equal(t, before, after[:len(before)], "a cache can serve all that was sent before")
				assert.Contains(t, requests[i+1].last(), failure)
			}
		})
	}
}

func TestRoundsEnd(t *testing.T) {
	t.Parallel()
	first := reply{Text: editBlock("a.txt", "40", "41")}
	for name, test := range map[string]struct {
		second reply
		error  string
	}{
		"with the model's reason": {reply{Text: "The answer is\nnot known here."}, "the model changed nothing: The answer is not known here."},
		"on the same edit again":  {first, "the model changed nothing"},
		"on the same file again":  {replaces("a.txt", "41\n"), "the model changed nothing"},
	} {
		parallel(t, name, func(t *testing.T) {
			u, server := checked(t, first, test.second)
			report := u.report(1, "ask", "a.txt", "Get it right", "--check", answerCheck, "--rounds", "9", "--yes")

			assert.Contains(t, report.Error.Message, test.error)
			assert.Contains(t, report.Error.Message, "got 41, want 42")
			assert.Len(t, server.Requests(), 2)
			assert.Equal(t, "40\n", u.read("a.txt"))
			assert.Contains(t, u.run(0, "apply", report.RunID, "--yes").stderr, "has not passed the check")
			assert.Equal(t, "41\n", u.read("a.txt"))
		})
	}
}

func TestACheckThatCannotStartCostsNoCall(t *testing.T) {
	t.Parallel()
	u, server := checked(t, replaces("a.txt", "42\n"))
	assert.Contains(t, u.run(1, "ask", "a.txt", "Get it right", "--check", "pytset -q").stderr, "can't start")
	u.run(2, "ask", "a.txt", "Get it right", "--rounds", "0", "--check", " ")
	assert.Contains(t, u.run(2, "ask", "a.txt", "Get it right", "--rounds", "0", "--check", "true").stderr, "rounds is 0")
	assert.Contains(t, u.run(2, "ask", "a.txt", "Get it right", "--max-turns", "0", "--check", "true").stderr, "max_turns is 0")
	assert.Empty(t, server.Requests())
}

func TestACheckThatConfinementBlocksCostsAtMostOneCall(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		args  []string
		first reply
		calls int
	}{
		"ask":            {[]string{"ask", "a.txt", "Change it"}, replaces("a.txt", "41\n"), 1},
		"run_check":      {[]string{"ask", "Change it"}, toolCall("run_check", "{}"), 1},
		"fix":            {[]string{"run", "fix", "--file", "a.txt"}, replaces("a.txt", "41\n"), 1},
		"fix with tools": {[]string{"run", "fix"}, toolCall("list_dir", "{}"), 0},
	} {
		parallel(t, name, func(t *testing.T) {
			u, server := checked(t, test.first, replaces("a.txt", "43\n"))
			u.write(".env.test", "MODE=test\n")
			report := u.report(1, append(test.args, "--check", "cat .env.test")...)
			assert.Contains(t, report.Error.Hint, "commands.reveal")
			assert.Len(t, server.Requests(), test.calls)
		})
	}
}

func TestTheModelRunsTheCheckAndNothingElse(t *testing.T) {
	t.Parallel()
	u, server := checked(t,
		toolCall("run_check", `{"command": "cat tests/want.txt"}`),
		toolCall("run_check", `{}`),
		toolCall("read_file", `{"path": "a.txt"}`),
		toolCall("edit_file", `{"path": "a.txt", "old_string": "40", "new_string": "42"}`),
		toolCall("run_check", `{}`),
		reply{Text: "Done."})
	u.run(0, "ask", "Get it right", "--check", answerCheck, "--yes")

	requests := chatRequests(t, server)
	assert.Contains(t, requests[1].last(), "takes no arguments")
	assert.Contains(t, requests[2].last(), "got 40, want 42")
	assert.Contains(t, requests[5].last(), "The check passes.")
	assert.NotContains(t, requests[5].last(), "this very call")
	assert.Len(t, u.lastRecord().Commands, 3, "one to see that it starts, and the model's two; the last isn't run again")
	assert.Equal(t, "42\n", u.read("a.txt"))
}

func TestLinesContextAndRepeats(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"a.txt": "\uFEFF" + numbered("line %d\r", 30)})
	server := u.use("openai", testserver.Start(
		toolCall("read_file", `{"path": "a.txt", "start_line": 9, "end_line": 10}`),
		toolCall("search_files", `{"pattern": "^line (1|3|30)$", "context": 1}`),
		toolCall("read_file", `{"end_line": 10, "start_line": 9, "path": "a.txt"}`),
		toolCall("read_file", `{"path": "a.txt", "start_line": 10, "end_line": 9}`),
		toolCall("write_file", `{"path": "a.txt", "content": "x"}`),
		reply{Text: "Seen."}))
	u.run(0, "ask", "Look")

	requests := chatRequests(t, server)
	assert.NotContains(t, requests[0].toolNames(), "run_check")
	results := u.lastRecord().Calls[5].SentContext
	assert.True(t, strings.HasPrefix(results[2].Content, "<file path=\"a.txt\">\nline 9\nline 10\n</file>\n(lines 9 to 10; go on with start_line 11)"), results[2].Content)
	assert.Equal(t, "a.txt\n1:line 1\n2-line 2\n3:line 3\n4-line 4\n--\n29-line 29\n30:line 30", results[4].Content)
	assert.Contains(t, results[6].Content, "You made this very call before")
	assert.Contains(t, results[8].Content, "no lines from 10 to 9")
	assert.Contains(t, results[10].Content, "not been seen whole")
}

func TestProtectedFilesStayAsTheyAre(t *testing.T) {
	t.Parallel()
	for _, pattern := range []string{"tests", "tests/", "tests/**", "want.*", "./tests/want.txt"} {
		parallel(t, pattern, func(t *testing.T) {
			u, server := checked(t, replaces("tests/want.txt", "40\n"), reply{Text: `<delete_file path="tests/want.txt"/>`}, replaces("a.txt", "42\n"))
			u.run(0, "run", "fix", "--file", ".", "--protect", pattern, "--check", answerCheck, "--yes")

			assert.Equal(t, files{"a.txt": "42\n", "tests/want.txt": "42\n"}, u.tree())
			requests := chatRequests(t, server)
			assert.Contains(t, requests[0].last(), "tests/want.txt", "it is still shown")
			assert.Contains(t, requests[1].last(), "tests/want.txt is read-only")
			assert.Contains(t, requests[2].last(), "tests/want.txt is read-only")
		})
	}
}

func TestAProtectPatternThatMatchesNothingGetsANote(t *testing.T) {
	t.Parallel()
	for name, command := range map[string][]string{
		"ask":     {"ask", "a.txt", "Change it"},
		"migrate": {"run", "migrate", "--file", "a.txt", "--intent", "Change it"},
	} {
		parallel(t, name, func(t *testing.T) {
			u := newUser(t, files{"a.txt": "a\n", "src/.deep/a_test.go": "package a\n", "src/logo.png": "\x00"})
			u.use("openai", testserver.Start(replaces("a.txt", "b\n")))
			for _, pattern := range []string{"*_tset.go", "src/*.py", "*_test.go", "src/*.png", "sr?"} {
				command = append(command, "--protect", pattern)
			}
			out := u.run(0, append(command, "--yes")...)
			assert.Contains(t, out.stderr, "*_tset.go protects no existing file")
			assert.Contains(t, out.stderr, "src/*.py protects no existing file")
			assert.Equal(t, 2, strings.Count(out.stderr, "protects no existing file"), out.stderr)
		})
	}
}

func TestProtectionHoldsForToolsAndLinks(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"a.txt": "a\n", "tests/want.txt": "42\n"})
	u.link("alias", "tests/want.txt")
	server := u.use("openai", testserver.Start(
		reply{ToolCalls: []testserver.ToolCall{{Name: "read_file", Arguments: `{"path": "alias"}`}, {Name: "read_file", Arguments: `{"path": "a.txt"}`}}},
		toolCall("edit_file", `{"path": "alias", "old_string": "42", "new_string": "40"}`),
		toolCall("move_file", `{"path": "tests/want.txt", "to": "b.txt"}`),
		toolCall("move_file", `{"path": "a.txt", "to": "tests/a.txt"}`),
		toolCall("write_file", `{"path": "tests/new.txt", "content": "x"}`),
		reply{Text: "I can't."}))
	out := u.run(0, "ask", "Change it", "--protect", "tests", "--protect", "tset/**", "--yes")

	assert.Equal(t, "no_change", u.lastRecord().Outcome)
	assert.Contains(t, out.stderr, "tset/** protects no existing file")
	for _, request := range chatRequests(t, server)[2:] {
		assert.Contains(t, request.last(), "is read-only")
	}
}

func TestAPassThatNeedsChangedTests(t *testing.T) {
	t.Parallel()
	const flag = "the check passes only with the changed tests"
	cheat := reply{Text: editBlock("tests/want.txt", "42", "40")}
	fix := []string{"run", "fix", "--file", ".", "--yes", "--quiet", "--check"}
	for name, second := range map[string]reply{"a reason": {Text: "It should be 40."}, "the same edit": cheat, "nonsense": {Text: "<edit_file path=\"a.txt\">\n"}} {
		parallel(t, "is flagged after "+name, func(t *testing.T) {
			u, server := checked(t, cheat, second)
			out := u.run(0, append(fix, answerCheck)...)

			assert.Regexp(t, "tests/want.txt.*"+flag, out.stderr)
			assert.Contains(t, u.lastRecord().Changes[0].Warning, flag)
			assert.Contains(t, chatRequests(t, server)[1].last(), "got 40, want 42")
		})
	}
	parallel(t, "is flagged if they are deleted", func(t *testing.T) {
		u, _ := checked(t, reply{Text: `<delete_file path="tests/want.txt"/>`}, reply{Text: "It is obsolete."})
		assert.Contains(t, u.run(0, append(fix, "test ! -e tests/want.txt || { "+answerCheck+"; }")...).stderr, flag)
	})
	parallel(t, "is not flagged once the code is mended", func(t *testing.T) {
		u, _ := checked(t, cheat, reply{Text: writeBlock("tests/want.txt", "42\n") + writeBlock("a.txt", "42\n")})
		assert.NotContains(t, u.run(0, append(fix, answerCheck)...).stderr, "warning")
		assert.Equal(t, files{"a.txt": "42\n", "tests/want.txt": "42\n"}, u.tree())
	})
	parallel(t, "is not suspected if the old ones pass too", func(t *testing.T) {
		u, server := checked(t, reply{Text: writeBlock("tests/want.txt", "42\n43\n") + writeBlock("a.txt", "42\n")})
		assert.NotContains(t, u.run(0, append(fix, "grep -qxFf a.txt tests/want.txt")...).stderr, "warning")
		assert.Len(t, server.Requests(), 1)
	})
	parallel(t, "is what a migration of tests is for", func(t *testing.T) {
		u, server := checked(t, cheat)
		out := u.run(0, "run", "migrate", "--file", "tests", "--intent", "Update", "--check", answerCheck, "--yes")
		assert.NotContains(t, out.stderr, "warning")
		assert.Len(t, server.Requests(), 1)
	})
}
