package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEditorConfig(t *testing.T) {
	files := map[string]string{
		".editorconfig": "\ufeff# top\r\n[*]\r\nCharset = UTF-8\r\nend_of_line=lf\r\n[*.{bat,cmd}]\r\nend_of_line = CRLF ; dos\r\n" +
			"[/old/**.c]\r\ncharset = latin1\r\n[v{8..11}.txt]\r\ncharset = utf-16le\r\n[[!a].x]\r\ncharset = nonsense\r\n",
		"sub/.editorconfig":      "[*.bat]\ncharset = unset\n[lib/*.c]\ncharset = shift_jis\n",
		"own root/.editorconfig": "root = true\n[*]\nend_of_line = cr\n",
	}
	read := func(rel string) []byte { return []byte(files[rel]) }
	for rel, want := range map[string]string{
		"a.go":           "utf-8 lf",
		".hidden":        "utf-8 lf",
		"x/y/run.cmd":    "utf-8 crlf",
		"old/a.c":        "latin1 lf",
		"old/x/y/a.c":    "latin1 lf",
		"x/old/a.c":      "utf-8 lf",
		"v10.txt":        "utf-16le lf",
		"v12.txt":        "utf-8 lf",
		"b.x":            " lf",
		"sub/a.bat":      " crlf",
		"sub/lib/a.c":    "shift_jis lf",
		"sub/lib/x/a.c":  "utf-8 lf",
		"own root/a.bat": " cr",
	} {
		charset, newline := EditorConfig(rel, read)
		assert.Equal(t, want, charset+" "+newline, rel)
	}
}
