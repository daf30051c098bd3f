package egress_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/pal"
)

func read(path string) egress.Facts {
	return egress.Facts{FilesRead: []egress.FileRead{{Path: path}}}
}

func TestSentAndMayHave(t *testing.T) {
	home, s := t.TempDir(), serve(t, nil)
	ranCommand := egress.Facts{Commands: []egress.Command{{Argv: []string{"make"}}}}
	r := start(t, egress.Options{Home: home, Endpoint: endpointAt(s.URL)})
	r.Add(read("src/attached.go"))
	r.Add(read("before.sql"))
	c := call("hi", "src/attached.go")
	c.Request.Context = append(c.Request.Context, pal.Entry{Role: pal.ToolResult, Sources: []string{"found.go"}})
	_, err := r.Call(t.Context(), c)
	require.NoError(t, err)
	r.Add(read("after.txt"))
	r.Add(ranCommand)
	r.end()
	mock := start(t, egress.Options{Home: home, Endpoint: offline(pal.Response{Stop: pal.StopEnd})})
	mock.Add(read("before.sql"))
	mock.must("hi", "src/attached.go")
	mock.end()

	matches := func(q egress.Query) (all []egress.Match) {
		for _, run := range query(t, home, q) {
			all = append(all, run.Match)
		}
		return all
	}
	for file, want := range map[string][]egress.Match{
		"attached.go": {egress.Sent}, "src/": {egress.Sent}, "found.go": {egress.Sent}, "*": {egress.Sent},
		"*.sql": {egress.MayHave}, "after.txt": nil, "tached.go": nil,
	} {
		assert.Equal(t, want, matches(egress.Query{File: file}), file)
	}

	r = start(t, egress.Options{Home: home, Endpoint: endpointAt(s.URL)})
	r.Add(ranCommand)
	r.must("the output")
	r.end()
	assert.Equal(t, []egress.Match{egress.MayHave}, matches(egress.Query{File: "any.txt"}))
	assert.Empty(t, matches(egress.Query{File: ".env", Secret: true}))
	assert.Empty(t, matches(egress.Query{File: filepath.Join(t.TempDir(), "elsewhere.txt")}))
}

func TestACommandMayNotHaveReadWhatWasHiddenFromIt(t *testing.T) {
	home := t.TempDir()
	r := start(t, egress.Options{Home: home, Endpoint: endpointAt(serve(t, nil).URL)})
	check := egress.Command{Argv: []string{"make"}, Hidden: []string{"*.sql"}}
	r.Add(egress.Facts{Commands: []egress.Command{check, check}})
	r.must("the output")
	assert.Equal(t, []egress.Command{check, {Argv: check.Argv}}, r.end().Commands)

	for range 2 {
		assert.Empty(t, query(t, home, egress.Query{File: "db/users.sql"}))
		assert.Len(t, query(t, home, egress.Query{File: "db/users.go"}), 1)
		_, err := trail(t, home).Prune(time.Now().Add(time.Hour))
		require.NoError(t, err)
	}
}

func TestProviderSinceAndOrder(t *testing.T) {
	home, s := t.TempDir(), serve(t, nil)
	first := ran(t, home, s)
	second := start(t, egress.Options{Home: home, Endpoint: offline(pal.Response{})})
	second.end()

	assert.Equal(t, []string{second.id, first.id}, ids(query(t, home, egress.Query{Since: time.Now().Add(-time.Hour)})))
	assert.Equal(t, []string{first.id}, ids(query(t, home, egress.Query{Provider: "work"})))
	assert.Empty(t, query(t, home, egress.Query{Since: time.Now().Add(time.Hour)}))

	absent := filepath.Join(home, "absent")
	assert.Empty(t, query(t, absent, egress.Query{}))
	assert.NoDirExists(t, absent)
}

func TestTheRecordsStayTheTruth(t *testing.T) {
	s := serve(t, nil)
	for name, spoil := range map[string]func(t *testing.T, path string){
		"missing": func(t *testing.T, path string) { require.NoError(t, os.Remove(path)) },
		"garbage": func(t *testing.T, path string) { edit(t, path, replace("SQLite", "broken")) },
		"cut short": func(t *testing.T, path string) {
			edit(t, path, func(text string) string { return text[:len(text)/2] })
		},
		"unwritable": func(t *testing.T, path string) {
			require.NoError(t, os.Remove(path))
			require.NoError(t, os.MkdirAll(filepath.Join(path, "in the way"), 0o700))
		},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			first := ran(t, home, s, "a.py")
			ran(t, home, s, "b.py")
			require.NoFileExists(t, indexPath(home), "only a query opens the index")
			want := query(t, home, egress.Query{File: "a.py"})
			require.Equal(t, []string{first.id}, ids(want))

			spoil(t, indexPath(home))

			assert.Equal(t, want, query(t, home, egress.Query{File: "a.py"}))
			if name != "unwritable" {
				assert.Contains(t, everything(t, indexPath(home)), "b.py", "rebuilt")
				assert.Contains(t, everything(t, indexPath(home)), "SQLite")
			}
		})
	}
}

