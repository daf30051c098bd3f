package elision

import (
	"path"
	"slices"
	"strings"
)

// span is an example: the line that opens it, and those up to its end.
type span struct{ from, to int }

// examples finds the parts of a manual where code is left out on purpose:
// Markdown's code fences, and the sections of Perl's POD.
func examples(file string, lines []string) []span {
	switch {
	case isMarkdown(file):
		return fences(lines)
	case hasExtension(file, ".pm", ".pl", ".pod"):
		return podSections(lines)
	}
	return nil
}

func isMarkdown(file string) bool { return hasExtension(file, ".md", ".markdown", ".mdx") }

func hasExtension(file string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(file)))
}

func fences(lines []string) (spans []span) {
	from := -1
	for i, line := range lines {
		switch {
		case !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~"):
		case from < 0:
			from = i
		default:
			spans = append(spans, span{from, i})
			from = -1
		}
	}
	return spans
}

func podSections(lines []string) (spans []span) {
	from := -1
	for i, line := range lines {
		if len(line) < 2 || line[0] != '=' || !isWordRune(rune(line[1])) {
			continue
		}
		if from >= 0 {
			spans = append(spans, span{from, i})
		}
		from = i
		if line == "=cut" {
			from = -1
		}
	}
	return spans
}

// inNewExample tells whether after[i] stands among other new lines in an
// example that keeps none from before, and so belongs to that example.
func (c *change) inNewExample(i int) bool {
	return slices.ContainsFunc(c.examples, func(s span) bool {
		if i < s.from || i >= s.to {
			return false
		}
		others := c.added[s.to] - c.added[s.from+1]
		if i > s.from {
			others--
		}
		return others > 0 && c.above[i] <= s.from && c.below[i] >= s.to
	})
}
