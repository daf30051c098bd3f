package exprs

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPlainConvertsOnlyWhatIsNotPlainYet(t *testing.T) {
	list := []any{map[string]any{"path": "a", "sizes": []any{1, 2.5, nil, true}}}
	same, err := Plain(list)
	require.NoError(t, err)
	assert.Same(t, &list[0], &same.([]any)[0])

	converted, err := Plain([]any{map[string]any{"words": []string{"a"}}, []any(nil), map[string]any(nil), int64(1)})
	require.NoError(t, err)
	assert.Equal(t, []any{map[string]any{"words": []any{"a"}}, []any{}, map[string]any{}, 1}, converted)
}

func TestPlainCountsASharedPartEachTime(t *testing.T) {
	var value any = strings.Repeat("x", 1024)
	for range 40 {
		value = []any{value, map[string]any{"again": value}}
	}
	_, err := Plain(value)
	assert.ErrorIs(t, err, errTooLarge)
}
