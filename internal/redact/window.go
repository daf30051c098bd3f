package redact

import (
	"iter"
	"slices"
	"strings"
)

type window struct{ start, end int }

// windows lists, in order, the parts of text that can hold a match. Each opens
// and closes with white space, so that a cut never satisfies \b, ^ or $.
// hits are the offsets of the rule's keywords.
func (s *prefilter) windows(text string, hits []int) []window {
	if !strings.Contains(text, s.literal) {
		return nil
	}
	if s.length == 0 || s.before.all || s.after.all {
		return []window{{0, len(text)}}
	}
	var found []window
	covered := 0 // the end of the last window: no byte is looked at twice, however long its line
	for run := range s.runs(text, hits) {
		w := window{run.start - s.before.bytes, run.end + s.after.bytes}
		if w.end < covered || s.skipsWords && isWords(text[run.start:run.end]) {
			continue
		}
		w = window{edgeBefore(text, max(w.start, covered), covered, s.before.line), edgeAfter(text, w.end, s.after.line)}
		if len(found) > 0 && w.start <= covered {
			found[len(found)-1].end = w.end
		} else {
			found = append(found, w)
		}
		covered = w.end
	}
	return slices.DeleteFunc(found, func(w window) bool { return !strings.Contains(text[w.start:w.end], s.literal) })
}

// runs yields, in order, the long enough runs that a match can hold. If a match
// must also hold a keyword, only the text within reach of one is looked at.
func (s *prefilter) runs(text string, hits []int) iter.Seq[window] {
	return func(yield func(window) bool) {
		searched := 0 // no run that starts before it is left
		for _, near := range s.surroundings(text, hits) {
			from := max(searched, near.start)
			for from > searched && s.class.has(text[from]) && s.class.has(text[from-1]) {
				from--
			}
			for run, ok := s.nextRun(text, from, near.end); ok; run, ok = s.nextRun(text, run.end, near.end) {
				if !yield(run) {
					return
				}
				searched = run.end
			}
			searched = max(searched, near.end)
		}
	}
}

// surroundings lists the parts of text that a match's run must touch, in order. They may overlap.
func (s *prefilter) surroundings(text string, hits []int) []window {
	if !s.needsKeyword || s.before.line || s.after.line {
		return []window{{0, len(text)}}
	}
	parts := make([]window, len(hits))
	for i, hit := range hits {
		parts[i] = window{hit - s.after.bytes, hit + s.before.bytes + 1}
	}
	return parts
}

// nextRun finds the first long enough run that starts between from and to, testing
// each candidate from its far end so that most bytes are skipped.
func (s *prefilter) nextRun(text string, from, to int) (run window, found bool) {
	for start := from; start < to && start+s.length <= len(text); {
		i := start + s.length - 1
		for i >= start && s.class.has(text[i]) {
			i--
		}
		if i >= start {
			start = i + 1
			continue
		}
		end := start + s.length
		for end < len(text) && s.class.has(text[end]) {
			end++
		}
		return window{start, end}, true
	}
	return window{}, false
}

// isWords matches what ^[a-zA-Z_.-]+$ does.
func isWords(run string) bool {
	for i := range len(run) {
		if c := run[i]; !isNameByte(c) || '0' <= c && c <= '9' {
			return false
		}
	}
	return true
}

func edges(wholeLine bool) string {
	if wholeLine {
		return "\n"
	}
	return " \t\n"
}

func edgeBefore(text string, at, limit int, wholeLine bool) int {
	return limit + max(0, strings.LastIndexAny(text[limit:at], edges(wholeLine)))
}

func edgeAfter(text string, at int, wholeLine bool) int {
	if at < len(text) {
		if i := strings.IndexAny(text[at:], edges(wholeLine)); i >= 0 {
			return at + i + 1
		}
	}
	return len(text)
}
