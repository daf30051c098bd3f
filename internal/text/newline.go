package text

import "strings"

// A line ends at an LF, together with any CRs before it. A lone CR ends a line only in a
// file that has no LF; elsewhere it is content, as it is to compilers and to git.

func newlineOf(text string) string {
	lf, crlf := strings.Count(text, "\n"), strings.Count(text, "\r\n")
	switch {
	case lf == 0 && strings.Contains(text, "\r"):
		return "cr"
	case lf == 0:
		return "none"
	case crlf == 0:
		return "lf"
	case crlf == lf && !strings.Contains(text, "\r\r\n"):
		return "crlf"
	}
	return "mixed"
}

// endingOf is the line ending that a name stands for, or "" if there is no single one.
func endingOf(newline string) string {
	switch newline {
	case "lf":
		return "\n"
	case "crlf":
		return "\r\n"
	case "cr":
		return "\r"
	}
	return ""
}

// cutEnding splits one line into its content and its ending.
func cutEnding(line string) (content, ending string) {
	content = strings.TrimRight(strings.TrimSuffix(line, "\n"), "\r")
	return content, line[len(content):]
}

func toLF(text string) string {
	if !strings.Contains(text, "\r\n") {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		if !strings.HasSuffix(line, "\r\n") {
			out.WriteString(line)
			continue
		}
		content, _ := cutEnding(line)
		out.WriteString(content)
		out.WriteByte('\n')
	}
	return out.String()
}
