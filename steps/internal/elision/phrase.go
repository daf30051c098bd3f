package elision

import (
	"slices"
	"strings"
	"unicode"
)

// The vocabulary of placeholders. Each entry stands between spaces, so that
// strings.Contains matches whole words.
const (
	// restWords open a phrase that points at what is left out.
	restWords = " rest remainder remaining other others existing previous original everything more further additional same similar etc "
	// leftoverWords are those of them that need no word for code: "existing media queries".
	leftoverWords = " rest remainder remaining existing "
	// fillers may come before them.
	fillers = " the all your and keep keeping leave insert include paste copy add put plus note todo then any lots of many several "
	// codeWords name what a file is made of.
	codeWords = " code file function functions func funcs method methods class classes implementation implementations impl logic body " +
		"content contents imports includes tests test cases fields properties props members lines definitions declarations " +
		"handlers routes endpoints helpers module component components script config configuration settings options styles rules css html markup " +
		"sections section document entries items dependencies keys columns tables statements variables constants types " +
		"arms blocks steps jobs services targets resources struct interface stuff setup "
	// clauseWords belong to sentences about what a program does.
	clauseWords = " if when unless because since otherwise we so but which that whether while until must can cannot may might would " +
		"return returns returned "
	verbs = " is are was were be has have should will do does "
)

// sameMarks say that something is as it was, or is left out.
var sameMarks = []string{
	" unchanged ", " unmodified ", " untouched ", " omitted ", " elided ", " snip ", " snipped ", " truncated ", " not shown ",
	" as before ", " as above ", " as is ", " as it was ", " as they were ", " as they are ", " as previously ", " as original ",
	" in original ", " in the original ", " from original ", " from the original ", " from before ",
	" remain the same ", " remains the same ", " remain same ", " remains same ", " stay the same ", " stays the same ",
	" is the same ", " are the same ", " no change ", " no changes ", " not changed ", " intact ",
	" goes here ", " go here ", " stay here ", " stays here ", " not modified ", " left out ", " same as the original ", " in the previous version ", " continues ", " and so on ",
}

// foreignMarks are "unchanged" and "omitted" in other languages. They match inside words.
var foreignMarks = []string{
	"unverändert", "wie zuvor", "sin cambios", "inchangé", "inalterad", "invariat", "без изменений", "不变", "省略", "変更なし", "생략",
}

// phrase is what the text of a comment says.
type phrase struct {
	words        int
	leadingDots  bool
	trailingDots bool
	rest         bool // opens with "rest of", "other", "existing"...
	leftover     bool // opens with one of the leftoverWords
	same         bool // holds "unchanged", "as before", "omitted"...
	opensSame    bool // opens with "no changes" or "unchanged"
	code         bool // names code: "functions", "file"...
	here         bool // ends in "here"
	brevity      bool
	clause       bool // reads as a sentence about the program, or as code
}

func readPhrase(text string) phrase {
	text = strings.ToLower(strings.Trim(strings.ReplaceAll(text, "…", "..."), "()[]<> \t"))
	text = strings.ReplaceAll(text, ". . .", "...")
	words := strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) })
	spaced := " " + strings.Join(words, " ") + " "
	p := phrase{
		words:        len(words),
		leadingDots:  strings.HasPrefix(text, "..."),
		trailingDots: strings.HasSuffix(text, "..."),
		same:         containsAny(spaced, sameMarks) || containsAny(text, foreignMarks),
		opensSame:    strings.HasPrefix(spaced, " no changes ") || strings.HasPrefix(spaced, " unchanged "),
		code:         slices.ContainsFunc(words, among(codeWords)),
		here:         strings.HasSuffix(spaced, " here "),
		brevity:      strings.Contains(spaced, " for brevity "),
		clause:       slices.ContainsFunc(words, among(clauseWords)) || strings.ContainsAny(text, "={};"),
	}
	if first := slices.IndexFunc(words, func(word string) bool { return !among(fillers)(word) }); first >= 0 {
		p.rest = among(restWords)(words[first])
		p.leftover = among(leftoverWords)(words[first]) && !slices.ContainsFunc(words, among(verbs))
	}
	return p
}

func (p phrase) strength() strength {
	dots := p.leadingDots || p.trailingDots
	switch {
	case p.words > 16:
		return none
	case p.clause && p.leadingDots && p.same:
		return weak
	case p.clause:
		return none
	case p.brevity, p.same && (dots || p.rest && (p.code || p.words <= 5)):
		return strong
	case p.rest && p.leadingDots && (p.code || p.trailingDots), p.rest && p.code && (p.trailingDots || p.here) && p.words <= 6:
		return strong
	case p.leadingDots && (p.words <= 2 || p.rest || p.code || p.trailingDots), p.rest && p.trailingDots && p.words <= 5:
		return weak
	case p.same && (p.words <= 5 || p.rest || p.code && p.words <= 9), p.rest && p.code && p.words <= 5:
		return weak
	case p.leftover && p.words > 1 && p.words <= 6, p.same && p.words <= 7 && p.opensSame:
		return weak
	}
	return none
}

func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_'
}

func among(list string) func(word string) bool {
	return func(word string) bool { return strings.Contains(list, " "+word+" ") }
}

func containsAny(text string, marks []string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(text, mark) })
}
