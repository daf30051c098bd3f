//go:build unix

package e2e

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/b3ubot/b3ubot/internal/dev/testserver"
)

// exchange is a file, what a model says about it, and what must come of that under --yes.
type exchange struct {
	before  string
	flags   []string
	reply   reply  // given to every request
	after   string // empty if the file must stay as it was
	code    int
	sent    string // the file as the model sees it
	shown   string // a pattern for the output
	repairs bool   // the model gets two more tries
}

var whole = []string{"--format", "whole"}

func writes(content string) reply      { return replaces("f.py", content) }
func edits(before, after string) reply { return reply{Text: editBlock("f.py", before, after)} }

func (e exchange) check(t *testing.T, provider string) {
	u := newUser(t, files{"f.py": e.before})
	server := u.use(provider, testserver.Start(e.reply))
	out := u.run(e.code, append([]string{"ask", "f.py", "Change it", "--yes"}, e.flags...)...)

	assert.Equal(t, files{"f.py": cmp.Or(e.after, e.before)}, u.tree())
	assert.Regexp(t, e.shown, out.stderr+out.stdout)
	assert.Equal(t, receivedBodies(server), u.recordedBodies())
	if e.sent != "" {
		assert.Equal(t, e.sent, u.lastRecord().Calls[0].SentContext[1].Content)
	}
	if e.repairs {
		assert.Len(t, server.Requests(), 3)
	}
	if e.code != 0 {
		assert.Contains(t, out.stderr, "\nhint: ")
		u.run(2, "apply", "--yes") // nothing was saved either
	}
	if e.after != "" {
		u.run(0, "undo", "--yes")
		assert.Equal(t, e.before, u.read("f.py"))
	}
}

func TestTextKeepsItsBytes(t *testing.T) {
	t.Parallel()
	const latin = "# Gr\xf6\xdfe\nn=1\n"
	for name, test := range map[string]exchange{
		"CRLF, an edit":      {before: "a\r\nb\r\n", reply: edits("b", "b1\nb2"), after: "a\r\nb1\r\nb2\r\n", sent: "a\nb\n"},
		"CRLF, whole":        {before: "a\r\nb\r\n", reply: writes("a\nb1\nb2\n"), after: "a\r\nb1\r\nb2\r\n"},
		"mixed endings":      {before: "a\r\nb\nc\r\n", reply: writes("a\nb\nC\n"), after: "a\r\nb\nC\r\n"},
		"anchor across CRLF": {before: "p\r\nq\r\n", reply: edits("p\nq", "r\ns"), after: "r\r\ns\r\n"},
		"BOM":                {before: "\xef\xbb\xbfa\n", reply: writes("b\n"), after: "\xef\xbb\xbfb\n", sent: "a\n"},
		"no final newline":   {before: "a\nb", reply: writes("a\nc\n"), after: "a\nc"},
		"8-bit, an edit":     {before: latin, reply: edits("n=1", "n=2"), after: "# Gr\xf6\xdfe\nn=2\n"},
		"8-bit, new accents": {before: latin, reply: edits("n=1", "n='ł'"), code: 1, shown: "--encoding"},
		"UTF-16":             {before: "\xff\xfeh\x00i\x00", reply: edits("hi", "ho"), after: "\xff\xfeh\x00o\x00", sent: "hi"},
		"Shift-JIS": {before: "\x95\x5c\n", flags: []string{"--encoding", "shift_jis"}, reply: writes("表示\n"),
			after: "\x95\x5c\x8e\xa6\n", sent: "表\n"},
		"whole adds the newline":  {before: "a\n", flags: whole, reply: reply{Text: "b"}, after: "b\n"},
		"whole drops the newline": {before: "a", flags: whole, reply: reply{Text: "b\n"}, after: "b"},
	} {
		eachProvider(t, name, test.check)
	}
}

