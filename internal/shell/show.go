package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Show gives argv as a person would type it, on one line. It is for reading, not for running.
func Show(argv []string) string {
	if len(argv) > len(strictBash) && slices.Equal(argv[:len(strictBash)], strictBash) {
		argv = slices.Concat([]string{"sh", "-c"}, argv[len(strictBash):])
	}
	if isLine(argv) {
		if len(argv) == 3 {
			return oneLine(argv[2])
		}
		if script, ok := strings.CutPrefix(argv[2], preamble(len(argv)-4)); ok {
			return oneLine(fill(script, argv[4:]))
		}
	}
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = quote(word)
	}
	return strings.Join(words, " ")
}

// isLine reports whether argv has the form that [Argv] gives.
func isLine(argv []string) bool { return len(argv) >= 3 && argv[0] == "sh" && argv[1] == "-c" }

func fill(script string, words []string) string {
	pairs := []string{" " + expansion(0), "", expansion(0), ""}
	for i, word := range words {
		pairs = append(pairs, `"`+expansion(i+1)+`"`, quote(word), expansion(i+1), word)
	}
	return strings.NewReplacer(pairs...).Replace(script)
}

func quote(word string) string {
	quoted, err := syntax.Quote(word, syntax.LangBash)
	if err != nil {
		return strconv.Quote(word)
	}
	return quoted
}

func oneLine(script string) string {
	first, _, more := strings.Cut(strings.TrimSpace(script), "\n")
	if more {
		return strings.TrimSpace(first) + " ..."
	}
	return first
}
