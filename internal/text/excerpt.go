package text

import (
	"fmt"
	"strings"
)

// Excerpt keeps about size bytes from the start and the end of a long text, cut between lines where it can be.
func Excerpt(text string, size int) string {
	if len(text) <= size {
		return text
	}
	half := size / 2
	head := text[:half]
	tail := text[len(text)-half:]
	if i := strings.LastIndexByte(head, '\n'); i > half/2 {
		head = head[:i]
	}
	if i := strings.IndexByte(tail, '\n'); i < half/2 {
		tail = tail[i+1:]
	}
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[%d bytes left out]\n%s", head, len(text)-len(head)-len(tail), tail), "")
}

// LastLines keeps the last most lines of a text, less the white space around it.
func LastLines(text string, most int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-most):], "\n")
}

// FirstLine is the first line that isn't blank, less the white space around it.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

// Clip keeps the first most characters of a text for a message, and marks a cut with "...".
func Clip(text string, most int) string {
	for i := range text {
		if most == 0 {
			return text[:i] + "..."
		}
		most--
	}
	return text
}
