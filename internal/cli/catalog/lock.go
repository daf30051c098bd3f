package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

// LockFile pins the recipes that a workspace took from elsewhere.
const LockFile = ".b3ubot/recipes.lock"

// [Folder] and [LockFile], as they are called in b3ubot's home.
const (
	HomeFolder   = "recipes"
	HomeLockFile = "recipes.lock"
)

// Lock is the content of [LockFile].
type Lock struct {
	Version int            `json:"version" required:"true"`
	Sources map[string]Pin `json:"sources"` // by the name of their folder
}

// Pin is one repository's files, as they were approved.
type Pin struct {
	URL    string            `json:"url" required:"true"`
	Ref    string            `json:"ref"` // the branch, tag or commit that update follows; "" for the default branch
	Commit string            `json:"commit" required:"true"`
	Files  map[string]string `json:"files"` // each file's [Hash], by its path in the folder
}

// CheckYAML refuses names that would lead out of the recipes' folder.
func (l *Lock) CheckYAML(n *yamlx.Node) fault.List {
	for name, pin := range l.Sources {
		valid := ValidName(name)
		for file := range pin.Files {
			valid = valid && ValidFile(file)
		}
		if !valid {
			return fault.List{fault.At(n.Get("sources").Get(name).Pos, "the source %q names a path that is not plainly inside %s", name, Folder).
				WithHint("restore %s from git, or delete this entry and add the source again", LockFile)}
		}
	}
	return nil
}

// ValidName says whether name can be that of a source's folder or of a new recipe.
func ValidName(name string) bool { return ValidFile(name) && !strings.Contains(name, "/") }

// ValidFile says whether a path stays in its folder on every system, and has no hidden or unprintable part.
func ValidFile(file string) bool {
	hidden := strings.Contains("/"+file, "/.")
	printable := fmt.Sprintf("%q", file) == `"`+file+`"`
	portable := !strings.HasPrefix(file, "-") && !strings.ContainsAny(file, `\:*?"<>|`)
	return fs.ValidPath(file) && !hidden && printable && portable
}

// Hash identifies a file's text. What a checkout or an editor changes by itself
// doesn't count: line endings, a BOM, newlines at the end.
func Hash(data []byte) string {
	if file, err := text.Decode(data, ""); err == nil {
		data = []byte(strings.TrimRight(file.Text, "\n") + "\n")
	}
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// Shelf is a folder of recipes, with the lock that pins some of them: a workspace's, or the user's own.
type Shelf struct {
	dir    string // holds both
	shown  string // dir, for messages
	global bool
}

// WorkspaceShelf is a workspace's .b3ubot.
func WorkspaceShelf(workspace string) Shelf {
	return Shelf{dir: filepath.Join(workspace, path.Dir(Folder)), shown: path.Dir(Folder)}
}

// HomeShelf holds the recipes that every workspace finds.
func (c Catalog) HomeShelf() Shelf {
	return Shelf{dir: c.Home, shown: filepath.ToSlash(c.Home), global: true}
}

// ReadLock reads a workspace's pins.
func ReadLock(workspace string) (*Lock, error) { return WorkspaceShelf(workspace).ReadLock() }

// ReadLock reads the pins. With no file there are none.
func (s Shelf) ReadLock() (*Lock, error) {
	lock := &Lock{Version: 1}
	file := filepath.Join(s.dir, HomeLockFile)
	shown := path.Join(s.shown, HomeLockFile)
	if _, err := os.Readlink(file); err == nil {
		return nil, fault.New(fault.Usage, "%s is a link", shown).WithHint("replace it with the file itself")
	}
	data, err := yamlx.ReadFile(file, shown)
	if err == nil {
		err = yamlx.Load(shown, data, lock)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if lock.Sources == nil {
		lock.Sources = map[string]Pin{}
	}
	return lock, nil
}

// Bytes is the lock as YAML, sorted so that it merges well.
func (l *Lock) Bytes() []byte {
	out := []byte("# Written by `b3ubot recipes`. Commit it; don't edit it.\nversion: 1\nsources:\n")
	for _, name := range slices.Sorted(maps.Keys(l.Sources)) {
		pin := l.Sources[name]
		out = fmt.Appendf(out, "  %q:\n    url: %q\n    ref: %q\n    commit: %q\n    files:\n", name, pin.URL, pin.Ref, pin.Commit)
		for _, file := range slices.Sorted(maps.Keys(pin.Files)) {
			out = fmt.Appendf(out, "      %q: %q\n", file, pin.Files[file])
		}
	}
	return out
}
