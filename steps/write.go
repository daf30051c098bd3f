package steps

import (
	"context"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

type writeArgs struct {
	Path    *string `json:"path" needs:"content" effect:"stage" doc:"A file to stage first."`
	Content *string `json:"content" needs:"path" doc:"That file's new text."`
}

type writeResult struct {
	Files []string `json:"files" doc:"The paths written. Empty in a dry run and in a sub-recipe."`
}

func writeAction() engine.Action {
	return engine.Define(engine.Spec{Name: "write", Effects: engine.Commits, Doc: "Writes all that is staged, once it is approved."}, write)
}

func write(ctx context.Context, step *engine.Step, args writeArgs) (writeResult, error) {
	if (args.Path == nil) != (args.Content == nil) {
		return writeResult{}, fault.New(fault.Failed, "write needs both path and content, and one is nil").WithHint("check the expression that gives it")
	}
	if args.Path != nil {
		if _, err := step.Files().WriteFile(ctx, sandbox.WriteFileArgs{Path: *args.Path, Content: *args.Content}); err != nil {
			return writeResult{}, err
		}
	}
	files, err := step.Commit(ctx)
	return writeResult{Files: files}, err
}
