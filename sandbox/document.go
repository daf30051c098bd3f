package sandbox

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/resources"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox/internal/excerpt"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// File is a whole file as a model sees it.
type File struct {
	Path    string // relative to the workspace
	Content string // UTF-8 with LF, its secrets redacted
}

// Read gives a whole text file. It guesses no other path: if the file is
// missing, errors.Is(err, fs.ErrNotExist) holds.
func (v *View) Read(path string) (File, error) {
	if err := resources.CheckMemory(); err != nil { // one step may read thousands
		return File{}, err
	}
	target, err := v.pass(path, gate.Request{})
	if err != nil {
		return File{}, err
	}
	doc, err := v.document(target)
	if err == nil {
		err = v.w.discloseAll(doc)
	}
	if err != nil {
		return File{}, err
	}
	return File{Path: target.Typed, Content: doc.Redacted()}, nil
}

// document is a file that is decoded and scanned, and has not yet entered the run.
type document struct {
	excerpt.Passage
	entry  *stage.Entry
	file   *text.File
	sha256 string
}

// current is how the view has a resolved path, in an entry that is not to be changed.
func (v *View) current(rel string) (*stage.Entry, error) {
	if entry := v.layer.Get(rel); entry != nil {
		return entry, nil
	}
	state, err := v.w.firstSeen(rel)
	return &stage.Entry{Path: rel, State: state, Encoding: v.w.encodingOf(rel)}, err
}

// document loads the text file at a path that passed the gate.
func (v *View) document(target gate.Target) (*document, error) {
	if target.Type == gate.Dir {
		return nil, isFolder(target.Typed, "name one file in it")
	}
	if target.Blocked {
		return nil, notFound(target.Typed)
	}
	entry, err := v.current(target.Path)
	if err != nil {
		return nil, err
	}
	if !entry.Exists {
		return nil, notFound(target.Typed)
	}
	if last := v.w.paged.Load(); last != nil && last.isOf(entry) {
		return last, nil
	}
	return v.w.loadDocument(entry)
}

func (d *document) isOf(entry *stage.Entry) bool {
	return d.entry.Path == entry.Path && d.entry.Shown == entry.Shown && d.entry.Equal(entry.State)
}

func (w *Workspace) loadDocument(entry *stage.Entry) (*document, error) {
	file, err := decode(entry)
	if err != nil {
		return nil, err
	}
	return &document{Passage: w.passage(entry, file), entry: entry, file: file, sha256: entry.SHA256()}, nil
}

// passage scans an entry, which decodes to file.
func (w *Workspace) passage(entry *stage.Entry, file *text.File) excerpt.Passage {
	// Some rules know a secret by its file's name or by its context, and a move or an edit may have changed those.
	origin := cmp.Or(entry.From, entry.Path)
	clean, found := w.scan(origin, file.Text)
	passage := excerpt.Passage{Text: file.Text, Secrets: found}
	if entry.Shown != "" && entry.Shown != clean {
		passage.Text = entry.Shown
		_, passage.Secrets = w.scan(origin, entry.Shown)
	}
	return passage
}

func decode(entry *stage.Entry) (*text.File, error) {
	if entry.IsLink() {
		return nil, fault.New(fault.Failed, "%s was a link when this run first looked at it", entry.Path).WithHint("run again")
	}
	file, err := text.Decode(entry.Data, entry.Encoding)
	return file, aboutFile(entry.Path, err)
}

// aboutFile makes an error from decoding or editing name its file.
func aboutFile(path string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, text.ErrBinary) {
		return fault.New(fault.Usage, "%s is a %w", path, text.ErrBinary).WithHint("name a text file")
	}
	named := fault.From(err)
	if named.Hint == "" && named.Kind == fault.Failed {
		return gate.Unreadable(path, err)
	}
	named.Message = path + ": " + named.Message
	return named
}

// discloseAll reports that a whole document enters the run.
func (w *Workspace) discloseAll(doc *document) error {
	return w.disclosePart(doc.entry.Path, doc.sha256, doc.Passage)
}

func (w *Workspace) disclosePart(path, sha256 string, part excerpt.Passage) error {
	if err := w.disclose(path, part.Secrets); err != nil {
		return err
	}
	w.noteRead(path, sha256)
	return nil
}

// open reads the raw bytes that the view has at a resolved path, without holding on to them.
func (v *View) open(rel string) (io.ReadCloser, error) {
	if entry := v.layer.Get(rel); entry != nil {
		return io.NopCloser(bytes.NewReader(entry.Data)), nil
	}
	file, err := v.w.openFile(rel)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// heads are buffers for as much of a file as tells text from binary.
var heads = sync.Pool{New: func() any { return new([excerpt.HeadSize]byte) }}

// startsBinary opens a file, and judges it by its head.
func (w *Workspace) startsBinary(rel string, open func() (io.ReadCloser, error)) (bool, error) {
	file, err := open()
	if err != nil {
		return false, err
	}
	defer file.Close()
	head := heads.Get().(*[excerpt.HeadSize]byte)
	defer heads.Put(head)
	n, err := io.ReadFull(file, head[:])
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return false, err
	}
	return w.isBinary(rel, head[:n]), nil
}

func (v *View) startsBinary(rel string) (bool, error) {
	return v.w.startsBinary(rel, func() (io.ReadCloser, error) { return v.open(rel) })
}

// isBinary judges a file by its head, allowing for UTF-16 that is named but has no BOM.
func (w *Workspace) isBinary(rel string, head []byte) bool {
	if !text.IsBinary(head) {
		return false
	}
	encoding := w.encodingOf(rel)
	if encoding == "" {
		return true
	}
	_, err := text.FormOf(head, encoding, len(head) < excerpt.HeadSize)
	return err != nil
}
