package text

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// shownWidth is how many bytes of a line an error quotes.
const shownWidth = 160

// noMatch explains a missing anchor by the nearest place and the first difference there.
func noMatch(content, old string) error {
	lines, anchor := contents(content), contents(old)
	start, found := nearestPlace(lines, anchor)
	if !found {
		return fault.New(fault.Failed, "old_string isn't in the file, and no line is like it").
			WithHint("read the file again, and copy the text to replace exactly")
	}
	return missAt(lines, anchor, start)
}

// missAt shows where anchor first differs from the lines at start, which may lie before the file's first.
func missAt(lines, anchor []string, start int) error {
	for i, want := range anchor {
		if start+i < 0 || start+i >= len(lines) {
			break
		}
		have := lines[start+i]
		// An anchor may begin and end in mid-line, but a differing indent is worth showing.
		lead, isSuffix := strings.CutSuffix(have, want)
		opensAnchor := i == 0 && len(anchor) > 1
		if have == want || opensAnchor && isSuffix && !isBlank(lead) {
			continue
		}
		same := commonPrefix(have, want)
		column := utf8.RuneCountInString(have[:same]) + 1
		have, want = visible(excerpt(have, same)), visible(excerpt(want, same))
		return fault.New(fault.Failed, "old_string isn't in the file; the nearest text first differs at line %d, column %d\n  file:       %s\n  old_string: %s",
			start+i+1, column, have, want).WithHint("copy the file's text exactly%s", legend(have+want))
	}
	edge := "past the end"
	if start < 0 {
		edge = "back before the start"
	}
	return fault.New(fault.Failed, "old_string isn't in the file; the nearest text is at line %d, but old_string runs %s of the file", max(start, 0)+1, edge).
		WithHint("leave out the lines or the newline that the file doesn't have")
}

// nearestPlace finds the line at which most of the anchor's lines would fall on their
// like. If none has a like, it goes by the line most similar to the anchor's longest.
func nearestPlace(lines, anchor []string) (start int, found bool) {
	const repeatsCounted = 4 // keeps the vote linear
	offsets := map[string][]int{}
	for i, line := range anchor {
		if key := strings.Trim(line, blanks); key != "" && len(offsets[key]) < repeatsCounted {
			offsets[key] = append(offsets[key], i)
		}
	}
	longest := slices.MaxFunc(anchor, func(a, b string) int { return len(strings.TrimSpace(a)) - len(strings.TrimSpace(b)) })
	key := strings.TrimSpace(longest)
	keyOffset := slices.Index(anchor, longest)
	pairs := pairsOf(key)
	votes := make([]int, len(anchor)+len(lines)) // the bytes that agree, by start+len(anchor)
	for n, line := range lines {
		line = strings.Trim(line, blanks)
		for _, offset := range offsets[line] {
			votes[n-offset+len(anchor)] += 2 * len(line)
		}
		if line != key {
			votes[n-keyOffset+len(anchor)] += pairs.likeness(line, len(key))
		}
	}
	best := slices.Max(votes)
	return slices.Index(votes, best) - len(anchor), best > 0
}

// pairSet holds the pairs of neighbouring bytes in a text.
type pairSet [1 << 16]bool

func pairsOf(text string) *pairSet {
	var set pairSet
	for i := 1; i < len(text); i++ {
		set[int(text[i-1])<<8|int(text[i])] = true
	}
	return &set
}

// likeness runs from 0 for a line unlike the set's text, of the given size, to twice that size.
func (s *pairSet) likeness(line string, size int) int {
	shared := 0
	for i := 1; i < len(line); i++ {
		if s[int(line[i-1])<<8|int(line[i])] {
			shared++
		}
	}
	shared = min(shared, size)
	if shared == 0 || 3*shared < size-1 {
		return 0
	}
	return max(1, 4*shared*size/(len(line)+size))
}

func commonPrefix(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return runeStart(a, n)
}

func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// excerpt is the part of a long line around the offset at.
func excerpt(line string, at int) string {
	if at > shownWidth/2 {
		line = "..." + line[runeStart(line, min(at-shownWidth/4, len(line))):]
	}
	return clip(line)
}

func clip(line string) string {
	if len(line) <= shownWidth {
		return line
	}
	return line[:runeStart(line, shownWidth)] + "..."
}

// visible marks tabs, spaces at either end, and characters that can't be told apart by eye.
func visible(line string) string {
	if line == "" {
		return "(an empty line)"
	}
	first, last := len(indentOf(line)), len(strings.TrimRight(line, blanks))
	var out strings.Builder
	for i, r := range line {
		switch {
		case r == '\t':
			out.WriteString(`\t`)
		case r == ' ' && (i < first || i >= last):
			out.WriteRune('·')
		case !unicode.IsPrint(r) || unicode.Is(unicode.Mn, r):
			fmt.Fprintf(&out, "<%U>", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// legend explains the marks that visible left in shown.
func legend(shown string) string {
	var marks []string
	if strings.Contains(shown, `\t`) {
		marks = append(marks, `\t is a tab`)
	}
	if strings.Contains(shown, "·") {
		marks = append(marks, "· is a space")
	}
	if len(marks) == 0 {
		return ""
	}
	return " (" + strings.Join(marks, ", ") + ")"
}
