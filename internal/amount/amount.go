// Package amount writes amounts for a person, the same way in every message.
package amount

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// BytesPerToken is near enough for estimates, in prose and in code.
const BytesPerToken = 4

// Number writes 12345 as 12,345.
func Number(n int) string { return humanize.Comma(int64(n)) }

// Count writes "1 file" or "2,000 files". The noun's plural must end in a plain s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// FirstFew lists up to most names, and counts the rest: "a, b and 3 more".
func FirstFew(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + Number(len(names)-most) + " more"
}

// Cost shows cents, and fractions of them while they matter.
func Cost(usd float64) string {
	if usd > 0 && usd < 0.1 {
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

// Tokens writes what calls used.
func Tokens(in, out int) string { return Number(in) + " tokens in, " + Number(out) + " out" }
