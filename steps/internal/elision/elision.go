// Package elision finds a placeholder that stands for dropped code, such as
// "// ... rest unchanged", in a model's version of a text.
//
//	if line, found := elision.Find("main.go", old, proposed); found { ... }
//
// It takes two kinds of evidence: a new line that reads like a placeholder,
// and old lines that are gone. The vaguer the line, the more must be gone.
package elision

import (
	"slices"
	"strings"
)

// Find gives the first placeholder in after, the new version of before.
func Find(path, before, after string) (line string, found bool) {
	lines := trimmedLines(after)
	c := compare(trimmedLines(before), lines)
	c.path = path
	c.examples = examples(path, lines)
	for i, line := range lines {
		if !c.isNew(line) {
			continue
		}
		if s := classify(path, lines, i); s != none && c.lostEnough(i, s) && (s != weak || !c.belongsToNewText(i)) {
			return line, true
		}
	}
	return "", false
}

// FindInEdit is [Find] for an anchor and its replacement. It asks for the
// file's text only if it has to know whether that holds the placeholder already.
func FindInEdit(path, anchor, replacement string, file func() string) (line string, found bool) {
	if line, found = Find(path, anchor, replacement); found && slices.Contains(trimmedLines(file()), line) {
		return Find(path, line+"\n"+anchor, line+"\n"+replacement)
	}
	return line, found
}

// Clears tells whether the whole file explains a vague line that [FindInEdit] found, as an example around it does.
func Clears(file File, line string) bool {
	if classify(file.Path, []string{line}, 0) != weak || !slices.Contains(trimmedLines(file.After), line) {
		return false
	}
	_, found := Find(file.Path, file.Before, file.After)
	return !found
}

func trimmedLines(text string) []string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return lines
}

// change compares two versions line by line, whatever the order and the indents.
type change struct {
	path          string
	before, after []string
	seen          map[string]occurrences
	// lost[i] counts the lines of before[:i] that are gone; added[i] those of after[:i] that are new.
	lost, added []int
	// above[i] and below[i] are the nearest landmarks around after[i], or one past either end.
	above, below []int
	examples     []span        // in after
	places       map[int]place // by the landmark above them, as far as they were looked at
}

type occurrences struct {
	before, after int // how often each version holds the line
	at            int // its last index in before
}

func compare(before, after []string) *change {
	c := &change{before: before, after: after, seen: make(map[string]occurrences, len(before)), places: map[int]place{}}
	for i, line := range before {
		c.seen[line] = occurrences{before: c.seen[line].before + 1, at: i}
	}
	for _, line := range after {
		t := c.seen[line]
		t.after++
		c.seen[line] = t
	}
	c.lost = runningCount(before, c.isLost)
	c.added = runningCount(after, c.isNew)
	c.findLandmarks()
	return c
}

func (c *change) isNew(line string) bool {
	return c.seen[line].after > c.seen[line].before
}

func (c *change) isLost(line string) bool {
	return c.seen[line].before > c.seen[line].after
}

// saysSomething is false of blank lines and lone brackets.
func saysSomething(line string) bool {
	return strings.Trim(line, "{}[](),;") != ""
}

func runningCount(lines []string, counts func(string) bool) []int {
	sums := make([]int, len(lines)+1)
	for i, line := range lines {
		sums[i+1] = sums[i]
		if saysSomething(line) && counts(line) {
			sums[i+1]++
		}
	}
	return sums
}

// findLandmarks notes the lines that each version holds exactly once: they
// tie a place in after to a place in before.
func (c *change) findLandmarks() {
	n := len(c.after)
	c.above, c.below = make([]int, n), make([]int, n)
	isLandmark := func(i int) bool {
		t := c.seen[c.after[i]]
		return c.after[i] != "" && t.before == 1 && t.after == 1
	}
	up := -1
	for i := range n {
		c.above[i] = up
		if isLandmark(i) {
			up = i
		}
	}
	down := n
	for i := n - 1; i >= 0; i-- {
		c.below[i] = down
		if isLandmark(i) {
			down = i
		}
	}
}

func (c *change) overall() (lost, added int) {
	return c.lost[len(c.before)], c.added[len(c.after)]
}

// belongsToNewText tells whether the vague line after[i] is part of a new example, or heads new lines.
func (c *change) belongsToNewText(i int) bool {
	const longestLabel = 6 // in words; a placeholder without dots is seldom longer
	line := c.after[i]
	p := readPhrase(line)
	isHeading := isMarkdown(c.path) && strings.HasPrefix(line, "##") && !p.same && !p.leftover
	describesNext := p.words > longestLabel && !p.rest && i+1 < len(c.after) && c.added[i+2] > c.added[i+1]
	hasDots := strings.Contains(line, "...") || strings.Contains(line, "…")
	return (isHeading || describesNext) && !hasDots || c.inNewExample(i)
}

// lostEnough tells whether enough is gone for after[i] to stand for it.
func (c *change) lostEnough(i int, s strength) bool {
	here := c.placeOf(i)
	allLost, allAdded := c.overall()
	heldBefore := c.seen[c.after[i]].before > 0
	switch {
	case heldBefore && here.lost < here.added+leastLost:
		return false
	case s == weak:
		return here.lost > here.added && here.added <= mostAdded && !here.isRewordedBy(c.after[i])
	case here.strongestLost >= s: // it may only reword such a line
		return here.lost > here.added
	case s == sentence && here.added > here.lost*mostAdded: // it is part of a new text
		return allLost > allAdded
	}
	return here.lost > 0 || allLost > allAdded
}

const (
	// mostAdded is how many new lines may stand with a vague placeholder.
	// Amid more, it is a comment on the new code.
	mostAdded = 15
	// leastLost is the shrinkage from which one more copy of a line that the
	// file already held counts as a placeholder.
	leastLost = 10
)
