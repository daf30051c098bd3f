package pattern

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMatch(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	root := filepath.Join(top, "My [App]")
	files := []string{"a.py", "src/a.py", "src/db/Users.sql", "pages/[id].tsx", "cafe\u0301 menu.md", "#notes", "!x"}
	for typed, want := range map[string][]string{
		"a.py":                         {"a.py", "src/a.py"},
		"./a.py":                       {"src/a.py"},
		"../a.py":                      {"a.py"},
		"/a.py":                        {"a.py"},
		"src/a.py":                     {"src/a.py"},
		"db/users.sql":                 {"src/db/Users.sql"},
		"*.SQL":                        {"src/db/Users.sql"},
		"**/db/*":                      {"src/db/Users.sql"},
		"src/":                         {"src/a.py", "src/db/Users.sql"},
		".":                            {"src/a.py", "src/db/Users.sql"},
		"[ab].p?":                      {"a.py", "src/a.py"},
		"pages/[id].tsx":               {"pages/[id].tsx"},
		"caf\u00e9 menu.md":            {"cafe\u0301 menu.md"},
		"#notes":                       {"#notes"},
		"!x":                           {"!x"},
		`src\db\Users.sql`:             {"src/db/Users.sql"},
		`.\a.py`:                       {"src/a.py"},
		"py":                           nil,
		filepath.Join(root, "a.py"):    {"a.py"},
		filepath.Join(root, "*.py"):    {"a.py"},
		filepath.Join(top, "b", "a.*"): nil,
		top:                            files,
	} {
		p, err := New(typed, filepath.Join(root, "src"))
		require.NoError(t, err)
		var got []string
		for _, file := range files {
			if p.Match(root, file) {
				got = append(got, file)
				assert.True(t, p.Within(root, nil), typed)
			}
		}
		assert.Equal(t, want, got, typed)
	}
}

func TestChoicesAreRefusedRatherThanMissed(t *testing.T) {
	_, err := New("data/*.{csv,sql}", t.TempDir())
	require.ErrorContains(t, err, "{a,b}")
	p, err := New(`\{a,b}.txt`, t.TempDir())
	require.NoError(t, err)
	assert.True(t, p.Match("/app", "{a,b}.txt"))
}

func TestAPathThroughALinkFindsItsTarget(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(root, link); err != nil {
		t.Skip("no symbolic links here")
	}
	p, err := New(filepath.Join(link, "gone.py"), "")
	require.NoError(t, err)
	assert.True(t, p.Match(root, "gone.py"))
	assert.False(t, p.Within(root+"2", nil))
}

func TestWithinLeavesOutWhatWasHidden(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	hidden := []string{"*.sql", "customers", "/src/notes.md"}
	for typed, want := range map[string]bool{
		"users.sql": false, "*.SQL": false, "db/*.sql": false, "customers/": false, "customers/a.txt": false, "**/customers/*": false,
		"src/notes.md": false, "./src/notes.md": false, filepath.Join(root, "src", "notes.md"): false,
		"notes.md": true, "src/": true, "src/notes.md2": true, "*.sqlite": true, "*sql": true, "old-customers": true, "*": true, root: true,
	} {
		p, err := New(typed, root)
		require.NoError(t, err)
		assert.Equal(t, want, p.Within(root, hidden), typed)
	}
}

func TestAFileThatExistsHereIsInNoOtherWorkspace(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(root, "a.py"), nil, 0o600))
	for typed, want := range map[string]bool{"a.py": false, "**/a.py": true, "*.py": true, "gone.py": true} {
		p, err := New(typed, root)
		require.NoError(t, err)
		assert.True(t, p.Within(root, nil), typed)
		assert.Equal(t, want, p.Within("/other", nil), typed)
		assert.Equal(t, typed != "gone.py", p.Match("/other", "a.py"), "a file that was read still matches by name")
	}
}
