package prompt

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/steps/internal/reply"
)

func TestTheExampleIsAValidReply(t *testing.T) {
	for _, suffix := range []string{"", "_2"} {
		system := System(Task{Format: Auto, Suffix: suffix, Tools: true, WriteTools: true, Schema: "{}"})
		parsed, err := reply.Parse(system, suffix)
		require.NoError(t, err)
		assert.Len(t, parsed.Blocks, 3)
		assert.NotContains(t, system, "%!")
	}
}

func TestItemsOfAMigrationShareTheirSystemText(t *testing.T) {
	for _, format := range []Format{Auto, Whole, Edits} {
		first := System(Task{Format: format, Edit: []File{{Path: "a.go", Content: "a\n"}}})
		assert.Equal(t, first, System(Task{Format: format, Edit: []File{{Path: "b.go", Content: "b\n"}}}))
	}
}

func TestSizeDecidesWhatAutoAsksFor(t *testing.T) {
	for content, whole := range map[string]bool{
		strings.Repeat("x\n", 100): true, strings.Repeat("x\n", 101): false, strings.Repeat("x", 6001): false,
	} {
		files := []File{{Path: "a", Content: content}}
		assert.Equal(t, whole, strings.Contains(System(Task{Format: Auto, Edit: files}), "change whole"))
		assert.NotContains(t, System(Task{Format: Edits, Edit: files}), "change whole")
	}
}
