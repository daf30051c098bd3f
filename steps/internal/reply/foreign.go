package reply

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

// readForeign reads the edit formats that models learned for other tools. With
// no blocks, Text is text itself if it holds no such edit.
func (s Scope) readForeign(text string) (Reply, error) {
	rest := strings.ReplaceAll(text, "\r\n", "\n")
	var all Reply
	for _, read := range []func(string) (Reply, error){s.readCalls, s.readSearchReplace, s.readPatch} {
		found, err := read(rest)
		if err != nil {
			return Reply{}, err
		}
		if len(found.Blocks) > 0 {
			rest = found.Text
			all.Doubt = found.Doubt
			all.Blocks = append(all.Blocks, found.Blocks...)
		}
	}
	if len(all.Blocks) == 0 {
		return Reply{Text: text}, nil
	}
	all.Text = rest
	all.Blocks = slices.DeleteFunc(all.Blocks, s.isMade)
	if len(all.Blocks) == 0 {
		return Reply{Text: rest}, nil
	}
	if len(all.Blocks) == 1 && s.isAsItWas(all.Blocks[0]) { // other formats lose a blank line at the end
		return Reply{Text: rest, Doubt: "the reply writes " + all.Blocks[0].Path + " as it already is"}, s.checkNoCall(rest)
	}
	return all, s.checkNoCall(rest)
}

func (s Scope) isAsItWas(block Block) bool {
	file, _ := s.file(block.Path)
	return block.Op == Write && block.New != "" && block.New == file.Content
}

// isMade tells whether an edit only reports what the model's tools did.
func (s Scope) isMade(block Block) bool {
	file, _ := s.file(block.Path)
	return file.Changed && block.Op != Delete && strings.Contains(file.Content, strings.TrimSuffix(block.New, "\n"))
}

// The markers of a SEARCH/REPLACE edit, as aider, Cline and Roo Code spell them.
var (
	searchMark  = lazy.Regexp(`^(<{5,9}|-{5,9}) ?(SEARCH|ORIGINAL)>?$`)
	dividerMark = lazy.Regexp(`^={5,9}$`)
	replaceMark = lazy.Regexp(`^(>{5,9}|\+{5,9}) ?(REPLACE|UPDATED)>?$`)
	startLine   = lazy.Regexp(`^(:(start|end)_line: ?\d+\n)+-{5,9}\n`)
)

func isMark(mark func() *regexp.Regexp) func(string) bool {
	return func(line string) bool { return mark().MatchString(strings.TrimSpace(line)) }
}

// readSearchReplace takes each edit's path from the last line above it that gives one.
func (s Scope) readSearchReplace(text string) (Reply, error) {
	if !strings.Contains(text, "SEARCH") && !strings.Contains(text, "ORIGINAL") {
		return Reply{}, nil
	}
	var found Reply
	var words prose
	name, aimed := "", false
	for lines := slices.Collect(strings.Lines(text)); len(lines) > 0; {
		if !isMark(searchMark)(lines[0]) {
			name = s.pathAbove(lines[0], name)
			words.add(lines[0])
			lines = lines[1:]
			continue
		}
		block, length, err := cutSearchReplace(lines)
		switch {
		case s.quotes(strings.Join(lines[:max(length, 1)], "")):
			return Reply{}, nil
		case err != nil:
			return Reply{}, err
		}
		block.Path = s.pathFor(name, block.Old)
		aimed = aimed || name == "" || block.Op == Write || s.meansFile(name)
		found.Blocks = append(found.Blocks, block)
		words.skipBlock()
		lines = lines[length:]
	}
	if !aimed {
		return Reply{}, nil
	}
	found.Text = words.String()
	return found, s.checkTargets(found.Blocks)
}

// pathAbove gives the path that a line names, or else the earlier one.
func (s Scope) pathAbove(line, earlier string) string {
	words := nameWords(line)
	if file, ok := s.namedIn(line); ok {
		return file.Path
	}
	if len(words) == 1 && !isFence(line) && path.Ext(words[0]) != "" {
		return words[0]
	}
	return earlier
}

// pathFor is name, or without one the only file that the edit could be for.
func (s Scope) pathFor(name, anchor string) string {
	files := s.Files()
	if len(files) > 1 {
		files = slices.DeleteFunc(slices.Clone(files), func(file File) bool { return !strings.Contains(file.Content, anchor) })
	}
	if name == "" && len(files) == 1 {
		return files[0].Path
	}
	return name
}

// checkTargets refuses an edit that names no file, or that would replace a file by having nothing to search for.
func (s Scope) checkTargets(blocks []Block) error {
	for _, block := range blocks {
		if block.Path == "" {
			return errors.New("an edit doesn't say which file it is for")
		}
		if file, _ := s.file(block.Path); block.Op == Write && file.Content != "" {
			return fmt.Errorf("an edit of %s quotes no text to replace", block.Path)
		}
	}
	return nil
}

// cutSearchReplace reads the edit that opens lines, and counts its lines.
func cutSearchReplace(lines []string) (block Block, length int, err error) {
	end := slices.IndexFunc(lines, isMark(replaceMark))
	if end < 0 || slices.ContainsFunc(lines[1:max(end, 1)], isMark(searchMark)) {
		return Block{}, 0, errors.New("a SEARCH marker has no REPLACE marker")
	}
	body := lines[1:end]
	divider := slices.IndexFunc(body, isMark(dividerMark))
	if divider < 0 || slices.ContainsFunc(body[divider+1:], isMark(dividerMark)) {
		return Block{}, end + 1, errors.New("a SEARCH/REPLACE edit doesn't have exactly one line of =======")
	}
	anchor := startLine().ReplaceAllString(strings.Join(body[:divider], ""), "")
	replacement := strings.Join(body[divider+1:], "")
	if anchor == "" {
		return Block{Op: Write, New: replacement}, end + 1, nil
	}
	return Block{Op: Edit, Old: strings.TrimSuffix(anchor, "\n"), New: strings.TrimSuffix(replacement, "\n")}, end + 1, nil
}
