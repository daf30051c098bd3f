package steps

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
)

func TestExcerpt(t *testing.T) {
	assert.Equal(t, "short\n", excerpt("short\n"))
	for _, middle := range []string{"a line\n", "é"} {
		got := excerpt("first" + strings.Repeat(middle, 100_000) + "last")
		assert.Regexp(t, `(?s)^first.*\n\[\d+ bytes left out\]\n.*last$`, got)
		assert.InDelta(t, 16<<10, len(got), 50)
		assert.True(t, utf8.ValidString(got))
	}
}

func TestNeverStarted(t *testing.T) {
	for _, c := range []struct {
		code   int
		stderr string
		want   bool
	}{
		{127, "/bin/sh: 1: ./tset.sh: not found\n", true},
		{127, "bash: line 1: pytset: command not found\n", true},
		{126, "sh: 1: ./test.sh: Permission denied\n", true},
		{2, "sh: 0: cannot open tset.sh: No such file\n", true},
		{2, "sh: -c: line 1: syntax error near unexpected token `('\nsh: -c: line 1: `a ('\n", true},
		{127, "a.sh: 1: rufff: not found\n", false},
		{2, "/bin/sh: 1: Syntax error: \"(\" unexpected\nmake: *** [Makefile:2: all] Error 2\n", false},
		{1, "sh: 1: optional: not found\n", false},
		{2, "", false},
	} {
		assert.Equal(t, c.want, neverStarted(c.code, c.stderr) != "", c.stderr)
	}
}
