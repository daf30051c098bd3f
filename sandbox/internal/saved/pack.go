// Package saved keeps file contents for apply, undo, resume and crash recovery.
//
//	store := saved.Open(home, root)
//	err := store.Keep(saved.Proposal, run, &saved.Pack{Files: files})
//	history, err := store.History()
//	pack, _, err := history.Net(run)
//
// Each proposal or commit is one file, a pack, that is never changed. What can
// be applied or undone follows from the packs' names alone.
package saved

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/spill"
)

const version = 1

// ErrDamaged means that a pack is cut short or doesn't match its hashes.
var ErrDamaged = errors.New("it is incomplete or damaged")

var errNewer = errors.New("a newer b3ubot")

// Pack is a set of changes to one workspace. On disk it is a line of JSON, then
// each file's old and new content.
type Pack struct {
	Version   int      `json:"version"`
	Workspace Path     `json:"workspace"`
	Files     []File   `json:"files"`
	Made      []Folder `json:"made_folders,omitempty"`    // parents first
	Removed   []Folder `json:"removed_folders,omitempty"` // parents first; only if left empty
	Checked   bool     `json:"checked,omitempty"`         // a command ran on these changes
	Items     []Item   `json:"items,omitempty"`
}

// File is the change at one path. A move is two: its source goes, and its destination names it in From.
type File struct {
	Path Path     `json:"path"`
	From Path     `json:"from,omitempty"`
	Old  *Content `json:"old"` // nil where there is no file
	New  *Content `json:"new"`

	Encoding string   `json:"encoding,omitempty"` // for showing the contents
	Confirm  string   `json:"confirm,omitempty"`  // why a person must approve this very file
	Warnings []string `json:"warnings,omitempty"` // doubts about the change
	Items    []string `json:"items,omitempty"`    // the items of a loop that made the change
	Part     bool     `json:"part,omitempty"`     // only some hunks of the change were written
}

// Folder is one that a commit made or removed.
type Folder struct {
	Path Path        `json:"path"`
	Mode fs.FileMode `json:"mode,omitempty"` // 0 leaves it to the umask
}

// Content is a regular file, or a symlink whose Data is its target.
type Content struct {
	Mode   fs.FileMode `json:"mode"`
	Umask  bool        `json:"umask,omitempty"` // a brand-new file, whose mode the umask may narrow
	Size   int         `json:"size"`
	SHA256 string      `json:"sha256"`
	Data   []byte      `json:"-"`
}

// NewContent fills in the size and hash.
func NewContent(data []byte, mode fs.FileMode) *Content {
	sum := sha256.Sum256(spill.Use(data))
	return &Content{Mode: mode, Size: len(data), SHA256: hex.EncodeToString(sum[:]), Data: data}
}

// SameBytes reports whether both are absent, or hold the same bytes in the same kind of file.
func SameBytes(a, b *Content) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Mode.Type() == b.Mode.Type() && spill.Equal(a.Data, b.Data)
}

// Same is SameBytes and, where both modes are certain, the same mode.
func Same(a, b *Content) bool {
	if !SameBytes(a, b) {
		return false
	}
	if a == nil || a.Mode == b.Mode {
		return true
	}
	// The umask may narrow a new file's mode, but leaves its owner's execute bit alone.
	return (a.Umask || b.Umask) && (a.Mode^b.Mode)&0o100 == 0
}

// Path is a name as the disk has it. One that isn't UTF-8, which a JSON string
// can't hold, is stored as {"base64": ...}.
type Path string

type rawPath struct {
	Bytes []byte `json:"base64"`
}

// MarshalJSON implements json.Marshaler.
func (p Path) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(p)) {
		return json.Marshal(string(p))
	}
	return json.Marshal(rawPath{[]byte(p)})
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *Path) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(p))
	}
	var raw rawPath
	err := json.Unmarshal(data, &raw)
	*p = Path(raw.Bytes)
	return err
}

// Encode writes the pack in many small pieces, so w should be buffered.
func (p *Pack) Encode(w io.Writer) error {
	p.Version = version
	if err := p.encodeHeader(w); err != nil {
		return err
	}
	for _, c := range p.contents() {
		if _, err := w.Write(spill.Use(c.Data)); err != nil {
			return err
		}
	}
	return nil
}

// encodeHeader writes the files one at a time, since a line of many thousands is large.
func (p *Pack) encodeHeader(w io.Writer) error {
	const opening = `"files":[` // no text can hold this, since its quotes would be escaped
	rest := *p
	rest.Files = []File{}
	line, err := json.Marshal(rest)
	if err != nil {
		return err
	}
	before, after, _ := bytes.Cut(line, []byte(opening))
	if _, err := fmt.Fprintf(w, "%s%s", before, opening); err != nil {
		return err
	}
	separator := ""
	for _, f := range p.Files {
		file, err := json.Marshal(f)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "%s%s", separator, file); err != nil {
			return err
		}
		separator = ","
	}
	_, err = fmt.Fprintf(w, "%s\n", after)
	return err
}

func (p *Pack) contents() []*Content {
	var all []*Content
	for _, f := range p.Files {
		for _, c := range []*Content{f.Old, f.New} {
			if c != nil {
				all = append(all, c)
			}
		}
	}
	return all
}

// Read loads a pack and checks every content against its hash.
func Read(path string) (*Pack, error) { return read(path, true) }

// readHeader loads a pack without its contents.
func readHeader(path string) (*Pack, error) { return read(path, false) }

func read(path string, withContents bool) (*Pack, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 64<<10)
	header, err := reader.ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, unreadable(path, err)
	}
	var pack Pack
	err = json.Unmarshal(header, &pack) // a newer layout may not fit, but its version is still read
	if pack.Version > version {
		return nil, fault.New(fault.Usage, "%s was written by %w (format %d)", path, errNewer, pack.Version).
			WithHint("upgrade b3ubot to use it; the file is left as it is")
	}
	if err != nil || pack.Version != version || !pack.editsFit() {
		return nil, unreadable(path, ErrDamaged)
	}
	if !withContents {
		return &pack, nil
	}
	info, err := file.Stat()
	if err == nil {
		err = pack.fill(reader, info.Size()-int64(len(header)))
	}
	if err != nil {
		return nil, unreadable(path, err)
	}
	return &pack, nil
}

// Workspace gives the root that the pack at path is for, or "". It reads only the file's start.
func Workspace(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	decoder := json.NewDecoder(file)
	for range 4 { // the brace, "version", its value, "workspace"
		if token, _ := decoder.Token(); token == "workspace" {
			var root Path
			_ = decoder.Decode(&root)
			return string(root)
		}
	}
	return ""
}

// fill reads the contents one at a time, so that a large pack is never in memory whole.
func (p *Pack) fill(body io.Reader, left int64) error {
	for _, c := range p.contents() {
		left -= int64(c.Size)
		if c.Size < 0 || left < 0 {
			return ErrDamaged
		}
		data := make([]byte, c.Size)
		if _, err := io.ReadFull(body, data); err != nil {
			return err
		}
		if fmt.Sprintf("%x", sha256.Sum256(data)) != c.SHA256 {
			return ErrDamaged
		}
		c.Data = spill.Keep(data)
	}
	if left > 0 || slices.ContainsFunc(p.Files, func(f File) bool { return !filepath.IsLocal(string(f.Path)) }) {
		return ErrDamaged
	}
	return nil
}

func unreadable(path string, err error) error {
	return fault.New(fault.Failed, "can't read the saved changes in %s: %w", path, err).
		WithHint("restore that file from a backup, or remove it and run the recipe again")
}
