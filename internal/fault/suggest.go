package fault

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Near lists up to three choices that word could be a slip for, nearest first.
func Near(word string, choices []string) []string {
	type candidate struct {
		text     string
		distance int
	}
	word = strings.ToLower(word)
	reach := min(3, 1+len(word)/4)
	var found []candidate
	for _, choice := range choices {
		if max(len(choice)-len(word), len(word)-len(choice)) > reach {
			continue
		}
		if d := distance(word, strings.ToLower(choice)); d <= reach && d < len(word) {
			found = append(found, candidate{choice, d})
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return a.distance - b.distance })
	var near []string
	for _, c := range found[:min(3, len(found))] {
		near = append(near, c.text)
	}
	return near
}

// distance counts two swapped neighbours as one slip, as a typist would.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d != 2 || len(a) != len(b) {
		return d
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			if a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
				return 1
			}
			break
		}
	}
	return d
}

// Suggest is a hint for a mistyped word: the nearest choice, or else the choices.
func Suggest(word string, choices []string) string {
	if near := Near(word, choices); len(near) > 0 {
		return fmt.Sprintf("did you mean %q?", near[0])
	}
	const most = 40
	switch {
	case len(choices) == 0:
		return "remove it"
	case len(choices) > most:
		return "use one of: " + strings.Join(choices[:most], ", ") + ", ..."
	}
	return "use one of: " + strings.Join(choices, ", ")
}

// BadSearch is the error for a search pattern that doesn't compile. It suggests the pattern as plain text.
func BadSearch(pattern string, err error) *Error {
	return New(Usage, "%w", err).WithHint("patterns are RE2, without look-around; to search for this very text, write %s", regexp.QuoteMeta(pattern))
}
