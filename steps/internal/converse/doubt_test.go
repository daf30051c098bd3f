package converse

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/steps/internal/prompt"
	"github.com/b3ubot/b3ubot/steps/internal/tools"
)

const three = "def one():\n    return 1\n\ndef two(x):\n    return x < 2\n\ndef three():\n    return 3\n"

var changed = strings.Replace(three, "x < 2", "x <= 2", 1)

func functions(n int) (text string) {
	for i := range n {
		text += fmt.Sprintf("def f%d():\n    return %d\n\n", i, i)
	}
	return text
}

// warnings are all the flags on what is staged, a line each.
func (b *bench) warnings() (text string) {
	plan, err := b.view.Plan()
	require.NoError(b.t, err)
	for _, change := range plan.Changes {
		for _, warning := range change.Warnings {
			text += change.Path + ": " + warning + "\n"
		}
	}
	return text
}

// doubts checks that a reply goes back once with the reason, stages nothing if
// the model then withdraws it, and is staged with a flag if it is sent again.
func (b *bench) doubts(reason string, ask Ask, response pal.Response) {
	b.t.Helper()
	b.succeeds(ask, response, say("No changes are needed."))
	assert.Empty(b.t, b.staged(), response.Text)
	require.Greater(b.t, len(b.requests), 1, response.Text)
	context := b.requests[1].Context
	assert.Regexp(b.t, reason, context[len(context)-1].Content)

	calls := []pal.Response{response, response}
	if len(response.ToolCalls) > 0 {
		calls = append(calls, say("Done."))
	}
	b.succeeds(ask, calls...)
	assert.Len(b.t, b.requests, len(calls))
	assert.Regexp(b.t, reason, b.warnings())
}

func toolsOn(paths ...string) Ask {
	return Ask{Format: prompt.Auto, Edit: paths, Tools: tools.All(), MaxTurns: 25}
}

