package yamlx_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

func parse(t *testing.T, text string) *yamlx.Node {
	t.Helper()
	root, err := yamlx.Parse("f.yaml", []byte(text))
	require.NoError(t, err)
	return root
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "name: Größe 🙂\nsteps:\n  - text: |\n      a\n      \tb\n  - last\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, text := range map[string]string{
		"BOM":                  "\ufeff" + clean,
		"BOM and marker":       "\ufeff---\n" + clean,
		"CRLF":                 crlf,
		"CR":                   strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE":             inUTF16("\ufeff"+crlf, binary.LittleEndian),
		"UTF-16BE":             inUTF16("\ufeff"+clean, binary.BigEndian),
		"UTF-16 with no BOM":   inUTF16(clean, binary.LittleEndian),
		"markers at both ends": "---\n" + clean + "---\n",
		"end marker":           clean + "...\n",
		"directive":            "%YAML 1.2\n---\n" + clean,
		"no final newline":     strings.TrimSuffix(clean, "\n"),
		"trailing space":       strings.Replace(clean, "steps:\n", "steps: \t \n", 1) + "   \n",
		"a line of tabs":       strings.Replace(clean, "steps:\n", "steps:\n\t\n", 1),
		"tab before a comment": strings.Replace(clean, "steps:\n", "steps:\n\t# why\n", 1),
		"Latin-1 in a comment": "# Gr\xf6\xdfe\n" + clean,
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, parse(t, clean).Value(), parse(t, text).Value()) })
	}
	for _, empty := range []string{"", "# nothing\n", "---\n", "\ufeff\r\n"} {
		assert.Equal(t, yamlx.Null, parse(t, empty).Kind)
	}
}

var mistakes = []struct {
	text, place, message, hint string
	tree                       bool
}{
	{"prompt: a\nx: 1\nprompt: b\n", "3:1", "on line 1 and on line 3", "keep one", true},
	{"a:\n\tb: 1\n", "2:1", "tab", "spaces", false},
	{"a:\n  b: 1\n\tc: 2\n", "3:1", "tab", "spaces", false},
	{"path: {{ f }}\n", "1:7", `"{{"`, "${{ f }}", true},
	{"path: {{ f }}.go\n", "1:7", `"{{"`, `"{{ f }}.go"`, true},
	{"files: [a, ${{ x }}]\n", "1:12", "inside []", `"${{ x }}"`, true},
	{"files: [\n  a/${{ f(x, y) }}.go,\n  b]\n", "2:3", "inside []", `"a/${{ f(x, y) }}.go"`, true},
	{"with: {a: ${{ x }}, b: 2}\n", "1:11", "inside []", `"${{ x }}"`, true},
	{"print: ${{ a ? b : c }}\n", "1:8", `": "`, `"${{ a ? b : c }}"`, true},
	{"- ${{ a ? b : c }}\n", "1:3", `": "`, `"${{ a ? b : c }}"`, true},
	{"- print: Note: \"it's\" # why\n", "1:10", `": "`, `'Note: "it''s"'`, true},
	{"text: |\n  a: b: c\nprint: Results:\n", "3:8", `": "`, `"Results:"`, true},
	{"print: ${{ map(xs, #.a) }}\n", "1:8", "comment", `"${{ map(xs, #.a) }}"`, true},
	{"if: all(xs, # > 1) # why\n", "1:5", "comment", `"all(xs, # > 1)"`, true},
	{"prompt: Fix ticket #12\n", "1:9", "comment", `"Fix ticket #12"`, true},
	{"if: ! x\n", "1:5", "tag", `"! x"`, true},
	{"if: !steps.a.ok\nb: 1\n", "1:5", "tag", `"!steps.a.ok"`, true},
	{"if: !(a && b)\n", "1:5", "tag", `"!(a && b)"`, true},
	{"a: !!str 1\n", "1:4", "tag", "remove the tag", true},
	{"a: !set\n  b: 1\n", "1:4", "tag", "remove the tag", true},
	{"deny: [a, !b.txt, c]\n", "1:11", "tag", `"!b.txt"`, true},
	{"deny: [a, !b]\n", "1:11", "tag", `"!b"`, true},
	{"deny:\n  - *.sql\n", "2:5", "alias", `"*.sql"`, true},
	{"deny: [**/x, b]\n", "1:8", "alias", `"**/x"`, true},
	{"a: 1\nb: *nope\n", "2:1", "no anchor &nope", "quotes", false},
	{"if: \"a\" == b\n", "1:5", "closing", `'"a" == b'`, true},
	{"run: @echo\n", "1:6", `"@"`, `"@echo"`, true},
	{"a: 1\nb: \"\\d+\"\n", "2:1", "backslash", "single quotes", false},
	{"a: 1\nb: \"open\n", "2:1", "never closed", "closing quote", false},
	{"a: 1\nb: [x\nc: 1\n", "2:1", "never closed", "close it", false},
	{"a: 1\nb:c\nd: 1\n", "2:1", "neither a key", "space after the colon", false},
	{"a:\n  b: 1\n c: 2\n", "3:2", "out of place", "line", false},
	{"a:\n  - x:\n      y: 1\n      z: 1\n     w: 2\n", "5:6", "out of place", "line", false},
	{"a: 1\nb: \x01\n", "2:1", "control", "check", false},
	{"a:\n\u00a0\u00a0b: 1\n", "2:1", "no-break space", "plain spaces", true},
	{"a:\u00a01\nb: 2\n", "1:3", "no-break space follows", "plain space", false},
	{"```yaml\na: 1\n", "1:1", "code fence", "remove", true},
	{"a: Gr\xf6\xdfe\n", "1:4", "UTF-8", "save", true},
	{"a: 1\n---\nb: 2\n", "3:1", "second", "---", true},
	{"a: &x [*x]\n", "1:8", "its own anchor", "remove", true},
	{"a: {<<: 1}\n", "1:9", "merges maps", "*defaults", true},
	{"? [a]\n: 1\n", "1:3", "key must be text", "quotes", true},
}

