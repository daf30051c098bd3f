// Package doubt finds changes that may be meant, but are often a model's mistake.
//
//	for _, d := range doubt.Find(doubt.Change{Path: "a.go", Before: old, After: proposed}) { ... }
//
// It looks at the change alone, never at the words that came with it.
package doubt

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/b3ubot/b3ubot/internal/text"
)

// Change is what a model would do to one file.
type Change struct {
	Path          string
	Before, After string
	Form          Form
	// Others are the files that the model was shown and has left alone. They matter only for a new file.
	Others []string
	// Beside are the new texts of the files that change with this one. What moved there isn't lost.
	Beside []string
}

// Form is how the model gave a change.
type Form int

// The forms, from the most explicit to the least.
const (
	Edited   Form = iota // it quoted what it replaces, so nothing is lost unawares
	Written              // it named the file, and gave all of it
	Inferred             // its reply was taken for the file
)

// Doubt is one reason to ask again.
type Doubt struct {
	Kind    string // the same for the same mistake, whatever its details
	Message string // for the model and the person; it follows the file's name
}

// checks give a message, or "" if they find nothing. A new reason is one more row.
var checks = []struct {
	kind string
	find func(*comparison) string
}{
	{"markup", strayMarkup},
	{"wrapper", enclosed},
	{"label", namesItself},
	{"gutter", gutter},
	{"prefix", prefixed},
	{"escaping", escaping},
	{"indent", flippedIndent},
	{"tabs", spacesForTabs},
	{"loss", lostText},
	{"repeat", repeatedText},
	{"syntax", brokenSyntax},
	{"folder", wrongFolder},
}

// Find gives every doubt about a change.
func Find(change Change) []Doubt {
	if change.Before == change.After {
		return nil
	}
	c := compare(change)
	var doubts []Doubt
	for _, check := range checks {
		if message := check.find(c); message != "" {
			doubts = append(doubts, Doubt{Kind: check.kind, Message: message})
		}
	}
	return doubts
}

// comparison is a change taken apart into lines. Blank lines are left out.
type comparison struct {
	Change
	before, after []string
	lost, added   []string // the lines that only one version holds, or holds more often
	// wasLost tells whether a line is one of those lost, whatever its indent.
	wasLost func(line string) bool
}

func compare(change Change) *comparison {
	c := &comparison{Change: change, before: nonBlank(change.Before), after: nonBlank(change.After)}
	before, after := differing(c.before, c.after)
	c.lost = without(before, after)
	c.added = without(after, before)
	lost := sync.OnceValue(func() map[string]int { return count(trimmed(c.lost)) })
	c.wasLost = func(line string) bool { return hasWord(line) && lost()[strings.TrimSpace(line)] > 0 }
	return c
}

// differing drops the lines that both versions start and end with, which in a large file are nearly all.
func differing(before, after []string) ([]string, []string) {
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before = before[1:]
		after = after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before = before[:len(before)-1]
		after = after[:len(after)-1]
	}
	return before, after
}

func (c Change) ext() string { return strings.ToLower(path.Ext(c.Path)) }

func nonBlank(text string) []string {
	lines := make([]string, 0, strings.Count(text, "\n")+1)
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func trimmed(lines []string) []string {
	result := make([]string, len(lines))
	for i, line := range lines {
		result[i] = strings.TrimSpace(line)
	}
	return result
}

func count(lines []string) map[string]int {
	counts := make(map[string]int, len(lines))
	for _, line := range lines {
		counts[line]++
	}
	return counts
}

// without gives the lines that are left when each of others has cancelled one.
func without(lines, others []string) (left []string) {
	counts := count(others)
	for _, line := range lines {
		if counts[line] > 0 {
			counts[line]--
		} else {
			left = append(left, line)
		}
	}
	return left
}

func hasWord(line string) bool { return strings.ContainsFunc(line, isWordRune) }

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func find(lines []string, matches func(string) bool) (line string, found bool) {
	if i := slices.IndexFunc(lines, matches); i >= 0 {
		return lines[i], true
	}
	return "", false
}

// clip shortens a line for a message.
func clip(line string) string { return text.Clip(strings.TrimSpace(line), 60) }

func wrongFolder(c *comparison) string {
	if c.Before != "" {
		return ""
	}
	for _, other := range c.Others {
		if other != c.Path && path.Base(other) == path.Base(c.Path) {
			return "it is a new file, while the file of that name that was shown is " + other
		}
	}
	return ""
}