func TestDoubtfulChangesGoBackOnceAndAreThenFlagged(t *testing.T) {
	const (
		makefile = "all: a\n\tcc a.c\n"
		goFile   = "package a\n\nfunc f() {\n\tg()\n}\n"
		guide    = "# Guide\n\nRun it.\n\nThen stop.\n"
	)
	spaces := strings.NewReplacer("\t", "    ").Replace
	for name, c := range map[string]struct {
		path, old string
		response  pal.Response
		reason    string
	}{
		"a bug as an example":          {"a.py", three, say("Nothing needs to change. It would be a bug if it read:\n", fenced(changed)), "also has words"},
		"7 of 10 functions":            {"a.py", functions(10), say(fenced(strings.Replace(functions(7), "return 3", "return 33", 1))), "loses its end"},
		"those in the middle":          {"a.py", functions(10), say(fenced(functions(4) + strings.Replace(functions(10)[len(functions(7)):], "return 8", "return 88", 1))), "leaves out 6 of its 20"},
		"an excerpt among dots":        {"a.py", functions(10), say(fenced("# ... existing code ...\ndef f4():\n    return x + y\n# ... existing code ...\n")), "code sample"},
		"tags of any name":             {"a.py", three, use(writeTool("a.py", "<code>\n"+changed+"</code>\n")), "comes between"},
		"a string's quotes":            {"a.py", three, say(write("a.py", `"""`+"\n"+changed+`"""`+"\n")), "comes between"},
		"a quotation's marks":          {"a.py", three, say(write("a.py", "> "+strings.ReplaceAll(strings.TrimSpace(changed), "\n", "\n> ")+"\n")), "in front"},
		"a further indent":             {"a.py", three, say(write("a.py", "  "+strings.ReplaceAll(strings.TrimSpace(changed), "\n", "\n  ")+"\n")), "in front"},
		"its name as a comment":        {"src/a.py", three, say(fenced("# filepath: src/a.py\n" + changed)), "a label"},
		"a quoted document":            {"g.md", guide, say("The guide is short.\n\n", guide, "\nIt needs no more."), "also has words"},
		"a changed excerpt":            {"a.py", functions(10), say("Use:\n", fenced("def f4():\n    return 44\n")), "code sample"},
		"a diff among words":           {"a.py", three, say("You could:\n```diff\n def two(x):\n-    return x < 2\n+    return x <= 2\n```"), "from a diff"},
		"line numbers":                 {"a.py", three, say(write("a.py", gutter("%d: ")(changed))), "line numbers"},
		"XML escapes":                  {"a.py", three, say(write("a.py", html.EscapeString(changed))), "HTML entities"},
		"escapes in a manual":          {"a.md", "a &lt; b\n<b>\n<c>\n<d>\n", say(write("a.md", "a &lt; b\n&lt;b&gt;\n&lt;c&gt;\n&lt;d&gt;\n")), "HTML entities"},
		"a new text, twice":            {"a.py", "a = 1\n", say(write("a.py", numbered(3)+numbered(3))), "repeats its first"},
		"escapes in a list":            {"a.md", "* Run a && b.\n", say(write("a.md", "* Run a &amp;&amp; b.\n")), "HTML entities"},
		"a little for much of its end": {"a.py", functions(10), say(write("a.py", functions(5)+"print(1)\nprint(2)\nprint(3)\nprint(4)\n")), "loses its end"},
		"half of a wrapper":            {"a.py", three, say(write("a.py", changed+"</content>\n")), "part of the reply"},
		"spelled newlines":             {"a.py", three, use(writeTool("a.py", strings.ReplaceAll(changed, "\n", `\n`))), "backslash escapes"},
		"those in a new file":          {"a.py", three, use(writeTool("b.py", `import a\nprint("x")\n`)), "spelled out"},
		"spaces in a Makefile":         {"Makefile", makefile, say(write("Makefile", spaces(makefile))), "spaces for their tabs"},
		"and in a new rule":            {"Makefile", makefile, say(write("Makefile", makefile+"clean:\n    rm a\n")), "takes a tab"},
		"spaces in Go":                 {"a.go", goFile, say(edit("a.go", "func f() {\n\tg()", "func f() {\n    h()")), "takes a tab"},
		"the wrong folder":             {"src/a.py", three, say(write("a.py", changed)), "shown is src/a.py"},
		"the last half missing":        {"a.py", three, say(write("a.py", changed[:len(changed)/2]+"\n")), "shrinks"},
		"the file as replacement":      {"a.py", functions(9), say(edit("a.py", "def f0():\n    return 0", functions(9))), "twice"},
		"Go":                           {"a.go", goFile, say(edit("a.go", "\tg()", "\tg(")), "parses as Go"},
		"JSON":                         {"a.json", `{"a": 1}`, use(`edit_file {"path": "a.json", "old_string": "1", "new_string": "1,"}`), "parses as JSON: line 1"},
		"YAML":                         {"a.yml", "a: 1\n", say(write("a.yml", "a: [1\n")), "parses as YAML"},
		"TOML":                         {"a.toml", "a = 1\n", say(write("a.toml", "a = 1\na = 2\n")), "parses as TOML"},
		"XML":                          {"a.xml", "<a></a>\n", say(write("a.xml", "<a><b></a>\n")), "parses as XML"},
		"shell":                        {"run", "#!/usr/bin/env bash\nls\n", say(edit("run", "ls", "if ls; then")), "parses as shell"},
		"a notebook":                   {"a.ipynb", `{"cells": []}`, say(write("a.ipynb", `{"cells": [{"source": []}]}`+"\n")), "cell 1 lacks"},
		"braces":                       {"a.js", "f(() => {\n  g()\n})\n", say(edit("a.js", "  g()", "  if (x) {\n  g()")), "braces"},
	} {
		t.Run(name, func(t *testing.T) { newBench(t, files{c.path: c.old}).doubts(c.reason, toolsOn(c.path), c.response) })
	}
}

