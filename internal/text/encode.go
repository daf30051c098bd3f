package text

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/japanese"

	"github.com/b3ubot/b3ubot/internal/diff"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// Encode gives the bytes of the file once its text is replaced. Untouched lines keep their
// bytes, a changed line takes the ending of the one it replaces, and the file ends in a
// newline only if it did before. It refuses text that the encoding can't hold.
func (f *File) Encode(text string) ([]byte, error) {
	if text == f.Text {
		return []byte(f.charset.bom + f.body), nil
	}
	text = f.conform(text)
	encode := f.splice
	oneSpelling := f.charset.isUTF8() && f.Newline != "mixed"
	if f.body == "" || oneSpelling {
		encode = f.convert
	}
	body, err := encode(text)
	if err != nil {
		return nil, err
	}
	return []byte(f.charset.bom + body), nil
}

// conform gives text the form of f.Text: LF, no second byte order mark, and a final newline if f has one.
func (f *File) conform(text string) string {
	if f.charset.bom != "" && !strings.HasPrefix(f.Text, bomUTF8) {
		text = strings.TrimPrefix(text, bomUTF8)
	}
	if strings.HasSuffix(f.Text, "\n") && text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if f.Newline != "none" {
		text = toLF(text)
	}
	if f.lacksFinalNewline() && !f.addsNewline && strings.HasSuffix(text, "\n") {
		text, _ = cutEnding(text)
	}
	return text
}

func (f *File) lacksFinalNewline() bool { return f.Text != "" && !strings.HasSuffix(f.Text, "\n") }

// After is the file to encode an edit's result with. An edit can add the final newline
// that a file lacks, by ending New with one where Old has none. Nothing else does.
func (f *File) After(e Edit) *File {
	after := *f
	after.addsNewline = strings.HasSuffix(e.New, "\n") && !strings.HasSuffix(e.Old, "\n")
	return &after
}

// convert encodes text afresh, which is right where each line has only one possible spelling.
func (f *File) convert(text string) (string, error) {
	if body, ok := f.charset.encode(strings.ReplaceAll(text, "\n", cmp.Or(endingOf(f.Newline), "\n"))); ok {
		return body, nil
	}
	return "", f.cannotHold(text, 1)
}

// splicer builds a file from its old lines' bytes and newly encoded ones.
type splicer struct {
	file      *File
	shown     []string   // the old lines, with their own endings
	raw       []string   // and their bytes
	spellings *spellings // for an unknown encoding
	out       strings.Builder
}

func (f *File) splice(text string) (string, error) {
	s := &splicer{file: f, shown: diff.Lines(f.shown), raw: f.rawLines()}
	before, after := contents(f.Text), contents(text)
	edits := diff.Edits(before, after)
	if f.charset.name == unknownName {
		s.spellings = newSpellings(f, s.raw, edits)
	}
	s.out.Grow(len(f.body))
	old := 0
	for n, content := range after {
		for len(edits) > 0 && edits[0].NewEnd <= n {
			old = edits[0].OldEnd
			edits = edits[1:]
		}
		ended := n < len(after)-1 || strings.HasSuffix(text, "\n")
		if len(edits) == 0 || n < edits[0].NewStart {
			s.keep(old, ended)
			old++
			continue
		}
		replaces := min(edits[0].OldStart+n-edits[0].NewStart, edits[0].OldEnd-1)
		if err := s.add(content, s.endingNear(replaces, ended), n+1); err != nil {
			return "", err
		}
	}
	return s.out.String(), f.readsBack(s.out.String(), text)
}

// readsBack catches a stateful encoding whose shift outlasts a line, and would garble the next.
func (f *File) readsBack(body, text string) error {
	bare := strings.NewReplacer("\r", "", "\n", "").Replace
	if f.charset.codec != japanese.ISO2022JP || bare(f.charset.decode(body)) == bare(text) {
		return nil
	}
	return fault.New(fault.Failed, "the change needs lines that the file's %s shifts run across", f.Encoding).
		WithHint("convert the file to UTF-8, and leave out --encoding").WithFlags("--encoding")
}

// contents lists the lines of text without their LF.
func contents(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// keep copies old line i. Its ending changes only if it was, or becomes, a last line without one.
func (s *splicer) keep(i int, ended bool) {
	had := i < len(s.shown)-1 || strings.HasSuffix(s.file.Text, "\n")
	raw := s.raw[i]
	switch {
	case had && !ended:
		_, ending := cutEnding(s.shown[i])
		rawEnding, _ := s.file.charset.encode(ending)
		raw = strings.TrimSuffix(raw, rawEnding)
	case ended && !had:
		rawEnding, _ := s.file.charset.encode(s.endingNear(i, true))
		raw += rawEnding
	}
	s.out.WriteString(raw)
}

// endingNear is the ending of old line i, or of the nearest line that has one.
func (s *splicer) endingNear(i int, ended bool) string {
	if !ended {
		return ""
	}
	if s.file.Newline == "none" {
		return "\n"
	}
	if i >= len(s.shown)-1 && !strings.HasSuffix(s.file.Text, "\n") {
		i = len(s.shown) - 2
	}
	_, ending := cutEnding(s.shown[max(i, 0)])
	return ending
}

func (s *splicer) add(content, ending string, line int) error {
	if s.spellings != nil {
		raw, unknown := s.spellings.encode(content + ending)
		if unknown != "" {
			return s.file.cannotSpell(unknown, line)
		}
		s.out.WriteString(raw)
		return nil
	}
	raw, ok := s.file.charset.encode(content + ending)
	if !ok {
		return s.file.cannotHold(content, line)
	}
	s.out.WriteString(raw)
	return nil
}

// cannotHold names the first character of text, which starts at line, that the encoding lacks.
func (f *File) cannotHold(text string, line int) error {
	lacking := utf8.RuneError
	for _, r := range text {
		if _, ok := f.charset.encode(string(r)); !ok {
			lacking = r
			break
		}
		if r == '\n' {
			line++
		}
	}
	return fault.New(fault.Failed, "line %d needs %q (%U), which %s can't hold", line, lacking, lacking, f.Encoding).
		WithHint("do without that character, convert the file to UTF-8, or name another encoding with --encoding").WithFlags("--encoding")
}

func (f *File) cannotSpell(word string, line int) error {
	why := "the file isn't UTF-8, and no --encoding says what it is"
	if f.charset.tried != "" {
		why = "the file is neither UTF-8 nor " + f.charset.tried
	}
	return fault.New(fault.Failed, "line %d needs the new non-ASCII text %q, but %s", line, clip(word), why).
		WithHint("name its encoding, as in --encoding windows-1252, or keep the change to ASCII").WithFlags("--encoding")
}
