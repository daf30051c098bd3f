package steps

import (
	"context"
	"errors"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/shell"
	"github.com/b3ubot/b3ubot/sandbox"
)

type runArgs struct {
	Command   engine.Command    `json:"command" required:"true" effect:"run" doc:"A list of words, or a line for sh in which each value arrives as data."`
	Shell     string            `json:"shell" choices:"sh,bash" doc:"What runs a line. With bash, it has -eo pipefail, so any command that fails ends it. The default, sh, goes on."`
	Env       map[string]string `json:"env" effect:"run" doc:"Further environment variables."`
	Dir       string            `json:"dir" effect:"run" doc:"The folder to start in. The default is the workspace."`
	Keep      []string          `json:"keep" effect:"stage" doc:"Globs of the files whose changes to stage. All other writes are discarded."`
	MustStart bool              `json:"must_start" doc:"End the run, whatever on_error says, if the command is refused or the shell can't find, execute or parse it."`
}

type runResult struct {
	ExitCode int    `json:"exit_code" doc:"The exit code; 128 plus the signal's number if one ended the command."`
	Stdout   string `json:"stdout" doc:"Standard output."`
	Stderr   string `json:"stderr" doc:"Standard error."`
	Output   string `json:"output" doc:"Standard output and standard error together."`
	Excerpt  string `json:"excerpt" doc:"The first and last 8 KiB of output, without colour codes, to show to a model."`
	Blocked  bool   `json:"blocked" doc:"Whether it failed because it is confined, so that no edit is likely to help."`
}

func runAction() engine.Action {
	return engine.Define(engine.Spec{Name: "run", Doc: "Runs a confined command on a throwaway view of the staged files. A non-zero exit fails the step."}, run)
}

func run(ctx context.Context, step *engine.Step, args runArgs) (runResult, error) {
	argv := args.Command
	if args.Shell == "bash" {
		argv = shell.InBash(argv)
	}
	ended, err := step.Run(ctx, sandbox.Command{Argv: argv, Env: args.Env, Dir: args.Dir, Keep: args.Keep})
	if err == nil && len(args.Keep) > 0 {
		err = flagDeleted(step.Files(), args.Keep)
	}
	result := runResult{ExitCode: ended.ExitCode, Stdout: ended.Stdout, Stderr: ended.Stderr, Output: ended.Output, Excerpt: excerpt(ended.Output)}
	result.Blocked = ended.Obstacle != nil && ended.Obstacle.Certain
	stopped := ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded) // so it did start
	if err != nil && args.MustStart && !stopped {
		return result, fault.From(err).AsFatal()
	}
	if err != nil || result.ExitCode == 0 {
		return result, err
	}
	if failure := startFailure(ended); failure != nil && args.MustStart {
		return result, failure.AsFatal()
	}
	return result, commandFailure(ended)
}

// flagDeleted warns of the files that keep names one by one, and that are gone.
// Such a list can't hold a new name, so of a move it keeps only the deletion.
func flagDeleted(view *sandbox.View, keep []string) error {
	for _, path := range keep {
		if !view.IsStaged(path) || !view.IsMissing(path) {
			continue
		}
		if err := view.Flag(path, "a command deleted it; if that was a move, see whether the new file was kept"); err != nil {
			return err
		}
	}
	return nil
}
