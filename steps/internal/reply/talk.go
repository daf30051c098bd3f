package reply

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

// refusals are how a model opens when it declines. In a document of a few
// lines, where any sentence may be the new content, only wording tells them apart.
var refusals = []string{
	"i can't ", "i cannot ", "i can not ", "i won't ", "i will not ", "i'm sorry", "i am sorry", "sorry,", "i apologize", "i apologise",
	"i'm unable ", "i am unable ", "i'm not able ", "i am not able ", "i'm afraid ", "unfortunately, i", "as an ai",
	"no changes are ", "no changes needed", "no change is ",
}

// IsDocument tells whether a file, which holds old, may be prose.
func IsDocument(name, old string) bool {
	base := strings.ToLower(path.Base(name))
	isCode := strings.HasSuffix(base, "file") || // Makefile, Dockerfile
		strings.HasPrefix(base, "requirements") && path.Ext(base) == ".txt" ||
		slices.Contains([]string{"cmakelists.txt", "build", "workspace", "codeowners"}, base) ||
		strings.HasPrefix(old, "#!")
	documents := []string{"", ".md", ".markdown", ".mdx", ".mdc", ".qmd", ".rmd", ".txt", ".text", ".rst", ".rdoc", ".adoc", ".org", ".tex", ".prompt"}
	return !isCode && slices.Contains(documents, path.Ext(base))
}

func declines(line string) bool {
	return hasAnyPrefix(strings.ToLower(strings.ReplaceAll(line, "’", "'")), refusals...)
}

// isProse tells a sentence from a line of code or data, by its form and in any language.
func isProse(line string) bool {
	words := strings.Fields(strings.Trim(line, "*"))
	if len(words) == 0 || strings.ContainsAny(inlineCode().ReplaceAllString(line, ""), "{};|") {
		return false
	}
	if strings.Contains(strings.Join(words[:min(2, len(words))], ""), "=") { // an assignment
		return false
	}
	first := []rune(words[0])
	last, _ := utf8.DecodeLastRuneInString(words[len(words)-1])
	if strings.ContainsRune("。：！？", last) {
		return unicode.IsLetter(first[0])
	}
	capitalised := unicode.IsUpper(first[0]) && (len(first) == 1 || !unicode.IsUpper(first[1]))
	return capitalised && strings.ContainsRune(".?!:", last) && !strings.ContainsAny(words[0], ":(_")
}

func isLeadIn(line string) bool {
	line = strings.TrimRight(line, "*")
	return isProse(line) && (strings.HasSuffix(line, ":") || strings.HasSuffix(line, "："))
}

// introduces tells whether a line is the file's name, or a sentence that presents what follows.
func introduces(line string, file File) bool {
	line = strings.TrimSpace(line)
	return strings.Trim(line, decoration) == file.Path || isLeadIn(line) && !isLeadIn(firstLine(file.Content))
}

// isOnlyTalk recognises a refusal, a question or a "nothing to do" that holds no file.
func isOnlyTalk(name, text, old string) bool {
	line, was := firstLine(text), firstLine(old)
	proseForCode := !IsDocument(name, old) && isProse(line) && !isProse(was) && !isLeadIn(line) && !hasFence(text)
	return !sharesLine(old, text) && (proseForCode || declines(line) && !declines(was))
}

// hasTalk tells whether a bare reply may have words to the user above or below the file.
func hasTalk(file File, text string) bool {
	lines, old := contentLines(text), contentLines(file.Content)
	if len(lines) == 0 {
		return false
	}
	isNew := func(line string) bool { return !slices.Contains(old, line) }
	first, last := lines[0], lines[len(lines)-1]
	wasFirst, wasLast := firstLine(file.Content), lastLine(file.Content)
	gainsFence := isFence(first) && wasFirst != "" && !isFence(wasFirst) && sharesLine(file.Content, text)
	if isNew(first) && introduces(first, file) || gainsFence {
		return true
	}
	// What follows the file's old last line, if the reply keeps that.
	end := lastIndex(lines, wasLast) + 1
	tail := lines[end:]
	if !IsDocument(file.Path, file.Content) {
		return isNew(first) && isProse(first) && !isProse(wasFirst) ||
			isNew(last) && isProse(last) && !isProse(wasLast) ||
			end > 0 && len(tail) > 0 && isNew(tail[0]) && isLeadIn(tail[0])
	}
	// In a document a sentence may be the change itself. It is in doubt above the old
	// first line, and below the old last line if something else has changed too.
	above := isNew(first) && isProse(first) && slices.Contains(lines, wasFirst)
	below := end > 0 && len(tail) > 0 && isProse(tail[0]) && !slices.Equal(lines[:end], old)
	return above || below
}

func lastIndex(lines []string, line string) int {
	for i, other := range slices.Backward(lines) {
		if other == line {
			return i
		}
	}
	return -1
}

var (
	// runningText is how a list's item starts, or a line of a paragraph, which needn't be a whole sentence.
	runningText = lazy.Regexp(`^(?:[-*>]|\d+\.) |^(?:\S+ ){0,2}(?:[\pL']+[,.:]? ){3}\S`)
	loneName    = lazy.Regexp("^`?[\\w./]+(\\(\\))?`?$")
)

// opensWithWords tells whether text starts as no source file does: with an indent, a lone name, or words that are no comment.
func opensWithWords(text string) bool {
	const looked = 3
	head := strings.SplitN(trimBlankLines(text), "\n", looked+1)
	first := head[0]
	switch {
	case indentOf(first) != "", isProse(first), loneName().MatchString(first):
		return true
	case opensComment(first):
		return false
	}
	return slices.ContainsFunc(head[:min(looked, len(head))], func(line string) bool {
		isCode := importLine().MatchString(line) || strings.ContainsAny(line, "={;") || opensComment(line)
		return runningText().MatchString(line) && !isCode
	})
}

func opensComment(line string) bool { return hasAnyPrefix(line, "#", "/", "<", "--", ";", "%", `"""`) }