func TestEachMistakeHasItsPlaceAndFix(t *testing.T) {
	for _, c := range mistakes {
		t.Run(c.text, func(t *testing.T) {
			root, err := yamlx.Parse("f.yaml", []byte(c.text))
			all := fault.All(err)
			require.Len(t, all, 1)
			assert.Equal(t, "f.yaml:"+c.place, all[0].Pos.String())
			assert.Contains(t, all[0].Message, c.message)
			assert.Contains(t, all[0].Hint, c.hint)
			assert.Equal(t, fault.Usage, all[0].Kind)
			assert.Equal(t, c.tree, root != nil)
		})
	}
}

func TestMistakesComeAtOnceWithWhatWasMeant(t *testing.T) {
	root, err := yamlx.Parse("f.yaml", []byte("a: ${{ x ? 1 : 2 }}\nb: [${{ y }}, ${{ z }}]\nc: ! d\na: 2\n"))
	assert.Len(t, fault.All(err), 5)
	assert.JSONEq(t, `{"a": "${{ x ? 1 : 2 }}", "b": ["${{ y }}", "${{ z }}"], "c": "! d"}`, string(root.JSON()))
}

func TestValidFilesRaiseNoAlarm(t *testing.T) {
	for _, text := range []string{
		"a: ${{ x }} # why (really)\n", "a: smile :( # why\n", "n: 3 #3 tries\n", "a: b #why\n", "url: http://x/#a\n",
		"a: |\n  x: ${{ a ? b : c }} #1\n  !y\n", "a: 'x: #1'\n", "a: wow!\n", "a:\n\"!b\": 1\n", "a: $${{ x # y\n", "a: {b: {c: 1}}\n",
	} {
		_, err := yamlx.Parse("f.yaml", []byte(text))
		assert.NoError(t, err, text)
	}
}

func TestMergeKeys(t *testing.T) {
	root := parse(t, "a: &a {x: 1, y: 1}\nb: &b {x: 3, z: 3}\nc: {<<: [*a, *b], y: 2}\n")
	assert.Equal(t, `{"y":2,"x":1,"z":3}`, string(root.Get("c").JSON()))
}

func TestUntypedValuesLoseNothing(t *testing.T) {
	root := parse(t, `[1, -2.5, 1e3, 0755, no, True, "1", ~, 1234567890123456789012345, 2026-01-02, .inf, 1e999, a<b]`)
	assert.Equal(t, `[1,-2.5,1000,"0755","no",true,"1",null,"1234567890123456789012345","2026-01-02",".inf","1e999","a<b"]`, string(root.JSON()))
}

func TestWithinPointsAtTheSource(t *testing.T) {
	for text, place := range map[string]string{
		"a: é ${{ mdoe }}\n":                        "1:10",
		"a: &x é ${{ mdoe }}\n":                     "1:13",
		"a: \"x\\n\\\"m\\u00e9\\\" ${{ mdoe }}\"\n": "1:24",
		"a: 'it''s ${{ mdoe }}'\n":                  "1:15",
		"a: | # m\n  one\n\n    ${{ mdoe }}\n":      "4:9",
		"a: >\n  one\n  two ${{ mdoe }}\n":          "3:11",
		"a: one\n  ${{ mdoe }}\n":                   "2:7",
	} {
		node := parse(t, text).Get("a")
		pos := node.Within(strings.Index(node.Text, "mdoe"), 4)
		assert.Equal(t, "f.yaml:"+place, pos.String(), text)
		assert.Equal(t, "mdoe", string([]rune(pos.Source)[pos.Column-1:][:pos.Width]), text)
	}
}

