package wal

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func create(t *testing.T) *Writer {
	w, err := Create(filepath.Join(t.TempDir(), "j"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = w.Close() })
	return w
}

func scan(t *testing.T, file []byte) []string {
	lines := []string{}
	require.NoError(t, Scan(bytes.NewReader(file), func(_ Key, data []byte, at Span) error {
		require.Equal(t, data, file[at.Offset:][:at.Length])
		lines = append(lines, string(data))
		return nil
	}))
	return lines
}

func written(t *testing.T, lines ...string) []byte {
	w := create(t)
	for i, line := range lines {
		w.Append(Key{"call", i, 0}, []byte(line))
	}
	require.NoError(t, w.Sync())
	file, err := os.ReadFile(w.file.Name())
	require.NoError(t, err)
	return file
}

func TestLinesOfAnyLengthComeBack(t *testing.T) {
	lines := []string{"", "a b c d e f", strings.Repeat("long", 50_000), "last"}
	assert.Equal(t, lines, scan(t, written(t, lines...)))
}

func TestACutAtAnyByteLosesOnlyTheTornLine(t *testing.T) {
	lines := []string{"one", "two", "three"}
	file := written(t, lines...)
	for cut := range file {
		assert.Equal(t, lines[:bytes.Count(file[:cut], []byte("\n"))], scan(t, file[:cut]))
	}
	assert.Equal(t, []string{"one", "three"}, scan(t, bytes.Replace(file, []byte("two"), []byte("\x00\x00\x00"), 1)))
}

func TestWaitingCallersShareOneSync(t *testing.T) {
	w := create(t)
	w.syncing = true // as if a sync were under way
	var appended, synced sync.WaitGroup
	for i := range 50 {
		appended.Add(1)
		synced.Go(func() {
			w.Append(Key{"attempt", i, 1}, []byte("body"))
			appended.Done()
			assert.NoError(t, w.Sync())
		})
	}
	appended.Wait()
	w.mu.Lock()
	w.syncing = false
	w.syncEnded.Broadcast()
	w.mu.Unlock()
	synced.Wait()
	assert.Equal(t, 1, w.syncs)

	w.Append(Key{"attempt", 50, 1}, []byte("body"))
	require.NoError(t, w.Sync())
	assert.Equal(t, 2, w.syncs)
}

func TestAFailedWriteIsRemembered(t *testing.T) {
	w := create(t)
	require.NoError(t, w.Sync())
	require.NoError(t, w.file.Close())
	w.Append(Key{Kind: "attempt"}, []byte("body"))
	assert.Error(t, w.Sync())
	assert.Error(t, w.Sync())
	assert.Error(t, w.Flush())
}
