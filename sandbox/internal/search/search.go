// Package search finds the lines that match a regular expression, in two passes.
//
//	pattern, err := search.Compile(`func \w+Handler`)
//	if verdict, err := pattern.Sift(ctx, file, nil); verdict == search.Maybe {
//		hits := pattern.Lines(passage, limit)
//	}
//
// Sift looks at a file's raw bytes, for nothing but the literals that any match
// must hold. Lines runs the expression, on redacted text, and wants those literals
// outside the placeholders. So a file that Sift drops could have had no hit, and no
// result depends on what a secret is.
package search

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/redact"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox/internal/excerpt"
)

// Pattern is a compiled search. It is safe for goroutines.
type Pattern struct {
	re       *regexp.Regexp
	needs    []clause
	nonASCII bool // some needle's bytes depend on a file's encoding
}

// Compile reads an RE2 expression.
func Compile(expr string) (*Pattern, error) {
	if expr == "" {
		return nil, fault.New(fault.Usage, "the search pattern is empty").WithHint("give a word or a regular expression")
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	p := &Pattern{}
	if err == nil {
		p.re, err = regexp.Compile(expr)
	}
	if err != nil {
		return nil, fault.BadSearch(expr, err)
	}
	p.needs = required(tree)
	for _, n := range slices.Concat(p.needs...) {
		p.nonASCII = p.nonASCII || !text.IsASCII(n.text)
	}
	return p, nil
}

// Verdict is what Sift makes of a file.
type Verdict int

// The verdicts.
const (
	No Verdict = iota
	Maybe
	Binary
)

const blockSize = 256 << 10

var blocks = sync.Pool{New: func() any { return new([blockSize]byte) }}

// Sift tells whether a file can hold a match, reading no more of it than it must.
// If it can, and all of it was read at once, a copy is left in whole, unless that is nil.
func (p *Pattern) Sift(ctx context.Context, r io.Reader, whole *[]byte) (Verdict, error) {
	block := blocks.Get().(*[blockSize]byte)
	defer blocks.Put(block)
	for kept, first := 0, true; ; first = false {
		if err := ctx.Err(); err != nil {
			return No, err
		}
		n, err := io.ReadFull(r, block[kept:])
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return No, err
		}
		data := block[:kept+n]
		last := err != nil
		if first && text.IsBinary(data[:min(len(data), excerpt.HeadSize)]) {
			return Binary, nil
		}
		if !last {
			data = data[:bytes.LastIndexByte(data, '\n')+1]
		}
		if !last && len(data) == 0 || first && isWide(data) || p.MayMatch(text.InPlace(data)) {
			if first && last && whole != nil {
				*whole = bytes.Clone(data)
			}
			return Maybe, nil
		}
		if last {
			return No, nil
		}
		kept = copy(block[:], block[len(data):])
	}
}

// isWide reports whether a text file is UTF-16 or UTF-32, where not even ASCII has its usual bytes.
func isWide(head []byte) bool {
	return bytes.HasPrefix(head, []byte{0xff, 0xfe}) || bytes.HasPrefix(head, []byte{0xfe, 0xff}) || bytes.HasPrefix(head, []byte{0, 0})
}

// MayMatch is false if no line of data holds the literals that a match needs.
func (p *Pattern) MayMatch(data string) bool {
	const escape = 0x1b // shifts ISO-2022-JP
	if len(p.needs) == 0 || p.nonASCII && (!utf8.ValidString(data) || strings.IndexByte(data, escape) >= 0) {
		return true
	}
	for i := range p.needs[0] {
		for range p.candidates(&p.needs[0][i], data) {
			return true
		}
	}
	return false
}

// candidates yields the start of each line that holds a needle and meets the other clauses.
func (p *Pattern) candidates(n *needle, data string) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for at := 0; at < len(data); {
			i := n.index(data[at:])
			if i < 0 {
				return
			}
			start := at + strings.LastIndexByte(data[at:at+i], '\n') + 1
			line, _, _ := strings.Cut(data[start:], "\n")
			if meets(line, p.needs[1:]) && !yield(start) {
				return
			}
			at = start + len(line) + 1
		}
	}
}

func meets(line string, needs []clause) bool {
	return !slices.ContainsFunc(needs, func(c clause) bool { return !c.in(line) })
}

// Hit is a matching line.
type Hit struct {
	Line    int    // counts from 1, within the passage
	Text    string // redacted
	At      int    // where in Text the match starts
	Secrets []redact.Finding
	Context []Hit // the lines around it; see [AddContext]
}

// Lines finds the first hits in a passage, up to most.
func (p *Pattern) Lines(passage excerpt.Passage, most int) []Hit {
	var hits []Hit
	number, counted := 1, 0
	for _, start := range p.lineStarts(passage.Text) {
		if len(hits) == most {
			break
		}
		number = number + strings.Count(passage.Text[counted:start], "\n")
		counted = start
		raw, _, _ := strings.Cut(passage.Text[start:], "\n")
		line := passage.Slice(start, start+len(raw))
		if len(line.Secrets) > 0 && !meets(line.Public(), p.needs) {
			continue
		}
		shown := line.Redacted()
		if match := p.re.FindStringIndex(shown); match != nil {
			hits = append(hits, Hit{Line: number, Text: strings.Clone(shown), At: match[0], Secrets: line.Secrets})
		}
	}
	return hits
}

// lineStarts lists, in order, the lines that are worth running the expression on.
func (p *Pattern) lineStarts(content string) []int {
	var starts []int
	if len(p.needs) == 0 {
		at := 0
		for line := range strings.Lines(content) {
			starts = append(starts, at)
			at = at + len(line)
		}
		return starts
	}
	for i := range p.needs[0] {
		starts = slices.AppendSeq(starts, p.candidates(&p.needs[0][i], content))
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

// Around gives about size bytes of a long line, around its match.
func (h Hit) Around(size int) string {
	if len(h.Text) <= size {
		return h.Text
	}
	from, to := excerpt.Passage{Text: h.Text}.Page(min(h.At-size/4, len(h.Text)-size), size)
	part := h.Text[from:to]
	if from > 0 {
		part = "..." + part
	}
	if to < len(h.Text) {
		part += "..."
	}
	return part
}

// Sparing wraps a scanner so that it skips a text in which Lines will find nothing.
func (p *Pattern) Sparing(scan excerpt.Scanner) excerpt.Scanner {
	return func(text string) []redact.Finding {
		if !p.MayMatch(text) {
			return nil
		}
		return scan(text)
	}
}
