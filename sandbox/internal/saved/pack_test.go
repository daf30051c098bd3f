package saved

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const samples = "../../../testdata/formats/changes/v1"

func sample(t *testing.T) []byte {
	data, err := os.ReadFile(filepath.Join(samples, "1767323045000000000+write+run1+"))
	require.NoError(t, err)
	return data
}

func TestVersion1Opens(t *testing.T) {
	home := t.TempDir()
	store := Open(home, "/home/me/app")
	require.NoError(t, os.CopyFS(store.dir, os.DirFS(samples)))
	history, err := store.History()
	require.NoError(t, err)
	require.Equal(t, State{Written: true}, history.State("run1"))

	pack, _, err := history.Net("run1")

	require.NoError(t, err)
	assert.Equal(t, File{Path: "docs/b.txt", From: "old.txt", New: NewContent([]byte("moved\n"), 0o644)}, pack.Files[1])
	assert.Equal(t, NewContent([]byte("a.sh"), fs.ModeSymlink|fs.ModePerm), pack.Files[2].Old)
	assert.Equal(t, "/home/me/app", WorkspaceOf(home, "run1"))
	var written bytes.Buffer
	require.NoError(t, pack.Encode(&written))
	assert.Equal(t, string(sample(t)), written.String())
}

func TestDamageAndNewerVersionsAreRefused(t *testing.T) {
	data, path := sample(t), filepath.Join(t.TempDir(), "pack")
	read := func(data []byte) error {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		_, err := Read(path)
		return err
	}
	for size := 0; size < len(data); size += 5 {
		require.ErrorIs(t, read(data[:size]), ErrDamaged)
	}
	for old, changed := range map[string]string{"echo 2": "echo 3", `"size":7`: `"size":-7`, `"path":"link"`: `"path":"../link"`} {
		assert.ErrorIs(t, read(bytes.Replace(data, []byte(old), []byte(changed), 1)), ErrDamaged)
	}
	assert.ErrorContains(t, read(bytes.Replace(data, []byte(`"version":1`), []byte(`"version":2`), 1)), "newer b3ubot")
}

func TestAnyRunIDMakesAPlainFileName(t *testing.T) {
	store := Open(t.TempDir(), "/app")
	const id = "../a b+c:%"
	require.NoError(t, store.Keep(Proposal, id, &Pack{}))
	history, err := store.History()
	require.NoError(t, err)
	assert.Equal(t, []string{id}, history.Runs())
}
