// Package text lets a file be edited as UTF-8 with LF, whatever it is on disk.
//
//	file, err := text.Decode(raw, "")
//	replaced, err := text.Replace(file.Text, text.Edit{Old: "a", New: "b"})
//	raw, err = file.Encode(replaced.Text)
//
// Lines that an edit doesn't touch keep their bytes. The encoding, a byte order mark,
// line endings (mixed ones too) and the final newline or its absence all survive.
//
// UTF-8 is never copied, so that thousands of files don't all come into memory. Bytes
// that were given to this package must therefore not be modified afterwards.
package text

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// ErrBinary says that a file isn't text.
var ErrBinary = errors.New("binary file")

// sniffSize is how much of a file decides whether it is binary, as in git.
const sniffSize = 8000

// File is a decoded file that remembers how it was stored.
type File struct {
	Text     string // UTF-8 with LF and no byte order mark
	Encoding string // such as utf-8, utf-8-bom, utf-16le, shift_jis or unknown-8bit
	Newline  string // lf, crlf, cr, mixed or none

	stored
	addsNewline bool // see [File.After]
}

// stored is a file as it is on disk.
type stored struct {
	charset charset
	body    string // the bytes after the byte order mark
	shown   string // body as UTF-8, with its own line endings
}

func (c charset) read(raw []byte) stored {
	body := InPlace(raw[len(c.bom):])
	return stored{c, body, c.decode(body)}
}

// storedOf takes a binary file as it is.
func storedOf(raw []byte, encoding string) stored {
	set, err := detect(raw, encoding, true)
	if err != nil {
		set = charset{name: "binary"}
	}
	return set.read(raw)
}

// InPlace is string(raw) with no copy, for bytes that will never be modified.
func InPlace(raw []byte) string { return unsafe.String(unsafe.SliceData(raw), len(raw)) }

// Decode reads a file's bytes. A byte order mark decides the encoding; otherwise UTF-8 does,
// if the file has valid UTF-8 beyond ASCII; otherwise the encoding named, if the file is valid in it.
// In what remains, a byte that isn't UTF-8 reads as in Windows-1252 and is written back as it was.
func Decode(raw []byte, encoding string) (*File, error) {
	set, err := detect(raw, encoding, true)
	if err != nil {
		return nil, err
	}
	f := &File{Encoding: set.name, stored: set.read(raw)}
	f.Newline = newlineOf(f.shown)
	if f.Newline == "cr" {
		f.Text = strings.ReplaceAll(f.shown, "\r", "\n")
	} else {
		f.Text = toLF(f.shown)
	}
	return f, nil
}

// Form is how a file is stored, in the words of [File].
type Form struct{ Encoding, Newline string }

// FormOf judges a file by its head, which may end in the middle of a character unless it is the whole file.
func FormOf(head []byte, encoding string, whole bool) (Form, error) {
	set, err := detect(head, encoding, whole)
	if err != nil {
		return Form{}, err
	}
	// A last CR may be half of a CRLF.
	return Form{set.name, newlineOf(strings.TrimRight(set.read(head).shown, "\r"))}, nil
}

// New is an empty file from which to Encode a new one. With no encoding, or an unknown one, it is UTF-8.
// With no newline (lf, crlf or cr) the text's own line endings are written.
func New(encoding, newline string) *File {
	set, err := lookup(encoding)
	if err != nil {
		set = plainUTF8
	}
	if endingOf(newline) == "" {
		newline = "none"
	}
	return &File{Encoding: set.name, Newline: newline, stored: stored{charset: set}}
}

// Display gives a file as UTF-8 for a person, with its line endings as they are and
// no byte order mark. A binary file comes back unchanged.
func Display(raw []byte, encoding string) string { return storedOf(raw, encoding).shown }

// DisplayWithCharset is Display, and also names how the file is stored, its byte order mark included.
func DisplayWithCharset(raw []byte, encoding string) (shown, charsetName string) {
	file := storedOf(raw, encoding)
	return file.shown, file.charset.name + file.charset.bom
}

// IsBinary judges a file by its first bytes. UTF-16 and UTF-32 with a byte order mark are text.
func IsBinary(head []byte) bool {
	head = head[:min(len(head), sniffSize)]
	if len(head) == 0 || head[0] != 0 && head[0] < utf8.RuneSelf { // no byte order mark starts so
		return looksBinary(head)
	}
	_, err := detect(head, "", false)
	return err != nil
}

// looksBinary finds a NUL, or data that is neither UTF-8 nor nearly free of control bytes.
func looksBinary(data []byte) bool {
	head := data[:min(len(data), sniffSize)]
	if bytes.IndexByte(head, 0) >= 0 {
		return true
	}
	if utf8.Valid(wholeRunes(head)) {
		return false
	}
	controls := 0
	for _, c := range head {
		if c < ' ' && !strings.ContainsRune("\a\b\t\n\v\f\r\x1a\x1b", rune(c)) {
			controls++
		}
	}
	return controls > 1 && controls*20 > len(head)
}

// wholeRunes drops a UTF-8 sequence that the end of data cuts short.
func wholeRunes(data []byte) []byte {
	for i := len(data) - 1; i >= max(0, len(data)-utf8.UTFMax); i-- {
		if utf8.RuneStart(data[i]) {
			if !utf8.FullRune(data[i:]) {
				return data[:i]
			}
			break
		}
	}
	return data
}

// IsASCII reports whether every byte is below 0x80.
func IsASCII[T string | []byte](data T) bool {
	for i := range len(data) {
		if data[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
