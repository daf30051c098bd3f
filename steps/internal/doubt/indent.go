package doubt

import (
	"fmt"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/steps/internal/reply"
)

// flippedIndent finds lines whose only change is from tabs to spaces or back, or the loss of every indent.
func flippedIndent(c *comparison) string {
	was := make(map[string]byte, len(c.lost)) // the first byte of each lost line, by its text
	for _, line := range c.lost {
		if hasWord(line) { // a lone bracket matches anywhere
			was[strings.TrimSpace(line)] = line[0]
		}
	}
	tabs := countStarts(c.before, "\t")
	spaces := countStarts(c.before, "  ") // one space is a block comment's
	for _, line := range c.added {
		old := was[strings.TrimSpace(line)]
		var flip string
		switch { // bringing a few odd lines into the file's own style is a repair
		case old == '\t' && line[0] == ' ' && tabs*2 >= spaces:
			flip = "spaces for their tabs"
		case old == ' ' && line[0] == '\t' && spaces*2 >= tabs:
			flip = "tabs for their spaces"
		case (old == ' ' || old == '\t') && tabs+spaces > fewLines && !slices.ContainsFunc(c.after, isIndented):
			return "all of its lines lose their indent"
		default:
			continue
		}
		wasMixed := min(tabs, spaces)*mostPerStray >= tabs+spaces
		onlyTidies := wasMixed && slices.Equal(trimmed(c.before), trimmed(c.after))
		if onlyTidies || c.isReformatted() || c.staysMixed(old, wasMixed) {
			return ""
		}
		return fmt.Sprintf("lines that didn't otherwise change get %s, such as %q", flip, clip(line))
	}
	return ""
}

// mostPerStray says when a file mixes tabs and spaces: one in so many indents is of the rarer kind.
const mostPerStray = 20

// staysMixed is true of a file that has no one style, and keeps the old kind of indent elsewhere: a
// model's habit would flip it all. A document counts as mixed, since each sample has its own style.
func (c *comparison) staysMixed(old byte, wasMixed bool) bool {
	indent := "\t"
	if old == ' ' {
		indent = "    "
	}
	return (wasMixed || reply.IsDocument(c.Path, c.Before)) && countStarts(c.after, indent) > 0
}

// isReformatted recognises a formatter's work, of which new indents are
// a part: many lines are spaced or broken anew, and keep their words.
func (c *comparison) isReformatted() bool {
	lost, added := trimmed(c.lost), trimmed(c.added)
	rewritten := without(lost, added)
	words := names(rewritten)
	dropped := without(words, names(without(added, lost)))
	return len(rewritten) > fewLines && len(rewritten)*10 >= len(lost) && len(dropped)*20 <= len(words)
}

func countStarts(lines []string, prefix string) (n int) {
	for _, line := range lines {
		if strings.HasPrefix(line, prefix) {
			n++
		}
	}
	return n
}

func isIndented(line string) bool { return line[0] == ' ' || line[0] == '\t' }

// spacesForTabs finds a line that is newly indented with spaces, in a language that wants a tab there.
func spacesForTabs(c *comparison) string {
	var spaced func(text string) []string
	switch name := strings.ToLower(path.Base(c.Path)); {
	case c.ext() == ".go":
		spaced = spacedGoLines
	case name == "makefile", name == "gnumakefile", name == "makefile.am", name == "makefile.in", c.ext() == ".mk":
		spaced = spacedRecipeLines
	default:
		return ""
	}
	if !slices.ContainsFunc(c.added, startsWith(" ")) {
		return ""
	}
	lines := spaced(c.After)
	if len(lines) == 0 || len(spaced(c.Before)) > 0 {
		return ""
	}
	return fmt.Sprintf("%q is indented with spaces, where this language takes a tab", clip(lines[0]))
}

// spacedGoLines goes by tokens, since a raw string or a comment may hold any indent.
func spacedGoLines(text string) (lines []string) {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var tokens scanner.Scanner
	tokens.Init(file, []byte(text), nil, 0)
	for {
		pos, kind, _ := tokens.Scan()
		if kind == token.EOF {
			return lines
		}
		at := file.Offset(pos)
		above := strings.TrimRight(text[:at], " ")
		if kind != token.SEMICOLON && len(above) < at && strings.HasSuffix(above, "\n") {
			line, _, _ := strings.Cut(text[at:], "\n")
			lines = append(lines, line)
		}
	}
}

// spacedRecipeLines are the commands under a Makefile's rules that start with a space.
func spacedRecipeLines(text string) (lines []string) {
	inRule, continued := false, false
	for _, line := range nonBlank(text) {
		word := strings.TrimSuffix(strings.Fields(line + " .")[0], ":")
		isDirective := slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"}, word)
		switch {
		case continued, isDirective, line[0] == '\t', strings.HasPrefix(word, "#"):
		case line[0] != ' ':
			inRule = strings.Contains(line, ":") && !strings.Contains(line, "=")
		case inRule && !strings.Contains(line, "= "):
			lines = append(lines, line)
		}
		continued = strings.HasSuffix(line, `\`)
	}
	return lines
}
