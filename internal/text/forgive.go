package text

import (
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/diff"
	"github.com/b3ubot/b3ubot/internal/fault"
)

const blanks = " \t"

// forgive applies an anchor of whole lines that differs from one place in the file only by
// trailing space or a uniform indent. exact holds the anchor's literal match, if it has one.
func forgive(content string, e Edit, exact []int) (Replaced, error) {
	lines := strings.Split(content, "\n")
	anchor := contents(e.Old)
	found := looseMatches(lines, anchor)
	if len(exact) > 0 {
		number, _ := lineAt(content, exact[0])
		if !slices.Contains(found, number-1) {
			return partOfLine(content, e, exact[0])
		}
		found = []int{number - 1}
	}
	if len(found) > 1 {
		return Replaced{}, ambiguous(found)
	}
	if len(found) == 0 {
		return Replaced{}, noMatch(content, e.Old)
	}
	place := lines[found[0] : found[0]+len(anchor)]
	move, uniform := shiftBetween(anchor, place)
	if !uniform {
		return Replaced{}, missAt(lines, anchor, found[0])
	}
	replacement, ok := move.apply(anchor, place, e.New)
	if !ok {
		return Replaced{}, badIndent(found[0]+1, place[0])
	}
	start := spanOf(lines[:found[0]])
	length := spanOf(place) - 1
	takesNewline := strings.HasSuffix(e.Old, "\n") || e.New == ""
	if takesNewline && start+length < len(content) {
		length++
	}
	return substitute(content, []int{start}, length, replacement), nil
}

// partOfLine takes literally a match that ends in mid-line, unless that mixes an indent.
func partOfLine(content string, e Edit, at int) (Replaced, error) {
	skipped := content[lineStart(content, at):at]
	if mixes(skipped + indentOf(e.New)) {
		return Replaced{}, badIndent(lineAt(content, at))
	}
	return substitute(content, []int{at}, len(e.Old), e.New), nil
}

// spanOf is the length of lines with an LF after each.
func spanOf(lines []string) int {
	n := len(lines)
	for _, line := range lines {
		n += len(line)
	}
	return n
}

// looseMatches lists the lines, from 0, at which anchor fits when space at either end of
// a line is ignored. It is Knuth-Morris-Pratt, so that repeated lines cost no more than others.
func looseMatches(lines, anchor []string) []int {
	want := make([]string, len(anchor))
	for i, line := range anchor {
		want[i] = strings.Trim(line, blanks)
	}
	if strings.Join(want, "") == "" {
		return nil
	}
	fallback := make([]int, len(want)+1)
	extend := func(matched int, line string) int {
		for matched > 0 && (matched == len(want) || want[matched] != line) {
			matched = fallback[matched]
		}
		if want[matched] == line {
			matched++
		}
		return matched
	}
	for i := 1; i < len(want); i++ {
		fallback[i+1] = extend(fallback[i], want[i])
	}
	var found []int
	matched := 0
	for i, line := range lines {
		if matched = extend(matched, strings.Trim(line, blanks)); matched == len(want) {
			found = append(found, i+1-len(want))
		}
	}
	return found
}

// shift turns the anchor's indent into the file's: one of its two prefixes is empty.
type shift struct{ remove, add string }

func shiftBetween(anchor, place []string) (s shift, uniform bool) {
	first := slices.IndexFunc(anchor, func(line string) bool { return !isBlank(line) })
	from, to := indentOf(anchor[first]), indentOf(place[first])
	if extra, deeper := strings.CutSuffix(to, from); deeper {
		s.add = extra
	} else {
		s.remove = strings.TrimSuffix(from, to)
	}
	for i, line := range anchor {
		moved, ok := s.line(line)
		lands := ok && indentOf(moved) == indentOf(place[i])
		if !lands && !isBlank(line) {
			return s, false
		}
	}
	return s, true
}

func (s shift) line(line string) (string, bool) {
	if isBlank(line) && s != (shift{}) {
		return "", true
	}
	rest, ok := strings.CutPrefix(line, s.remove)
	return s.add + rest, ok
}

// apply indents text for the place. Lines that the edit merely repeats keep the file's
// bytes. It fails if a line can't be moved, or would be indented in a way the place isn't.
func (s shift) apply(anchor, place []string, text string) (string, bool) {
	lines := strings.Split(text, "\n")
	style := ""
	for _, line := range place {
		style += indentOf(strings.TrimRight(line, blanks))
	}
	edits := append(diff.Edits(anchor, lines), diff.Edit{OldStart: len(anchor), OldEnd: len(anchor), NewStart: len(lines), NewEnd: len(lines)})
	old, next := 0, 0
	for _, edit := range edits {
		copy(lines[next:edit.NewStart], place[old:edit.OldStart])
		for i := edit.NewStart; i < edit.NewEnd; i++ {
			moved, ok := s.line(lines[i])
			startsMixing := !isBlank(moved) && !mixes(style) && mixes(style+indentOf(moved))
			if !ok || startsMixing {
				return "", false
			}
			lines[i] = moved
		}
		old, next = edit.OldEnd, edit.NewEnd
	}
	return strings.Join(lines, "\n"), true
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, blanks))] }

func isBlank(line string) bool { return strings.Trim(line, blanks) == "" }

func mixes(indent string) bool {
	return strings.Contains(indent, " ") && strings.Contains(indent, "\t")
}

func ambiguous(found []int) error {
	for i := range found {
		found[i]++
	}
	return fault.New(fault.Failed, "old_string isn't in the file exactly, and but for white space it fits at %s", listLines(found)).
		WithHint("copy the text exactly, with neighbouring lines so that it fits only the place meant")
}

func badIndent(number int, line string) error {
	return fault.New(fault.Failed, "new_string's indent doesn't fit the file's at line %d\n  file: %s", number, visible(clip(line))).
		WithHint("indent old_string and new_string exactly as the file does%s", legend(visible(line)))
}
