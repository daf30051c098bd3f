package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps"
)

// The most that a client gets of a diff and of a check's output, in bytes. Clients refuse a result much over the first.
const (
	maxDiff   = 64 << 10
	maxOutput = 16 << 10
)

// tool is a declaration, and what runs it.
type tool struct {
	pal.Tool
	run func(context.Context, pal.ToolCall) (pal.Entry, error)
}

// changers are the tools that a client should not take for read-only.
var changers = []string{"write_file", "edit_file", "delete_file", "move_file", "run_check", "propose"}

func (t tool) declaration() *sdk.Tool {
	return &sdk.Tool{
		Name:        t.Name,
		Description: t.Description,
		InputSchema: t.Parameters,
		Annotations: &sdk.ToolAnnotations{
			ReadOnlyHint:    !slices.Contains(changers, t.Name),
			DestructiveHint: new(false), // no tool writes the workspace
			OpenWorldHint:   new(false),
		},
	}
}

// tools are the file tools as b3ubot's own models get them, and then the server's own.
func (w *work) tools() []tool {
	var all []tool
	for _, declared := range steps.Tools() {
		all = append(all, tool{declared, w.runFileTool})
	}
	own := func(name string, run func(context.Context, pal.ToolCall) (pal.Entry, error), description string) {
		noArguments := json.RawMessage(`{"type":"object","properties":{}}`)
		all = append(all, tool{pal.Tool{Name: name, Description: description, Parameters: noArguments}, run})
	}
	own("diff", w.diff, "Shows the staged changes as a unified diff.")
	if w.check != "" {
		// The command isn't named here: the list of tools is not in the trail.
		own("run_check", w.runCheck, "Runs the user's check on a copy of the workspace with the staged changes, without network. What it writes is discarded.")
	}
	own("propose", w.propose, "Saves all the staged changes for the user to review and write. Call it when the change is complete, and again after any further edit.")
	return all
}

func (w *work) runFileTool(ctx context.Context, call pal.ToolCall) (pal.Entry, error) {
	return w.files.Call(ctx, call)
}

func (w *work) diff(context.Context, pal.ToolCall) (pal.Entry, error) {
	diff, err := w.session.Diff()
	if err != nil || diff.Text == "" {
		return pal.Entry{Content: "Nothing is staged."}, err
	}
	return pal.Entry{Content: text.Excerpt(diff.Text, maxDiff), Sources: diff.Files}, nil
}

func (w *work) runCheck(ctx context.Context, _ pal.ToolCall) (pal.Entry, error) {
	result, err := w.session.Run(ctx, w.workspace.View(), sandbox.Command{Argv: []string{"sh", "-c", w.check}})
	if err != nil {
		return pal.Entry{}, err
	}
	verdict := "The check passed."
	if result.ExitCode != 0 {
		verdict = fmt.Sprintf("The check failed with exit code %d.", result.ExitCode)
	}
	if obstacle := result.Obstacle; obstacle != nil {
		w.tell("the check may have failed because %s; %s", obstacle.Reason, obstacle.Remedy)
		verdict += " That may be because " + obstacle.Reason + ", which no edit can change; if so, tell the user."
	}
	return pal.Entry{Content: strings.TrimSpace(verdict + "\n" + text.Excerpt(text.StripColor(result.Output), maxOutput))}, nil
}

func (w *work) propose(context.Context, pal.ToolCall) (pal.Entry, error) {
	plan, err := w.workspace.View().Plan()
	if err != nil {
		return pal.Entry{}, err
	}
	if len(plan.Changes) == 0 {
		return pal.Entry{}, fault.New(fault.Failed, "nothing is staged, so there is nothing to propose").
			WithHint("make the change with this server's edit_file or write_file first")
	}
	if err := w.session.Propose(); err != nil {
		return pal.Entry{}, err
	}
	w.proposed = plan.Digest
	files := amount.Count(len(plan.Changes), "file")
	command := "b3ubot apply " + w.session.ID()
	w.tell("proposed changes to %s: %s", files, command)
	return pal.Entry{Content: fmt.Sprintf("Saved the changes to %s. Nothing is written yet. Tell the user to review and write them with: %s", files, command)}, nil
}
