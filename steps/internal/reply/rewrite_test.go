package reply

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

// repeated gives n lines, in which format has each one's number.
func repeated(n int, format string) (text string) {
	for i := range n {
		text += fmt.Sprintf(format+"\n", i)
	}
	return text
}

func TestAReformattedFileIsCertain(t *testing.T) {
	file := File{Path: "a.js", Content: repeated(9, "use('part%d')")}
	want := repeated(9, `use("part%d");`)
	for _, text := range []string{want, "```js\n" + want + "```"} {
		content, read := readFor(t, file, false, text)
		assert.Equal(t, want, content)
		assert.Empty(t, read.Doubt)
	}
	for _, text := range []string{"Here it is:\n```js\n" + want + "```", want + "\nI changed the quotes.", repeated(5, `use("part%d");`)} {
		_, read := readFor(t, file, false, text)
		assert.NotEmpty(t, read.Doubt, text)
	}
}

func TestAFileThatKeepsLittleIsInDoubt(t *testing.T) {
	for name, c := range map[string]struct{ old, want string }{
		"two lines are left": {"import io\nfrom tools import setup\n" + repeated(30, "option%d = 1"), "from tools import setup\n\nsetup()\n"},
		"a new start, and its old end": {
			repeated(20, "# Clause %d.") + repeated(4, "let a%d = 1;"), "# MIT\n" + repeated(4, "let a%d = 1;")},
		"only its middle":    {repeated(12, "a%d();") + repeated(7, "b%d();") + repeated(12, "c%d();"), repeated(7, "b%d();")},
		"its last third":     {repeated(9, "a%d();") + repeated(4, "b%d();"), repeated(4, "b%d();")},
		"only other exports": {repeated(20, "export const a%d = 1"), "export * from './b'\nexport * from './c'\n"},
	} {
		for _, text := range []string{c.want, "```\n" + c.want + "```", "Here it is:\n" + c.want} {
			content, read := readFor(t, File{Path: "a.rs", Content: c.old}, false, text)
			assert.Equal(t, c.want, content, name)
			assert.Equal(t, Write, read.Blocks[0].Op, name)
			assert.NotEmpty(t, read.Doubt, name)
		}
	}
}

func TestARewriteAmongWordsGoesBack(t *testing.T) {
	file := File{Path: "a.py", Content: "import os\n" + repeated(40, "class Part%d: pass") + "version = 1\n" + repeated(9, "x%d = 0")}
	imports := repeated(9, "from parts import Part%d")
	code := imports + "version = 1\n"
	for _, text := range []string{
		"Here it is:\n\n" + code, code + "\nThat is all.", "Like so:\n```\n" + code + "```", "```\n" + code,
		"Here it is:\n\nimport os\nos.abort()\n", "```\nimport os\nos.abort()\n",
		"Above the version:\n```\n# One.\n# Two.\nversion = 1\n```",
	} {
		_, read := readFor(t, file, false, text)
		assert.NotEmpty(t, read.Doubt, text)
	}
	for _, example := range []string{imports, "import os\nprint(Part1, Part2, Part3)\nos.abort()\n"} {
		_, read := readFor(t, file, false, "Use it so:\n```\n"+example+"```")
		assert.Empty(t, read.Doubt, example)
		assert.Empty(t, read.Blocks, example)
	}
}

func TestAnAnchorKeepsTheFencesThatAnEarlierEditGaveIt(t *testing.T) {
	const (
		edit   = "<edit_file path=\"a.md\">\n<old_string>\n%s\n</old_string>\n<new_string>\n%s\n</new_string>\n</edit_file>\n"
		anchor = "```\nmake all\n```"
	)
	text := fmt.Sprintf(edit, "make", "make all") + fmt.Sprintf(edit, anchor, "Run make.")
	_, read := readFor(t, File{Path: "a.md", Content: "# Build\n```\nmake\n```\n"}, false, text)
	assert.Equal(t, anchor, read.Blocks[1].Old)
}

func TestAFileAloneIsKeptAsItCame(t *testing.T) {
	const unpaired = "\"\"\"\n    ```\n    run()\n\"\"\"\n"
	body := repeated(8, "x%d = 0")
	for name, c := range map[string]struct{ path, old, want string }{
		"one line, wrapped up":    {"a.js", "log(args);\n", "log(JSON.stringify(args));\n"},
		"a blank line on top":     {"a.py", body, "\nimport os\n" + body},
		"a docstring's fence":     {"a.py", unpaired + body, unpaired + body + "y = 1\n"},
		"a document's open one":   {"a.md", "# A\n```\n" + body, "# A\n```\n" + body + "y = 1\n"},
		"one that it leaves open": {"a.md", "# A\n```\nx\n```\n" + body, "# A\n```\nx\n```\n```py\n" + body},
		"a third is kept":         {"a.py", body + repeated(14, "a%d()"), body + repeated(14, "other.part%d(now)")},
	} {
		for _, text := range []string{c.want, "```\n" + c.want + "```"} {
			content, read := readFor(t, File{Path: c.path, Content: c.old}, false, text)
			assert.Equal(t, c.want, content, name)
			assert.Empty(t, read.Doubt, name)
		}
	}
}

