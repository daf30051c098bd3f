//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/dev/testserver"
)

const shoutRecipe = `steps:
  - call: {prompt: Shout, edit: a.txt, format: edits}
  - write:
`

const shoutTests = `tests:
  - name: shouts
    files: {a.txt: "hello\n"}
    expect: {contains: {a.txt: HELLO}}
  - name: is only for its script
    live: false
    expect: {error: no reply}
`

// shouters has three models: one is right at once, one after a repair, and one never.
func shouters(t *testing.T) (*user, *testserver.Server) {
	u := newUser(t, files{"shout.yaml": shoutRecipe, "shout.test.yaml": shoutTests})
	server := u.use("openai", testserver.StartFunc(func(request testserver.Request) reply {
		has := func(text string) bool { return bytes.Contains(request.Body, []byte(text)) }
		switch {
		case has(`"model":"wrong"`):
			return reply{Text: editBlock("a.txt", "hello", "bye")}
		case has(`"model":"slow"`) && !has(`"role":"assistant"`):
			return reply{Text: editBlock("a.txt", "no such line", "HELLO")}
		}
		return reply{Text: editBlock("a.txt", "hello", "HELLO"), InputTokens: 1_000_000}
	}))
	return u, server
}

func TestLiveTestsScoreEachModel(t *testing.T) {
	t.Parallel()
	u, server := shouters(t)
	out := u.run(1, "test", "--live", "--model", "right", "--model", "slow", "--model", "wrong", "--repeat", "2")
	assert.Regexp(t, `right +2/2 \(100%\) +0 +2 `, out.stdout)
	assert.Regexp(t, `slow +2/2 \(100%\) +2 +4 `, out.stdout)
	assert.Regexp(t, `wrong +0/2 \(0%\) +0 +2 `, out.stdout)
	assert.Contains(t, out.stdout, `a.txt doesn't hold "HELLO"`)
	assert.Len(t, u.records(), 6)
	assert.ElementsMatch(t, receivedBodies(server), u.recordedBodies())
	u.run(0, "test", "--live", "--model", "right")
}

func TestNothingIsSentWithoutLive(t *testing.T) {
	t.Parallel()
	u, server := shouters(t)
	assert.Contains(t, u.run(1, "test").stdout, "has no reply")
	assert.Contains(t, u.run(2, "test", "--provider", "openai").stderr, "needs --live")
	assert.Contains(t, u.run(2, "test", "--live", "--provider", "mock").stderr, "needs a real provider")
	assert.Empty(t, server.Requests())
}

func TestLiveTestsShareOneBudget(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		policy string
		flags  []string
	}{
		"--max-calls": {"", []string{"--max-calls", "2"}},
		"max_calls":   {"max_calls: 2\n", nil},
		"--max-cost":  {"", []string{"--max-cost", "1.5"}},
		"max_cost":    {"max_cost: 1.5\n", nil},
	} {
		parallel(t, name, func(t *testing.T) {
			u, server := shouters(t)
			u.write(".b3ubot/policy.yaml", c.policy)
			u.configure(fmt.Sprintf("providers:\n  paid: {type: openai, base_url: %s/v1, model: %s, price: {input: 1, output: 0}}\n", server.URL, testserver.Model))
			out := u.run(1, append([]string{"test", "--live", "--provider", "paid", "--repeat", "5", "--json"}, c.flags...)...)
			var scores []struct {
				Passed, Runs int
				Cost         float64 `json:"cost_usd"`
				Error        struct{ Message string }
			}
			require.NoError(t, json.Unmarshal([]byte(out.stdout), &scores))
			assert.Len(t, server.Requests(), 2)
			assert.Equal(t, []int{2, 2}, []int{scores[0].Passed, scores[0].Runs})
			assert.InDelta(t, 2, scores[0].Cost, 0.001)
			assert.Contains(t, scores[0].Error.Message, "budget")
		})
	}
}

func TestLiveTestsObeyTheWorkspacesPolicy(t *testing.T) {
	t.Parallel()
	u, server := shouters(t)
	for _, policy := range []string{"providers: [ollama]\n", "deny: ['*.test.yaml']\n", "redact: [hello]\n", "redact: [Shout]\n"} {
		u.write(".b3ubot/policy.yaml", policy)
		assert.Contains(t, u.run(3, "test", "--live").stderr, "policy", policy)
	}
	assert.Empty(t, server.Requests())
}

func TestCommandsOfTestsShareABuildCache(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{
		"build.yaml":      "steps:\n  - run: echo run >> \"$XDG_CACHE_HOME/log\"\n",
		"build.test.yaml": "tests:\n  - name: builds\n    expect: {check: 'echo check >> \"$XDG_CACHE_HOME/log\"'}\n",
	})
	u.needCommands()
	u.run(0, "test")
	u.run(0, "test")
	assert.Equal(t, files{"log": "run\ncheck\nrun\ncheck\n"}, filesUnder(t, filepath.Join(u.home, "cache", "recipe-tests")))
}