func TestNoReplyDamagesAFile(t *testing.T) {
	t.Parallel()
	const readme = "# Title\n\n```sh\nmake\n```\n\nMore.\n"
	long := numbered("def f%d():\n    pass", 20)
	for name, test := range map[string]exchange{
		"fences inside a fence": {before: readme, reply: reply{Text: "```markdown\n" + readme + "New.\n```\n"}, after: readme + "New.\n"},
		"dropped code": {before: long, reply: writes("def f1():\n    return 1\n// ... others as before\n"),
			code: 1, shown: "others as before", repairs: true},
		"dropped code, whole": {before: long, flags: whole, reply: reply{Text: "def f1():\n    return 1\n# ... rest unchanged\n"},
			code: 1, shown: "rest unchanged", repairs: true},
		"such a comment was there": {before: "a\n// ... others as before\n", reply: writes("b\n// ... others as before\n"), after: "b\n// ... others as before\n"},
		"Python's ellipsis":        {before: "def f():\n    pass\n", reply: writes("def f():\n    ...\n"), after: "def f():\n    ...\n"},
		"cut off at the limit":     {before: "a\n", flags: whole, reply: reply{Text: "func f() {", Stop: "length"}, code: 1, shown: "cut off"},
		"cut after a whole block":  {before: "a\n", reply: reply{Text: writeBlock("f.py", "b\n"), Stop: "length"}, code: 1, shown: "cut off"},
		"the stream just closes":   {before: "a\n", flags: whole, reply: reply{Text: "func f() {", Fault: testserver.Close}, code: 1},
		"an unclosed block":        {before: "a\n", reply: reply{Text: "<write_file path=\"f.py\">\nb\n"}, code: 1, shown: "write_file"},
		"an empty reply":           {before: "a\n", flags: whole, code: 1, shown: "empty"},
		"the provider refuses":     {before: "a\n", flags: whole, reply: reply{Text: "No.", Stop: "refusal"}, code: 1, shown: "refus"},
		"thinking, split":          {before: "x=1\n", flags: whole, reply: reply{Chunks: []string{"<thi", "nk>hm</th", "ink>\nx=2\n"}}, after: "x=2\n"},
		"a think tag in mid-file":  {before: "x=1\n", flags: whole, reply: reply{Text: "x='<think>a</think>'\n"}, after: "x='<think>a</think>'\n"},
		"an answer":                {before: "x=1\n", reply: reply{Text: "I can't help with that"}, shown: "(?s)no change.*I can't help with that"},
		"an answer like a file":    {before: "x=1\n", reply: reply{Text: "class A:\n    pass\n"}, shown: "(?s)--format whole.*no change.*class A"},
		"spaces for a tab": {before: "if a:\n\tb()\n\tc()\n", reply: edits("if a:\n    b()", "if a:\n    d()"),
			code: 1, shown: `→|\\t`, repairs: true},
		"an anchor in two places": {before: "a\nb\na\n", reply: edits("a", "c"), code: 1, shown: "1.*3", repairs: true},
		"one block of two misses": {before: "a\n", reply: reply{Text: writeBlock("new.py", "n\n") + editBlock("f.py", "zzz", "b")}, code: 1, repairs: true},
	} {
		eachProvider(t, name, test.check)
	}
}

func TestRepairRoundShowsTheMiss(t *testing.T) {
	t.Parallel()
	eachProvider(t, "", func(t *testing.T, provider string) {
		u := newUser(t, files{"f.py": "total = 1\n"})
		server := u.says(provider, editBlock("f.py", "totl = 1", "total = 2"), editBlock("f.py", "total = 1", "total = 2"))
		assert.Contains(t, lastLine(u.run(0, "ask", "f.py", "Change it", "--yes").stderr), "2 calls")
		assert.Equal(t, "total = 2\n", u.read("f.py"))
		context := u.lastRecord().Calls[1].SentContext
		assert.Contains(t, context[len(context)-1].Content, "total = 1")
		assert.Equal(t, receivedBodies(server), u.recordedBodies())
	})
}

func TestRetryDropsPartialText(t *testing.T) {
	t.Parallel()
	eachProvider(t, "", func(t *testing.T, provider string) {
		u := newUser(t, files{"f.py": "a\n"})
		server := u.use(provider, testserver.Start(reply{Text: "partial\n", Fault: testserver.ErrorEvent}, reply{Text: "b\n"}))
		u.run(0, "ask", "f.py", "Change it", "--yes", "--format", "whole")
		assert.Equal(t, "b\n", u.read("f.py"))
		assert.Len(t, server.Requests(), 2)
		assert.Equal(t, receivedBodies(server), u.recordedBodies())
	})
}

func TestCutToolArgumentsAreNeverRepaired(t *testing.T) {
	t.Parallel()
	for provider, stop := range map[string]string{"openai": "stop", "anthropic": "end_turn"} {
		parallel(t, provider, func(t *testing.T) {
			u := newUser(t, nil)
			cut := toolCall("write_file", `{"path": "f.py", "content": "half of`)
			cut.Stop = stop
			u.use(provider, testserver.Start(cut))
			assert.NotEmpty(t, u.report(1, "ask", "Create it", "--yes").Error.Hint)
			assert.Empty(t, u.tree())
		})
	}
}

func TestLargeFileIsAskedForAsEdits(t *testing.T) {
	t.Parallel()
	before := numbered("value_%d = compute()", 2000)
	u := newUser(t, files{"f.py": before, "small.py": "value = 1\n"})
	u.says("openai", "An answer.", editBlock("f.py", "value_1234 = compute()", "value_1234 = 0"))
	u.run(0, "ask", "small.py", "Change it")
	forSmall := u.lastRecord().Calls[0].System

	u.run(0, "ask", "f.py", "Change it", "--yes")
	assert.Equal(t, strings.Replace(before, "value_1234 = compute()", "value_1234 = 0", 1), u.read("f.py"))
	assert.Contains(t, u.lastRecord().Calls[0].System, "<edit_file")
	assert.NotEqual(t, forSmall, u.lastRecord().Calls[0].System)
}
