package text

import (
	"strconv"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// Edit replaces an anchor, Old, with New.
type Edit struct {
	Old, New string
	Count    int // how many times Old must occur; 0 means once

	// Forgiving reads a single anchor as a model means it. Whole lines win over part of
	// a line, part of a word is no match, and whole lines that are replaced by nothing go.
	// It may differ from the file in trailing space or a uniform indent, if it fits one place.
	Forgiving bool
}

// Replaced is the outcome of an Edit.
type Replaced struct {
	Text    string
	Lines   []int  // where each replacement starts in Text, from 1
	Snippet string // the first replacement, with two lines either side
}

// Replace applies e to content, which has LF endings, or says how the anchor missed.
func Replace(content string, e Edit) (Replaced, error) {
	e.Old, e.New = toLF(e.Old), toLF(e.New)
	if err := e.check(); err != nil {
		return Replaced{}, err
	}
	want := max(e.Count, 1)
	if e.Forgiving && want == 1 {
		return replaceLeniently(content, e)
	}
	switch places := occurrences(content, e.Old, want == 1); len(places) {
	case want:
		return substitute(content, places, len(e.Old), e.New), nil
	case 0:
		return Replaced{}, noMatch(content, e.Old)
	default:
		return Replaced{}, wrongCount(lineNumbers(content, places), want)
	}
}

func (e Edit) check() error {
	switch {
	case e.Old == "":
		return fault.New(fault.Failed, "old_string is empty").
			WithHint("quote the text to replace; to add text, quote a line beside it and repeat that in new_string")
	case e.Old == e.New:
		return fault.New(fault.Failed, "old_string and new_string are the same").WithHint("put the changed text in new_string")
	case e.Count < 0:
		return fault.New(fault.Failed, "expected_count is %d", e.Count).WithHint("give a count of 1 or more")
	}
	return nil
}

// occurrences lists where anchor starts. For a single replacement, a second match that
// overlaps the first counts too, since either could be meant.
func occurrences(content, anchor string, single bool) []int {
	var places []int
	for at := 0; ; {
		i := strings.Index(content[at:], anchor)
		if i < 0 {
			break
		}
		places = append(places, at+i)
		at += i + len(anchor)
	}
	if single && len(places) == 1 {
		if i := strings.Index(content[places[0]+1:], anchor); i >= 0 {
			places = append(places, places[0]+1+i)
		}
	}
	return places
}

// substitute puts text in place of the length bytes at each place.
func substitute(content string, places []int, length int, text string) Replaced {
	var out strings.Builder
	out.Grow(len(content) + len(places)*max(len(text)-length, 0))
	starts := make([]int, len(places))
	next := 0
	for i, place := range places {
		out.WriteString(content[next:place])
		starts[i] = out.Len()
		out.WriteString(text)
		next = place + length
	}
	out.WriteString(content[next:])
	result := out.String()
	return Replaced{result, lineNumbers(result, starts), around(result, starts[0], starts[0]+max(len(text)-1, 0))}
}

func lineNumbers(text string, offsets []int) []int {
	numbers := make([]int, len(offsets))
	line, last := 1, 0
	for i, offset := range offsets {
		line += strings.Count(text[last:offset], "\n")
		numbers[i] = line
		last = offset
	}
	return numbers
}

// lineAt gives the line that holds an offset, without its LF.
func lineAt(text string, at int) (number int, line string) {
	line, _, _ = strings.Cut(text[lineStart(text, at):], "\n")
	return 1 + strings.Count(text[:at], "\n"), line
}

// around gives the lines that hold the bytes first to last, and two more either side.
func around(text string, first, last int) string {
	start, end := lineStart(text, first), lineEnd(text, last)
	for range 2 {
		start, end = lineStart(text, max(start-1, 0)), lineEnd(text, end)
	}
	return text[start:end]
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd is the offset after the line that holds at.
func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

func wrongCount(lines []int, want int) error {
	err := fault.New(fault.Failed, "old_string occurs %s, not %s: at %s", times(len(lines)), times(want), listLines(lines))
	if len(lines) < want {
		return err.WithHint("if those are all the places meant, set expected_count to %d", len(lines))
	}
	return err.WithHint("add neighbouring lines to old_string until it fits only the place meant")
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return strconv.Itoa(n) + " times"
}

func listLines(lines []int) string {
	const most = 20
	var names []string
	for _, line := range lines[:min(len(lines), most)] {
		names = append(names, strconv.Itoa(line))
	}
	switch {
	case len(lines) == 1:
		return "line " + names[0]
	case len(lines) > most:
		names = append(names, "...")
	}
	return "lines " + strings.Join(names, ", ")
}
