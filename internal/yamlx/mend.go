package yamlx

import (
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// mender reads a file that didn't parse, line by line. It names the usual
// causes and writes the fix into a copy, so that the rest can still be checked.
//
// It scans the text itself because the parser stops at the first mistake, gives no
// column, and words the common ones as "did not find expected alphabetic or numeric
// character". It never runs on a file that parses, except to count a huge one's values.
type mender struct {
	src        *source
	lines      []string
	mistakes   fault.List
	unparsable bool // the structure is in doubt, so parsing the copy would mislead
	entries    int  // of lists, and of maps in braces: no more than the file has values

	blockIndent int  // lines indented further belong to a block scalar; -1 outside one
	openQuote   byte // of a scalar that goes on to the next line
	openFlow    int  // brackets that do
}

func mend(src *source) *mender {
	m := &mender{src: src, lines: slices.Clone(src.lines), blockIndent: -1}
	for i := 0; i < len(m.lines) && len(m.mistakes) < maxMistakes; i++ {
		m.line(i + 1)
	}
	m.unparsable = m.unparsable || len(m.mistakes) >= maxMistakes
	return m
}

// line reads one line, and mends its copy.
func (m *mender) line(number int) {
	text := m.src.lines[number-1]
	indent := indentOf(text)
	spaces := len(text) - len(strings.TrimLeft(text, " "))
	switch {
	case m.blockIndent >= 0 && (spaces > m.blockIndent || spaces == len(text)):
		return
	case m.openQuote != 0 || m.openFlow > 0:
		m.flow(number, 0)
	case indent == len(text), strings.HasPrefix(text, "%YAML"):
		m.lines[number-1] = "" // the parser trips on these, though they are valid
		return
	case text[indent] == '#':
		m.lines[number-1] = text[indent:] // and on a tab before a comment
	case indent > spaces:
		m.giveUp(fault.At(m.src.span(number, spaces, indent), "a tab is used as an indent").WithHint("indent with spaces"))
	case strings.HasPrefix(text, "```"):
		m.lines[number-1] = ""
		m.mistakes = append(m.mistakes, fault.At(m.src.span(number, 0, len(text)), "a Markdown code fence is not YAML").WithHint("remove this line"))
	case noBreakAfterKey(text) > 0:
		at := noBreakAfterKey(text)
		m.giveUp(fault.At(m.src.span(number, at, at+len(noBreak)), "a no-break space follows the colon").WithHint("type it again as a plain space"))
	default:
		m.blockIndent = -1
		start, parent := valueStart(text)
		if text[indent] == '-' {
			m.entries++
		}
		if start < len(text) && (start > indent || text[start] == '[' || text[start] == '{') {
			m.value(number, start, parent)
		}
	}
}

func (m *mender) giveUp(mistake *fault.Error) {
	m.unparsable = true
	m.mistakes = append(m.mistakes, mistake)
}

const noBreak = "\u00a0"

// noBreakAfterKey is the offset of a no-break space after a line's key, as web pages leave one, or 0.
func noBreakAfterKey(text string) int {
	if key, _, ok := strings.Cut(text, ":"+noBreak); ok && isName(strings.TrimLeft(key, " -")) {
		return len(key) + len(":")
	}
	return 0
}

// valueStart skips a line's dashes, key and anchor. parent is the column of the key or the last dash.
func valueStart(text string) (start, parent int) {
	skip := func(n int) { start += n + indentOf(text[start+n:]) }
	for skip(0); strings.HasPrefix(text[start:], "- "); skip(1) {
		parent = start
	}
	if end := keyEnd(text[start:]); end > 0 {
		parent = start
		skip(end)
	}
	if name, _, ok := strings.Cut(text[start:], " "); ok && len(name) > 1 && name[0] == '&' && isName(name[1:]) {
		skip(len(name))
	}
	return start, parent
}

// keyEnd is the length of a leading "key:", or 0.
func keyEnd(text string) int {
	from := 0
	if text != "" && (text[0] == '"' || text[0] == '\'') {
		if from = quoteEnd(text, 1, text[0]); from < 0 {
			return 0
		}
	}
	colon := strings.Index(text[from:]+" ", ": ")
	if colon < 0 || strings.ContainsAny(text[from:from+colon], "[{#") {
		return 0
	}
	return from + colon + 1
}

// quoteEnd is the offset after the closing quote, or -1.
func quoteEnd(text string, from int, mark byte) int {
	for i := from; i < len(text); i++ {
		switch {
		case mark == '"' && text[i] == '\\', mark == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == mark:
			return i + 1
		}
	}
	return -1
}

func isName(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
	})
}

