package yamlx

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// source is a file's text, as UTF-8 with LF.
type source struct {
	name    string
	text    string
	lines   []string
	damaged bool // bytes that weren't UTF-8 became U+FFFD

	// Where rest last stopped. Nodes come in order, so a file of one long line is still read once.
	line, column, offset int
}

func newSource(name string, data []byte) *source {
	s := &source{name: name, text: strings.TrimPrefix(toUTF8(data), "\ufeff")}
	if !utf8.ValidString(s.text) {
		s.text = strings.ToValidUTF8(s.text, "\ufffd")
		s.damaged = true
	}
	s.text = strings.ReplaceAll(strings.ReplaceAll(s.text, "\r\n", "\n"), "\r", "\n")
	counted := s.text
	for _, other := range []string{"\u0085", "\u2028", "\u2029"} { // the parser counts these as line ends too
		counted = strings.ReplaceAll(counted, other, "\n")
	}
	s.lines = strings.Split(counted, "\n")
	return s
}

// toUTF8 knows UTF-16 by its BOM, or by the zero half of a first ASCII character.
func toUTF8(data []byte) string {
	var order binary.ByteOrder
	switch {
	case len(data) < 2 || len(data)%2 != 0:
		return string(data)
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), data[0] != 0 && data[1] == 0:
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), data[0] == 0 && data[1] != 0:
		order = binary.BigEndian
	default:
		return string(data)
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

func (s *source) at(line, column, width int) fault.Position {
	line = max(1, min(line, len(s.lines)))
	return fault.Position{File: s.name, Line: line, Column: column, Width: width, Source: s.lines[line-1]}
}

// span is the position of the bytes from start to end of a line.
func (s *source) span(line, start, end int) fault.Position {
	text := s.lines[line-1]
	return s.at(line, 1+utf8.RuneCountInString(text[:start]), max(1, utf8.RuneCountInString(text[start:end])))
}

// rest is a line's text from a column on. Only Parse may call it: it isn't safe for goroutines.
func (s *source) rest(line, column int) string {
	if line < 1 || line > len(s.lines) {
		return ""
	}
	if line != s.line || column < s.column {
		s.line, s.column, s.offset = line, 1, 0
	}
	text := s.lines[line-1]
	s.offset += byteOffset(text[s.offset:], column-s.column)
	s.column = column
	return text[s.offset:]
}

func byteOffset(text string, characters int) int {
	for i := range text {
		if characters <= 0 {
			return i
		}
		characters--
	}
	return len(text)
}

// Within is where length bytes of Text, from offset, stand in the file. It
// reads the scalar up to there, so call it for a mistake and not for every piece.
func (n *Node) Within(offset, length int) fault.Position {
	if n.source == nil || n.Kind != Scalar || offset < 0 || offset > len(n.Text) {
		return n.Pos
	}
	place := n.start()
	for _, r := range n.Text[:offset] {
		if !isSpace(r) && !place.pass(r) {
			return n.Pos
		}
	}
	part := strings.TrimLeft(n.Text[offset:offset+max(0, min(length, len(n.Text)-offset))], " \t\n")
	if first, _ := utf8.DecodeRuneInString(part); part != "" && !place.find(first) {
		return n.Pos
	}
	part, _, _ = strings.Cut(part, "\n")
	pos := n.source.span(place.line, place.offset, place.offset)
	pos.Width = max(1, min(utf8.RuneCountInString(part), utf8.RuneCountInString(pos.Source[place.offset:])))
	return pos
}

// cursor walks a scalar's source beside its text. Folding and indents change
// only white space, so the other characters come in the same order in both.
type cursor struct {
	lines        []string
	line, offset int
	escapes      bool
}

func (n *Node) start() cursor {
	place := cursor{lines: n.source.lines, line: n.Pos.Line, offset: byteOffset(n.Pos.Source, n.Pos.Column-1)}
	if !n.Quoted || place.offset == len(n.Pos.Source) {
		return place
	}
	switch n.Pos.Source[place.offset] {
	case '|', '>':
		place.offset = len(n.Pos.Source)
	case '"':
		place.offset++
		place.escapes = true
	case '\'':
		place.offset++
	}
	return place
}

// find moves to the next source character that stands for r.
func (c *cursor) find(r rune) bool {
	for ; c.line <= len(c.lines); c.line, c.offset = c.line+1, 0 {
		for c.offset < len(c.lines[c.line-1]) {
			got, size := c.peek()
			if got == r {
				return true
			}
			c.offset += size
		}
	}
	return false
}

func (c *cursor) pass(r rune) bool {
	if !c.find(r) {
		return false
	}
	_, size := c.peek()
	c.offset += size
	return true
}

func (c *cursor) peek() (r rune, size int) {
	text := c.lines[c.line-1][c.offset:]
	if c.escapes && text[0] == '\\' {
		if r, _, tail, err := strconv.UnquoteChar(text, '"'); err == nil {
			return r, len(text) - len(tail)
		}
	}
	return utf8.DecodeRuneInString(text)
}

func isSpace(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }
