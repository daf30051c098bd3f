package redact

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sort"
	"strings"
	"sync"
)

// merge sorts spans and joins those that overlap. Of equal spans, the earlier in the list names the rule.
func merge(spans []Finding) []Finding {
	slices.SortStableFunc(spans, func(a, b Finding) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	merged := spans[:0]
	for _, span := range spans {
		if n := len(merged); n > 0 && span.Start < merged[n-1].End {
			merged[n-1].End = max(merged[n-1].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}

// outside drops the spans that touch a placeholder: a rule that matches there
// has matched what an earlier scan left behind.
func outside(text string, spans []Finding) []Finding {
	if len(spans) == 0 {
		return nil
	}
	starts := placeholdersIn(text)
	return slices.DeleteFunc(spans, func(f Finding) bool {
		i := sort.SearchInts(starts, f.Start-placeholderLen+1)
		return i < len(starts) && starts[i] < f.End
	})
}

// shift turns offsets in the text where done was replaced into offsets in the original.
func shift(spans, done []Finding) []Finding {
	delta := 0
	for i := range spans {
		for len(done) > 0 && done[0].Start < spans[i].Start+delta {
			delta += done[0].End - done[0].Start - placeholderLen
			done = done[1:]
		}
		spans[i].Start += delta
		spans[i].End += delta
	}
	return spans
}

// Replace puts what with gives in the place of each finding. They must be in order.
func Replace(text string, found []Finding, with func(Finding) string) string {
	if len(found) == 0 {
		return text
	}
	var b strings.Builder
	b.Grow(len(text))
	at := 0
	for _, f := range found {
		b.WriteString(text[at:f.Start])
		b.WriteString(with(f))
		at = f.End
	}
	b.WriteString(text[at:])
	return b.String()
}

func numberLines(text string, found []Finding) []Finding {
	line, at := 1, 0
	for i, f := range found {
		line += strings.Count(text[at:f.Start], "\n")
		found[i].Line = line
		at = f.Start
	}
	return found
}

// cleanTexts remembers results by hash, so that the scan at the door need not repeat the one at entry.
type cleanTexts struct {
	mu   sync.Mutex
	seen map[[2]uint64]int // to the number of patterns in force at the time
}

var cleanSeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func fingerprint(text string) [2]uint64 {
	return [2]uint64{maphash.String(cleanSeeds[0], text), maphash.String(cleanSeeds[1], text)}
}

func (c *cleanTexts) has(text string, patterns int) bool {
	key := fingerprint(text)
	c.mu.Lock()
	defer c.mu.Unlock()
	n, ok := c.seen[key]
	return ok && n == patterns
}

func (c *cleanTexts) add(text string, patterns int) {
	const most = 1 << 18
	key := fingerprint(text)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.seen == nil || len(c.seen) >= most {
		c.seen = map[[2]uint64]int{}
	}
	c.seen[key] = patterns
}