// value reads what stands after a key or a dash, which is at the column parent.
func (m *mender) value(number, start, parent int) {
	text := m.src.lines[number-1]
	value := valueIn(text[start:])
	plain, _, _ := strings.Cut(value, " #")
	plain = strings.TrimRight(plain, " \t")
	var message string
	switch first := value[0]; {
	case first == '#':
	case (first == '|' || first == '>') && strings.Trim(plain[1:], "+-0123456789") == "":
		m.blockIndent = parent
	case strings.HasPrefix(value, "{{"):
		message = braceMessage
	case first == '[' || first == '{':
		m.flow(number, start)
	case first == '"' || first == '\'':
		message = m.quoted(text[start:])
	case first == '!':
		message = tagMessage
	case first == '*' && !isName(plain[1:]):
		message = aliasMessage
	case strings.IndexByte("@`%|>,]}", first) >= 0:
		message = "a value that starts with " + quote(value[:1]) + " needs quotes"
	case strings.Contains(plain+" ", ": "):
		message = colonMessage
	}
	if message != "" {
		m.lines[number-1] = text[:start] + m.requote(number, start, start+len(value), message)
	}
}

// quoted follows a value that starts with a quote, and objects if text comes after the closing one.
func (m *mender) quoted(value string) (message string) {
	end := quoteEnd(value, 1, value[0])
	if end < 0 {
		m.openQuote = value[0]
	} else if after := strings.TrimLeft(value[end:], " \t"); after != "" && after[0] != '#' {
		return "a value that starts with a quote must end at the closing one"
	}
	return ""
}

// requote reports that a part of a line needs quotes, and gives it with them.
func (m *mender) requote(number, start, end int, message string) string {
	quoted := quote(m.src.lines[number-1][start:end])
	m.mistakes = append(m.mistakes, fault.At(m.src.span(number, start, end), "%s", message).WithHint("put the value in quotes: %s", quoted))
	return quoted
}

// flow reads a line inside brackets, braces or quotes, from an offset.
func (m *mender) flow(number, from int) {
	text := m.src.lines[number-1]
	var mended strings.Builder
	copied := 0
	for i := from; i < len(text) && len(m.mistakes) < maxMistakes; {
		end, message := m.flowToken(text, i)
		if message != "" {
			mended.WriteString(text[copied:i] + m.requote(number, i, end, message))
			copied = end
		}
		i = end
	}
	m.lines[number-1] = mended.String() + text[copied:]
}

// flowToken gives the end of the token at i and, if it needs quotes, why.
func (m *mender) flowToken(text string, i int) (end int, message string) {
	switch c := text[i]; {
	case m.openQuote != 0:
		if end = quoteEnd(text, i, m.openQuote); end < 0 {
			return len(text), ""
		}
		m.openQuote = 0
		return end, ""
	case c == '#' || m.openFlow <= 0 && c != '[' && c != '{':
		return len(text), ""
	case c == '"' || c == '\'':
		m.openQuote = c
	case strings.IndexByte("[]{}", c) >= 0:
		m.openFlow += bracket(c)
	case c == ',':
		m.entries++
	case strings.IndexByte(" \t:", c) < 0:
		end = i + max(1, flowPlainEnd(text[i:]))
		return end, flowTrap(text[i:end])
	}
	return i + 1, ""
}

// flowTrap says why an unquoted value in brackets needs quotes, or gives "".
func flowTrap(value string) string {
	switch {
	case strings.Contains(value, "${{"):
		return "an expression inside [] or {} needs quotes"
	case value[0] == '!':
		return tagMessage
	case value[0] == '*' && !isName(value[1:]):
		return aliasMessage
	case strings.Contains(value, "?"):
		return `a value that holds "?" needs quotes inside [] or {}`
	}
	return ""
}

// flowPlainEnd is the length of an unquoted value in brackets, taking each ${{ }} whole.
func flowPlainEnd(text string) int {
	i := 0
	for i < len(text) && strings.IndexByte(",[]{}", text[i]) < 0 &&
		!strings.HasPrefix(text[i:], ": ") && text[i:] != ":" && !strings.HasPrefix(text[i:], " #") {
		if strings.HasPrefix(text[i:], "${{") {
			i += len(throughBraces(text[i+1:]))
		}
		i++
	}
	return len(strings.TrimRight(text[:i], " \t"))
}
