package doubt

import (
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/b3ubot/b3ubot/internal/lazy"
	"github.com/b3ubot/b3ubot/steps/internal/reply"
)

// marks open the lines with which edit formats, tool calls and chat templates wrap a file.
var marks = []string{
	"<content>", "</content>", "<![CDATA[", "<file path=", "</file>",
	"<function=", "</function>", "<parameter=", "</parameter>", "<tool_call>", "</tool_call>", "</invoke>",
	"<<<<<<< ", ">>>>>>> ", "------- SEARCH", "+++++++ REPLACE", "*** Begin Patch", "*** End Patch", "@@ -",
	"<|im_end|>", "<|endoftext|>", "<|eot_id|>", "<end_of_turn>", "<｜",
}

// strayMarkup looks only at lines with no indent: an XML file may well gain a <content> element.
func strayMarkup(c *comparison) string {
	isPatch := c.ext() == ".patch" || c.ext() == ".diff"
	line, found := find(c.added, func(line string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool {
			return strings.HasPrefix(line, mark) && !strings.Contains(c.Before, mark)
		})
	})
	if !found {
		line, found = strayFence(c)
	}
	if !found || isPatch {
		return ""
	}
	return fmt.Sprintf("it gains the line %q, which looks like part of the reply and not of the file", clip(line))
}

// strayFence finds a code fence at an end of a source file, or around all of a document.
func strayFence(c *comparison) (line string, found bool) {
	if len(c.after) == 0 {
		return "", false
	}
	isFence := func(line string) bool { return strings.HasPrefix(line, "```") }
	first, last := c.after[0], c.after[len(c.after)-1]
	if reply.IsDocument(c.Path, c.Before) {
		return first, len(c.before) > 0 && !isFence(c.before[0]) && isFence(first) && isFence(last)
	}
	if slices.ContainsFunc(c.before, isFence) {
		return "", false
	}
	return find([]string{first, last}, isFence)
}

// lineNumber matches the gutters of cat -n, grep -n and other tools' file views.
var lineNumber = lazy.Regexp(`^ *L?(\d+)(?:\t| ?[|:→│] ?| |$)`)

// gutter finds line numbers, or a patch's plus signs, in front of the lines.
func gutter(c *comparison) string {
	if line, found := find(c.added, func(line string) bool { return line[0] == '+' && c.wasLost(line[1:]) }); found {
		return fmt.Sprintf("a line gains a patch's plus sign: %q", clip(line))
	}
	if len(c.added) > 1 && allStartWith(c.added, "+") && !slices.ContainsFunc(c.before, startsWith("+")) && !reply.IsDocument(c.Path, c.Before) {
		return fmt.Sprintf("its new lines start with a patch's plus sign, as in %q", clip(c.added[0]))
	}
	if !numbered(c.added) {
		return ""
	}
	hidesOldLine := slices.ContainsFunc(c.added, func(line string) bool { return c.wasLost(lineNumber().ReplaceAllString(line, "")) })
	mayBeTable := reply.IsDocument(c.Path, c.Before) || slices.Contains([]string{".tsv", ".csv", ".dat", ".log", ".yaml", ".yml"}, c.ext())
	if !hidesOldLine && (mayBeTable || slices.ContainsFunc(c.before, lineNumber().MatchString)) {
		return ""
	}
	return fmt.Sprintf("its lines gain line numbers, as in %q", clip(c.added[0]))
}

// numbered tells whether several lines all start with numbers that count up, allowing for blank lines between.
func numbered(lines []string) bool {
	const mostStep = 3
	last := 0
	for i, line := range lines {
		match := lineNumber().FindStringSubmatch(line)
		if match == nil {
			return false
		}
		n, err := strconv.Atoi(match[1])
		if err != nil || i > 0 && (n <= last || n > last+mostStep) {
			return false
		}
		last = n
	}
	return len(lines) > 1
}

func startsWith(prefix string) func(string) bool {
	return func(line string) bool { return strings.HasPrefix(line, prefix) }
}

func allStartWith(lines []string, prefix string) bool {
	return !slices.ContainsFunc(lines, func(line string) bool { return !strings.HasPrefix(line, prefix) })
}

// escapes undo the ways in which text is disguised on its way through a model or a server.
var escapes = []struct {
	name string
	undo func(string) string
}{
	{"HTML entities", html.UnescapeString},
	{"backslash escapes", unescape},
	{"curly quotes", straighten},
}

var (
	backslashes = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\"`, `"`, `\'`, "'", "\\`", "`", `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")
	})
	quotes = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'") })
)

func unescape(line string) string   { return backslashes().Replace(line) }
func straighten(line string) string { return quotes().Replace(line) }

// escaping finds an old line that comes back in disguise, or new text that is plainly escaped.
func escaping(c *comparison) string {
	isDocument := reply.IsDocument(c.Path, c.Before)
	added := slices.DeleteFunc(slices.Clone(c.added), func(line string) bool { return !isDocument && isCommentInHTML(line) })
	for _, escape := range escapes {
		var disguised []string
		for _, line := range added {
			plain := escape.undo(line)
			if plain != line && !c.wasLost(line) && slices.ContainsFunc(strings.Split(plain, "\n"), c.wasLost) {
				disguised = append(disguised, line)
			}
		}
		// A document that is written that way may gain one or two more.
		if len(disguised) > 2 || len(disguised) > 0 && (!isDocument || escape.undo(c.Before) == c.Before) {
			return fmt.Sprintf("a line comes back with %s that it didn't have: %s", escape.name, clip(disguised[0]))
		}
	}
	if len(c.after) == 1 && c.ext() != ".json" && spellsNewline(c.after[0]) && !spellsNewline(c.Before) {
		return `it is all one line, with \n spelled out`
	}
	if line, found := find(added, hasEntity); found && !c.mayHoldEntities() {
		return "it gains HTML entities, where it had none: " + clip(line)
	}
	return ""
}

// isCommentInHTML recognises a line of a doc comment with entities, which Javadoc and its like ask for.
func isCommentInHTML(line string) bool {
	line = strings.TrimSpace(line)
	return (strings.HasPrefix(line, "* ") || strings.HasPrefix(line, "/// ")) && hasEntity(line)
}

// spellsNewline finds a \n that stands in no quoted string.
func spellsNewline(line string) bool {
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote == 0 && strings.HasPrefix(line[i:], `\n`):
			return true
		case c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
	}
	return false
}

func hasEntity(text string) bool {
	entities := []string{"&lt;", "&gt;", "&amp;", "&quot;", "&apos;", "&#34;", "&#39;", "&#x27;"}
	return slices.ContainsFunc(entities, func(entity string) bool { return strings.Contains(text, entity) })
}

// mayHoldEntities is true of markup, and where the new lines also hold the characters themselves, as escaping code does.
func (c *comparison) mayHoldEntities() bool {
	isMarkup := strings.Contains(c.After, "</") || reply.IsDocument(c.Path, c.Before)
	return isMarkup || hasEntity(c.Before) || slices.ContainsFunc(c.added, func(line string) bool { return strings.ContainsAny(line, "<>") })
}
