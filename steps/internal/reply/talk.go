package reply

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
)

// How a model opens when it declines, and when it presents a file. In a
// document, where any sentence may be content, only these tell its talk apart.
var (
	refusals = []string{
		"i can't ", "i cannot ", "i can not ", "i won't ", "i will not ", "i'm sorry", "i am sorry", "sorry,", "i apologize", "i apologise",
		"i'm unable ", "i am unable ", "i'm not able ", "i am not able ", "i'm afraid ", "unfortunately, i", "as an ai",
		"no changes are ", "no changes needed", "no change is ",
	}
	leadIns = []string{"here is ", "here's ", "sure", "certainly", "of course", "below is ", "i have ", "i've "}
)

// isDocument tells whether a file, which holds old, may be prose.
func isDocument(name, old string) bool {
	base := strings.ToLower(path.Base(name))
	isCode := strings.HasSuffix(base, "file") || strings.HasPrefix(base, "requirements") && path.Ext(base) == ".txt" || // Makefile, Dockerfile
		slices.Contains([]string{"cmakelists.txt", "build", "workspace", "codeowners"}, base) || strings.HasPrefix(old, "#!")
	return !isCode && (name == "" || slices.Contains(
		[]string{"", ".md", ".markdown", ".mdx", ".mdc", ".qmd", ".rmd", ".txt", ".text", ".rst", ".adoc", ".org", ".tex", ".prompt"}, path.Ext(base)))
}

func opensWith(line string, phrases []string) bool {
	line = strings.ToLower(strings.ReplaceAll(line, "’", "'"))
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.HasPrefix(line, phrase) })
}

// isProse tells a sentence from a line of code or data.
func isProse(line string) bool {
	words := strings.Fields(line)
	if len(words) < 3 || strings.ContainsAny(line, "={};|") || !strings.ContainsAny(line[len(line)-1:], ".?!:") {
		return false
	}
	first := []rune(words[0])
	return unicode.IsUpper(first[0]) && (len(first) == 1 || !unicode.IsUpper(first[1])) && !strings.ContainsAny(words[0], ":(_")
}

// isStray tells whether the line at one end of text is a model's talk, given the line that stood there in old.
func isStray(name, text, old string, end func(string) string) bool {
	return !isDocument(name, old) && isProse(end(text)) && !isProse(end(old))
}

// hasLeadIn tells whether text opens with words to the user, such as "Here is the new file:".
func hasLeadIn(name, text, old string) bool {
	line, was := firstLine(text), firstLine(old)
	usual := opensWith(line, leadIns) && strings.HasSuffix(line, ":") && !opensWith(was, leadIns)
	return (usual || isStray(name, text, old, firstLine)) && !sharesLine(old, line)
}

// isOnlyTalk recognises a refusal, a question or a "nothing to do" that holds no file.
func isOnlyTalk(name, text, old string) bool {
	line, was := firstLine(text), firstLine(old)
	declines := opensWith(line, refusals) && !opensWith(was, refusals)
	return !sharesLine(old, text) && (declines || isStray(name, text, old, firstLine) && !hasFence(text) && !strings.HasSuffix(line, ":"))
}

// CheckBare finds what is no part of a file in the content that was taken from
// text, a reply without blocks. The error is worded for the model.
func CheckBare(name, text, content, old string) error {
	const advice = "give the file's content alone, or put all of it in one code fence"
	first, last := firstLine(content), lastLine(content)
	_, wasFenced := whole(text, old)
	switch {
	case opensAsPatch(content) && !isDiff(old) && path.Ext(name) != ".patch" && path.Ext(name) != ".diff":
		return fmt.Errorf("a patch would be saved as %s; %s", name, advice)
	case !wasFenced && hasLeadIn(name, content, old):
		return fmt.Errorf("%q would be saved as the first line of %s; %s", first, name, advice)
	case !wasFenced && isStray(name, content, old, lastLine) && !sharesLine(old, last):
		return fmt.Errorf("%q would be saved as the last line of %s; %s", last, name, advice)
	case !isDocument(name, old) && !hasFence(old) && (isFence(first) || joinsTwoFences(content)):
		return fmt.Errorf("a code fence would be saved in %s; %s", name, advice)
	}
	return nil
}

// joinsTwoFences recognises the talk between a file's fence and that of an
// example after it, which together pass for one fence with another inside.
func joinsTwoFences(content string) bool {
	lines := contentLines(content)
	closes := slices.IndexFunc(lines, isFence)
	if closes < 0 || strings.Trim(lines[closes], "`~") != "" {
		return false
	}
	between := lines[closes+1:]
	opens := slices.IndexFunc(between, isFence)
	return opens > 0 && (strings.HasSuffix(between[opens-1], ":") || isProse(between[opens-1]))
}

// CheckBlock finds a code fence around all that a block writes, which would be
// taken literally. A new document may be just that.
func CheckBlock(name, content string, old func() string) error {
	if !isFence(firstLine(content)) {
		return nil
	}
	if cut, ok := cutFence(content); !ok || cut.words() != "" {
		return nil
	}
	if was := firstLine(old()); isFence(was) || was == "" && isDocument(name, "") {
		return nil
	}
	return errors.New("the code fence inside the block would be saved in " + name + "; leave it out")
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}
