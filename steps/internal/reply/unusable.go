package reply

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

var (
	// editPair is an old and a new text under the usual names, as tags or as JSON's keys. It captures how the old one starts.
	editPair = lazy.Regexp(`(?is)[<"](?:search|find|old|original)(?:_\w+)?(?:>|" ?: ?")\s*([^\n"\\<]*).*[<"](?:replace|replacement|new|updated)(?:_\w+)?(?:>|" ?:)`)
	// otherDiff opens a hunk in diff's normal or context format.
	otherDiff = lazy.Regexp(`(?m)^\d+(,\d+)?[acd]\d+(,\d+)?\r?\n[<>].*|^\*{15}.*\n\*{3} \d+(,\d+)? \*{4}`)
	// changingCommand captures the words among which a shell command names the file that it changes.
	changingCommand = lazy.Regexp(`\b(?:sed|perl) (?:.* )?-(?:[a-zA-Z]*i|-in-place)(.*)|\b(?:cat|echo|printf)\b.*> *(\S+)|\btee (.*)|^(?:\$ )?(?:git )?(?:rm|mv) (.*)`)
)

// checkNoOtherEdit refuses an edit of one of the files in a form that nothing reads.
func (s Scope) checkNoOtherEdit(text string) error {
	if s.toolsChangedFiles() {
		return nil
	}
	if hunk := otherDiff().FindString(text); hunk != "" && !s.quotes(hunk) {
		return errors.New("the reply holds a diff that is not in the unified format; give each change as a block")
	}
	if pair := editPair().FindStringSubmatch(text); pair != nil && !editPair().MatchString(s.Shown) {
		if _, named := s.namedIn(text); named || s.quotes(pair[1]) {
			return errors.New("the reply gives an old and a new text, but not as a block")
		}
	}
	for _, file := range s.Files() {
		key := `"` + file.Path + `":`
		if strings.Contains(text, key) && strings.Contains(text, `\n`) && !s.quotes(key) {
			return fmt.Errorf("the reply gives a text for %s in JSON, and not as a block", file.Path)
		}
	}
	return s.checkNoCommand(text)
}

// checkNoCommand refuses a shell command that would change one of the files. One inside a sentence is advice.
func (s Scope) checkNoCommand(text string) error {
	for line := range strings.Lines(text) {
		match := changingCommand().FindStringSubmatch(strings.TrimSpace(line))
		if match == nil || s.quotes(line) || isProse(line) {
			continue
		}
		if file, ok := s.namedIn(strings.Join(match[1:], "")); ok {
			return fmt.Errorf("the reply holds a shell command that would change %s, but no command in a reply is run; %s", file.Path, blockOrSentence)
		}
	}
	return nil
}

const blockOrSentence = "give a change as a block, and an example inside a sentence"

// toolsChangedFiles is true where code in a reply reports what the model has done.
func (s Scope) toolsChangedFiles() bool {
	return slices.ContainsFunc(s.Files(), func(file File) bool { return file.Changed })
}
