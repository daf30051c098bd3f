package index

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// counted is a folder of three records that notes each use of it.
func counted(t *testing.T, uses *[]string) Source {
	dir, ids := t.TempDir(), []string{"a", "b", "c"}
	for _, id := range ids {
		require.NoError(t, os.WriteFile(filepath.Join(dir, id), nil, 0o600))
	}
	past := time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(dir, past, past))
	return Source{
		Dir:  dir,
		List: func() ([]string, error) { *uses = append(*uses, "list"); return ids, nil },
		Path: func(id string) string { *uses = append(*uses, "stat "+id); return filepath.Join(dir, id) },
		Load: func(id string) Row {
			*uses = append(*uses, "read "+id)
			return Row{Paths: []string{"/app/" + id + ".py"}, Summary: []byte(id)}
		},
	}
}

func TestAFreshIndexTouchesOnlyItsHits(t *testing.T) {
	var uses []string
	path, source := filepath.Join(t.TempDir(), "odd #% name.db"), counted(t, &uses)
	for range 2 {
		uses = nil
		hits, err := Find(path, source, Filter{Needles: []string{"b.py"}})
		require.NoError(t, err)
		require.Len(t, hits, 1)
		assert.Equal(t, "b", string(hits[0].Summary))
	}
	assert.Equal(t, []string{"stat b"}, uses)
}

func TestANewerIndexIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "index.db")
	db, err := open(path)
	require.NoError(t, err)
	_, err = db.Exec(`PRAGMA user_version = 2`)
	require.NoError(t, err)
	require.NoError(t, db.Close())
	before, _ := os.ReadFile(path)

	_, err = Find(path, counted(t, new([]string)), Filter{})

	assert.ErrorIs(t, err, errNewer)
	after, _ := os.ReadFile(path)
	assert.Equal(t, before, after)
}