func TestHonestChangesRaiseNoDoubt(t *testing.T) {
	for name, c := range map[string]struct{ path, old, new string }{
		"a few lines go":          {"a.py", "a = 1\nb = 2\nc = 3\nd = 4\ne = 5\n", "a = 1\n"},
		"it never parsed":         {"a.json", "// note\n{}\n", "// note\n{,}\n"},
		"spaces in a raw string":  {"a.go", "package a\n", "package a\n\nconst s = `\n  x\n`\n"},
		"a continued line":        {"Makefile", "all:\n\tcc\n", "SRC = a \\\n  b\nall: x \\\n  y\n\tcc\n"},
		"an entity in HTML":       {"a.html", "<p>\n</p>\n", "<p>\nA &amp; B\n</p>\n"},
		"a newline in a string":   {"a.py", "pass\n", `print("a\nb\n")` + "\n"},
		"only its last tests go":  {"a.py", strings.TrimSpace(functions(10)) + "\n", strings.TrimSpace(functions(8)) + "\n"},
		"its one block moves out": {"a.py", "if a:\n    b()\n    c()\n", "b()\nc()\n"},
		"a formatter's work":      {"a.c", strings.Repeat("if (a) {\n\tb();\n}\n", 6), strings.Repeat("if (a)\n{\n  b();\n}\n", 6)},
		"one sample's tabs":       {"a.md", "A:\n\n\tone\n\nB:\n\n\ttwo\n", "A:\n\n    one\n\nB:\n\n\ttwo\n"},
		"a stray in a mixed file": {"a.sh", "\tone\n\ttwo\n    three\n    four\n", "\tone\n\ttwo\n\tthree\n    four\n"},
		"a mixed file, tidied":    {"a.sh", "\tone\n\ttwo\n    three\n", "    one\n    two\n    three\n"},
		"only a bracket flips":    {"a.c", "f() {\n\tone();\n\t}\n", "f() {\n\tone();\n    }\n"},
		"an entity in Javadoc":    {"A.java", "/**\n * A List<T>.\n */\n", "/**\n * A List&lt;T&gt;.\n */\n"},
		"one more entity":         {"a.md", "a &lt;b&gt;\nc <d>\n", "a &lt;b&gt;\nc &lt;d&gt;\n"},
		"a table of numbers":      {"a.txt", "x\n", "1\tone\n2\ttwo\n"},
	} {
		b := newBench(t, files{c.path: c.old})
		b.succeeds(editing(c.path), say(write(c.path, c.new)))
		assert.Equal(t, files{c.path: c.new}, b.staged(), name)
		assert.Len(t, b.requests, 1, name)
	}
}

func TestAnAttemptThatStagesNothingGoesBack(t *testing.T) {
	for reason, replies := range map[string][]pal.Response{
		"code for test_a.py": {say("Create `test_a.py`:\n", fenced("import a\n\nassert a.one()\n"))},
		"code for lib/b.py":  {say("### lib/b.py\n", fenced("import a\n\nassert a.one()\n"))},
		"apply_patch failed": {use(`apply_patch {"input": "x"}`), say("Done.")},
		"write_file failed":  {use(`write_file {"path": "a.py"}`), say("Done.")},
		"edit_file failed":   {use(`edit_file {"path": "a.py", "old_string": "y < 9", "new_string": "x <= 2"}`), say("Done.")},
		"was not made again": {use(writeTool("a.py", "def one():\n    return 1\n# ... rest of the file unchanged ...\n")), say("Done.")},
	} {
		b := newBench(t, files{"a.py": three})
		b.succeeds(toolsOn("a.py"), append(replies, say(write("a.py", changed)))...)
		assert.Equal(t, files{"a.py": changed}, b.staged(), reason)
		assert.Contains(t, strings.Join(b.statuses, "\n"), reason)
	}
}

