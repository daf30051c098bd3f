package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// fit is how well one occurrence of an anchor suits its lines. The best fit wins over the others.
type fit int

const (
	insideWord fit = iota // never a match
	partOfLines
	linesLessSpace // whole lines, but for the indent or trailing space
	wholeLines
)

// replaceLeniently applies an anchor as a model means it: see [Edit.Forgiving].
func replaceLeniently(content string, e Edit) (Replaced, error) {
	places, best := bestPlaces(content, e.Old)
	switch {
	case best == insideWord:
		replaced, err := forgive(content, e, nil)
		if err != nil && len(places) > 0 {
			return Replaced{}, splitsWord(content, places[0])
		}
		return replaced, err
	case len(places) > 1:
		return Replaced{}, wrongCount(lineNumbers(content, places), 1)
	}
	at := places[0]
	if e.New == "" && best >= linesLessSpace && !strings.HasSuffix(e.Old, "\n") {
		start := lineStart(content, at)
		return substitute(content, []int{start}, lineEnd(content, at+len(e.Old))-start, ""), nil
	}
	if splitsIndent(content, at, e) {
		return forgive(content, e, places)
	}
	return substitute(content, places, len(e.Old), e.New), nil
}

// bestPlaces lists the occurrences of anchor that fit best, overlapping ones too, since either could be meant.
func bestPlaces(content, anchor string) (places []int, best fit) {
	const enough = 100 // to call it ambiguous; a long anchor may overlap itself at every line
	for from := 0; best < wholeLines || len(places) < enough; {
		i := strings.Index(content[from:], anchor)
		if i < 0 {
			break
		}
		at := from + i
		switch found := fitAt(content, at, at+len(anchor)); {
		case found > best:
			best = found
			places = []int{at}
		case found == best:
			places = append(places, at)
		}
		from = at + 1
		if len(places) > enough {
			from = at + len(anchor)
		}
	}
	return places, best
}

func fitAt(content string, from, to int) fit {
	before, after := content[:from], content[to:]
	endsInNewline := content[to-1] == '\n' // in a block that stands for a blank line, which the file's end is not
	overrunsFile := endsInNewline && after == ""
	switch {
	case joinsWord(before, content[from:]) || joinsWord(content[:to], after):
		return insideWord
	case endsLine(before) && startsLine(after) && !overrunsFile:
		return wholeLines
	case endsLine(strings.TrimRight(before, blanks)) && (endsInNewline || startsLine(strings.TrimLeft(after, blanks))):
		return linesLessSpace
	}
	return partOfLines
}

func endsLine(text string) bool   { return text == "" || text[len(text)-1] == '\n' }
func startsLine(text string) bool { return text == "" || text[0] == '\n' }

func joinsWord(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	return isWordRune(last) && isWordRune(first)
}

// isWordRune is false in the scripts that put no space between words.
func isWordRune(r rune) bool {
	unspaced := unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
	return r == '_' || unicode.IsDigit(r) || unicode.IsLetter(r) && !unspaced
}

func splitsWord(content string, at int) error {
	number, line := lineAt(content, at)
	return fault.New(fault.Failed, "old_string is in the file only as part of a longer word, at line %d\n  file: %s", number, visible(clip(line))).
		WithHint("copy whole lines of the file")
}

// splitsIndent reports whether an exact match begins inside a line's indent, and the
// replacement was plainly written without that indent too. In doubt, exact means literal.
func splitsIndent(content string, at int, e Edit) bool {
	skipped := content[lineStart(content, at):at]
	switch {
	case skipped == "" || !isBlank(skipped) || e.Old[0] == '\n':
		return false
	case mixes(skipped+indentOf(e.New)) && !mixes(skipped+indentOf(e.Old)):
		return true
	case strings.Contains(strings.TrimSuffix(e.Old, "\n"), "\n"):
		return false // its later lines matched with their whole indent
	case indentOf(e.Old) != "":
		return true
	}
	return lacksIndent(strings.Split(e.New, "\n"), skipped, content[lineEnd(content, at):])
}

// lacksIndent tells whether the later lines of a replacement were written as if the
// first had no indent. The first goes under indent, and the text after follows.
func lacksIndent(lines []string, indent, after string) bool {
	later := slices.DeleteFunc(slices.Clone(lines[1:]), isBlank)
	if len(later) == 0 {
		return false
	}
	first := strings.TrimRight(lines[0], blanks)
	opensBlock := first != "" && strings.ContainsAny(first[len(first)-1:], ":{([")
	if opensBlock && len(indentOf(later[0])) <= len(indent) && !leavesBlock(later[0]) {
		return true
	}
	i := slices.IndexFunc(later, func(line string) bool { return !strings.HasPrefix(line, indent) })
	switch {
	case i < 0:
		return false
	case leavesBlock(later[i]): // it closes the block that the first line opens, or else the one that it stands in
		return opensBlock && indentOf(later[i]) == ""
	case i > 0: // the lines above it have the indent
		return opensBlock && indentOf(later[i]) == "" && !endsBlock(indent, after)
	}
	// A definition of its own may rightly stand further out, after a gap and the block's last line.
	hasBody := slices.ContainsFunc(later, func(line string) bool { return len(indentOf(line)) > len(indentOf(later[0])) })
	return !isBlank(lines[1]) || !hasBody || !endsBlock(indent, after)
}

// endsBlock tells whether the next line of text stands further out than indent.
func endsBlock(indent, after string) bool {
	for line := range strings.Lines(after) {
		if strings.TrimSpace(line) != "" {
			return !strings.HasPrefix(line, indent)
		}
	}
	return true
}

// leavesBlock knows the lines that rightly stand shallower than the one before.
func leavesBlock(line string) bool {
	word := strings.TrimRight(strings.Fields(line + " .")[0], ":;")
	return strings.IndexAny(word, ")]}") == 0 || strings.HasPrefix(word, "</") ||
		slices.Contains([]string{"else", "elif", "except", "finally", "case", "default", "end", "fi", "done"}, word)
}