func TestALoneExcerptIsNoWholeFile(t *testing.T) {
	old := repeated(30, "x%d = 0")
	_, read := readFor(t, File{Path: "a.py", Content: old}, false, "```\nx10 = 0\ny = 1\nx11 = 0\n```")
	assert.Equal(t, []Block{{Op: Edit, Path: "a.py", Old: "x10 = 0\nx11 = 0", New: "x10 = 0\ny = 1\nx11 = 0"}}, read.Blocks)
}

func TestASampleThatMayBeMeantGoesBack(t *testing.T) {
	code := repeated(30, "x%d = 0")
	manual := "# Tool\n" + repeated(9, "Step %d.") + "```\nmake\n```\nThe end.\n" + repeated(9, "Note %d.")
	for name, c := range map[string]struct{ path, old, sample string }{
		"one line of context":        {"a.py", code + "name = 'a'\nversion = 1\nz()\n", "name = 'a'\nrelease = '2.0-beta'\n"},
		"a rewrite from its start":   {"a.py", "import os\n" + code, "import os\n" + repeated(4, "other%d()")},
		"half of the file":           {"a.py", code, repeated(16, "x%d = 0")},
		"lines from all over it":     {"a.py", code, "x1 = 0\nx15 = 0\nx29 = 0\n"},
		"only brackets as context":   {"a.js", "f(() => {\n" + code + "})\n", "})\n\nother()\n"},
		"one line, slightly changed": {"a.py", code + "move('/tmp/existed', force=True)\n", "import os\nmove('/tmp/exists', force=True)\n"},
		"some of its imports":        {"a.py", "import os\n" + repeated(9, "import m%d") + "import re\n" + code, "import os\nimport re\n"},
		"an import and a definition": {"a.c", code + "#include <a.h>\nint main() { go(); }\n", "#include <a.h>\nint main(int argc, char **argv) {}\n"},
		"fences of its own":          {"a.md", manual, "Step 8.\n```\ngo build\n```\nThe end.\n"},
	} {
		_, read := readFor(t, File{Path: c.path, Content: c.old}, false, "Like so:\n```\n"+c.sample+"```")
		assert.NotEmpty(t, read.Doubt, name)
	}
}

func TestACallThatWritesTheFileAsItIsGoesBack(t *testing.T) {
	text := "<write_to_file>\n<path>a.py</path>\n<content>\nx = 1\n\n</content>\n</write_to_file>"
	_, read := readFor(t, File{Path: "a.py", Content: "x = 1\n"}, false, text)
	assert.Contains(t, read.Doubt, "as it already is")
}

func TestAFileInItsTagsNeedNotBeLikeTheOldOne(t *testing.T) {
	file := File{Path: "a.yml", Content: repeated(9, "rule%d: 2")}
	const want = "extends: base\n"
	content, read := readFor(t, file, false, "<file path=\"a.yml\">\n"+want+"</file>")
	assert.Equal(t, want, content)
	assert.NotEmpty(t, read.Doubt)
	for _, answer := range []string{"a.yml\n\nLooks good\n", "<file path=\"b.yml\">\n" + want + "</file>"} {
		_, read := readFor(t, file, false, answer)
		assert.Empty(t, read.Blocks, answer)
	}
}

func TestBeforeAndAfterGoesBack(t *testing.T) {
	old := repeated(9, "rule%d: 2")
	_, read := readFor(t, File{Path: "a.yml", Content: old}, false, "Before:\n```\n"+old+"```\nAfter:\n```\nextends: base\n```")
	assert.NotEmpty(t, read.Doubt)
}

func TestALargeRewriteIsTheWholeFile(t *testing.T) {
	const example = "\n```sh\nmake all\n```\n\nThat builds it.\n"
	for name, c := range map[string]struct{ path, old, want string }{
		"a longer title":          {"a.md", "# Tool\n", "# Tool: files for all of us\n" + example},
		"a diff as a sample":      {"a.md", "# Tool\n" + repeated(9, "Step %d."), "# Tool\n\n    It prints:\n\n1c1\n< a\n---\n> b\n"},
		"a reworded opening":      {"a.md", "This folder has scripts for some tests\n", "This folder has tools for some tests\n" + example},
		"a comment on its line 3": {"a.ts", repeated(20, "const a%d = 0") + "run()\n", "import b from 'b'\n\n// We will drop this soon\nrun()\n"},
		"lines from all over it": {
			"Makefile", "DOCS = d\n" + repeated(6, "A%d = 1") + repeated(7, "Long%d = many other words here") + "B = 1\nC = 1\n",
			repeated(6, "A%d = 1") + "B = 1\nC = 2\n"},
	} {
		content, read := readFor(t, File{Path: c.path, Content: c.old}, false, c.want)
		assert.Equal(t, c.want, content, name)
		assert.Equal(t, Write, read.Blocks[0].Op, name)
	}
}

func TestAFilesTestsAreInDoubtThoughTheyShareItsBoilerplate(t *testing.T) {
	licence := repeated(8, "# Clause %d.")
	old := licence + repeated(8, "def part%d\nend")
	_, read := readFor(t, File{Path: "a.rb", Content: old + repeated(9, "X%d = 0")}, false, "```\n"+licence+repeated(8, "it 'passes %d' do\nend")+repeated(9, "check %d")+"```")
	assert.Equal(t, keepsLittle, read.Doubt)
}