func TestAnEditThatCannotBeReadIsNeverNoChange(t *testing.T) {
	old := functions(10)
	for _, c := range []struct{ reason, text string }{
		{"shell command", "Run this:\n" + fenced("sed -i 's/return 4/return 44/' a.py\n")},
		{"shell command", fenced("cat > a.py <<'EOF'\n" + old + "x = 1\nEOF\n")},
		{"shell command", "Done:\n" + fenced("echo 'x = 1' >> a.py\n")},
		{"shell command", "It is unused.\n" + fenced("git rm a.py\n")},
		{"unified format", "14c14\n<     return 4\n---\n>     return 44\n"},
		{"unified format", "Here:\n" + fenced("14a15,16\n> x = 1\n> y = 2\n")},
		{"unified format", "***************\n*** 14 ****\n!     return 4\n--- 14 ----\n!     return 44\n"},
		{"an old and a new", "<search>\nreturn 4\n</search>\n<replace>\nreturn 44\n</replace>"},
		{"an old and a new", `{"edits": [{"file": "a.py", "search": "return  4", "replace": "return 44"}]}`},
		{"for a.py in JSON", fmt.Sprintf(`{"a.py": %q}`, old+"x = 1\n")},
		{"leaves out or moves", "Now it reads:\n" + fenced("def f3():\n    return 3\n\ndef f5():\n    return 5\n")},
	} {
		b := newBench(t, files{"a.py": old})
		b.fails(fault.Failed, c.reason, editing("a.py"), say(c.text))
		assert.Equal(t, []string{c.text}, b.remarks, "the person sees the reply")
	}
}

func TestALossThatTheChangeAccountsForRaisesNoDoubt(t *testing.T) {
	const helper = "def legacy_mode():\n    enabled = probe()\n    return enabled\n"
	body := functions(10)
	for name, c := range map[string]struct{ old, new string }{
		"a helper goes with its last use": {"legacy_mode()\n" + body + helper, body},
		"the end moves up, reworded":      {body + helper, "def legacy_mode(): return probe(enabled, enabled)\n" + body},
		"a new end, though a shorter one": {body + numbered(9), body + "other()\nthing()\nelse_()\nmore()\nlast()\n"},
		"repeated lines still close it":   {body + strings.Repeat("tick()\n", 6), body + strings.Repeat("tick()\n", 3)},
	} {
		b := newBench(t, files{"a.py": c.old})
		b.succeeds(editing("a.py"), say(fenced(c.new)))
		assert.Equal(t, files{"a.py": c.new}, b.staged(), name)
		assert.Len(t, b.requests, 1, name)
	}
	renamed := "new_mode()\n" + body[:len(functions(4))]
	newBench(t, files{"a.py": "legacy_mode()\n" + body + helper}).doubts("loses its end", editing("a.py"), say(fenced(renamed)))
}

func TestAnAnswerWithAnExampleTakesOneCall(t *testing.T) {
	for _, label := range []string{"In Python 3.11:", "Call it from Node.js:", "Use it so, e.g.:", "Use `a.one()`:"} {
		b := newBench(t, files{"a.py": three})
		b.succeeds(editing("a.py"), say(label, "\n", fenced("import a\n\nprint(a.one())\n")))
		assert.Len(t, b.requests, 1, label)
	}
}

func TestMostOfAFileAndAGapStaysUnusable(t *testing.T) {
	b := newBench(t, files{"a.py": functions(10), "b.py": three})
	most := strings.Replace(functions(7), "return 3", "return 33", 1) + "# ... existing code ...\n"
	b.fails(fault.Failed, "placeholder", editing("a.py", "b.py"), say(fenced(most)))
}

func TestOlderSearchMarkersAreApplied(t *testing.T) {
	b := newBench(t, files{"a.py": three})
	b.succeeds(editing("a.py"), say("<<<<<<< ORIGINAL\n    return x < 2\n=======\n    return x <= 2\n>>>>>>> UPDATED\n"))
	assert.Equal(t, files{"a.py": changed}, b.staged())
	assert.Len(t, b.requests, 1)
}

