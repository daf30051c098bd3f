package reply

import (
	"slices"
	"strings"
	"unicode"

	"github.com/b3ubot/b3ubot/internal/text"
)

// isQuote tells whether text is a stretch of old, and not so much of it that it may be the file less an end.
func isQuote(text, old string) bool {
	if strings.TrimSuffix(text, "\n") == strings.TrimSuffix(old, "\n") {
		return true
	}
	lines, all := contentLines(text), contentLines(old)
	quoted := slices.DeleteFunc(slices.Clone(lines), isGap)
	if kept(quoted, all) < len(quoted) {
		return false
	}
	if kept(lines, all) < len(lines) { // dots stand for several lines, or else they are Python's
		return len(lines) < len(all)
	}
	isMost := len(lines)*5 >= len(all)*4
	return !isMost && (strings.Contains(old, strings.TrimSpace(text)) || holdsShifted(old, text))
}

// holdsShifted tells whether old holds text's lines, with the same further indent on each.
func holdsShifted(old, text string) bool {
	text = strings.TrimRight(trimBlankLines(text), " \t\n")
	first, _, _ := strings.Cut(text, "\n")
	tried := map[string]bool{}
	for line := range strings.SplitSeq(old, "\n") {
		indent, ok := strings.CutSuffix(line, first)
		if !ok || !isBlank(indent) || tried[indent] {
			continue
		}
		tried[indent] = true
		if strings.Contains(old, indented(text, indent)) {
			return true
		}
	}
	return false
}

func indented(text, indent string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if !isBlank(line) {
			out.WriteString(indent)
		}
		out.WriteString(line)
	}
	return out.String()
}

func sharesLine(old, text string) bool {
	return kept(wordLines(old), wordLines(text)) > 0
}

func hasFence(text string) bool {
	return slices.ContainsFunc(contentLines(text), isFence)
}

// firstLine has a local name because variables called text hide that package here.
var firstLine = text.FirstLine

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

// share is how much of old text keeps: from 0 to 1.
func share(old, text string) float64 {
	before, after := contentLines(old), contentLines(text)
	if len(before) <= fewLines {
		before, after = strings.Fields(old), strings.Fields(text)
	}
	return float64(kept(before, after)) / float64(max(len(before), 1))
}

// kept counts the items of before that after holds, each used once.
func kept(before, after []string) (n int) {
	left := make(map[string]int, len(after))
	for _, item := range after {
		left[item]++
	}
	for _, item := range before {
		if left[item] > 0 {
			left[item]--
			n++
		}
	}
	return n
}

// contentLines are the lines that aren't blank, less their indents.
func contentLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// wordLines also leaves out lone brackets and fences, which match anywhere.
func wordLines(text string) []string {
	return slices.DeleteFunc(contentLines(text), func(line string) bool { return !strings.ContainsFunc(line, isWordRune) || isFence(line) })
}

func identifiers(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) })
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
