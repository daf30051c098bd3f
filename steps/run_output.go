package steps

import (
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/lazy"
	"github.com/b3ubot/b3ubot/internal/text"
)

// excerpt is a command's output as a model should see it: without colour codes, and without the middle of a long one.
func excerpt(output string) string { return text.Excerpt(text.StripColor(output), 16<<10) }

// shellError matches a shell's complaint about its command line. That about a script starts with the script's name.
var shellError = lazy.Regexp(`(?m)^(/\S*/)?(ba|da|z)?sh:.*(not found|No such file|Permission denied|[Ss]yntax error|unexpected EOF|Is a directory).*`)

// neverStarted gives the shell's words if it couldn't find, execute or parse the command.
func neverStarted(exitCode int, stderr string) (reason string) {
	const misuse, notExecutable, notFound = 2, 126, 127
	reason = shellError().FindString(stderr)
	// Many programs exit 2, make among them, so the shell must be the only one that spoke.
	shell, _, _ := strings.Cut(reason, ":")
	lines := strings.Split(strings.TrimSpace(stderr), "\n")
	othersSpoke := slices.ContainsFunc(lines, func(line string) bool { return !strings.HasPrefix(line, shell+":") })
	if exitCode == notExecutable || exitCode == notFound || exitCode == misuse && !othersSpoke {
		return reason
	}
	return ""
}

// errorLine matches a line that says what went wrong, in the output of most compilers and test runners.
var errorLine = lazy.Regexp(`^\s*\S+\.\w+:\d+:(\d+:)? \S|^\s*[\w.]*(Error|error|Exception)(\[\w+\])?: |^\s*not ok `)

// summarize ends a one-line message with the output's first error, or else its last line, and adds the last lines below that.
func summarize(output string) string {
	const lastLines, lineWidth = 20, 300
	lines := strings.Split(strings.TrimSpace(text.StripColor(output)), "\n")
	for i, line := range lines {
		if len(line) > lineWidth {
			lines[i] = strings.ToValidUTF8(line[:lineWidth], "") + "..."
		}
	}
	best := lines[len(lines)-1]
	if i := slices.IndexFunc(lines, errorLine().MatchString); i >= 0 {
		best = lines[i]
	}
	switch {
	case best == "":
		return " and printed nothing"
	case len(lines) == 1:
		return ": " + best
	}
	return ": " + strings.TrimSpace(best) + "\n  " + strings.Join(lines[max(0, len(lines)-lastLines):], "\n  ")
}
