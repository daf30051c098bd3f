package doubt

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/b3ubot/b3ubot/internal/diff"
)

const (
	// fewLines is the size up to which any share of a file may go without a doubt.
	fewLines = 5
	// A file is much shorter if it keeps at most these hundredths of its lines and of its bytes.
	muchFewerLines = 50
	muchFewerBytes = 55
)

// lostText finds what a model left out when it gave a file whole.
func lostText(c *comparison) string {
	if c.Form == Edited || len(c.before) <= fewLines || c.movesLostLines() || c.onlyRemovesBlock() {
		return ""
	}
	before, after := wordLines(c.before), wordLines(c.after)
	shrinks := len(before) - len(after) // lines that only moved leave the size as it was
	start, end := lostAtEnds(before, after)
	leastStart, leastEnd := leastLoss(c.Form, len(before))
	switch {
	case min(end, 2*shrinks) >= leastEnd && !c.keepsEnd() && !c.accountsFor(before[len(before)-end:]):
		return fmt.Sprintf("it loses its end, from %q on", clip(before[len(before)-end]))
	case min(start, 2*shrinks) >= leastStart && !c.accountsFor(before[:start]):
		return fmt.Sprintf("it loses its start, up to %q", clip(before[start-1]))
	case len(c.after)*100 <= len(c.before)*muchFewerLines && len(c.After)*100 <= len(c.Before)*muchFewerBytes:
		return fmt.Sprintf("it shrinks from %d lines of text to %d", len(c.before), len(c.after))
	case c.Form == Inferred && isSelection(before, after):
		return fmt.Sprintf("besides a small change, it leaves out %d of its %d lines of text", len(c.before)-len(c.after), len(c.before))
	}
	return ""
}

// leastLoss is by how many lines each end of a file must shrink. The start gets
// more room, since honest changes drop imports and headers there.
func leastLoss(form Form, lines int) (start, end int) {
	third := max(lines/3, 4)
	if form == Inferred {
		return min(5, third), 2
	}
	return min(12, third), min(max(4, lines/10), 30)
}

// movesLostLines tells whether most of what the file loses is in the files that change with it.
func (c *comparison) movesLostLines() bool {
	beside := trimmed(nonBlank(strings.Join(c.Beside, "\n")))
	return len(beside) > 0 && len(without(trimmed(c.lost), beside))*2 < len(c.lost)
}

// onlyRemovesBlock is true of a file given by name whose one change is the removal of whole
// paragraphs, a third of it at most. Such a reply can have no other purpose.
func (c *comparison) onlyRemovesBlock() bool {
	if c.Form != Written || len(c.added) > 0 || len(c.lost)*3 > len(c.before) {
		return false
	}
	removed, rest := differing(diff.Lines(c.Before), diff.Lines(c.After))
	if len(rest) > 0 || len(removed) == 0 {
		return false
	}
	return strings.TrimSpace(removed[0]) == "" && !isDeeper(nonBlank(strings.Join(removed, "")))
}

// isDeeper tells whether lines start further in than they go on, as the rest of a body does.
func isDeeper(lines []string) bool {
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	return slices.ContainsFunc(lines, func(line string) bool { return depth(line) < depth(lines[0]) })
}

// keepsEnd tells whether both versions close alike, though with lines that the file has more than once.
func (c *comparison) keepsEnd() bool {
	const compared = 3
	last := func(lines []string) []string { return lines[max(len(lines)-compared, 0):] }
	return slices.Equal(last(c.before), last(c.after)) && slices.ContainsFunc(last(c.before), hasWord)
}

// accountsFor tells whether the rest of the change shows that the loss of part is meant: it
// gives part's words in new lines, or it removes the last mentions of names that part had.
func (c *comparison) accountsFor(part []string) bool {
	const linesPerName = 10 // so that one rename doesn't account for much of a file
	words := names(part)
	if len(without(words, names(c.added)))*2 < len(words) {
		return true
	}
	removedElsewhere := count(names(without(trimmed(c.lost), part)))
	left := count(names(c.after))
	retired := 0
	for name := range count(words) {
		if removedElsewhere[name] > 0 && left[name] == 0 {
			retired++
		}
	}
	return retired*linesPerName >= len(part)
}

// names are the words and identifiers in lines. Numbers are none.
func names(lines []string) []string {
	words := strings.FieldsFunc(strings.Join(lines, "\n"), func(r rune) bool { return r != '_' && !isWordRune(r) })
	return slices.DeleteFunc(words, func(word string) bool { return !strings.ContainsFunc(word, unicode.IsLetter) })
}

// isSelection recognises a reply that shows a small change among only some of the rest: a quarter or more is gone.
func isSelection(before, after []string) bool {
	gone := len(before) - len(after)
	changed := len(without(after, before))
	return gone > fewLines && gone*4 >= len(before) && changed > 0 && changed*4 <= gone
}

// wordLines leaves out lone brackets, which match anywhere.
func wordLines(lines []string) []string {
	return slices.DeleteFunc(trimmed(lines), func(line string) bool { return !hasWord(line) })
}

// lostAtEnds counts by how many lines the text shrinks before the first line
// that both versions hold exactly once, and after the last such line.
func lostAtEnds(before, after []string) (start, end int) {
	inBefore, inAfter := count(before), count(after)
	var shared []string
	for _, line := range before {
		if inBefore[line] == 1 && inAfter[line] == 1 {
			shared = append(shared, line)
		}
	}
	if len(shared) == 0 {
		return 0, 0
	}
	first, last := shared[0], shared[len(shared)-1]
	start = missing(slices.Index(before, first), slices.Index(after, first))
	end = missing(len(before)-1-slices.Index(before, last), len(after)-1-slices.Index(after, last))
	return start, end
}

// missing compares the old and new length of a part. One that is written anew, though shorter, isn't missing.
func missing(before, after int) int {
	if after*2 >= before {
		return 0
	}
	return before - after
}

// repeatedText finds a file that now holds its text twice, as when a model
// gives all of it as the replacement for one part.
func repeatedText(c *comparison) string {
	const least = 3
	if len(c.added) < least { // too few to have doubled that many, so a large file need not be counted
		return ""
	}
	if isTwice(c.after) && !isTwice(c.before) && len(count(c.after)) >= least {
		return "its second half repeats its first"
	}
	inBefore, inAfter := count(wordLines(c.before)), count(wordLines(c.after))
	single, doubled := 0, 0
	for line, n := range inBefore {
		if n != 1 {
			continue
		}
		single++
		if inAfter[line] > 1 {
			doubled++
		}
	}
	if doubled < least || doubled*4 < single*3 {
		return ""
	}
	return fmt.Sprintf("it holds %d of its lines twice", doubled)
}

func isTwice(lines []string) bool { return slices.Equal(lines[:len(lines)/2], lines[len(lines)/2:]) }
