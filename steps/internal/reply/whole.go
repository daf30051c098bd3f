package reply

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

// fewLines is the size up to which a file is compared by words: one changed
// line would be too large a share of it.
const fewLines = 5

const half = 0.5

// The doubts about code that a reply gives without saying what to do with it.
const (
	hasWords    = "it was taken from a reply that also has words, so it may be only an example, or hold some of those words"
	keepsLittle = "it was taken from a reply that keeps little of the file"
	isUnnamed   = "it was taken from a reply that doesn't say which file it is for"
	isExcerpt   = "it was placed from a code sample in the reply, which may be only an example"
)

// infer reads a reply that has no edit in any format, but may hold a file, or part of one.
func (s Scope) infer(raw string) (Reply, error) {
	text := strings.ReplaceAll(raw, "\r\n", "\n")
	// A file that opens with <think> keeps it, unless the reply has a thought before that.
	if rest := StripThink(text); s.Target == nil || !thinks(s.Target.Content) || thinks(rest) {
		text = rest
	}
	if s.Target == nil {
		return s.readExcerpts(text)
	}
	v, isFile := s.asVersion(text, *s.Target)
	if !isFile {
		v, isFile = s.underHeading(text, *s.Target)
	}
	switch {
	case !isFile:
		return s.readExcerpts(text)
	case isBlank(v.content):
		return Reply{}, ErrEmpty
	}
	block := Block{Op: Write, Path: s.Target.Path, New: v.content}
	return Reply{Blocks: []Block{block}, Remark: v.remark, Doubt: v.doubt, Inferred: true}, nil
}

// underHeading finds a bare file below a line that presents it. Between
// the tags that it had in the prompt, the text needn't be like the old one.
func (s Scope) underHeading(text string, file File) (version, bool) {
	head, rest, _ := strings.Cut(trimBlankLines(text), "\n")
	rest = trimBlankLines(rest)
	if inside, ok := cutWrapper(text); ok && strings.Contains(head, `path="`+file.Path+`"`) {
		return version{content: inside, doubt: keepsLittle}, true
	}
	if !introduces(head, file) || isFence(firstLine(rest)) {
		return version{}, false
	}
	v, isFile := s.asVersion(rest, file)
	v.doubt = hasWords
	return v, isFile
}

// version is a reply, or its code fence, taken as a file's whole content.
type version struct {
	content string
	remark  string // the words around the fence
	doubt   string
}

// asVersion takes text as the new version of file if it keeps much of it, rewrites it, or was asked to be one.
func (s Scope) asVersion(text string, file File) (version, bool) {
	old := file.Content
	if !isFence(firstLine(text)) {
		text = unwrap(text, file.Path, old)
	}
	v, wasFenced := s.fencedVersion(text, file)
	if !wasFenced {
		if isOnlyTalk(file.Path, text, old) {
			return version{}, false
		}
		v = bareVersion(text, file)
	}
	switch {
	case s.Whole:
		return v, true
	case isBlank(v.content):
		return version{}, false
	case isBlank(old) && wasFenced:
		return v, true
	case isBlank(old): // nothing to compare, so only its form tells a file from an answer
		v.doubt = isUnnamed
		return v, looksLikeFile(text)
	case !wasFenced && isAnswer(text, old):
		return version{}, false
	case share(old, v.content) >= half || keepsWords(v.content, old):
		return v, true
	}
	isAlone := wasFenced && v.remark == "" || !wasFenced && isOnlyFile(text, file)
	if !isAlone || !keepsOwnLines(v.content, old) {
		v.doubt = keepsLittle
	}
	if isAlone {
		return v, s.isLoneVersion(v.content, old)
	}
	return v, isRewrite(v.content, old)
}

// keepsOwnLines tells a rewrite from another file about the same things, such as its tests.
// Those share imports, a licence, and many times a line like "end".
func keepsOwnLines(text, old string) bool {
	lines := slices.DeleteFunc(withoutImports(wordLines(old)), func(line string) bool { return hasAnyPrefix(line, "/", "* ", "# ") })
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	shared := kept(lines, wordLines(text))
	return shared > 3 && shared*6 >= len(lines) && len(text)*2 > len(old)
}

// keepsWords recognises a file whose lines differ mostly in their layout and punctuation, as after a formatter.
func keepsWords(text, old string) bool {
	before, after := identifiers(old), identifiers(text)
	shared := kept(before, after)
	return shared > 0 && shared*3 >= len(before)*2 && shared*2 >= len(after)
}

