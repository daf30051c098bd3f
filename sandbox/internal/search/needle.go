package search

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// needle is a text that is found by way of its rarest byte.
type needle struct {
	text string
	fold bool // ASCII, in any letter case
	rare int  // an index in text
	seek byte // that byte as it stands in the haystack
}

// byFrequency lists the bytes that are common in source code, commonest first.
const byFrequency = " e\tt0,rnasio.c)(lduxpf/m1g=\"hv_2bAy:ST{}Rw3E4kI6C8OMP5D-FLN*V97B[]UGzqXH&!W<>+\\Yj;%K'|ZQ$`#J"

func rarity(b byte) int {
	if i := strings.IndexByte(byFrequency, b); i >= 0 {
		return i
	}
	return len(byFrequency)
}

// clause is a set of needles, one of which every match holds.
type clause []needle

func literal(text string, fold bool) clause {
	if fold {
		text = strings.ToLower(text)
	}
	n := needle{text: text, fold: fold}
	for i, b := range []byte(text) {
		if rarity(b) >= rarity(n.text[n.rare]) {
			n.rare = i
		}
	}
	n.seek = n.text[n.rare]
	if !fold || n.seek < 'a' || n.seek > 'z' {
		return clause{n}
	}
	upper := n
	upper.seek -= 'a' - 'A'
	return clause{n, upper}
}

// index is where n first stands in data, or -1.
func (n *needle) index(data string) int {
	last := len(data) - len(n.text)
	for at := 0; at <= last; at++ {
		i := strings.IndexByte(data[at+n.rare:last+n.rare+1], n.seek)
		if i < 0 {
			break
		}
		at += i
		here := data[at : at+len(n.text)]
		if n.fold && strings.EqualFold(here, n.text) || here[0] == n.text[0] && here == n.text {
			return at
		}
	}
	return -1
}

func (c clause) in(data string) bool {
	return slices.ContainsFunc(c, func(n needle) bool { return n.index(data) >= 0 })
}

// strength ranks clauses by how little time and how few lines they are likely to take.
func (c clause) strength() int {
	weakest := 1 << 30
	for _, n := range c {
		weakest = min(weakest, 6*min(len(n.text), 8)+rarity(n.seek))
	}
	return weakest / len(c)
}

// required lists clauses that every match of re satisfies, strongest first.
func required(re *syntax.Regexp) []clause {
	var all []clause
	switch re.Op {
	case syntax.OpLiteral:
		all = literals(re)
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat, syntax.OpRepeat:
		if re.Op == syntax.OpRepeat && re.Min == 0 {
			return nil
		}
		for _, sub := range re.Sub {
			all = append(all, required(sub)...)
		}
	case syntax.OpAlternate:
		return oneOf(re.Sub)
	}
	slices.SortStableFunc(all, func(a, b clause) int { return b.strength() - a.strength() })
	return all
}

// literals splits a literal at the characters whose bytes in a file aren't certain.
func literals(re *syntax.Regexp) []clause {
	fold := re.Flags&syntax.FoldCase != 0
	var all []clause
	for part := range strings.FieldsFuncSeq(string(re.Rune), func(r rune) bool {
		return r == utf8.RuneError || fold && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r
	}) {
		all = append(all, literal(part, fold))
	}
	return all
}

func oneOf(branches []*syntax.Regexp) []clause {
	const most = 32
	var union clause
	for _, branch := range branches {
		needs := required(branch)
		if len(needs) == 0 || len(union) > most {
			return nil
		}
		union = append(union, needs[0]...)
	}
	return []clause{union}
}
