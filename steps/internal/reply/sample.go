package reply

import (
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

// fileLabel is a line that is only a file's name, or that ends with one in backticks or bold.
var fileLabel = lazy.Regexp("(?:^[#* ]*(?:[A-Za-z]+: *)?|[`*])([\\w./-]*\\w\\.[A-Za-z]{1,5})[`*:：]*$")

// doubtAboutSamples finds code in an answer that has no place in a file, yet may be meant
// as a change. An example looks the same, so such a reply goes back once and is never staged.
func (s Scope) doubtAboutSamples(text string) string {
	if s.toolsChangedFiles() {
		return ""
	}
	parts, outside := splitFences(text)
	for _, part := range parts {
		label := fileLabel().FindStringSubmatch(part.label)
		if label != nil && !s.meansFile(label[1]) && len(contentLines(part.inside)) > 1 && !s.quotes(firstLine(part.inside)) {
			return "the reply shows code for " + label[1] + ", but only a block creates a file"
		}
	}
	for _, file := range s.Files() {
		if holdsCodeFor(file, text, parts, outside) {
			return "the reply's code may be meant for " + file.Path + ", but makes no change"
		}
	}
	return ""
}

// holdsCodeFor takes a reply's text, and its parts inside and outside fences.
func holdsCodeFor(file File, text string, parts []fencedPart, outside string) bool {
	old := file.Content
	standsUnderName := len(parts) == 1 && strings.Trim(outside, decoration) == file.Path && parts[0].inside != old
	hasLinesOutside := sharesLine(old, outside) && !isQuote(text, old)
	if standsUnderName || hasLinesOutside || quotesHalf(parts, old) || followsOldVersion(parts, old) {
		return true
	}
	// An excerpt's own fences cut it into pieces, each of which may be a mere quotation.
	if cut, ok := cutOuterFence(text); ok && (hasFence(old) || IsDocument(file.Path, old)) {
		parts = append(parts, fencedPart{inside: cut.inside})
	}
	return slices.ContainsFunc(parts, func(part fencedPart) bool { return resembles(part.inside, old) })
}

// quotesHalf tells whether parts quote half of old or more, but not all. That may be all that is to stay.
func quotesHalf(parts []fencedPart, old string) bool {
	all := len(contentLines(old))
	quoted := 0
	for _, part := range parts {
		lines := contentLines(part.inside)
		if len(lines) < all && isQuote(part.inside, old) && !slices.ContainsFunc(lines, isGap) {
			quoted += len(lines)
		}
	}
	return quoted*2 >= all && quoted < all
}

// followsOldVersion recognises "before" and "after": all of old, and then other code.
func followsOldVersion(parts []fencedPart, old string) bool {
	return len(parts) == 2 && slices.Equal(contentLines(parts[0].inside), contentLines(old)) && parts[1].inside != parts[0].inside
}

// importLine is what an example has in common with any file that uses the same libraries.
var importLine = lazy.Regexp(`^(import|from|use|using|require|#include)\b|\brequire\(`)

func withoutImports(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), importLine().MatchString)
}

// resembles tells whether code changes some of old, or is long enough to take its place.
func resembles(code, old string) bool {
	if isQuote(code, old) {
		return false
	}
	lines, all := wordLines(code), wordLines(old)
	isAsLong := len(lines) >= len(all) || len(lines) > 2*fewLines && len(lines)*3 >= len(all)
	isShortExample := importLine().MatchString(firstLine(code)) && len(lines) < fewLines
	if opensAs(code, old) && !isShortExample || isAsLong && sharesNames(code, old) {
		return true
	}
	own := withoutImports(lines)
	// Shared imports count if they are all that there is, or lead up to one of the file's definitions.
	shared := kept(lines, all)
	fitsImports := len(lines) > 1 && shared > 0 && (shared == len(lines) || len(own) > 0 && redefines(own[0], old))
	return kept(own, all) > 0 || len(match(own, all)) > 0 || fitsImports || startsInside(code, old)
}

// redefines tells whether line opens as a definition in old does, such as "int main(".
func redefines(line, old string) bool {
	head, _, ok := strings.Cut(line, "(")
	return ok && strings.Contains(head, " ") && !strings.Contains(head, "=") && strings.Contains(old, "\n"+head+"(")
}

// startsInside tells whether code opens with a line of old that closes something or rules it off, as no example does.
func startsInside(code, old string) bool {
	line := firstLine(code)
	return line != "" && strings.Trim(line, "})];,*/-=") == "" && slices.Contains(contentLines(old), line)
}

// isGap is true of the dots with which a quotation skips lines.
func isGap(line string) bool {
	return !strings.ContainsFunc(line, isWordRune) && (strings.Contains(line, "...") || strings.Contains(line, "…"))
}
