package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/engine"
)

func (a *app) applyCommand() *cobra.Command {
	options := &engine.Options{}
	command := a.savedCommand(engine.Apply, options, &cobra.Command{
		Use:   "apply [RUN]",
		Short: "Write the changes that a run saved",
		Long: `Shows a run's saved changes and writes them if you approve. No provider is called.
RUN is an id or the start of one. Without it, the latest dry, declined or proposing run in
this workspace: work that was rejected, failed, skipped or replaced by a resume needs its RUN.`,
		Example: "  b3ubot apply\n  b3ubot apply --path 'src/api/**' --yes\n  b3ubot apply RUN --failed",
	})
	addPath(command.Flags(), options, "write only the files that match `GLOB`; the rest stay saved (repeatable)")
	command.Flags().BoolVar(&options.SkipChanged, "skip-changed", false, "leave out the files that were edited since, and exit 5")
	command.Flags().BoolVar(&options.Failed, "failed", false, "write the attempts of RUN that didn't pass, to finish them by hand")
	return command
}

func (a *app) undoCommand() *cobra.Command {
	return a.savedCommand(engine.Undo, &engine.Options{}, &cobra.Command{
		Use:   "undo [RUN]",
		Short: "Put back what a run wrote",
		Long: `Shows the reverse of a run's changes and writes it if you approve. It needs no git, and
refuses files that were edited since. Without RUN, each undo steps one run further back.`,
		Example: "  b3ubot undo\n  b3ubot undo --dry-run",
	})
}

// savedCommand completes a command that writes changes which an earlier run saved.
func (a *app) savedCommand(act func(context.Context, string, engine.Options) (engine.Result, error), options *engine.Options, command *cobra.Command) *cobra.Command {
	addApproval(command.Flags(), options, "show the diff; write nothing")
	command.GroupID = changeGroup
	command.Args = takes(0, 1)
	command.ValidArgsFunction = cobra.NoFileCompletions
	command.RunE = a.inPlace(func(command *cobra.Command, args []string, where place) error {
		view := a.watch(where, options)
		view.withheld = "left to " + command.Name()
		view.restaging = true
		return view.conclude(act(command.Context(), optional(args), *options))
	})
	return command
}

func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
