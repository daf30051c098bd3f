package shell

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestIgnoresFailure(t *testing.T) {
	for script, want := range map[string]bool{
		"lint\ntest":                        true,
		"lint\r\ntest\r\n":                  true,
		"set -u\nlint\ntest":                true,
		"lint && vet\ntest":                 true,
		"lint\nset -e\ntest":                true,
		"test\n":                            false,
		"lint; test":                        false,
		"# why\ntest \\\n  -v":              false,
		"lint &&\n  test":                   false,
		"set -eu\nlint\ntest":               false,
		"set -o errexit\nlint\ntest":        false,
		"export A=1\nB=2\necho go\ntest":    false,
		"lint || exit 1\ntest":              false,
		"serve &\ntest":                     false,
		"lint\n[ $? = 1 ]":                  false,
		"cat <<EOF\none\ntwo\nEOF":          false,
		"for f in *; do\n  lint $f\ndone":   false,
		"for f in *; do\n  a $f\n  b\ndone": true,
		"if a; then b; else\nc\nd\nfi":      true,
		"if a; then\nb\nelse\nc\nfi":        false,
		"case $1 in a)\nb\nc;;\nesac":       true,
		"case $1 in a) b;;\n*) c;; esac":    false,
	} {
		assert.Equal(t, want, IgnoresFailure(script), "%q", script)
	}
}

func TestALineInBashShowsAsItWasWritten(t *testing.T) {
	argv, err := Argv([]Piece{{Text: "cat "}, {Words: []string{"a b"}, IsData: true}})
	require.NoError(t, err)
	inBash := InBash(argv)
	assert.Equal(t, "bash", inBash[0])
	assert.Equal(t, "cat 'a b'", Show(inBash))
}
