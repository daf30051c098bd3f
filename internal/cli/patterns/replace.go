package patterns

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/internal/diff"
)

// Replacement puts one run of tokens in the place of another. One of the two may be empty.
type Replacement struct{ Old, New string }

// replacer finds the replacements that turn one text into another. It reuses its buffers.
type replacer struct {
	found            []Replacement
	oldCuts, newCuts []string
}

// compare sets found for a hunk. With as many lines on each side, it compares them in
// pairs, so that an edit comes out the same however many lines in a row have it.
func (r *replacer) compare(before, after []string) {
	r.found = r.found[:0]
	if len(before) != len(after) {
		r.compareText(strings.Join(before, ""), strings.Join(after, ""))
		return
	}
	for i := range before {
		r.compareText(before[i], after[i])
	}
}

func (r *replacer) compareText(before, after string) {
	before, after = withoutCommonEnds(before, after)
	if before == after {
		return
	}
	a, b := appendTokens(r.oldCuts[:0], before), appendTokens(r.newCuts[:0], after)
	r.oldCuts, r.newCuts = a, b
	if len(a) <= 1 && len(b) <= 1 || len(a) == 0 || len(b) == 0 {
		r.found = append(r.found, Replacement{before, after})
		return
	}
	edits := diff.Edits(a, b)
	for i := 0; i < len(edits); i++ {
		edit := edits[i]
		// Any two phrases have a space in common, so that alone doesn't part two replacements.
		for i+1 < len(edits) && slices.Equal(a[edit.OldEnd:edits[i+1].OldStart], []string{" "}) {
			i++
			edit.OldEnd = edits[i].OldEnd
			edit.NewEnd = edits[i].NewEnd
		}
		r.found = append(r.found, Replacement{
			Old: strings.Join(a[edit.OldStart:edit.OldEnd], ""),
			New: strings.Join(b[edit.NewStart:edit.NewEnd], ""),
		})
	}
}

// withoutCommonEnds drops the whole tokens with which both texts start, and then those with which they end.
func withoutCommonEnds(a, b string) (string, string) {
	head := 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for insideToken(a, head) || insideToken(b, head) {
		head--
	}
	a, b = a[head:], b[head:]
	tail := 0
	for tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for insideToken(a, len(a)-tail) || insideToken(b, len(b)-tail) {
		tail--
	}
	return a[:len(a)-tail], b[:len(b)-tail]
}

func insideToken(text string, at int) bool {
	return at > 0 && at < len(text) && sameToken(text[at-1], text[at])
}

// appendTokens cuts text into words, runs of blanks, and single other characters.
func appendTokens(tokens []string, text string) []string {
	for start := 0; start < len(text); {
		end := start + 1
		for end < len(text) && sameToken(text[end-1], text[end]) {
			end++
		}
		tokens = append(tokens, text[start:end])
		start = end
	}
	return tokens
}

func sameToken(a, b byte) bool { return isWord(a) && isWord(b) || isBlank(a) && isBlank(b) }

func isWord(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c >= utf8.RuneSelf
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