// isRewrite tells a file among words, changed in most of its lines, from an excerpt or an example.
// It is of some size, and opens as the old one did or has most of its words.
func isRewrite(text, old string) bool {
	lines := len(contentLines(text))
	before := identifiers(old)
	hasSize := lines > 2 && lines*3 >= len(contentLines(old))
	return hasSize && (opensAs(text, old) || kept(before, identifiers(text))*2 > len(before))
}

// isLoneVersion is for code that is all of a reply. No words offer it as an example,
// so it is the file if it has anything to do with it, and is no excerpt.
func (s Scope) isLoneVersion(code, old string) bool {
	lines := len(contentLines(code))
	oldLines := len(contentLines(old))
	switch {
	case lines == 1 && oldLines > fewLines: // a name, a command or a quotation
		return false
	case isRewrite(code, old), opensAs(code, old) && lines > 2:
		return true
	case isQuote(code, old): // it may be all that is to stay
		reachesEnd := firstLine(code) == firstLine(old) || strings.HasSuffix(strings.TrimSpace(old), strings.TrimSpace(code))
		isLarge := lines > fewLines && lines*10 >= oldLines
		return reachesEnd && lines > 1 || isLarge
	case s.isGapNote(firstLine(code)), liesWithin(code, old):
		return false
	}
	return sharesLine(old, code) || isWrittenLike(code, old) || resembles(code, old)
}

// lineOpening is a line's first word or mark, after a space if it is indented.
var lineOpening = lazy.Regexp(`(?m)^(?:([ \t])[ \t]*)?(\w+|\S)`)

// isWrittenLike tells code in old's language from other text: half of its lines open as some line of old does.
func isWrittenLike(code, old string) bool {
	known := map[string]bool{}
	for _, opening := range lineOpening().FindAllStringSubmatch(old, -1) {
		known[opening[1]+opening[2]] = true
	}
	openings := lineOpening().FindAllStringSubmatch(code, -1)
	alike := 0
	for _, opening := range openings {
		if known[opening[1]+opening[2]] {
			alike++
		}
	}
	return alike*2 >= len(openings)
}

// sharesNames tells whether old has a fifth of the different words in code.
func sharesNames(code, old string) bool {
	names := slices.Compact(slices.Sorted(slices.Values(identifiers(code))))
	shared := kept(names, identifiers(old))
	return shared > 0 && shared*5 >= len(names)
}

func bareVersion(text string, file File) version {
	// Servers leave blank lines where they took out the reasoning. A single one may be part of a new start.
	rest := trimBlankLines(text)
	isNewStart := len(rest) == len(text)-1 && firstLine(rest) != firstLine(file.Content)
	if trimBlankLines(file.Content) == file.Content && !isNewStart {
		text = rest
	}
	text = withNewline(strings.TrimSuffix(text, "\n"))
	if hasTalk(file, text) {
		return version{content: text, doubt: hasWords}
	}
	return version{content: text}
}

// fencedVersion finds the code fence that is around the file, and not part of it.
func (s Scope) fencedVersion(text string, file File) (version, bool) {
	old := file.Content
	cut, ok := cutFenceAround(text, file)
	parts, outside := splitFences(text)
	between := lastLine(outside)
	inComments := ok && cut.words() == "" && between != "" && !isProse(between) && !strings.HasSuffix(between, ":")
	isPlainCode := !IsDocument(file.Path, old) && !hasFence(old)
	isSeveral := len(parts) > 1 && !inComments
	isLeftOpen := !ok && len(parts) > 0
	if isPlainCode && (isSeveral || isLeftOpen) {
		part := slices.MaxFunc(parts, func(a, b fencedPart) int { return likeness(old, a.inside) - likeness(old, b.inside) })
		isFile := (s.Whole && isFence(firstLine(text)) || !isQuote(part.inside, old)) && !sharesLine(old, outside)
		return version{content: part.inside, remark: outside, doubt: hasWords}, isFile && (s.Whole || old != "")
	}
	if !ok || !s.encloses(cut, text, file) {
		return version{}, false
	}
	v := version{content: cut.inside, remark: cut.words()}
	if !isFence(firstLine(cut.inside)) {
		v.content = unwrap(cut.inside, file.Path, old)
	}
	if named, _ := s.file(strings.Trim(v.remark, decoration)); named.Path == file.Path {
		v.remark = ""
	}
	if v.remark != "" || inComments && isPlainCode || joinsTwoFences(cut.inside, old) {
		v.doubt = hasWords
	}
	return v, true
}