func TestAFailedCheckFailsItsTest(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{
		"note.yaml":      "steps:\n  - write_file: {path: a.txt, content: one}\n  - write:\n",
		"note.test.yaml": "tests:\n  - {name: holds, expect: {check: grep one a.txt}}\n  - {name: fails, expect: {check: cat a.txt; exit 7}}\n",
	})
	u.needCommands()
	assert.Regexp(t, `(?s)ok .*holds.*FAIL.*fails\s+the check exited with code 7\s+one\s+1 passed, 1 failed`, u.run(1, "test").stdout)
}

func TestATestFromARunRepeatsIt(t *testing.T) {
	t.Parallel()
	const secret = "hush-4711"
	u := newUser(t, files{
		".b3ubot/policy.yaml": "redact: ['hush-[0-9]+']\n",
		"a.py":                "\tkey = '" + secret + "'\r\nold \r\n",
		"data.py":             "# ${{ x }}: [é]\nold",
		"each.yaml": `inputs: {file: {type: paths}, loud: {type: bool, default: false}}
steps:
  - each: ${{ inputs.file }}
    parallel: 2
    call: {prompt: "Renew: it #1", edit: "${{ item }}", format: edits}
  - print: Done
  - write:
`,
	})
	u.use("openai", testserver.StartFunc(func(request testserver.Request) reply {
		if bytes.Contains(request.Body, []byte("data.py")) {
			return reply{Text: editBlock("data.py", "old", "newer")}
		}
		return reply{Text: editBlock("a.py", "old ", "new")}
	}))
	run := u.report(0, "run", "each.yaml", "--file", "*.py", "--yes")
	u.write("a.py", "edited since\n")

	made := u.run(0, "test", "--from", run.RunID)
	assert.NotContains(t, made.stderr, "warning", made.stdout)
	assert.NotContains(t, made.stdout, secret)
	assert.Contains(t, made.stdout, "[REDACTED-")
	u.write("each.test.yaml", made.stdout)
	u.run(0, "test")
	u.write("each.yaml", "inputs: {file: {type: paths}, loud: {}}\nsteps:\n  - print: Done\n")
	assert.Contains(t, u.run(1, "test").stdout, "data.py differs")
}

func TestATestFromARunOfABuiltIn(t *testing.T) {
	t.Parallel()
	search := toolCall("search_files", `{"pattern": "old", "context": 1}`)
	edit := toolCall("edit_file", `{"path": "a.txt", "old_string": "old", "new_string": "- new"}`)
	for recipe, c := range map[string]struct {
		flags   []string
		replies []reply
		expects string
	}{
		"ask":     {[]string{"--intent", "-x", "--dry-run"}, []reply{search, edit, {Text: "Done."}}, "outcome: applied"},
		"fix":     {[]string{"--check", "grep new a.txt", "--yes"}, []reply{search, edit, {Text: "Done."}}, "exit_code: 1"},
		"migrate": {[]string{"--file", "a.txt", "--intent", "Renew", "--check", "true", "--yes"}, []reply{{Text: editBlock("a.txt", "old", "new")}}, "outcome: applied"},
		"review":  {nil, []reply{{Text: `{"findings": [{"file": "a.txt", "line": 1, "severity": "minor", "message": "Old."}]}`}}, "a.txt:1: minor: Old."},
	} {
		parallel(t, recipe, func(t *testing.T) {
			u := newUser(t, files{"a.txt": "older\n"})
			u.needCommands()
			u.commitAll("Start")
			u.write("a.txt", "old\n")
			u.use("anthropic", testserver.Start(c.replies...))
			made := u.run(0, "test", "--from", u.report(0, append([]string{"run", recipe}, c.flags...)...).RunID)
			assert.NotContains(t, made.stderr, "warning", made.stdout)
			assert.Contains(t, made.stdout, c.expects)
		})
	}
}

func TestAnUnknownModelStopsOnlyItsOwnTests(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"shout.yaml": shoutRecipe, "shout.test.yaml": shoutTests})
	server := u.use("openai", testserver.Start(reply{Status: 404, Message: "model 'typo' not found"}, reply{Text: editBlock("a.txt", "hello", "HELLO")}))
	out := u.run(1, "test", "--live", "--model", "typo", "--model", "right", "--repeat", "3")
	assert.Regexp(t, `(?s)typo +0/0, stopped.*right +3/3`, out.stdout)
	assert.Contains(t, out.stderr, "the tests of typo stopped")
	assert.Len(t, server.Requests(), 4)
}
