package reply

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	greet      = "def greet(name):\n    return f\"Hello, {name}!\"\n"
	documented = "def greet(name):\n    \"\"\"Greet.\"\"\"\n    return f\"Hello, {name}!\"\n"
	long       = "a = 1\nb = 2\nc = 3\nd = 4\ne = 5\nf = 6\n"
	readme     = "# Tool\n\nInstall:\n\n```sh\nmake\n```\n\nRun:\n\n```\ntool\n```\n"
	twoFences  = "```sh\nmake\n```\nthen\n```sh\ntool\n```\n"
)

// readFor gives the content that text is taken to hold for one file.
func readFor(t *testing.T, file File, whole bool, text string) (content string, read Reply) {
	t.Helper()
	read, err := Scope{Shown: file.Content, Files: func() []File { return []File{file} }, Target: &file, Whole: whole}.Read(text)
	require.NoError(t, err, text)
	for _, block := range read.Blocks {
		content += block.New
	}
	return content, read
}

func TestWhole(t *testing.T) {
	for name, c := range map[string]struct{ old, text, want string }{
		"bare":                       {"a\n", "b", "b\n"},
		"fenced":                     {"a\n", "\n```python\nb\n```\n\n", "b\n"},
		"tildes and CRLF":            {"a\n", "~~~\r\nb\r\n~~~\r\n", "b\n"},
		"fences inside":              {readme, "```markdown\n" + readme + "```", readme},
		"a longer fence outside":     {"a\n", "````\n```\nopen\n````", "```\nopen\n"},
		"two fences, none enclosing": {"a\n", twoFences, twoFences},
		"the file is one fence":      {"```\na\n```\n", "```\nb\n```\n", "```\nb\n```\n"},
		"and is fenced again":        {"```\na\n```\n", "```\n```\nb\n```\n```\n", "```\nb\n```\n"},
		"a thought":                  {"x=1\n", "<think>hm</think>\nx=2\n", "x=2\n"},
		"a tag in mid-file":          {"x=1\n", "x=2\n<think>hm</think>\n", "x=2\n<think>hm</think>\n"},
		"the file opens with one":    {"<think>a</think>\nx\n", "<think>b</think>\nx\n", "<think>b</think>\nx\n"},
		"a new README":               {"", readme, readme},
	} {
		content, read := readFor(t, File{Path: "README", Content: c.old}, true, c.text)
		assert.Equal(t, c.want, content, name)
		assert.Empty(t, read.Doubt, name)
	}
}

func TestAReplyThatIsOnlyTheFileIsCertain(t *testing.T) {
	half := long[:len(long)/2]
	for name, c := range map[string]struct{ old, text, want string }{
		"bare":                   {greet, documented, documented},
		"fenced":                 {greet, "```py\n" + documented + "```", documented},
		"under its name":         {greet, "**README**\n```py\n" + documented + "```", documented},
		"half of the lines":      {long, half + "g = 7\n", half + "g = 7\n"},
		"half of the words":      {"x = 1\n", "x = 2", "x = 2\n"},
		"a README":               {readme, readme + "More.\n", readme + "More.\n"},
		"a README's first fence": {"# Tool\nIt works.\n", "# Tool\nIt works.\n```\nmake\n```\n", "# Tool\nIt works.\n```\nmake\n```\n"},
		"a new file in a fence":  {"", "```\nx\n```", "x\n"},
	} {
		content, read := readFor(t, File{Path: "README", Content: c.old}, false, c.text)
		assert.Equal(t, c.want, content, name)
		assert.Empty(t, read.Doubt, name)
	}
}

func TestAFileAmongWordsIsInDoubt(t *testing.T) {
	for name, c := range map[string]struct{ path, old, text, want, remark string }{
		"source":            {"a.py", greet, "Here:\n```py\n" + documented + "```\nDone.", documented, "Here:\n\nDone."},
		"a README":          {"README", readme, "Here:\n```md\n" + readme + "More.\n```", readme + "More.\n", "Here:"},
		"an unclosed fence": {"a.py", greet, "```py\n" + documented, documented, ""},
		"a new file":        {"a.py", "", "Like so:\n```py\nx = 1\n```", "x = 1\n", "Like so:"},
	} {
		content, read := readFor(t, File{Path: c.path, Content: c.old}, false, c.text)
		assert.Equal(t, c.want, content, name)
		assert.Equal(t, c.remark, read.Remark, name)
		assert.NotEmpty(t, read.Doubt, name)
	}
}

func TestARewriteIsNoAnswer(t *testing.T) {
	const old = "import {a} from 'a';\nexport function load(path) {\n\treturn read(path);\n}\n"
	commented := "import {a} from 'a';\n/**\n```\nload('x');\n```\n*/\n" + old[len("import {a} from 'a';\n"):]
	for _, want := range []string{commented, "export const load =\n\t(path) =>\n\t\tread(path);\n"} {
		for _, text := range []string{want, "```\n" + want + "```"} {
			content, _ := readFor(t, File{Path: "a.js", Content: old}, false, text)
			assert.Equal(t, want, content)
		}
	}
}

func TestAnswers(t *testing.T) {
	for name, c := range map[string]struct{ old, text string }{
		"a refusal":               {greet, "I can't help with that"},
		"a refusal to create":     {"", "I can't help with that"},
		"a refusal in its words":  {"help with\n", "I can't help with that"},
		"a description":           {greet, "The function greet takes a name and will return Hello, name."},
		"a sentence that quotes":  {"x = 1\n", "The file sets x = 1 and nothing else."},
		"an excerpt":              {long, "This part sets two:\n```\n" + long[:12] + "```\n"},
		"an excerpt with a gap":   {long, "See:\n```\na = 1\nb = 2\n...\ne = 5\nf = 6\n```\n"},
		"the whole file, quoted":  {long, "It reads:\n```\n" + long + "```\n"},
		"a walk through the file": {long, "First:\n```py\n" + long[:18] + "```\nThen:\n```py\n" + long[18:] + "```\n"},
		"an empty fence":          {greet, "```\n```"},
		"a usage example":         {greet, "Call it so:\n```py\nprint(greet(\"Ann\"))\n```"},
		"another file's diff":     {greet, "Git shows:\n```diff\n--- a/b.py\n+++ b/b.py\n@@ -1 +1 @@\n-p\n+q\n```"},
		"a tool's name":           {greet, "I would use `<function=write_file>` or write_file for that."},
		"words that open alike":   {"# log\n" + long, "the log crate gains a new adaptor\nwhich writes to the journal\nand to files\n"},
		"a list of its names":     {long, "a\nb\nc\n"},
		"words with no capital":   {long, "the file sets a and b, and then c\nas well as d = 4 and so on\n"},
		"a command in a sentence": {greet, "You could run `sed -i s/a/b/ a.py` for that."},
		"a command that reads it": {greet, "Copy it:\n```\ncat a.py > b.py\n```"},
		"a list":                  {greet, "Two points:\n- it is short\n- it has no test\n"},
	} {
		_, read := readFor(t, File{Path: "a.py", Content: c.old}, false, c.text)
		assert.Equal(t, Reply{Text: c.text}, Reply{Text: read.Text, Blocks: read.Blocks, Doubt: read.Doubt}, name)
	}
}
