package sandbox_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestIsMissingFollowsStagedChangesAndTellsNothingOfRefusedPaths(t *testing.T) {
	d := newDesk(t, layout{"kept": "a\n", "deleted": "a\n", "dir/file": "a\n"})
	v := d.view()
	require.NoError(t, tryDelete(v, "deleted"))
	d.write(v, "new/file", "a\n")
	for path, want := range map[string]bool{
		"deleted": true, "never": true, "k*": true,
		"kept": false, "dir": false, "new": false, "new/file": false, ".env": false, "../outside": false,
	} {
		assert.Equal(t, want, v.IsMissing(path), path)
	}
}
