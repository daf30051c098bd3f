// Package trim notices a server that cut a prompt to fit and reported success.
//
//	if least, cut := trim.Detect(req, resp.Usage.InputTokens); cut { ... }
//
// The only sign is a count of prompt tokens that no tokenizer could reach.
package trim

import (
	"math/bits"
	"unicode"

	"github.com/b3ubot/b3ubot/pal"
)

// No context is smaller, so a lower count says something else: that the
// server counts only what it hadn't cached, or doesn't really count.
const smallestContext = 500

// Detect tells whether reported is too few tokens for req, and gives a low
// estimate of what req holds.
func Detect(req pal.Request, reported int) (least int, cut bool) {
	if reported < smallestContext {
		return 0, false
	}
	least = leastTokens(req.System)
	for _, entry := range req.Context {
		least += leastTokens(entry.Content)
	}
	share := 0.6
	if likeContextSize(reported) {
		share = 0.9
	}
	return least, float64(reported) < share*float64(least)
}

// leastTokens counts words, since tokenizers split between them. Runs of
// spaces, punctuation or one letter, which can pack into few tokens, add nothing.
func leastTokens(text string) int {
	words, unspaced, inWord := 0, 0, false
	for _, r := range text {
		letter := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
		switch {
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			unspaced++
		case letter && !inWord:
			words++
		}
		inWord = letter
	}
	return min(words+unspaced/3, len(text)/4)
}

// likeContextSize tells whether n is a power of two, give or take a template's few tokens.
func likeContextSize(n int) bool {
	const slack = 8
	power := 1 << (bits.Len(uint(n+slack)) - 1)
	return n-power <= slack
}
