package term

import (
	"slices"
	"strings"
	"unicode"

	"github.com/b3ubot/b3ubot/internal/diff"
)

const (
	lookAhead   = 6   // how many added lines are tried as the new form of a removed one
	minLikeness = 0.5 // below this, highlights would cover most of both lines, and say nothing
)

// span is a part of a line.
type span struct {
	text    string
	changed bool
	omitted bool // text is a note on what is left out
}

// highlight pairs each removed row of a block with the added row most like it, keeping
// their order, and marks the words in which the two differ.
func highlight(rows []row) {
	split := slices.IndexFunc(rows, func(r row) bool { return r.kind == diff.Added })
	if split < 0 {
		return
	}
	removed, added := rows[:split], rows[split:]
	for i := range removed {
		// With as many lines left on each side, they most likely pair one to one.
		inStep := len(removed)-i == len(added)
		best, at := pairing{likeness: minLikeness}, -1
		for j := range min(len(added), lookAhead) {
			p := pair(removed[i].text, added[j].text)
			if p.likeness > best.likeness || at < 0 && p.likeness == best.likeness {
				best, at = p, j
			}
			if inStep && at == 0 {
				break
			}
		}
		if at >= 0 {
			removed[i].pairUp(best.before)
			added[at].pairUp(best.after)
			added = added[at+1:]
		} else if inStep {
			added = added[1:]
		}
	}
}

func (r *row) pairUp(spans []span) {
	r.spans = spans
	r.paired = true
}

// pairing is two lines cut into spans, and the share of their text that they have in common.
type pairing struct {
	before, after []span
	likeness      float64
}

func pair(before, after string) pairing {
	a, b := words(before), words(after)
	var p pairing
	differing, i, j := 0, 0, 0
	for _, edit := range diff.Edits(a, b) {
		kept := strings.Join(a[i:edit.OldStart], "")
		removed := strings.Join(a[edit.OldStart:edit.OldEnd], "")
		added := strings.Join(b[edit.NewStart:edit.NewEnd], "")
		p.before = extend(p.before, kept, removed)
		p.after = extend(p.after, kept, added)
		differing += visibleBytes(removed) + visibleBytes(added)
		i, j = edit.OldEnd, edit.NewEnd
	}
	p.before = append(p.before, span{text: strings.Join(a[i:], "")})
	p.after = append(p.after, span{text: strings.Join(b[j:], "")})
	p.likeness = 1 - float64(differing)/float64(max(visibleBytes(before)+visibleBytes(after), 1))
	if differing == 0 {
		revealSpace(p.before)
		revealSpace(p.after)
	}
	return p
}

// extend adds kept and changed text to spans. One space between two changes doesn't part them.
func extend(spans []span, kept, changed string) []span {
	if n := len(spans); n > 0 && spans[n-1].changed && kept == " " && changed != "" {
		return append(spans, span{text: kept + changed, changed: true})
	}
	spans = append(spans, span{text: kept})
	if changed != "" {
		spans = append(spans, span{text: changed, changed: true})
	}
	return spans
}

// revealSpace makes a change of white space alone visible, also without colour.
func revealSpace(spans []span) {
	for i, s := range spans {
		if s.changed {
			spans[i].text = strings.ReplaceAll(strings.ReplaceAll(s.text, " ", "·"), "\t", "→\t")
		}
	}
}

// visibleBytes counts the bytes that aren't blanks.
func visibleBytes(text string) int {
	return len(text) - strings.Count(text, " ") - strings.Count(text, "\t")
}

// words cuts a line into names and numbers, runs of spaces, and single other characters.
// Scripts that are written without spaces go by the character.
func words(line string) []string {
	const other, name, spaces = 0, 1, 2
	var all []string
	start, previous := 0, other
	for i, r := range line {
		class := other
		switch {
		case r == ' ':
			class = spaces
		case runeWidth(r) == 0 && i > 0:
			continue // an accent stays with its letter
		case runeWidth(r) == 1 && (r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)):
			class = name
		}
		if i > 0 && (class == other || class != previous) {
			all = append(all, line[start:i])
			start = i
		}
		previous = class
	}
	if start < len(line) {
		all = append(all, line[start:])
	}
	return all
}