func TestTheIndexFollowsTheRecords(t *testing.T) {
	home, s := t.TempDir(), serve(t, nil)
	sentBy := func(file string) []string { return ids(query(t, home, egress.Query{File: file})) }
	first := ran(t, home, s, "a.py")
	require.Equal(t, []string{first.id}, sentBy("a.py"))

	second := ran(t, home, s, "a.py")
	assert.Equal(t, []string{second.id, first.id}, sentBy("a.py"), "added")

	edit(t, first.Path(), replace("a.py", "edited.py"))
	assert.Equal(t, []string{second.id}, sentBy("a.py"), "edited in place")
	assert.Equal(t, []string{first.id}, sentBy("edited.py"))

	aside, later := filepath.Join(home, "aside"), time.Now().Add(time.Minute)
	require.NoError(t, os.Rename(first.Path(), aside))
	edit(t, aside, replace("edited.py", "replaced.py"))
	require.NoError(t, os.Rename(aside, first.Path()))
	require.NoError(t, os.Chtimes(filepath.Dir(first.Path()), later, later)) // whatever the disk's clock tick
	assert.Equal(t, []string{first.id}, sentBy("replaced.py"))

	require.NoError(t, os.Remove(second.Path()))
	assert.Empty(t, sentBy("a.py"), "removed")
}

func TestABadRecordIsReportedAndHidesNothing(t *testing.T) {
	s := serve(t, nil)
	for words, spoil := range map[string]func(string) string{
		"ends too soon": func(text string) string { return text[:len(text)/2] },
		"damaged":       func(string) string { return "" },
		"no version":    func(string) string { return "{}" },
		"expected":      func(string) string { return "[1]" },
		"text follows":  func(text string) string { return text + "more" },
		"newer b3ubot":  replace(`"version":1`, `"version":2`),
	} {
		t.Run(words, func(t *testing.T) {
			home := t.TempDir()
			good, bad := ran(t, home, s, "a.py"), ran(t, home, s, "a.py")
			require.Len(t, query(t, home, egress.Query{}), 2)
			edit(t, bad.Path(), spoil)

			for _, q := range []egress.Query{{}, {File: "a.py", Provider: "work"}} {
				runs, skipped, err := trail(t, home).Query(q)
				require.NoError(t, err)
				assert.Equal(t, []string{good.id}, ids(runs))
				assert.Contains(t, failed(t, errors.Join(skipped...), words).Message, bad.id)
			}
			latest, err := trail(t, home).Latest(workspace, nil)
			require.NoError(t, err)
			assert.Equal(t, good.id, latest.ID)
		})
	}
}

func TestResolveAndLatest(t *testing.T) {
	home, s := t.TempDir(), serve(t, nil)
	first, second := ran(t, home, s), ran(t, home, s)
	start(t, egress.Options{Home: home, Workspace: "/home/me/other"}).end()
	live := start(t, egress.Options{Home: home})
	tr := trail(t, home)

	for _, id := range []string{first.id, live.id} {
		found, err := tr.Resolve(id[:10])
		require.NoError(t, err)
		assert.Equal(t, id, found)
	}
	for prefix, words := range map[string]string{first.id[:1]: "4 runs", "zz": "no run", "": "no run", "../runs/" + first.id: "no run"} {
		_, err := tr.Resolve(prefix)
		failed(t, err, words)
	}

	latest, err := tr.Latest(workspace, nil)
	require.NoError(t, err)
	assert.Equal(t, second.id, latest.ID)
	latest, err = tr.Latest(workspace, func(r *egress.Record) bool { return r.ID != second.id })
	require.NoError(t, err)
	assert.Equal(t, first.id, latest.ID)
	latest, err = tr.Latest("/nowhere", nil)
	require.NoError(t, err)
	assert.Nil(t, latest)
}
