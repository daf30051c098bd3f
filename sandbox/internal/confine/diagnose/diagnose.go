// Package diagnose finds out whether a command failed because it was confined.
//
//	cause := diagnose.Find(failure) // nil if nothing points to that
//
// The kernel doesn't say which files a command missed, so the evidence is the
// command's own output. A line counts only if what it names is really there for
// the user, and really kept from commands.
package diagnose

import (
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/lazy"
	"github.com/b3ubot/b3ubot/internal/text"
)

// Failure is a command that exited with an error, and how it was confined. Paths are absolute, unless said otherwise.
type Failure struct {
	Argv     []string
	ExitCode int
	Output   string
	Refused  []uint16 // the loopback ports that it dialled in vain

	Root        string
	Config      string // the user's config file, which need not exist
	UserHome    string
	PrivateHome string   // the command's own $HOME
	Hidden      []string // relative to Root; none is beneath another
	// WhyHidden gives the reason and the remedy for one of Hidden.
	WhyHidden func(rel string) (reason, remedy string)
	Readable  func(path string) bool
	IsSecret  func(path string) bool

	SharedSystem   bool // the command has no /tmp and /dev/shm of its own, so those are closed
	LoopbackClosed bool
}

// Cause is what a command lacked.
type Cause struct {
	Reason, Remedy string
	Last           bool // the output ends with it; otherwise the command may have gone on and failed for another reason
}

// rule gives the cause that a line of output shows, or nil.
type rule func(f *Failure, line string) *Cause

// The more exact come first.
var rules = []rule{missingRepository, hiddenFile, hiddenVariable, usersListener, closedLoopback, noNetwork, sharedFolder, outsideFile}

// mostLines bounds the work on a long output, whose end says the most.
const mostLines = 2000

// Find gives the cause that the latest line points to.
func Find(f Failure) *Cause {
	lines := strings.Split(text.LastLines(f.Output, mostLines), "\n")
	for i, line := range slices.Backward(lines) {
		if len(line) > 2000 || warning().MatchString(line) {
			continue
		}
		for _, find := range rules {
			if cause := find(&f, line); cause != nil {
				cause.Last = cause.Last && i == len(lines)-1
				return cause
			}
		}
	}
	return unspoken(&f, lines)
}

// unspoken covers a command that didn't say what it lacked.
func unspoken(f *Failure, lines []string) *Cause {
	cause := f.refusedListener()
	silent := len(lines) == 1 && lines[0] == ""
	if cause == nil && (silent || slices.ContainsFunc(lines, namelessFile().MatchString)) {
		// The name may stand in the command, or in the source that a traceback quotes.
		cause = f.hiddenIn(strings.Join(slices.Concat(f.Argv, lines), "\n"))
	}
	if cause != nil {
		cause.Last = false
	}
	return cause
}

func found(reason, remedy string) *Cause { return &Cause{Reason: reason, Remedy: remedy, Last: true} }

// Errors is what stays the same when a command fails twice in the same way: its
// lines about errors, in order of their text and without their numbers.
func Errors(output string) []string {
	var lines []string
	for line := range strings.Lines(output) {
		if failing().MatchString(line) {
			lines = append(lines, numbers().ReplaceAllString(strings.TrimSpace(line), "0"))
		}
	}
	if lines == nil {
		return []string{numbers().ReplaceAllString(output, "0")}
	}
	slices.Sort(lines)
	return lines
}

var (
	warning = lazy.Regexp(`(?i)^\W*warn(ing)?\b|Warning: `)
	failing = lazy.Regexp(`(?i)error|fail|assert|panic|exception|expect|not ok|\.\w+:\d+`)
	// Times, addresses and line numbers differ from run to run. A small count, as in "got 3", is part of the error.
	numbers = lazy.Regexp(`0x[0-9a-f]+|\d+\.\d+|\d{3,}|\d+ ?m?s\b|(:|line )\d+`)
)
