package text

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

const (
	bomUTF8     = "\xef\xbb\xbf"
	unknownName = "unknown-8bit"
	replacement = "\uFFFD" // what a decoder puts for bytes that it can't read
	escape      = 0x1b     // shifts ISO-2022-JP, whose other bytes are all ASCII
)

// charset is how a file stores its characters.
type charset struct {
	name  string
	bom   string
	codec encoding.Encoding // nil for UTF-8 and for an unknown encoding
	wide  bool              // UTF-16 or UTF-32: ASCII isn't stored as itself
	tried string            // for an unknown encoding, the one named that didn't fit
}

var plainUTF8 = charset{name: "utf-8"}

func (c charset) isUTF8() bool { return c.codec == nil && c.name != unknownName }

// isLegacy is true of the encodings in [legacies].
func (c charset) isLegacy() bool { return c.codec != nil && !c.wide }

// marked lists the encodings that have a byte order mark, each before any whose mark begins its own.
var marked = []charset{
	{name: "utf-8-bom", bom: bomUTF8},
	{name: "utf-32le", bom: "\xff\xfe\x00\x00", wide: true, codec: utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{name: "utf-32be", bom: "\x00\x00\xfe\xff", wide: true, codec: utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{name: "utf-16le", bom: "\xff\xfe", wide: true, codec: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{name: "utf-16be", bom: "\xfe\xff", wide: true, codec: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// detect finds the encoding of data, which is the whole of a file or else its start.
func detect(data []byte, fallback string, whole bool) (charset, error) {
	named, err := lookup(fallback)
	if err != nil {
		return charset{}, err
	}
	for _, set := range marked {
		if body, found := bytes.CutPrefix(data, []byte(set.bom)); found {
			return set.confirm(body, whole)
		}
	}
	named.bom = ""
	binary := looksBinary(data)
	valid := validUTF8(data, whole)
	mayBeWide := named.wide && (binary || !valid)
	// Valid UTF-8 beyond ASCII is no accident, so it wins over the name.
	mayBeLegacy := named.isLegacy() && !binary && (!valid || IsASCII(data))
	switch {
	case (mayBeWide || mayBeLegacy) && named.fits(data, whole):
		return named, nil
	case binary:
		return charset{}, ErrBinary
	case valid:
		return plainUTF8, nil
	case named.codec != nil:
		return charset{name: unknownName, tried: named.name}, nil
	}
	return charset{name: unknownName}, nil
}

// confirm checks what a byte order mark claims.
func (c charset) confirm(body []byte, whole bool) (charset, error) {
	switch {
	case c.wide && !c.fits(body, whole):
		return charset{}, fmt.Errorf("%w: it starts like %s but isn't valid in it", ErrBinary, c.name)
	case !c.wide && looksBinary(body):
		return charset{}, ErrBinary
	case !c.wide && !validUTF8(body, whole):
		c.name = unknownName
	}
	return c, nil
}

func validUTF8(data []byte, whole bool) bool {
	if !whole {
		data = wholeRunes(data)
	}
	return utf8.Valid(data)
}

// fits reports whether data is text in this encoding. A decoder yields U+FFFD for what
// it can't read, so one of those counts only if the file really spells it out.
func (c charset) fits(data []byte, whole bool) bool {
	decoded := make([]byte, 3*len(data)+utf8.UTFMax)
	n, used, _ := c.codec.NewDecoder().Transform(decoded, data, whole) // its one error here is a cut-off end
	decoded = decoded[:n]
	if bytes.IndexByte(decoded[:min(n, sniffSize)], 0) >= 0 || whole && used < len(data) {
		return false
	}
	if !bytes.Contains(decoded, []byte(replacement)) {
		return true
	}
	again, err := c.codec.NewEncoder().Bytes(decoded)
	return err == nil && bytes.Equal(again, data[:used])
}

func (c charset) decoder() transform.Transformer {
	if c.codec == nil {
		return strayDecoder{}
	}
	return c.codec.NewDecoder()
}

// decode converts bytes that detect has accepted, which can't fail.
func (c charset) decode(body string) string {
	if c.isUTF8() {
		return body
	}
	text, _, _ := transform.String(c.decoder(), body)
	return text
}

// encode converts text, and reports whether it would read back the same.
func (c charset) encode(text string) (string, bool) {
	if c.codec == nil {
		return text, true
	}
	raw, err := c.codec.NewEncoder().String(text)
	return raw, err == nil && c.decode(raw) == text
}

// rawLines splits the body at the places where diff.Lines splits its decoded form.
func (s stored) rawLines() []string {
	body := s.body
	ending := "\r"
	if strings.Contains(s.shown, "\n") {
		ending = "\n"
	}
	unit, _ := s.charset.encode(ending)
	var lines []string
	start := 0
	for at := 0; ; {
		i := strings.Index(body[at:], unit)
		if i < 0 {
			break
		}
		at += i
		if at%len(unit) != 0 { // the halves of two other characters
			at++
			continue
		}
		at += len(unit)
		lines = append(lines, body[start:at])
		start = at
	}
	switch {
	case start == len(body):
	case strings.HasSuffix(s.shown, ending): // what is left only shifts a stateful encoding
		lines[len(lines)-1] += body[start:]
	default:
		lines = append(lines, body[start:])
	}
	return lines
}
