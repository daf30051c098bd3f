package results

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func store(t *testing.T, content string) (home string) {
	home = t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Dir(pathOf(home, "old")), 0o700))
	require.NoError(t, os.WriteFile(pathOf(home, "old"), []byte(content), 0o600))
	return home
}

func find(t *testing.T, log *Log, key string) *Result {
	result, err := log.Find(key)
	require.NoError(t, err)
	return result
}

func TestVersion1StillOpens(t *testing.T) {
	sample, err := os.ReadFile("../../../../testdata/formats/commands/v1/commands.jsonl")
	require.NoError(t, err)
	log := Open(store(t, string(sample)+`{"version":1,"key":"cut","std`), "new", []string{"gone", "old"})

	failed := find(t, log, strings.Repeat("5d41402abc4b2a76b9719d911017c592", 2))
	assert.Equal(t, []any{1, "warning\nFAIL\n"}, []any{failed.ExitCode, failed.Output})
	passed := find(t, log, strings.Repeat("7d793037a0760186574b0282f2f435e7", 2))
	assert.Equal(t, "ok\n", passed.Output)
	assert.True(t, passed.Kept[0].Deleted)
	assert.Equal(t, Kept{Path: "new.txt", Mode: 0o644, Data: []byte("x")}, passed.Kept[1])
	assert.Nil(t, find(t, log, "cut"))
}

func TestTheSampleOfANameThatIsNotUTF8Opens(t *testing.T) {
	sample, err := os.ReadFile("../../../../testdata/formats/commands/v1-added/commands.jsonl")
	require.NoError(t, err)
	log := Open(store(t, string(sample)), "new", []string{"old"})

	assert.Equal(t, []Kept{{Path: "caf\xe9.txt", Mode: 0o644, Data: []byte("x")}}, find(t, log, "odd-name").Kept)
}

func TestANewerVersionIsRefused(t *testing.T) {
	_, err := Open(store(t, `{"version":2,"key":7}`), "new", []string{"old"}).Find("a")
	assert.ErrorContains(t, err, "version 2")
}

func TestTheLatestResultWinsUntilItIsPruned(t *testing.T) {
	home := t.TempDir()
	for _, run := range []string{"one", "two"} {
		require.NoError(t, Open(home, run, nil).Add(Result{Key: "k", Stdout: run}))
	}
	require.NoError(t, Prune(home, time.Now().Add(-time.Hour)))
	assert.Equal(t, "two", find(t, Open(home, "three", []string{"one", "two"}), "k").Stdout)

	require.NoError(t, Prune(home, time.Now().Add(time.Hour)))
	assert.NoDirExists(t, filepath.Dir(pathOf(home, "two")))
}

func TestPruneLeavesANewerVersion(t *testing.T) {
	home := store(t, `{"version":2}`)
	assert.ErrorContains(t, Prune(home, time.Now().Add(time.Hour)), "version 2")
	assert.FileExists(t, pathOf(home, "old"))
}
