package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/steps/internal/editor"
	"github.com/b3ubot/b3ubot/steps/internal/repair"
	"github.com/b3ubot/b3ubot/steps/internal/reply"
)

// Box is the tools that one model was given.
type Box struct {
	Tools  []Tool
	Handle Handle
	// TakesBlocks says that the model may change files by its reply, even if no tool of its does.
	TakesBlocks bool
}

// Use runs a model's call, and notes what the result shows it. A failure that
// the model should hear of is a result; an error ends the work.
func (b Box) Use(ctx context.Context, call pal.ToolCall) (Result, error) {
	result, err := b.run(ctx, call)
	switch {
	case err == nil:
		b.noteRead(result)
		return result, nil
	case repair.IsFatal(ctx, err):
		return Result{}, err
	}
	if b.meansChange(call.Name) {
		b.Handle.Editor.NoteFailed(call.Name, err)
	}
	if mistake, ok := repair.Find(err); ok && mistake.Kind == fault.Refused && mistake.Advice == "" {
		mistake.Advice = "read it first; for a binary file, call file_info"
	}
	return Result{Text: repair.Explain(err), IsError: true, Sources: editor.QuotedBy(err)}, nil
}

// meansChange also knows other programs' tools, where the model has blocks or one of ours to use in their place.
func (b Box) meansChange(name string) bool {
	isEdit := reply.IsEditTool(name)
	if isEdit && b.TakesBlocks {
		return true
	}
	return slices.ContainsFunc(b.Tools, func(tool Tool) bool {
		return tool.Effects&engine.Stages != 0 && (tool.Name == name || isEdit)
	})
}

func (b Box) run(ctx context.Context, call pal.ToolCall) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	i := slices.IndexFunc(b.Tools, func(tool Tool) bool { return tool.Name == call.Name })
	if i < 0 {
		return Result{}, fmt.Errorf("there is no tool %q here; use one of: %s", call.Name, strings.Join(Names(b.Tools), ", "))
	}
	return b.Tools[i].run(ctx, b.Handle, call.Arguments)
}

func (b Box) noteRead(result Result) {
	for _, path := range result.Sources {
		b.Handle.Editor.NoteRead(path, result.Page)
	}
	if result.Binary != "" { // there is no more to see of it, and it may need moving
		b.Handle.Editor.NoteRead(result.Binary, nil)
	}
}
