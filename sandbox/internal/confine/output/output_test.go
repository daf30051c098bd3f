package output

import (
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const secret = "<<QQQQQQQQQQQQQQQQQQ\nQQQQQQQQQQQQQQQQQQ>>"

func clean(text string) (string, bool) {
	return strings.ReplaceAll(text, secret, "[hidden]"), strings.Contains(text, secret)
}

func write(w io.Writer, text string) {
	for len(text) > 0 {
		n, _ := io.WriteString(w, text[:min(len(text), 30000)])
		text = text[n:]
	}
}

func TestNoCutShowsPartOfASecret(t *testing.T) {
	for _, size := range []int{Limit - 100, Limit + 100, Limit + margin, 3 * Limit} {
		for shift := range 3 {
			var c Capture
			// Secrets stand so close that every cut falls in one.
			write(c.Stdout(), "start"+strings.Repeat("é", shift*7)+strings.Repeat(secret+"é", size/(len(secret)+2))+"end")
			stdout, _, both := c.Texts(clean)
			require.False(t, strings.Contains(stdout, "Q"), "%d bytes, shifted by %d", size, shift)
			assert.True(t, stdout == both && utf8.ValidString(stdout) && strings.HasPrefix(stdout, "start") && strings.HasSuffix(stdout, "end"))
		}
	}
}

func TestTheStartAndTheEndAreKept(t *testing.T) {
	for _, size := range []int{Limit + 1, Limit + margin, 5 * Limit} {
		var c Capture
		write(c.Stdout(), "start"+strings.Repeat("€", size/3)+"end")
		write(c.Stderr(), strings.Repeat("line\n", size/5+1))
		stdout, stderr, both := c.Texts(clean)
		for _, text := range []string{stdout, stderr, both} {
			assert.InDelta(t, Limit-5000, len(text), 5000)
			assert.True(t, utf8.ValidString(text) && strings.Count(text, "is left out") == 1)
		}
		assert.True(t, strings.HasPrefix(stdout, "start€") && strings.HasSuffix(stdout, "€end"))
		assert.True(t, strings.Contains(stderr, "line\n[... the middle") && strings.Contains(stderr, "...]\nline\n"))
	}
}

func TestStreamsTakeTurnsByLines(t *testing.T) {
	var c Capture
	write(c.Stdout(), "a\nb")
	write(c.Stderr(), "1\xff\n")
	write(c.Stdout(), "c\nd")
	stdout, stderr, both := c.Texts(clean)
	assert.Equal(t, []string{"a\nbc\nd", "1\uFFFD\n", "a\n1\uFFFD\nbc\nd"}, []string{stdout, stderr, both})
}

func TestTheOtherStreamDoesNotSplitASecret(t *testing.T) {
	var c Capture
	write(c.Stdout(), secret[:25])
	write(c.Stderr(), "warning\n")
	write(c.Stdout(), secret[25:]+"\n")
	_, _, both := c.Texts(clean)
	assert.Equal(t, "[hidden]\nwarning\n", both)
}
