package reply

import (
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

var anyTag = lazy.Regexp(`</?(?:` + strings.Join(tagNames[:], "|") + `)(_\d+)?(?: +\w+ *= *(?:"[^"\n]*"|'[^'\n]*'))? */?>`)

func mentionsTag(text, suffix string) bool {
	return slices.ContainsFunc(tagNames[:], func(name string) bool { return strings.Contains(text, "</"+name+suffix+">") })
}

// separateTags puts each tag on a line of its own, except one that is quoted in backticks.
func separateTags(text, suffix string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		rest := 0
		for _, at := range anyTag().FindAllStringIndex(line, -1) {
			found, _ := readTag(line[at[0]:at[1]])
			quoted := strings.HasSuffix(line[:at[0]], "`") && strings.HasPrefix(line[at[1]:], "`")
			if found.suffix != suffix || quoted {
				continue
			}
			if before := line[rest:at[0]]; strings.TrimSpace(before) != "" {
				out.WriteString(before + "\n")
			}
			out.WriteString(line[at[0]:at[1]] + "\n")
			rest = at[1]
		}
		if rest == 0 || strings.TrimSpace(line[rest:]) != "" {
			out.WriteString(line[rest:])
		}
	}
	return out.String()
}

// unwrapBlock drops what a model put around a block's text, though it was told that the text is literal.
func (s Scope) unwrapBlock(block Block, earlier []Block) Block {
	_, oldIsWrapped := cutWrapper(block.Old)
	_, newIsWrapped := cutWrapper(block.New)
	if !oldIsWrapped && !newIsWrapped {
		return block
	}
	file, _ := s.file(block.Path)
	if block.Op == Write {
		block.New = unwrap(block.New, block.Path, file.Content)
		return block
	}
	if oldIsWrapped && strings.Contains(textAfter(earlier, block.Path, file.Content), block.Old) {
		return block
	}
	if oldIsWrapped {
		block.Old = unwrapPart(block.Old)
		block.New = unwrapPart(block.New)
	} else if !IsDocument(block.Path, file.Content) && isFence(firstLine(block.New)) && !hasFence(file.Content) {
		block.New = unwrapPart(block.New)
	}
	return block
}

// textAfter is what the file called name holds once blocks are applied, as far as their anchors are exact.
func textAfter(blocks []Block, name, content string) string {
	for _, block := range blocks {
		switch {
		case block.Path != name:
		case block.Op == Write:
			content = block.New
		case block.Op == Edit:
			content = strings.Replace(content, block.Old, block.New, 1)
		}
	}
	return content
}

func unwrapPart(text string) string {
	if inside, ok := cutWrapper(text); ok {
		return strings.TrimSuffix(inside, "\n")
	}
	return text
}

// unwrap drops the wrappers around all of a file that held old, unless they may be part of it.
func unwrap(content, name, old string) string {
	for {
		inside, ok := cutWrapper(content)
		if !ok || mayOpenWith(name, old, firstLine(content)) {
			return content
		}
		content = inside
	}
}

// mayOpenWith tells whether a wrapper's first line could be the file's own.
func mayOpenWith(name, old, line string) bool {
	if isFence(line) {
		return IsDocument(name, old) || isFence(firstLine(old))
	}
	word, _, _ := strings.Cut(strings.TrimSuffix(line, ">"), " ")
	if old == "" {
		return strings.HasSuffix(name, ".xml") && !strings.HasPrefix(line, "<![CDATA[")
	}
	return strings.HasPrefix(firstLine(old), word)
}

// cutWrapper gives what a code fence, CDATA, or <content> or <file> tags around all of text hold.
func cutWrapper(text string) (inside string, ok bool) {
	trimmed := strings.TrimSpace(text)
	first := firstLine(trimmed)
	if isFence(first) {
		cut, ok := cutFence(text)
		return cut.inside, ok && cut.words() == ""
	}
	open, end := "<content>", "</content>"
	if name, _, hasPath := strings.Cut(first, " path="); hasPath && strings.TrimRight(name, "_0123456789") == "<file" {
		open, end = first, "</"+name[1:]+">"
	} else if strings.HasPrefix(first, "<![CDATA[") {
		open, end = "<![CDATA[", "]]>"
	}
	inside, opens := strings.CutPrefix(trimmed, open)
	inside, ends := strings.CutSuffix(inside, end)
	if !opens || !ends {
		return "", false
	}
	return withNewline(betweenTags(inside)), true
}

// betweenTags drops the line breaks that set a value apart from its tags, and the closing tag's indent.
func betweenTags(value string) string {
	value = strings.TrimPrefix(strings.TrimPrefix(value, "\r"), "\n")
	if rest, ok := strings.CutSuffix(strings.TrimRight(value, " \t"), "\n"); ok {
		return strings.TrimSuffix(rest, "\r")
	}
	return value
}

func withNewline(text string) string {
	if text == "" {
		return ""
	}
	return text + "\n"
}
