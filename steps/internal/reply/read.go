package reply

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// Scope is what a call gave the model. It decides what a reply can be aiming at.
type Scope struct {
	Suffix string   // of the tags
	Tools  []string // the names of the call's tools
	Shown  string   // all that the model can quote from
	// Files gives those that the reply may change. It is nil if the reply's text changes no file.
	Files func() []File
	// Target is the call's one file to change, of which a reply may be the new version.
	Target *File
	Whole  bool // the reply was asked to be just that
}

// File is a file that a reply may change.
type File struct {
	Path    string
	Content string // as it is now; empty if it is missing, or the model has seen only a line or two
	Changed bool   // tools have changed it, so code in the reply reports what they did
}

// ErrEmpty says that the reply is taken for a file, and holds nothing.
var ErrEmpty = errors.New("the reply is empty")

// Read finds what a reply would change. With no blocks and no doubt, it is an
// answer. An error, worded for the model, is an attempt that can't be read.
func (s Scope) Read(raw string) (Reply, error) {
	text := StripThink(raw)
	if s.Files == nil {
		return Reply{Text: text}, s.checkNoCall(text)
	}
	parsed, malformed := s.readBlocks(text)
	if len(parsed.Blocks) > 0 {
		return parsed, s.checkRemark(parsed.Text)
	}
	foreign, err := s.readForeign(text)
	switch {
	case err != nil || len(foreign.Blocks) > 0:
		return foreign, err
	case malformed != nil:
		return Reply{}, malformed
	case foreign.Text != text: // its edits are made already
		return foreign, nil
	}
	if err := s.checkNoCall(text); err != nil {
		return Reply{}, err
	}
	found, err := s.infer(raw)
	found.Text = text
	if err != nil {
		return Reply{}, err
	}
	if len(found.Blocks) > 0 {
		if s.Target != nil && !isBlank(s.Target.Content) && share(s.Target.Content, text) < half && !opensAs(found.Blocks[0].New, s.Target.Content) {
			return found, s.checkNoOtherEdit(text)
		}
		return found, s.checkNoCommand(firstLine(found.Blocks[0].New)) // a here-document looks much like the file
	}
	found.Doubt = s.doubtAboutSamples(text)
	found.LikeFile = s.Target != nil && looksLikeFile(text)
	return found, s.checkNoOtherEdit(text)
}

// readBlocks reads our own format. If the tags aren't on lines of their own it
// puts them there, unless a file holds such text, which would make that a guess.
func (s Scope) readBlocks(text string) (Reply, error) {
	parsed, err := Parse(text, s.Suffix)
	if err == nil && len(parsed.Blocks) == 0 && HasBlock(text, s.Shown) {
		err = errors.New("a block is out of form: each tag must stand alone on its line, and be named like <write_file" + s.Suffix + ` path="...">`)
	}
	if err != nil && !mentionsTag(s.Shown, s.Suffix) {
		if loose, looseErr := Parse(separateTags(text, s.Suffix), s.Suffix); looseErr == nil && len(loose.Blocks) > 0 {
			parsed, err = loose, nil
		}
	}
	for i, block := range parsed.Blocks {
		parsed.Blocks[i] = s.unwrapBlock(block, parsed.Blocks[:i])
	}
	return parsed, err
}

// checkRemark refuses a reply that has other edits beside its blocks, which would be dropped in silence.
func (s Scope) checkRemark(remark string) error {
	if isBlank(remark) { // which spares compiling the patterns
		return nil
	}
	foreign, err := s.readForeign(remark)
	if err == nil && len(foreign.Blocks) > 0 && foreign.Doubt == "" {
		err = errors.New("only some of the changes are given as blocks, and the one to " + foreign.Blocks[0].Path + " is not")
	}
	if err != nil {
		return err
	}
	return s.checkNoCall(remark)
}

// file finds one of the call's files by the name that a reply gives it.
func (s Scope) file(name string) (File, bool) {
	name = path.Clean(name)
	files := s.Files()
	i := slices.IndexFunc(files, func(file File) bool { return path.Clean(file.Path) == name })
	if i < 0 {
		return File{}, false
	}
	return files[i], true
}

// meansFile also takes a name that has a folder too many, or too few.
func (s Scope) meansFile(name string) bool {
	return s.Files != nil && name != "" && slices.ContainsFunc(s.Files(), func(file File) bool {
		return path.Base(file.Path) == path.Base(name)
	})
}

// namedIn finds the file that a line names, as in "**src/a.py**" or "Edit `a.py`:".
func (s Scope) namedIn(line string) (File, bool) {
	for _, word := range slices.Backward(nameWords(line)) {
		if file, ok := s.file(word); ok {
			return file, true
		}
	}
	return s.file(strings.Trim(line, decoration)) // a name with spaces
}

// decoration is what Markdown and sentences put around a file's name.
const decoration = " \t\r\n*`'\"#:,()[]<>="

func nameWords(line string) []string {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(decoration, r) })
	for i, word := range words {
		words[i] = strings.TrimSuffix(word, ".")
	}
	return words
}

// quotes tells whether a line of the reply is one that the model was shown.
func (s Scope) quotes(line string) bool { return strings.Contains(s.Shown, strings.TrimSpace(line)) }
