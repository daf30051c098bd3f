package elision

import (
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

// strength is how much a line reads like a placeholder.
type strength int

const (
	none     strength = iota
	weak              // honest code holds such lines too: "// ...", "# other fields"
	sentence          // a strong one with no comment mark, dots or brackets, as a manual may hold
	strong            // "// ... rest of the file unchanged"
)

// weaker is for a comment that something else may account for.
func (s strength) weaker() strength {
	if s == strong {
		return weak
	}
	return none
}

const longestLine = 200

// Longer marks come before those that they start with.
var (
	openers = []string{"{{/*", "{{!--", "{/*", "<!--", "<%#", "<%--", "/*", "//", "(*", "{-", "{#", "<#", "--[[", "--", `"""`, "'''", "#", ";", "%", "!", "::", "REM ", "rem ", "' ", `" `, "* ", ".. "}
	closers = []string{"*/}}", "--}}", "*/}", "-->", "--%>", "%>", "*/", "*)", "-}", "#}", "#>", "]]", `"""`, "'''"}
	// inlineOpeners may follow code on its line.
	inlineOpeners = []string{"/*", "<!--", " //", " # ", " -- "}
)

// classify tells how much lines[i] reads like a placeholder. All lines are trimmed.
func classify(file string, lines []string, i int) strength {
	line := lines[i]
	if line == "" || len(line) > longestLine {
		return none
	}
	if text, opener, ok := comment(line); ok {
		p := readPhrase(text)
		if (!p.leadingDots || isIndented(line[len(opener):])) && inParagraph(lines, i, opener) || isSampleInComment(lines, i, opener) {
			return p.strength().weaker()
		}
		return p.strength()
	}
	if text, ok := inlineComment(line); ok {
		return inlineStrength(line, readPhrase(text))
	}
	return uncommented(file, lines, i)
}

// comment gives the text of a line that is all comment.
func comment(line string) (text, opener string, ok bool) {
	for _, opener := range openers {
		if text, ok := strings.CutPrefix(line, opener); ok {
			return strings.Trim(beforeCloser(text), " \t/*#;%!=-"), opener, true
		}
	}
	return "", "", false
}

func inlineComment(line string) (text string, ok bool) {
	for _, opener := range inlineOpeners {
		// After an odd number of quotes, the mark stands in a string.
		if code, text, ok := strings.Cut(line, opener); ok && strings.Count(code, `"`)%2 == 0 && strings.Count(code, "'")%2 == 0 {
			return strings.TrimSpace(beforeCloser(text)), true
		}
	}
	return "", false
}

func beforeCloser(text string) string {
	for _, closer := range closers {
		text, _, _ = strings.Cut(text, closer)
	}
	return text
}

// inlineStrength is wary of a comment after code, which mostly describes that
// code, unless the code is only an empty body: "f() { /* same */ }", "pass  # same".
func inlineStrength(line string, p phrase) strength {
	emptyBody := slices.ContainsFunc([]string{"{ /*", "{/*", "[ /*", "[/*", "{ //", "><!--", "pass ", "todo!() ", "... ", ": #", ":  #"},
		func(mark string) bool { return strings.Contains(line, mark) })
	if emptyBody || p.leadingDots && p.strength() == strong {
		return p.strength()
	}
	return p.strength().weaker()
}

// isIndented is true of an example inside a comment.
func isIndented(text string) bool {
	return strings.HasPrefix(text, "\t") || strings.HasPrefix(text, "   ")
}

// inParagraph tells whether lines[i] is part of a longer comment.
func inParagraph(lines []string, i int, opener string) bool {
	continues := func(j int) bool {
		if j < 0 || j >= len(lines) {
			return false
		}
		text, other, ok := comment(lines[j])
		sameStyle := other == opener || other == "* " || opener == "* "
		return ok && sameStyle && strings.Trim(text, ".… ") != "" && readPhrase(text).strength() == none
	}
	return continues(i-1) || continues(i+1)
}

// isSampleInComment tells whether lines[i] is indented within a comment that goes on above and below it.
func isSampleInComment(lines []string, i int, opener string) bool {
	mark := strings.TrimSpace(opener)
	isAmid := i > 0 && i+1 < len(lines) && strings.HasPrefix(lines[i-1], mark) && strings.HasPrefix(lines[i+1], mark)
	return isAmid && isIndented(strings.TrimLeft(lines[i], mark))
}

// uncommented classifies a line with no comment mark, which needs dots or
// brackets, or to be a sentence of its own, to be told from code and prose.
func uncommented(file string, lines []string, i int) strength {
	line := lines[i]
	if isSpread(line) {
		return none
	}
	text := strings.Trim(line, `"'_*,>- `)
	bracketed := len(text) > 2 && slices.Contains([]string{"[]", "()"}, text[:1]+text[len(text)-1:])
	p := readPhrase(text)
	switch {
	case p.leadingDots && p.words == 0:
		return bareDots(file, bracketed)
	case p.leadingDots && dotsAreSyntax(file) && (p.strength() != strong || strings.HasPrefix(line, "...  ")):
		return none
	case p.leadingDots || bracketed && p.words > 1:
		return p.strength()
	case strings.HasSuffix(strings.TrimRight(line, ";,"), "{ ... }"), line[0] == '<' && strings.Contains(line, ">...</"):
		return weak
	case p.strength() == strong && p.rest && p.same && standsAlone(lines, i):
		return sentence
	}
	return none
}

// namedSpread is one that goes on with a type or more items: "...args: any[]", "...infer Rest,", "[...all, next],".
var namedSpread = lazy.Regexp(`^\[?\.\.\.(infer )?\w+[:,]`)

// isSpread recognises JavaScript's "...rest," and "...(a && b),", and Go's "...string".
func isSpread(line string) bool {
	if namedSpread().MatchString(line) && !readPhrase(line).same {
		return true
	}
	name, ok := strings.CutPrefix(line, "...")
	isExpression := !strings.Contains(name, " ") || name[0] != ' ' && strings.HasSuffix(name, ",") && strings.ContainsAny(name, ".&?{")
	return ok && name != "" && !strings.HasSuffix(name, "...") && isExpression
}

func bareDots(file string, bracketed bool) strength {
	if dotsAreSyntax(file) && !bracketed {
		return none
	}
	return weak
}

// dotsAreSyntax is true of Python, where "..." is a body or a doctest's prompt.
func dotsAreSyntax(file string) bool {
	return hasExtension(file, ".py", ".pyi", ".pyw", ".pyx")
}

func standsAlone(lines []string, i int) bool {
	return i == 0 || lines[i-1] == "" || i+1 == len(lines) || lines[i+1] == "" && !endsInWord(lines[i-1])
}

func endsInWord(line string) bool {
	return isWordRune(rune(line[len(line)-1]))
}
