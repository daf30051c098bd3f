package saved

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/safefile"
)

// Kind says why a pack exists.
type Kind string

// The kinds of pack that were not written to the workspace.
const (
	Proposal Kind = "proposal"
	Held     Kind = "held"     // skipped at the prompt, or staged by a run that went wrong
	Attempts Kind = "attempts" // the last tries of the items that failed
	Items    Kind = "items"    // how each item ended, for a resume of the failed ones
)

// The kinds of pack that were.
const (
	Write         Kind = "write"
	Apply         Kind = "apply"          // of the proposal of Source
	ApplyPart     Kind = "apply-part"     // of some of its files; the rest can follow
	ApplyAttempts Kind = "apply-attempts" // of its Attempts
	Undo          Kind = "undo"           // of what Source wrote
	UndoPart      Kind = "undo-part"
)

// Label is what a pack's file name says: TIME+KIND+RUN+SOURCE.
type Label struct {
	Time        time.Time
	Kind        Kind
	Run, Source string
}

// Name is the file name; names sort by time.
func (l Label) Name() string {
	name := fmt.Sprintf("%019d+%s+%s+%s", l.Time.UnixNano(), l.Kind, escape(l.Run), escape(l.Source))
	if l.Kind == Held || l.Kind == Attempts || l.Kind == Items {
		return name + unwrittenSuffix
	}
	return name
}

// unwrittenSuffix makes the first release pass over a pack. It takes any kind that it doesn't know for a commit, which undo would reverse.
const unwrittenSuffix = "+unwritten"

func escape(id string) string {
	return strings.ReplaceAll(url.QueryEscape(id), "+", "%20")
}

// IsName reports whether a file name is that of a pack.
func IsName(name string) bool {
	_, ok := parseLabel(name)
	return ok
}

func parseLabel(name string) (Label, bool) {
	parts := strings.Split(name, "+")
	if len(parts) == 5 && strings.HasSuffix(name, unwrittenSuffix) {
		parts = parts[:4]
	}
	if len(parts) != 4 {
		return Label{}, false
	}
	nanos, timeErr := strconv.ParseInt(parts[0], 10, 64)
	run, runErr := url.QueryUnescape(parts[2])
	source, sourceErr := url.QueryUnescape(parts[3])
	return Label{time.Unix(0, nanos), Kind(parts[1]), run, source}, errors.Join(timeErr, runErr, sourceErr) == nil
}

// Store is the packs of one workspace.
type Store struct {
	root, dir string
}

// Dir is the folder in a b3ubot home that holds all saved changes.
func Dir(home string) string { return filepath.Join(home, "changes") }

const keyLen = 16

// Open touches no disk. root is absolute, with its links resolved.
func Open(home, root string) Store {
	key := fmt.Sprintf("%x", sha256.Sum256([]byte(root)))[:keyLen]
	return Store{root, filepath.Join(Dir(home), key)}
}

// Path is where the pack of that file name belongs.
func (s Store) Path(name string) string { return filepath.Join(s.dir, name) }

// Keep stores a pack that isn't written to the workspace.
func (s Store) Keep(kind Kind, run string, pack *Pack) error {
	pack.Workspace = Path(s.root)
	err := safefile.MkdirAll(s.dir)
	if err == nil {
		err = safefile.WriteFrom(s.Path(Label{Time: time.Now(), Kind: kind, Run: run}.Name()), pack.Encode)
	}
	if err != nil {
		return fault.New(fault.Failed, "can't save the changes for apply: %w", err).
			WithHint("check that %s is writable and its disk has space", s.dir)
	}
	return nil
}

// labels lists the packs in dir, oldest first.
func labels(dir string) ([]Label, error) {
	entries, err := list(dir)
	var all []Label
	for _, entry := range entries {
		if label, ok := parseLabel(entry.Name()); ok {
			all = append(all, label)
		}
	}
	return all, err
}

func list(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.Failed, "can't list the saved changes: %w", err).WithHint("check the permissions of %s", dir)
	}
	return entries, nil
}

func workspaceDirs(home string) ([]string, error) {
	entries, err := list(Dir(home))
	var dirs []string
	for _, entry := range entries {
		if entry.IsDir() && len(entry.Name()) == keyLen {
			dirs = append(dirs, filepath.Join(Dir(home), entry.Name()))
		}
	}
	return dirs, err
}

// WorkspaceOf gives the root of the workspace that has packs of run, or "".
func WorkspaceOf(home, run string) string {
	dirs, _ := workspaceDirs(home)
	for _, dir := range dirs {
		all, _ := labels(dir)
		if i := slices.IndexFunc(all, func(l Label) bool { return l.Run == run }); i >= 0 {
			return Workspace(filepath.Join(dir, all[i].Name()))
		}
	}
	return ""
}
