package text

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// EditorConfig gives the charset and end_of_line that .editorconfig files set for the file
// at rel, or "" for one that is unset or unknown. read returns the file at a path, or nil.
func EditorConfig(rel string, read func(rel string) []byte) (charset, newline string) {
	for dir := rel; dir != "." && dir != "/"; {
		dir = path.Dir(dir)
		found := parseEditorConfig(read(path.Join(dir, ".editorconfig")), strings.TrimPrefix(rel, dir+"/"))
		charset = cmp.Or(charset, found.charset)
		newline = cmp.Or(newline, found.newline)
		if found.root {
			break
		}
	}
	if CheckEncoding(charset) != nil {
		charset = ""
	}
	if endingOf(newline) == "" {
		newline = ""
	}
	return charset, newline
}

// editorSettings is what one .editorconfig says about one file.
type editorSettings struct {
	root             bool
	charset, newline string
}

func parseEditorConfig(data []byte, rel string) (s editorSettings) {
	if len(data) == 0 { // most folders have none
		return s
	}
	file, err := Decode(data, "")
	if err != nil {
		return s
	}
	preamble, applies := true, false
	for line := range strings.Lines(file.Text) {
		line = strings.TrimSpace(line)
		if end := strings.LastIndexByte(line, ']'); strings.HasPrefix(line, "[") && end > 0 {
			preamble = false
			applies = sectionMatches(line[1:end], rel)
			continue
		}
		key, value, _ := strings.Cut(strings.ToLower(line), "=")
		if comment := strings.IndexAny(value, "#;"); comment >= 0 {
			value = value[:comment]
		}
		key = strings.TrimSpace(key)
		value = strings.Trim(value, " \t\"")
		switch {
		case key == "root" && preamble:
			s.root = value == "true"
		case key == "charset" && applies:
			s.charset = value
		case key == "end_of_line" && applies:
			s.newline = value
		}
	}
	return s
}

// sectionMatches translates a section's glob for doublestar, where "**" must be a whole segment.
func sectionMatches(glob, rel string) bool {
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	segments := strings.Split(strings.TrimPrefix(expandRanges(glob), "/"), "/")
	for i, segment := range segments {
		if segment != "**" {
			segments[i] = strings.ReplaceAll(segment, "**", "{*,*/**/*}")
		}
	}
	const mostChoices = 8 // each list of alternatives multiplies the work
	glob = strings.Join(segments, "/")
	if strings.Count(glob, "{") > mostChoices {
		return false
	}
	matched, _ := doublestar.Match(glob, rel) // a malformed section matches nothing
	return matched
}

// expandRanges writes {1..3} as {1,2,3}.
func expandRanges(glob string) string {
	const longest = 1000
	parts := strings.Split(glob, "{")
	for i, part := range parts[1:] {
		inside, rest, closed := strings.Cut(part, "}")
		from, to, _ := strings.Cut(inside, "..")
		low, lowErr := strconv.ParseInt(from, 10, 32)
		high, highErr := strconv.ParseInt(to, 10, 32)
		isRange := closed && lowErr == nil && highErr == nil
		if !isRange || high-low > longest {
			continue
		}
		var numbers []string
		for n := low; n <= high; n++ {
			numbers = append(numbers, strconv.FormatInt(n, 10))
		}
		parts[i+1] = strings.Join(numbers, ",") + "}" + rest
	}
	return strings.Join(parts, "{")
}