// cutFenceAround is cutFence, but lets the fences inside be unpaired where that is the file's own flaw.
func cutFenceAround(text string, file File) (fenced, bool) {
	if cut, ok := cutFence(text); ok {
		return cut, true
	}
	old := file.Content
	cut, ok := cutOuterFence(text)
	mayHaveFences := IsDocument(file.Path, old) || hasFence(old)
	wrapsFile := cut.words() == "" && opensAs(cut.inside, old) && !isFence(lastLine(old))
	return cut, ok && (leavesFenceOpen(contentLines(old)) || mayHaveFences && wrapsFile)
}

// likeness ranks a text by the lines of old that it keeps. A mere quotation comes just above one that keeps none.
func likeness(old, text string) int {
	n := 2 * kept(contentLines(old), contentLines(text))
	if n > 0 && isQuote(text, old) {
		return 1
	}
	return n
}

// joinsTwoFences recognises the words between a file's fence and that of an
// example after it, which together pass for one fence with another inside.
func joinsTwoFences(content, old string) bool {
	lines := contentLines(content)
	var fences []int
	for i, line := range lines {
		if isFence(line) {
			fences = append(fences, i)
		}
	}
	if len(fences) < 2 {
		return false
	}
	closes, opens := fences[len(fences)-2], fences[len(fences)-1]
	return strings.Trim(lines[closes], "`~") == "" && isProse(lines[opens-1]) && !sharesLine(old, lines[opens-1])
}

// encloses tells a fence around the file from one that is part of it, or that is an example.
func (s Scope) encloses(cut fenced, text string, file File) bool {
	old := file.Content
	switch {
	case cut.words() == "":
		return !isFence(firstLine(old)) || isFence(firstLine(cut.inside))
	case sharesLine(old, cut.words()), isFence(firstLine(old)) && !isFence(firstLine(cut.inside)):
		return false
	case IsDocument(file.Path, old) && rewords(firstLine(text), firstLine(old)): // the words are the document's own start
		return false
	case strings.TrimSpace(old) == "" || s.Whole && share(old, cut.inside) < half:
		// A document with one example in it looks just the same, but for the line that presents the fence.
		if IsDocument(file.Path, old) {
			return len(contentLines(cut.before)) == 1 && isLeadIn(firstLine(cut.before))
		}
		first, _ := utf8.DecodeRuneInString(strings.TrimLeft(cut.words(), "*`# "))
		return unicode.IsLetter(first) // and not the opening of a comment or a string
	}
	return !isQuote(cut.inside, old) && (!hasFence(old) || share(old, cut.inside) >= share(old, text))
}

// isAnswer recognises words that hold much of a file only by quoting it.
func isAnswer(text, old string) bool {
	parts, outside := splitFences(text)
	if len(parts) == 0 || hasFence(old) {
		return isProse(firstLine(text)) && !isProse(firstLine(old)) && !sharesLine(old, text)
	}
	// A file with fences of its own has the old lines outside them.
	lines := wordLines(old)
	return kept(lines, wordLines(outside))*2 <= kept(lines, wordLines(text)) && !opensAs(text, old)
}

// opensAs tells whether the first line of text is old's, perhaps reworded.
func opensAs(text, old string) bool {
	line, was := firstLine(text), firstLine(old)
	return line == was || rewords(line, was) && !isProse(line)
}

// rewords tells whether line has most words of was and not many more, or goes on from the same title.
func rewords(line, was string) bool {
	words, oldWords := identifiers(line), identifiers(was)
	shared := kept(oldWords, words)
	return shared*2 > len(oldWords) && shared*3 >= len(words) || strings.HasPrefix(was, "# ") && strings.HasPrefix(line, was+":")
}

// isOnlyFile tells a bare reply that is only a file from one that is, or has, words to the user.
func isOnlyFile(text string, file File) bool {
	switch {
	case opensAs(text, file.Content):
		return true
	case opensWithWords(text):
		return false
	case IsDocument(file.Path, file.Content): // any text could be one
		return sharesLine(file.Content, text)
	}
	return !hasFence(text)
}

// looksLikeFile is true of a reply that is one code fence, or several lines of which none at an end is a sentence.
func looksLikeFile(text string) bool {
	if cut, ok := cutFence(text); ok && cut.words() == "" {
		return true
	}
	first := firstLine(text)
	if isProse(first) || hasFence(text) && !strings.HasPrefix(first, "# ") {
		return false
	}
	return len(contentLines(text)) > 1 && (strings.HasPrefix(first, "# ") || !slices.ContainsFunc(contentLines(text), isProse))
}