func TestAnExcerptThatIsSentAgainGoesInItsPlace(t *testing.T) {
	b := newBench(t, files{"a.py": functions(10), "b.py": three})
	b.succeeds(editing("a.py", "b.py"), say("Use:\n", fenced("def f4():\n    return 44\n")))
	assert.Equal(t, files{"a.py": strings.Replace(functions(10), "return 4", "return 44", 1)}, b.staged())
}

// Each slip meets the same small change, and the model gets it right if it is asked again.
func TestNoSlipIsWrittenOrDropped(t *testing.T) {
	before := "import os\n\n" + functions(8) + "def last(x):\n\tx += 1\n\tx += 2\n\tx += 3\n\treturn x < 2 and \"a\" in x\n"
	c := realChange{path: "src/a.py", before: before, after: strings.Replace(before, "    return 3\n", "    y = \"3\"\n    return y\n", 1)}
	c.after = strings.Replace(c.after, "    return 7\n", "    return 7\n    # Lucky.\n", 1)
	b := newBench(t, files{c.path: c.before})
	for _, f := range honestForms {
		assert.Equal(t, atOnce, b.replay(c, f, f.response(f.reply(c)), say("unused")), f.name)
	}
	free := 0
	for _, f := range slips {
		text := f.reply(c)
		require.NotEmpty(t, text, f.name)
		result := b.replay(c, f, f.response(text), say(c.edits(2)))
		assert.Contains(t, []outcome{atOnce, askedAgain}, result, f.name)
		if result == atOnce {
			free++
		}
	}
	assert.GreaterOrEqual(t, free*100, len(slips)*40)
}

func TestAToolCallInTheTextGoesBack(t *testing.T) {
	for _, text := range []string{
		"Let me look.\n<function=read_file>\n<parameter=path>\na.py\n</parameter>\n</function>",
		`<tool_call>{"name": "read_file", "arguments": {"path": "a.py"}}</tool_call>`,
		"<read_file>\n<path>a.py</path>\n</read_file>",
		"```tool_code\nprint(default_api.read_file(path=\"a.py\"))\n```",
	} {
		for _, ask := range []Ask{withTools(), {Tools: tools.All(), MaxTurns: 5}} {
			b := newBench(t, files{"a.py": three})
			b.fails(fault.Failed, "read_file stands in the reply's text", ask, say(text))
			assert.Equal(t, []string{text}, b.remarks, "the person sees the reply")
			assert.Equal(t, text, b.succeeds(Ask{}, say(text)).Text, "without that tool it is only text")
		}
	}
}

func TestAnEditBesideBlocksIsNotDropped(t *testing.T) {
	b := newBench(t, files{"a.py": three})
	b.fails(fault.Failed, "only some of the changes", editing("a.py"),
		say(write("b.py", "x = 1\n"), "a.py\n<<<<<<< SEARCH\n    return 1\n=======\n    return 0\n>>>>>>> REPLACE\n"))
}

func TestAReportOfWhatToolsDidIsNoAttempt(t *testing.T) {
	for _, report := range []string{fenced("def two(x):\n    return x < 2\n"), "```diff\n--- a/a.py\n+++ b/a.py\n@@\n-    return x < 2\n+    return x <= 2\n```"} {
		b := newBench(t, files{"a.py": three})
		b.succeeds(toolsOn("a.py"), use(writeTool("a.py", changed)), say("I changed this:\n", report))
		assert.Len(t, b.requests, 2)
		assert.Equal(t, files{"a.py": changed}, b.staged())
	}
}

