package egress_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/pal"
)

func withoutLine(n int) func(string) string {
	return func(text string) string {
		lines := strings.SplitAfter(text, "\n")
		return strings.Join(lines[:n-1], "") + strings.Join(lines[n:], "")
	}
}

func TestVerifyFindsTampering(t *testing.T) {
	s := serve(t, nil)
	for name, c := range map[string]struct {
		tamper func(t *testing.T, runs []run)
		words  string
	}{
		"edited": {func(t *testing.T, runs []run) { edit(t, runs[1].Path(), replace("a.py", "b.py")) }, "edited"},
		"truncated": {func(t *testing.T, runs []run) {
			edit(t, runs[1].Path(), func(text string) string { return text[:100] })
		}, "damaged"},
		"removed": {func(t *testing.T, runs []run) { require.NoError(t, os.Remove(runs[2].Path())) }, "was removed"},
		"added": {func(t *testing.T, runs []run) {
			require.NoError(t, os.Link(runs[0].Path(), filepath.Join(runs[0].home, "runs", "forged.json")))
		}, "forged is not in the hash chain"},
		"removed with its link": {func(t *testing.T, runs []run) {
			require.NoError(t, os.Remove(runs[1].Path()))
			edit(t, chainPath(runs[0].home), withoutLine(2))
		}, "broken at line 2"},
		"chain cut short": {func(t *testing.T, runs []run) { edit(t, chainPath(runs[0].home), withoutLine(3)) }, "cut short"},
		"chain removed":   {func(t *testing.T, runs []run) { require.NoError(t, os.Remove(chainPath(runs[0].home))) }, "not in the hash chain"},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			runs := []run{ran(t, home, s, "a.py"), ran(t, home, s, "a.py"), ran(t, home, s, "a.py")}
			require.Empty(t, verify(t, home, "").Problems)

			c.tamper(t, runs)
			ran(t, home, s) // a later run neither fails nor hides it

			failed(t, errors.Join(verify(t, home, "").Problems...), c.words)
		})
	}
}

func TestAKeptHeadFindsARollback(t *testing.T) {
	home, s := t.TempDir(), serve(t, nil)
	ran(t, home, s)
	older := verify(t, home, "").Head
	last := ran(t, home, s)
	newer := verify(t, home, older).Head
	require.Empty(t, verify(t, home, older).Problems)

	require.NoError(t, os.Remove(last.Path()))
	edit(t, chainPath(home), withoutLine(2))

	assert.Empty(t, verify(t, home, "").Problems)
	failed(t, errors.Join(verify(t, home, newer).Problems...), "cut short or rewritten")
	_, err := trail(t, home).Verify("abc")
	failed(t, err, "too short")
}

func TestACrashWhileEndingIsNoFalseAlarm(t *testing.T) {
	for name, chain := range map[string]func(string) string{
		"before the link": withoutLine(2),
		"during the link": func(text string) string { return text[:len(text)-40] },
		"after the link":  nil,
	} {
		t.Run(name, func(t *testing.T) {
			home, s := t.TempDir(), serve(t, nil)
			ran(t, home, s)
			r := start(t, egress.Options{Home: home, Endpoint: endpointAt(s.URL)})
			r.must("hi")
			journal, err := os.ReadFile(journalPath(home, r.id))
			require.NoError(t, err)
			r.end()
			head := verify(t, home, "").Head
			require.NoError(t, os.WriteFile(journalPath(home, r.id), journal, 0o600))
			if chain != nil {
				edit(t, chainPath(home), chain)
			}

			assert.Equal(t, egress.Verification{Records: 2, Head: head, Problems: []error{}}, verify(t, home, ""))
			assert.Equal(t, "no_change", query(t, home, egress.Query{})[0].Outcome)
			assert.NoFileExists(t, journalPath(home, r.id))
		})
	}
}

func TestARecordThatCouldNotBeWrittenIsWrittenLater(t *testing.T) {
	r := start(t, egress.Options{Endpoint: endpointAt(serve(t, nil).URL)})
	r.must("hi")
	runs := filepath.Dir(r.Path())
	require.NoError(t, os.Remove(runs))
	require.NoError(t, os.WriteFile(runs, nil, 0o600))
	failed(t, r.Close(egress.End{Outcome: "applied"}), "can't write the trail")

	require.NoError(t, os.Remove(runs))
	assert.Equal(t, "applied", query(t, r.home, egress.Query{})[0].Outcome)
	assert.Equal(t, 1, verify(t, r.home, "").Records)
}

