package reply

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// fewLines is the size up to which a file is compared by words: one changed
// line would be too large a share of it.
const fewLines = 5

// File is a reply that is a file's whole content.
type File struct {
	Content string // with LF, and a final newline unless it is empty
	Remark  string // any words around the fence
}

// Whole takes a reply, less a leading <think> section and one enclosing
// fence, as the new version of the file name, which holds old. Only a reply
// that is all talk, such as a refusal, is no version.
func Whole(name, text, old string) (File, bool) {
	file, wasFenced := whole(text, old)
	if wasFenced {
		return file, true
	}
	if isOnlyTalk(name, file.Content, old) {
		return File{}, false
	}
	if cut, ok := cutFence(file.Content); ok && presents(name, cut, old) {
		return File{Content: cut.inside, Remark: cut.words()}, true
	}
	return file, true
}

// Version is [Whole] for a reply that may as well be an answer. It is a
// version of the file if it keeps at least half of old.
func Version(text, old string) (File, bool) {
	file, wasFenced := whole(text, old)
	switch {
	case strings.TrimSpace(file.Content) == "", isDiff(text) && !isDiff(old):
		return File{}, false
	case strings.TrimSpace(old) == "": // nothing to compare, so only a fence tells a file from an answer
		return file, wasFenced
	case !wasFenced && (isAnswer(file.Content, old) || isOnlyTalk("", file.Content, old)):
		return File{}, false
	}
	return file, share(old, file.Content) >= 0.5
}

func whole(text, old string) (file File, wasFenced bool) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if rest := StripThink(text); !thinks(old) || thinks(rest) {
		text = rest
	}
	text = unwrap(text, old)
	if cut, ok := cutFence(text); ok && encloses(cut, text, old) {
		return File{Content: unwrap(cut.inside, old), Remark: cut.words()}, true
	}
	if trimBlankLines(old) == old { // servers leave blank lines where they took out the reasoning
		text = trimBlankLines(text)
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return File{Content: text}, false
}

// unwrap drops the <file> tags that old was shown in, if a reply echoes them.
func unwrap(text, old string) string {
	open, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	name, _, hasPath := strings.Cut(open, " path=")
	if !hasPath || strings.TrimRight(name, "_0123456789") != "<file" || strings.HasPrefix(firstLine(old), name) {
		return text
	}
	if inside, closed := strings.CutSuffix(rest, "</"+name[1:]+">"); closed {
		return inside
	}
	return text
}

// encloses tells a fence around the file from one that is part of it.
func encloses(cut fenced, text, old string) bool {
	if cut.words() == "" {
		return !isFence(firstLine(old)) || isFence(firstLine(cut.inside))
	}
	if strings.TrimSpace(old) == "" {
		return false // a new README with one example looks just the same
	}
	inside := share(old, cut.inside)
	return inside >= 0.5 && !sharesLine(old, cut.words()) && !isExcerpt(cut.inside, old) &&
		(!hasFence(old) || inside >= share(old, text))
}

// presents tells whether a fence is offered as the file, however little of old it keeps.
func presents(name string, cut fenced, old string) bool {
	if isFence(firstLine(old)) || sharesLine(old, cut.words()) {
		return false
	}
	before := contentLines(cut.before)
	return len(before) == 0 && !isDocument(name, old) || len(before) == 1 && hasLeadIn(name, before[0], old)
}

// isAnswer recognises prose that holds much of a file only by quoting it.
func isAnswer(text, old string) bool {
	if hasFence(text) && !hasFence(old) {
		outside, _ := outsideFences(slices.Collect(strings.Lines(text)))
		return share(old, strings.Join(outside, "")) < 0.5
	}
	return isSentence(text) && !isSentence(old) && !sharesLine(old, text)
}

// isDiff recognises a patch, whose context lines are the file's own.
func isDiff(text string) bool {
	return slices.ContainsFunc(contentLines(text), func(line string) bool {
		f, _ := readFence(line)
		return isPatchLine(line) || f.info == "diff" || f.info == "patch"
	})
}

// isPatchLine knows unified diffs, and the patch formats that models learned for other tools.
func isPatchLine(line string) bool {
	marks := []string{"@@ -", "diff --git ", "*** Begin Patch", "*** Update File:", "<<<<<<< SEARCH", "------- SEARCH"}
	return line == "@@" || slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(line, mark) })
}

// opensAsPatch allows for the lines that name the file. A patch further down may be an example.
func opensAsPatch(text string) bool {
	lines := contentLines(text)
	return slices.ContainsFunc(lines[:min(3, len(lines))], isPatchLine)
}

func isSentence(text string) bool {
	text = strings.TrimSpace(text)
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(first) && strings.ContainsAny(text[len(text)-1:], ".?!")
}

// isExcerpt tells whether text brings no line of its own.
func isExcerpt(text, old string) bool {
	lines := contentLines(text)
	return kept(lines, contentLines(old)) == len(lines)
}

func sharesLine(old, text string) bool {
	return kept(contentLines(old), contentLines(text)) > 0
}

func hasFence(text string) bool {
	return slices.ContainsFunc(contentLines(text), isFence)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

// share is how much of old, which isn't blank, text keeps: from 0 to 1.
func share(old, text string) float64 {
	before, after := contentLines(old), contentLines(text)
	if len(before) <= fewLines {
		before, after = strings.Fields(old), strings.Fields(text)
	}
	return float64(kept(before, after)) / float64(len(before))
}

// kept counts the items of before that after holds, each used once.
func kept(before, after []string) (n int) {
	left := make(map[string]int, len(after))
	for _, item := range after {
		left[item]++
	}
	for _, item := range before {
		if left[item] > 0 {
			left[item]--
			n++
		}
	}
	return n
}

// contentLines are the lines that aren't blank, less their indents.
func contentLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