func aliasBomb(first, form string, levels int) string {
	text := "a0: &a0 " + first + "\n"
	for i := 1; i <= levels; i++ {
		text += fmt.Sprintf("a%d: &a%d "+form+"\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return text
}

func pastLimits() map[string][2]string {
	return map[string][2]string{
		"size":             {strings.Repeat("#", yamlx.MaxBytes+1), "1 MiB"},
		"brackets":         {strings.Repeat("[", yamlx.MaxBytes), "64 levels"},
		"65 levels":        {strings.Repeat("[", 65) + strings.Repeat("]", 65), "64 levels"},
		"dashes":           {strings.Repeat("- ", yamlx.MaxBytes/2), "64 levels"},
		"depth by aliases": {"a: &a " + strings.Repeat("[", 40) + strings.Repeat("]", 40) + "\nb: " + strings.Repeat("[", 40) + "*a" + strings.Repeat("]", 40), "64 levels"},
		"alias bomb":       {aliasBomb("x", "[%s]", 30), "200,000"},
		"merge bomb":       {aliasBomb("{x: 1}", "{<<: [%s]}", 30), "200,000"},
		"text bomb":        {aliasBomb(strings.Repeat("x", 500_000), "[%s]", 3), "32 MiB"},
		"values":           {"[" + strings.Repeat("a,", yamlx.MaxBytes/2-1) + "]", "200,000"},
	}
}

func TestLimits(t *testing.T) {
	for name, c := range pastLimits() {
		root, err := yamlx.Parse("f.yaml", []byte(c[0]))
		assert.Nil(t, root, name)
		assert.ErrorContains(t, err, c[1], name)
	}
	parse(t, strings.Repeat("[", 64)+"a"+strings.Repeat("]", 64))
}

func BenchmarkRefusal(b *testing.B) {
	for name, c := range pastLimits() {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = yamlx.Parse("f.yaml", []byte(c[0]))
			}
		})
	}
}

func BenchmarkParse(b *testing.B) {
	for form, step := range map[string][3]string{
		"lines":    {"steps:\n", "  # why\n  - id: s\n    print: é ${{ inputs.a }}\n", ""},
		"one line": {`{"steps": [`, `{"id": s, "print": "é ${{ inputs.a }}"},`, "]}"},
	} {
		for _, steps := range []int{1000, 10_000} {
			data := []byte(step[0] + strings.Repeat(step[1], steps) + step[2])
			b.Run(fmt.Sprint(form, "/", steps), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					_, err := yamlx.Parse("f.yaml", data)
					require.NoError(b, err)
				}
			})
		}
	}
}

// Random bytes seldom get past the first line; YAML's own pieces reach the repairs.
func TestAnyJumbleOfPiecesGivesATreeOrAHint(t *testing.T) {
	pieces := []string{
		"\n", "\n", "\n  ", "\n- ", "- ", "\t", " ", "a", "é", "name: ", "list: ", ": ", "? ", "[", "]", "{", "}", ",", "${{ ", " }}", "{{", " #", "#1",
		"!", "!!", "! ", "&a ", "*a", "*", "<<: ", "|", ">", `"`, "'", `\`, "---", "%YAML", "\u2028", "\xff", "(", ")",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var text []byte
		for range 1 + random.IntN(14) {
			text = append(text, pieces[random.IntN(len(pieces))]...)
		}
		require.NotPanics(t, func() { checkAnyInput(t, text) }, "%q", text)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range mistakes {
		f.Add([]byte(c.text))
	}
	f.Add([]byte("x-a: &a {name: \"\\u00e9\"}\n<<: *a\nlist: >\n  é\ninner: {need: 1}\n"))
	f.Fuzz(checkAnyInput)
}

func checkAnyInput(t *testing.T, data []byte) {
	root, err := yamlx.Parse("f.yaml", data)
	require.True(t, root != nil || err != nil)
	all := fault.All(err)
	if root != nil {
		require.True(t, json.Valid(root.JSON()))
		for _, pair := range root.Pairs {
			require.Positive(t, pair.Value.Within(len(pair.Value.Text)/2, 3).Line)
		}
		all = append(all, fault.All(yamlx.Decode(root, &settings{}))...)
	}
	for _, mistake := range all {
		require.NotEmpty(t, mistake.Hint)
		require.Equal(t, "f.yaml", mistake.Pos.File)
	}
}
