package cli

import (
	"iter"
	"slices"
	"sync"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/cli/term"
	"github.com/b3ubot/b3ubot/sandbox"
)

// runView connects a run to the terminal.
type runView struct {
	app       *app
	terminal  *term.Terminal
	layout    term.Layout
	withheld  string // what the closing line says of changes that weren't written
	restaging bool   // it is an apply or an undo, whose changes belong to another run

	mu      sync.Mutex
	printed []string // under --json, which keeps standard output for itself
}

// watch points the options at the place and the terminal.
func (a *app) watch(where place, options *engine.Options) *runView {
	outliveReader()
	view := &runView{app: a, terminal: a.term(), withheld: "saved for b3ubot apply"}
	options.Home = where.home
	options.Workspace = where.workspace
	options.Dir = where.dir()
	options.Report = view.report
	if !options.Yes { // with --yes, nothing may wait for a person
		view.layout = term.Shortest
	}
	if view.terminal.CanAsk() {
		options.Ask = view.terminal.Ask
	}
	return view
}

func (v *runView) report(event engine.Event) {
	switch event.Kind {
	case engine.Printed:
		v.print(event.Text)
	case engine.Status:
		v.terminal.Status(event.Level, event.Text)
	case engine.Warned:
		v.terminal.Warn(event.Text)
	case engine.Remarked:
		v.terminal.Remark(event.Text)
	case engine.Progressed:
		v.terminal.Progress(event.Progress)
	case engine.Changed:
		if !v.app.json {
			v.terminal.Show(v.layout, event.Changes, patchInPieces(event.Changes))
		}
	}
}

func (v *runView) print(message string) {
	if !v.app.json {
		v.terminal.Print(message)
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.printed = append(v.printed, message)
}

func patchOf(changes []sandbox.Change) string { return (&sandbox.Plan{Changes: changes}).Diff() }

// patchInPieces is patchOf for a change that may be too large to hold as one text.
func patchInPieces(changes []sandbox.Change) iter.Seq[string] {
	return func(yield func(string) bool) {
		for some := range slices.Chunk(changes, 32) {
			if !yield(patchOf(some)) {
				return
			}
		}
	}
}
