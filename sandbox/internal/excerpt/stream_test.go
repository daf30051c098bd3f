package excerpt

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/redact"
)

// bracketed takes whatever stands between < and > for a secret, and needs to see both.
func bracketed(text string) (found []redact.Finding) {
	for at := 0; ; {
		start := strings.IndexByte(text[at:], '<')
		length := strings.IndexByte(text[at+max(0, start):], '>')
		if start < 0 || length < 0 {
			return found
		}
		found = append(found, redact.Finding{Start: at + start, End: at + start + length + 1, Placeholder: "*"})
		at += start + length + 1
	}
}

func TestBlocksRejoinAndShowNoPartOfASecret(t *testing.T) {
	for seed, newline := range []string{"\n", "", "\n", ""} {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		var whole, joined strings.Builder
		for whole.Len() < 3*blockSize {
			whole.WriteString(strings.Repeat("é"+newline, r.IntN(50)) + "<" + strings.Repeat("s"+newline, r.IntN(9000)) + ">")
		}
		require.NoError(t, Blocks(strings.NewReader(whole.String()), bracketed, func(block Passage) bool {
			require.False(t, strings.ContainsAny(block.Redacted(), "<s>\uFFFD"))
			joined.WriteString(block.Text)
			return true
		}))
		require.True(t, whole.String() == joined.String(), "the blocks differ from the text")
	}
}