func TestANewerChainIsRefusedAndLeftAlone(t *testing.T) {
	home := t.TempDir()
	ran(t, home, serve(t, nil))
	edit(t, chainPath(home), replace(`"version":1`, `"version":2`))
	before := everything(t, home)

	_, err := egress.Open(egress.Options{Home: home})
	assert.Contains(t, failed(t, err, "newer").Hint, "upgrade")
	_, err = trail(t, home).Verify("")
	failed(t, err, "newer")
	assert.Equal(t, before, everything(t, home))
}

func TestPruneDropsContentsAndStillVerifies(t *testing.T) {
	home, s := t.TempDir(), serve(t, nil)
	old := ran(t, home, s, "a.py")
	live := start(t, egress.Options{Home: home})
	before, head := query(t, home, egress.Query{File: "a.py"}), verify(t, home, "").Head

	result, err := trail(t, home).Prune(time.Now().Add(-time.Hour))
	require.NoError(t, err)
	require.Zero(t, result.Records)
	for _, want := range []int{1, 0} {
		result, err = trail(t, home).Prune(time.Now().Add(time.Hour))
		require.NoError(t, err)
		assert.Equal(t, want, result.Records)
		assert.Empty(t, result.Skipped)
	}

	assert.NotContains(t, everything(t, home), "a private prompt")
	before[0].Pruned = true
	assert.Equal(t, before, query(t, home, egress.Query{File: "a.py"}))
	live.end()
	after := verify(t, home, head)
	assert.Empty(t, after.Problems)
	assert.Equal(t, []int{2, 1}, []int{after.Records, after.Pruned})
	record, err := trail(t, home).Read(old.id)
	require.NoError(t, err)
	assert.Contains(t, everything(t, filepath.Join(home, "trail")), record.Pruned.SHA256)

	edit(t, old.Path(), replace("a.py", "b.py"))
	assert.Len(t, verify(t, home, "").Problems, 1)
}

func TestPruneRemovesTheLockOfAResumedRun(t *testing.T) {
	home := t.TempDir()
	old := ran(t, home, serve(t, nil), "a.py")
	_, unlock, err := trail(t, home).LockFamily(old.id)
	require.NoError(t, err)
	unlock()
	lock := filepath.Join(home, "trail", "resuming", old.id+".lock")

	_, err = trail(t, home).Prune(time.Now().Add(-time.Hour))
	require.NoError(t, err)
	assert.FileExists(t, lock)

	_, err = trail(t, home).Prune(time.Now().Add(time.Hour))
	require.NoError(t, err)
	assert.NoFileExists(t, lock)
}

func TestPruneDoesNotVouchForAnEdit(t *testing.T) {
	home := t.TempDir()
	edit(t, ran(t, home, serve(t, nil), "a.py").Path(), replace("a.py", "b.py"))

	result, err := trail(t, home).Prune(time.Now().Add(time.Hour))

	require.NoError(t, err)
	assert.Zero(t, result.Records)
	failed(t, errors.Join(result.Skipped...), "edited")
	assert.Len(t, verify(t, home, "").Problems, 1)
}

func TestAWarningIsStoredWithoutSecretsAndGoesWithPruning(t *testing.T) {
	const key = "a-dummy-key-of-some-length"
	home := t.TempDir()
	r := start(t, egress.Options{Home: home, Endpoint: pal.Endpoint{Key: key}})
	r.Add(egress.Facts{Changes: []egress.Change{{Path: "a.py", Warning: "it quotes a private line, and " + key}}})
	r.end()
	assert.Contains(t, everything(t, home), "a private line")
	assert.NotContains(t, everything(t, home), key)

	_, err := trail(t, home).Prune(time.Now().Add(time.Hour))

	require.NoError(t, err)
	assert.NotContains(t, everything(t, home), "a private line")
	assert.Contains(t, everything(t, home), "a.py")
}
