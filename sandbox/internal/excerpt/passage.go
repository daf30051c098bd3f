// Package excerpt cuts pages, chunks and lines out of text without ever showing part of a secret.
//
//	passage := excerpt.Passage{Text: text, Secrets: findings}
//	from, to := passage.Page(offset, 50000)
//	shown := passage.Slice(from, to).Redacted()
//
// Offsets count the text before redaction, so a page of a huge file needs only its surroundings.
package excerpt

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/internal/redact"
)

// Passage is unredacted text, and where its secrets are.
type Passage struct {
	Text    string
	Secrets []redact.Finding // in order
}

// Slice gives a part of p. A secret that it cuts through is still a secret there.
func (p Passage) Slice(from, to int) Passage {
	part := Passage{Text: p.Text[from:to]}
	for _, secret := range p.Secrets[p.firstEndingAfter(from):] {
		if secret.Start >= to {
			break
		}
		secret.Start = max(secret.Start, from) - from
		secret.End = min(secret.End, to) - from
		part.Secrets = append(part.Secrets, secret)
	}
	return part
}

func (p Passage) firstEndingAfter(at int) int {
	return sort.Search(len(p.Secrets), func(i int) bool { return p.Secrets[i].End > at })
}

// Redacted is the text with a placeholder for each secret.
func (p Passage) Redacted() string {
	return redact.Replace(p.Text, p.Secrets, func(secret redact.Finding) string { return secret.Placeholder })
}

// Public is the text with a line break for each secret.
func (p Passage) Public() string {
	return redact.Replace(p.Text, p.Secrets, func(redact.Finding) string { return "\n" })
}

// FileLine turns a line number of the redacted text into one of the file: a key of many lines is one placeholder.
func (p Passage) FileLine(line int) int {
	for _, secret := range p.Secrets {
		if secret.Line < line {
			line += strings.Count(p.Text[secret.Start:secret.End], "\n")
		}
	}
	return line
}

// unit gives the bounds of what can't be cut at an offset: a secret, a CRLF or a character.
func (p Passage) unit(at int) (start, end int) {
	if at >= len(p.Text) {
		return len(p.Text), len(p.Text)
	}
	if i := p.firstEndingAfter(at); i < len(p.Secrets) && p.Secrets[i].Start <= at {
		return p.Secrets[i].Start, p.Secrets[i].End
	}
	for start = at; start > max(0, at-utf8.UTFMax+1) && !utf8.RuneStart(p.Text[start]); {
		start--
	}
	if start > 0 && p.Text[start-1:start+1] == "\r\n" {
		start--
	}
	_, width := utf8.DecodeRuneInString(p.Text[start:])
	if strings.HasPrefix(p.Text[start:], "\r\n") {
		width = 2
	}
	if start+width <= at { // a stray byte
		return at, at + 1
	}
	return start, start + width
}

// cut moves an end back to where the text may be cut, but always keeps something.
func (p Passage) cut(from, to int) int {
	if start, _ := p.unit(to); start > from {
		return start
	}
	_, end := p.unit(from)
	return end
}

// Page gives the bounds of up to size bytes from an offset, which is clamped to the text.
func (p Passage) Page(offset, size int) (from, to int) {
	from, _ = p.unit(max(0, offset))
	return from, p.cut(from, from+min(size, len(p.Text)))
}

// Seek gives the byte offset of a character, moved back to the start of a secret that holds it.
func (p Passage) Seek(chars int) int {
	start, _ := p.unit(skipChars(p.Text, chars))
	return start
}

func skipChars(text string, chars int) int {
	for at := range text {
		if chars <= 0 {
			return at
		}
		chars--
	}
	return len(text)
}

// boundaries are the places to end a chunk, best first.
var boundaries = [][]string{{"\n\n"}, {"\n"}, {". ", "? ", "! ", "。"}, {" ", "\t"}}

// Chunk gives the end of up to size characters from a byte offset: the best boundary in their second half.
func (p Passage) Chunk(from, size int) (to int) {
	to = from + skipChars(p.Text[from:], size)
	if to == len(p.Text) {
		return to
	}
	half := from + (to-from-1)/2
	for _, marks := range boundaries {
		best := 0
		for _, mark := range marks {
			if i := strings.LastIndex(p.Text[half:to], mark); i >= 0 {
				best = max(best, half+i+len(mark))
			}
		}
		if best > 0 {
			return p.cut(from, best)
		}
	}
	return p.cut(from, to)
}

// CountLines counts a last line whether or not it ends in a newline.
func CountLines(text string) int {
	count := strings.Count(text, "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		count++
	}
	return count
}
