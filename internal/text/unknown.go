package text

import (
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"

	"github.com/b3ubot/b3ubot/internal/diff"
)

// strayDecoder passes UTF-8 through, and reads any other byte as Windows-1252 does,
// which is the likeliest guess. It never adds a U+FFFD.
type strayDecoder struct{ transform.NopResetter }

func (strayDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if valid := wholeRunes(src[:min(len(src), len(dst))]); utf8.Valid(valid) {
		read = copy(dst, valid)
		written = read
	}
	for read < len(src) {
		r, size := utf8.DecodeRune(src[read:])
		if r == utf8.RuneError && size == 1 {
			if !atEOF && !utf8.FullRune(src[read:]) {
				return written, read, transform.ErrShortSrc
			}
			if r = charmap.Windows1252.DecodeByte(src[read]); r == utf8.RuneError {
				r = rune(src[read])
			}
		}
		if written+utf8.RuneLen(r) > len(dst) {
			return written, read, transform.ErrShortDst
		}
		written += utf8.EncodeRune(dst[written:], r)
		read += size
	}
	return written, read, nil
}

// spellings encodes changed lines of a file whose encoding is unknown. Only the file can
// say how to spell anything beyond ASCII, so such text may be kept, moved or copied, but not made up.
type spellings struct {
	freed map[string][]string      // the bytes of each non-ASCII run on the lines that the edit removes
	words func() map[string]string // the bytes of each word in the file that holds such a run
}

func newSpellings(f *File, raw []string, edits []diff.Edit) *spellings {
	s := &spellings{freed: map[string][]string{}, words: sync.OnceValue(f.foreignWords)}
	for _, edit := range edits {
		for _, run := range pieces(strings.Join(raw[edit.OldStart:edit.OldEnd], ""), isHigh) {
			if isHigh(run[0]) {
				shown := f.charset.decode(run)
				s.freed[shown] = append(s.freed[shown], run)
			}
		}
	}
	return s
}

func (f *File) foreignWords() map[string]string {
	words := map[string]string{}
	for line := range strings.Lines(f.body) {
		for _, word := range pieces(line, inWord) {
			if !IsASCII(word) {
				words[f.charset.decode(word)] = word
			}
		}
	}
	return words
}

// encode gives the bytes of line, or else the text in it that has no known spelling.
func (s *spellings) encode(line string) (raw, unknown string) {
	var out strings.Builder
	for _, word := range pieces(line, inWord) {
		spelled, ok := s.reuse(word)
		if !ok {
			spelled, ok = s.words()[word]
		}
		if !ok {
			return "", word
		}
		out.WriteString(spelled)
	}
	return out.String(), ""
}

// reuse spells word with runs that removed lines gave up, each once.
func (s *spellings) reuse(word string) (string, bool) {
	if IsASCII(word) {
		return word, true
	}
	runs := pieces(word, isHigh)
	for i, run := range runs {
		if !isHigh(run[0]) {
			continue
		}
		if len(s.freed[run]) == 0 {
			return "", false
		}
		runs[i] = s.freed[run][0]
		s.freed[run] = s.freed[run][1:]
	}
	return strings.Join(runs, ""), true
}

// pieces cuts text wherever the class of its bytes changes.
func pieces(text string, class func(byte) bool) []string {
	var all []string
	start := 0
	for i := 1; i <= len(text); i++ {
		if i == len(text) || class(text[i]) != class(text[start]) {
			all = append(all, text[start:i])
			start = i
		}
	}
	return all
}

func isHigh(c byte) bool { return c >= utf8.RuneSelf }

func inWord(c byte) bool { return isHigh(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }
