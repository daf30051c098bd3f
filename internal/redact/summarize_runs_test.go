package redact

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

func (s *byteSet) add(c byte) { s[c/64] |= 1 << (c % 64) }

func (r reach) plus(o reach) reach {
	return reach{r.bytes + o.bytes, r.line || o.line, r.all || o.all}
}

func (r reach) or(o reach) reach {
	return reach{max(r.bytes, o.bytes), r.line || o.line, r.all || o.all}
}

func newPrefilter(expression string, keywords []string) prefilter {
	re, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return prefilter{}
	}
	s := requiredRun(re)
	s.literal = requiredLiteral(re)
	s.needsKeyword = holdsOneOf(re, keywords)
	return s
}

func requiredRun(re *syntax.Regexp) prefilter {
	var s prefilter
	switch re.Op {
	case syntax.OpCapture:
		return requiredRun(re.Sub[0])
	case syntax.OpRepeat:
		if sub := re.Sub[0]; sub.Op == syntax.OpCharClass && !matchesNewline(sub) {
			s.length = re.Min
			s.addClass(sub.Rune)
		}
	case syntax.OpConcat:
		return longestRun(re.Sub)
	case syntax.OpAlternate:
		s = requiredRun(re.Sub[0])
		for _, sub := range re.Sub[1:] {
			s.widen(requiredRun(sub))
		}
	}
	return s
}

func longestRun(parts []*syntax.Regexp) prefilter {
	var best prefilter
	at := 0
	for i, part := range parts {
		if s := requiredRun(part); s.length > best.length {
			best, at = s, i
		}
	}
	for i, part := range parts {
		if i < at {
			best.before = best.before.plus(reachOf(part))
		} else if i > at {
			best.after = best.after.plus(reachOf(part))
		}
	}
	return best
}

// addClass takes every byte outside ASCII if the ranges hold any such character.
func (s *prefilter) addClass(ranges []rune) {
	for i := 0; i < len(ranges); i += 2 {
		low, high := min(ranges[i], utf8.RuneSelf), ranges[i+1]
		if high >= utf8.RuneSelf {
			high = 255
		}
		for c := low; c <= high; c++ {
			s.class.add(byte(c))
		}
	}
}

// widen makes s pass whatever o passes.
func (s *prefilter) widen(o prefilter) {
	for i, bits := range o.class {
		s.class[i] |= bits
	}
	s.length = min(s.length, o.length)
	s.before = s.before.or(o.before)
	s.after = s.after.or(o.after)
}

func reachOf(re *syntax.Regexp) reach {
	var r reach
	switch re.Op {
	case syntax.OpLiteral:
		r.bytes = len(string(re.Rune))
	case syntax.OpCharClass:
		if r.bytes = 1; len(re.Rune) > 0 && re.Rune[len(re.Rune)-1] == utf8.MaxRune {
			r.bytes = utf8.UTFMax
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		r.bytes = utf8.UTFMax
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		r = reachOf(re.Sub[0])
		if re.Op != syntax.OpRepeat || re.Max < 0 || r.line {
			return reach{line: true, all: matchesNewline(re)}
		}
		r.bytes *= re.Max
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			r = r.plus(reachOf(sub))
		}
	default:
		for _, sub := range re.Sub {
			r = r.or(reachOf(sub))
		}
	}
	return r
}

func matchesNewline(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral:
		return slices.Contains(re.Rune, '\n')
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune); i += 2 {
			if re.Rune[i] <= '\n' && '\n' <= re.Rune[i+1] {
				return true
			}
		}
	}
	return re.Op == syntax.OpAnyChar || slices.ContainsFunc(re.Sub, matchesNewline)
}
