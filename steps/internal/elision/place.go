package elision

import (
	"cmp"
	"strings"
)

// place is what changed between two landmarks.
type place struct {
	lost, added   int
	firstLost     string
	strongestLost strength // how much a lost line read like a placeholder itself
}

// isRewordedBy tells whether line is a shorter wording of the few that are lost: it keeps four words in a row.
func (p place) isRewordedBy(line string) bool {
	const run, fewLines = 4, 3
	if p.lost > fewLines {
		return false
	}
	words := strings.Fields(line)
	for i := 0; i+run <= len(words); i++ {
		if strings.Contains(p.firstLost, strings.Join(words[i:i+run], " ")) {
			return true
		}
	}
	return false
}

// placeOf describes the place of after[i].
func (c *change) placeOf(i int) place {
	up, down := c.above[i], c.below[i]
	p, known := c.places[up]
	if !known {
		p = c.between(up, down)
		c.places[up] = p
	}
	return p
}

// between compares the lines between two landmarks. One that is still there isn't
// lost, even if the file has fewer of its kind, as happens to fences and "end".
func (c *change) between(up, down int) (p place) {
	from, to := 0, len(c.before)
	if up >= 0 {
		from = c.seen[c.after[up]].at + 1
	}
	if down < len(c.after) {
		to = c.seen[c.after[down]].at
	}
	if from > to { // the code was reordered
		p.lost, p.added = c.overall()
		return p
	}
	unmatched := map[string]int{}
	for _, line := range c.after[up+1 : down] {
		unmatched[line]++
	}
	for i := from; i < to; i++ {
		switch line := c.before[i]; {
		case unmatched[line] > 0:
			unmatched[line]--
		case saysSomething(line) && c.isLost(line):
			p.lost++
			p.firstLost = cmp.Or(p.firstLost, line)
			p.strongestLost = max(p.strongestLost, classify(c.path, c.before, i))
		}
	}
	for line, n := range unmatched {
		if saysSomething(line) && c.isNew(line) {
			p.added += n
		}
	}
	return p
}
