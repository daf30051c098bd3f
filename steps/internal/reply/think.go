package reply

import "strings"

// StripThink drops a leading <think> or <thinking> section, and the blank lines
// after it. One that is never closed leaves nothing.
func StripThink(text string) string {
	end := thoughtEnd(text)
	if end == "" {
		return text
	}
	_, rest, _ := strings.Cut(text, end)
	return trimBlankLines(strings.TrimLeft(rest, " \t"))
}

func thinks(text string) bool { return thoughtEnd(text) != "" }

// thoughtEnd is the tag that closes the thought with which text opens, or "".
func thoughtEnd(text string) string {
	for _, name := range [...]string{"think>", "thinking>"} {
		if strings.HasPrefix(strings.TrimSpace(text), "<"+name) {
			return "</" + name
		}
	}
	return ""
}

// OpenThink puts back the <think> that some chat templates write into the
// prompt, so that the reply holds only </think>. That tag is content if it is
// in a block or a code fence, or if the model may be quoting it from what it was shown.
func OpenThink(text string, shown func() string) string {
	const start, end = "<think>", "</think>"
	thought, rest, found := strings.Cut(text, end)
	restOfLine, _, _ := strings.Cut(rest, "\n")
	alone := strings.TrimSpace(thought[strings.LastIndexByte(thought, '\n')+1:]+restOfLine) == ""
	if !found || !alone || strings.Contains(thought, start) || endsInside(thought) || strings.Contains(shown(), end) {
		return text
	}
	return start + text
}

// endsInside tells whether text leaves a block or a code fence open.
func endsInside(text string) bool {
	var inBlock, inFence bool
	for line := range strings.Lines(text) {
		if t, ok := readTag(line); ok {
			inBlock = !t.closing && !t.empty
		} else if !inBlock && isFence(strings.TrimSpace(line)) {
			inFence = !inFence
		}
	}
	return inBlock || inFence
}
