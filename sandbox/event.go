package sandbox

import "fmt"

// EventKind tells what an [Event] is about.
type EventKind int

// The kinds of event.
const (
	Read     EventKind = iota // a file's content entered the run; SHA256 may be empty for a part
	Redacted                  // a secret at Path and Line matched Rule
	Notice                    // Text is a line for the user
)

// Event is something that a run should record or show.
type Event struct {
	Kind   EventKind
	Path   string
	SHA256 string
	Rule   string
	Line   int
	Text   string
}

func (w *Workspace) report(event Event) {
	if w.opts.Report != nil {
		w.opts.Report(event)
	}
}

func (w *Workspace) reportOnce(event Event) {
	if _, again := w.reported.LoadOrStore(event, true); !again {
		w.report(event)
	}
}

// noteRead reports that a file's content entered the run. The hash is "" for a part of it.
func (w *Workspace) noteRead(path, sha256 string) {
	w.reportOnce(Event{Kind: Read, Path: path, SHA256: sha256})
}

// notice reports a line for the user.
func (w *Workspace) notice(format string, args ...any) {
	w.report(Event{Kind: Notice, Text: fmt.Sprintf(format, args...)})
}
