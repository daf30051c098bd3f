package elision

import (
	"regexp"
	"slices"
	"sync"
)

var restStays = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(rest|remainder|remaining|else|other)\b[^.\n]{0,60}\b(unchanged|untouched|unmodified|the same|as is|as before|as it (is|was)|omitted)\b`)
})

// How many lines an end of the file must shrink by. More at the top, where honest changes drop imports.
const (
	leastLostAtTop    = 5
	leastLostAtBottom = 2
)

// FindInRemark finds a placeholder that stands beside a whole file rather than in
// it: words such as "the rest stays the same", when the file has lost one of its ends.
func FindInRemark(remark, after string, before func() string) (words string, found bool) {
	if remark == "" {
		return "", false
	}
	if words = restStays().FindString(remark); words == "" {
		return "", false
	}
	lines := slices.Concat([]string{""}, trimmedLines(after), []string{""})
	c := compare(trimmedLines(before()), lines)
	shrinks := func(at, least int) bool {
		lost, added := c.around(at)
		return lost >= added+least
	}
	return words, shrinks(0, leastLostAtTop) || shrinks(len(lines)-1, leastLostAtBottom)
}