func TestAFlagGoesOnceItIsUntrue(t *testing.T) {
	opens := `edit_file {"path": "a.json", "old_string": "1", "new_string": "[1"}`
	closes := `edit_file {"path": "a.json", "old_string": "}", "new_string": "]}"}`
	b := newBench(t, files{"a.json": `{"a": 1}`})
	b.succeeds(toolsOn("a.json"), use(opens, closes), use(opens, closes), say("Done."))
	assert.Equal(t, files{"a.json": `{"a": [1]}`}, b.staged())
	assert.Empty(t, b.warnings())

	b.succeeds(editing("a.json"), say(write("a.json", "{\n")))
	assert.Contains(t, b.warnings(), "no longer parses")
	b.succeeds(editing("a.json"), say(write("a.json", "{}\n")))
	assert.Empty(t, b.warnings(), "a later call mended it")
}

func TestAToolsChangeThatWentBackIsNotForgotten(t *testing.T) {
	b := newBench(t, files{"a.json": "{}\n"})
	b.succeeds(toolsOn("a.json"), use(writeTool("a.json", "{\n")), say("Done."), use(writeTool("a.json", "[]\n")), say("Done now."))
	assert.Equal(t, files{"a.json": "[]\n"}, b.staged())
}

func TestOnlyAnEditAddsTheFinalNewline(t *testing.T) {
	for text, want := range map[string]string{
		edit("a", "b", "b\n"): "a\r\nb\r\n",
		"--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline at end of file\n+b\n": "a\r\nb\r\n",
		edit("a", "b", "c"):     "a\r\nc",
		edit("a", "a", "z\n"):   "z\r\n\r\nb",
		edit("a", "b", ""):      "a",
		write("a", "a\nb\nc\n"): "a\r\nb\r\nc",
	} {
		b := newBench(t, files{"a": "a\r\nb"})
		b.succeeds(editing("a"), say(text))
		assert.Equal(t, files{"a": want}, b.staged(), text)
	}
}

func TestBlocksThatChangeNothingGoBackOnce(t *testing.T) {
	ask := Ask{Format: prompt.Auto, Edit: []string{"a.py"}}
	for name, idle := range map[string]string{
		"the old file":      write("a.py", three),
		"edits that cancel": edit("a.py", "x < 2", "x <= 2") + edit("a.py", "x <= 2", "x < 2"),
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, files{"a.py": three})
			b.succeeds(ask, say(idle), say(idle))
			assert.Len(t, b.requests, 2)
			assert.Empty(t, b.staged())
			assert.Contains(t, b.statuses, "asked again, the model changed nothing")

			b = newBench(t, files{"a.py": three})
			b.succeeds(ask, say(idle), say(write("a.py", changed)))
			assert.Equal(t, files{"a.py": changed}, b.staged())
			assert.Empty(t, b.warnings())
		})
	}
}

func TestAnExampleThatSharesIdiomsWithTheFileEndsAsAnAnswer(t *testing.T) {
	file := "import os\nimport sys\n\n" + functions(20) + "if __name__ == '__main__':\n    main()\n"
	example := "Use it like this:\n\n```python\nimport os\nimport sys\n\ndef main():\n    path = os.getcwd()\n    print(path)\n" +
		"    print(sys.argv)\n    sys.exit(0)\n\nif __name__ == '__main__':\n    main()\n```\n"
	b := newBench(t, files{"a.py": file})

	result := b.succeeds(Ask{Format: prompt.Auto, Edit: []string{"a.py"}}, say(example), say(example))

	assert.Equal(t, example, result.Text)
	assert.Empty(t, b.staged())
}

func TestACallToAWriteToolThatWasNotGivenGoesBack(t *testing.T) {
	ask := toolsOn("a.py")
	ask.Tools = slices.DeleteFunc(slices.Clone(ask.Tools), func(tool tools.Tool) bool { return tool.Name != "read_file" })
	b := newBench(t, files{"a.py": three})
	b.succeeds(ask, use(writeTool("a.py", changed)), say("Done."), say(write("a.py", changed)))
	assert.Equal(t, files{"a.py": changed}, b.staged())
}
