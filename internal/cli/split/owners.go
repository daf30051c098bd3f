package split

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/hmarr/codeowners"

	"github.com/b3ubot/b3ubot/sandbox"
)

// ownersFiles are where GitHub and GitLab look, in their order.
var ownersFiles = []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"}

// owners is a CODEOWNERS file: one section, or with GitLab's headings several.
type owners [][]ownersRule

type ownersRule struct {
	pattern codeowners.Rule
	owners  []string
}

// readOwners gives nil if the workspace has no CODEOWNERS.
func readOwners(view *sandbox.View, warn func(string)) (owners, error) {
	for _, name := range ownersFiles {
		file, err := view.Read(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		return parseOwners(file.Content, func(line int, err error) {
			warn(fmt.Sprintf("%s:%d is skipped: %v", name, line, err))
		}), nil
	}
	return nil, nil
}

// parseOwners skips a line that it can't read, as the forges do.
func parseOwners(text string, skip func(line int, err error)) owners {
	heading := regexp.MustCompile(`^\^?\[[^]]+\](?:\[\d+\])?(\s.*|)$`)
	rule := regexp.MustCompile(`^((?:\\.|\S)+)(.*)$`)
	unescape := strings.NewReplacer(`\ `, " ", `\#`, "#", `\[`, "[", `\]`, "]")
	sections := owners{nil}
	var defaults []string
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if match := heading.FindStringSubmatch(line); match != nil {
			sections = append(sections, nil)
			defaults = ownerNames(match[1])
			continue
		}
		match := rule.FindStringSubmatch(line)
		if match[1] == "/" {
			continue // it matches no file
		}
		pattern := plain(unescape.Replace(match[1]))
		parsed, err := codeowners.ParseFile(strings.NewReader(pattern))
		if err != nil {
			skip(i+1, errors.Unwrap(err))
			continue
		}
		names := ownerNames(match[2])
		if len(names) == 0 {
			names = defaults
		}
		last := len(sections) - 1
		sections[last] = append(sections[last], ownersRule{parsed[0], names})
	}
	return sections
}

func ownerNames(text string) []string {
	text, _, _ = strings.Cut(text, "#")
	return slices.DeleteFunc(strings.Fields(text), func(word string) bool { return !strings.Contains(word, "@") })
}

// plain respells, in a pattern or a path alike, the characters that the library
// won't take in a pattern and the forges do: accents, spaces, [slug] and the like.
func plain(text string) string {
	const allowed = `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789*?./@_+-\()`
	var out strings.Builder
	for _, r := range text {
		if strings.ContainsRune(allowed, r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "(+%d)", r)
		}
	}
	return out.String()
}

// of gives the owners of the paths, sorted. In each section, the last rule that matches counts.
func (o owners) of(paths []string) []string {
	names := []string{}
	for _, path := range paths {
		path = plain(path)
		for _, section := range o {
			for _, rule := range slices.Backward(section) {
				if matches, _ := rule.pattern.Match(path); matches { // it never fails
					names = append(names, rule.owners...)
					break
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
