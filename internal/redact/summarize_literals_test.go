package redact

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// requiredLiteral gives the longest text that every match holds in exactly that letter case, or "".
func requiredLiteral(re *syntax.Regexp) string {
	longest := ""
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase == 0 {
			return string(re.Rune)
		}
	case syntax.OpCapture, syntax.OpConcat:
		for _, sub := range re.Sub {
			if literal := requiredLiteral(sub); len(literal) > len(longest) {
				longest = literal
			}
		}
	}
	return longest
}

// holdsOneOf reports whether every match surely holds a keyword. Some rules only ask for one somewhere in the file.
func holdsOneOf(re *syntax.Regexp, keywords []string) bool {
	if texts := spellOut(re); texts != nil {
		return every(texts, func(text string) bool { return containsOneOf(text, keywords) })
	}
	holds := func(sub *syntax.Regexp) bool { return holdsOneOf(sub, keywords) }
	switch re.Op {
	case syntax.OpCapture, syntax.OpConcat:
		return slices.ContainsFunc(re.Sub, holds)
	case syntax.OpAlternate:
		return every(re.Sub, holds)
	}
	return false
}

// spellOut lists, in lower case, all that re matches; or gives nil if that is more than a few words.
func spellOut(re *syntax.Regexp) []string {
	const most = 64
	var texts []string
	switch re.Op {
	case syntax.OpLiteral, syntax.OpEmptyMatch:
		return []string{strings.ToLower(string(re.Rune))}
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune) && len(texts) <= most; i += 2 {
			for c := re.Rune[i]; c <= re.Rune[i+1] && len(texts) <= most; c++ {
				texts = append(texts, strings.ToLower(string(c)))
			}
		}
	case syntax.OpQuest, syntax.OpAlternate, syntax.OpConcat:
		if re.Op != syntax.OpAlternate {
			texts = []string{""}
		}
		for _, sub := range re.Sub {
			more := spellOut(sub)
			if more == nil || len(texts) > most {
				return nil
			}
			texts = combine(texts, more, re.Op == syntax.OpConcat)
		}
	}
	if len(texts) > most {
		return nil
	}
	return texts
}

func combine(texts, more []string, inSequence bool) []string {
	if !inSequence {
		return append(texts, more...)
	}
	var joined []string
	for _, head := range texts {
		for _, tail := range more {
			joined = append(joined, head+tail)
		}
	}
	return joined
}
