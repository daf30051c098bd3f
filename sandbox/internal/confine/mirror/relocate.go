package mirror

import "strings"

// Relocate rewrites the absolute paths in text that start at the folder from.
func Relocate(text, from, to string) string {
	var out strings.Builder
	done := 0
	for {
		at := strings.Index(text[done:], from)
		if at < 0 {
			return out.String() + text[done:]
		}
		start, end := done+at, done+at+len(from)
		out.WriteString(text[done:start])
		endsName := end == len(text) || strings.IndexByte("/\"')]"+separators, text[end]) >= 0
		if startsWord(text[:start]) && endsName {
			out.WriteString(to)
		} else {
			out.WriteString(from)
		}
		done = end
	}
}

const separators = " \t\r\n=:,;<>|&"

// startsWord reports whether a path could begin after before. An opening quote is one that itself starts a word.
func startsWord(before string) bool {
	before = strings.TrimRight(before, `"'`)
	return before == "" || strings.HasSuffix(before, "#!") || strings.IndexByte("(["+separators, before[len(before)-1]) >= 0
}
