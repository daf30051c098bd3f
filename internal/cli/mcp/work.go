package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps"
)

// work is what a client does in the workspace: one run, and its staged changes.
type work struct {
	session   *engine.Session
	workspace *sandbox.Workspace
	files     *steps.ToolSession
	check     string
	report    func(engine.Event)
	proposed  string // the digest of the last proposal
}

// openWork refuses at once a client that policy forbids.
func openWork(o Options) (*work, error) {
	session, err := engine.Open(o.Run)
	if err != nil {
		return nil, err
	}
	w := &work{session: session, workspace: session.Workspace(), check: o.Check, report: o.Run.Report}
	if _, err := w.workspace.MaySend(); err != nil {
		_, err = session.Close(context.Background(), fault.From(err).WithHint("to allow MCP clients, add %s to that list", Provider))
		return nil, err
	}
	w.files = steps.NewToolSession(w.workspace.View())
	return w, nil
}

// begin starts the record at the first tool call, so that an editor which only starts the server leaves none.
func (w *work) begin() error {
	if w.session.Door() != nil {
		return nil
	}
	return w.session.Begin(engine.Task{Name: "mcp", Source: "command"})
}

// tell writes a line for the person, in the server's log.
func (w *work) tell(format string, args ...any) {
	if w.report != nil {
		w.report(engine.Event{Kind: engine.Status, Text: fmt.Sprintf(format, args...)})
	}
}

// answer runs a tool. Whatever goes wrong is an answer too, which the client's model can act on.
func (w *work) answer(ctx context.Context, t tool, call pal.ToolCall) pal.Entry {
	if err := cmp.Or(w.begin(), w.catchUp()); err != nil {
		return failure(err)
	}
	answer, err := t.run(ctx, call)
	// A policy below the root counts from when a tool first touches its folder.
	if _, forbidden := w.workspace.MaySend(); forbidden != nil {
		return failure(fault.From(forbidden).WithHint("tell the user"))
	}
	if err != nil {
		return failure(err)
	}
	answer.Role = pal.ToolResult
	return answer
}

func failure(err error) pal.Entry {
	return pal.Entry{Role: pal.ToolResult, Content: fault.Explain(err), IsError: true}
}

// catchUp takes in what happened on disk since the last call: the person's edits, an apply, a new policy.
func (w *work) catchUp() error {
	changed, lost, err := w.workspace.Refresh()
	if err != nil {
		w.tell("%v", err) // it may quote the config, which is not for the client
		return fault.New(fault.Failed, "b3ubot's config or policy has a mistake").WithHint("ask the user to run b3ubot doctor")
	}
	if _, forbidden := w.workspace.MaySend(); forbidden != nil {
		return fault.From(forbidden).WithHint("tell the user")
	}
	if len(changed) > 0 {
		w.files = steps.NewToolSession(w.workspace.View()) // what the client has read may be out of date
	}
	if len(lost) == 0 {
		return nil
	}
	slices.Sort(lost)
	return fault.New(fault.Failed, "this call was not run, because these files changed on disk, and your staged changes to them were dropped: %s", strings.Join(lost, ", ")).
		WithHint("read them again, and make the changes that are still needed; those to other files are still staged")
}

// deliver records an answer, and gives the line that carries it.
func (w *work) deliver(delivery egress.Delivery) ([]byte, error) {
	if err := w.begin(); err != nil {
		return nil, err
	}
	line, err := w.session.Door().Deliver(delivery)
	if err != nil && fault.From(err).Kind == fault.Refused { // policy refuses a secret in it
		delivery.Answer = failure(err)
		return w.session.Door().Deliver(delivery)
	}
	return line, err
}

func (w *work) close(ctx context.Context, err error) (engine.Result, error) {
	if w.session.Door() != nil {
		err = cmp.Or(w.saveLeftovers(), err)
	}
	return w.session.Close(ctx, err)
}

// saveLeftovers saves changes that were never proposed. They don't replace a proposal that waits for apply, but are kept beside it.
func (w *work) saveLeftovers() error {
	_, _, _ = w.workspace.Refresh() // drops what was applied; if it can't, apply passes over those files
	plan, err := w.workspace.View().Plan()
	if err != nil || len(plan.Changes) == 0 || plan.Digest == w.proposed {
		return err
	}
	saved, err := w.workspace.Saved()
	if err != nil {
		return err
	}
	waiting := slices.ContainsFunc(saved, func(run sandbox.SavedRun) bool { return run.ID == w.session.ID() && run.CanApply })
	if waiting {
		return w.saveAsAttempt()
	}
	if err := w.session.Propose(); err != nil {
		return err
	}
	w.tell("saved changes that the client never proposed: b3ubot apply %s", w.session.ID())
	return nil
}

func (w *work) saveAsAttempt() error {
	view := w.workspace.View()
	if _, err := w.workspace.SaveAttempts([]sandbox.Delta{view.DeltaOf(view.Changed())}); err != nil {
		return err
	}
	w.tell("the proposal stays as it was made; to write it with the client's later edits: b3ubot apply %s --failed", w.session.ID())
	return nil
}
