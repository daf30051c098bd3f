package text

import (
	"strings"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

// escapeSequence matches a terminal's colour and cursor codes, its links and titles, and the reset that tput prints.
var escapeSequence = lazy.Regexp(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(\a|\x1b\\)|[()][0-~])`)

// StripColor gives a program's output without the codes that it meant for a terminal.
func StripColor(output string) string {
	if !strings.Contains(output, "\x1b") {
		return output
	}
	return escapeSequence().ReplaceAllLiteralString(output, "")
}
