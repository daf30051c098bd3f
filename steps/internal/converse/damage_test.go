package converse

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
)

func writeTool(path, content string) string {
	args, _ := json.Marshal(map[string]string{"path": path, "content": content})
	return "write_file " + string(args)
}

func TestAPlaceholderIsFoundAcrossOperations(t *testing.T) {
	old := numbered(40)
	head, lazy := numbered(20), numbered(20)+"# ... rest unchanged\n"
	read, deleteA := use(`read_file {"path": "a.py"}`), `delete_file {"path": "a.py"}`
	for name, replies := range map[string][]pal.Response{
		"delete, then write":    {read, use(deleteA, writeTool("a.py", lazy)), say("Done.")},
		"write new, delete old": {read, use(writeTool("b.py", lazy), deleteA), say("Done.")},
		"a tool, then a block":  {read, use(deleteA), say(write("b.py", lazy))},
		"a split":               {read, say(write("a.py", head), write("b.py", old[len(head):len(numbered(22))]+"# ... rest unchanged\n"))},
		"two spellings":         {read, say(remove("./a.py"), write("a.py", lazy))},
	} {
		t.Run(name, func(t *testing.T) {
			newBench(t, files{"a.py": old}).fails(fault.Failed, "rest unchanged", withTools(), replies...)
		})
	}
	newBench(t, files{"a.py": old, "b.py": "x = 1\n"}).fails(fault.Failed, "rest unchanged",
		editing("a.py", "b.py"), say(write("b.py", "x = 1\n"+lazy), remove("a.py")))
}

func TestHonestMovesPass(t *testing.T) {
	old := "# ... rest unchanged\n" + numbered(40)
	b := newBench(t, files{"a.py": old})
	b.succeeds(withTools(), use(`read_file {"path": "a.py"}`), use(`move_file {"path": "a.py", "to": "b.py"}`),
		say(edit("b.py", "total += weigh(items[0])\n", "")))
	assert.Equal(t, strings.Replace(old, "total += weigh(items[0])\n", "", 1), b.staged()["b.py"])

	head := numbered(20)
	b = newBench(t, files{"a.py": numbered(40)})
	b.succeeds(editing("a.py"), say("The rest is unchanged.\n", write("a.py", head), write("b.py", "# ...\n"+numbered(40)[len(head):])))
	assert.Equal(t, head, b.staged()["a.py"])
}

func TestAFileThatLacksAnEndIsInDoubt(t *testing.T) {
	old, remark := numbered(12), "\nThe rest of the file remains unchanged."
	part := "import os\n" + numbered(8)
	for _, text := range []string{"```py\n" + part + "```" + remark, write("a.py", part) + remark, write("a.py", old[len(numbered(6)):]) + remark} {
		newBench(t, files{"a.py": old}).doubts("it (loses its|shrinks)", editing("a.py"), say(text))
	}
	for _, honest := range []string{"import os\n" + old, old[len(numbered(2)):], numbered(3) + old[len(numbered(7)):]} {
		b := newBench(t, files{"a.py": old})
		b.succeeds(editing("a.py"), say(write("a.py", honest)+remark))
		assert.Equal(t, files{"a.py": honest}, b.staged())
		assert.Len(t, b.requests, 1)
	}
}

func TestThoughtsStayOutOfFiles(t *testing.T) {
	old, want := numbered(8), numbered(9)
	for _, text := range []string{
		"one more line\n</think>\n\n" + want,
		"<thinking>one more line</thinking>\n" + want,
		"a draft:\n" + write("a.py", "pass\n") + "no\n</think>\n" + write("a.py", want),
	} {
		b := newBench(t, files{"a.py": old})
		b.succeeds(editing("a.py"), say(text))
		assert.Equal(t, files{"a.py": want}, b.staged())
	}
	tagged := old + "</think>\n" + "x = 1\n"
	for _, c := range []struct{ old, text string }{{old, write("a.py", tagged)}, {old, "```\n" + tagged + "```"}, {old + "</think>\n", tagged}} {
		b := newBench(t, files{"a.py": c.old})
		b.succeeds(editing("a.py"), say(c.text))
		assert.Equal(t, files{"a.py": tagged}, b.staged())
	}
}

func TestAPatchWhoseContextLacksItsSpacesIsNeverTheFile(t *testing.T) {
	old := numbered(8)
	for _, patch := range []string{
		"*** Begin Patch\n*** Update File: a.py\n@@\n" + old + "+x = 1\n*** End Patch\n",
		"```diff\n--- a/a.py\n+++ b/a.py\n@@ -1,8 +1,9 @@\n" + old + "+x = 1\n```",
	} {
		b := newBench(t, files{"a.py": old})
		for _, ask := range []Ask{editing("a.py"), whole("a.py")} {
			b.fails(fault.Failed, "the patch can't be read", ask, say(patch))
		}
	}
}

func TestCodeWithoutAnExtensionIsNoDocument(t *testing.T) {
	for name, old := range map[string]string{"Dockerfile": "FROM scratch\n", "CMakeLists.txt": "project(x)\n", "deploy": "#!/bin/sh\n"} {
		newBench(t, files{name: old}).doubts("also has words", editing(name), say(old+"\nThis adds what you asked for."))
	}
}

func TestAMoveBlockIsSentBack(t *testing.T) {
	move := `<move_file path="a.py" to="b.py"/>` + "\n"
	b := newBench(t, files{"a.py": "x = 1\n", "c.py": "import a\n"})
	b.fails(fault.Failed, "there is no <move_file> block", editing("a.py", "c.py"), say(move, write("c.py", "import b\n")))
	b.fails(fault.Failed, "out of form", editing("a.py", "c.py"), say(move))
}

func TestAnEditThatIsRepeatedAsABlockIsMadeOnce(t *testing.T) {
	b := newBench(t, files{"a.py": "x = 1\n"})
	b.succeeds(withTools(), use(`read_file {"path": "a.py"}`), use(`edit_file {"path": "a.py", "old_string": "x = 1", "new_string": "x = 1\ny = 2"}`),
		say("I did this:\n", edit("a.py", "x = 1", "x = 1\ny = 2")))
	assert.Equal(t, files{"a.py": "x = 1\ny = 2\n"}, b.staged())
}

func TestOnlyAVagueLineInAnEditIsClearedByItsFile(t *testing.T) {
	body := strings.TrimSpace(numbered(4))
	moving := func(gap string) pal.Response { return say(edit("a.md", body, gap), edit("a.md", "end", "end\n"+body)) }
	old := files{"a.md": "start\n" + body + "\nend\n"}
	newBench(t, old).fails(fault.Failed, "existing code", editing("a.md"), moving("# ... existing code ..."))

	b := newBench(t, old)
	b.succeeds(editing("a.md"), moving("..."))
	assert.Equal(t, files{"a.md": "start\n...\nend\n" + body + "\n"}, b.staged())
}
