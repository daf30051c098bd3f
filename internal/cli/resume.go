package cli

import (
	"cmp"
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/cli/catalog"
	"github.com/b3ubot/b3ubot/internal/fault"
)

func (a *app) resumeCommand() *cobra.Command {
	flags := &runFlags{}
	command := &cobra.Command{
		Use:     "resume [RUN]",
		GroupID: changeGroup,
		Short:   "Finish an interrupted or partly failed run without paying twice",
		Long: `Runs the same recipe with the same inputs, provider and model. Calls that were answered
are not sent again, and a check that had failed gets another try first. Budgets and approval are
given anew, and --set changes an input. A dry run stays one, unless you pass --dry-run=false.
Without RUN, the latest such run in this workspace.`,
		Example:           "  b3ubot resume\n  b3ubot resume --max-calls 5000 --set rounds=5\n  b3ubot resume --failed --model NAME",
		Args:              takes(0, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.inPlace(func(command *cobra.Command, args []string, where place) error {
			if err := flags.check(); err != nil {
				return err
			}
			record, err := a.resumable(where, optional(args))
			if err != nil {
				return err
			}
			found, recipe, err := recipeOf(where, record)
			if err != nil {
				return err
			}
			a.term().Note("resuming run " + record.ID + " of " + record.Recipe.Name)
			if found.Digest() != record.Recipe.SHA256 {
				a.term().Warn(found.Source + " has changed since that run, and runs as it is now")
			}
			flags.repeat(record)
			return a.execute(command.Context(), where, recipe, flags)
		}),
	}
	a.addRunFlags(command, flags)
	command.Flags().BoolVar(&flags.options.Failed, "failed", false, "work on the failed items alone, and keep those that passed as they are")
	return command
}

// recipeIn finds the recipe that a record names, as it is today.
func (p place) recipeIn(record *egress.Record) (catalog.Found, error) {
	if record.Recipe.Source == catalog.BuiltIn {
		return catalog.Builtin(record.Recipe.Name)
	}
	return p.catalog().Find(record.Recipe.Source)
}

func recipeOf(where place, record *egress.Record) (catalog.Found, *engine.Recipe, error) {
	found, err := where.recipeIn(record)
	if errors.Is(err, fs.ErrNotExist) {
		err = fault.New(fault.Usage, "run %s can't be resumed: its recipe %s is gone", record.ID, record.Recipe.Source).
			WithHint("put the recipe back, or name another run")
	}
	if err != nil {
		return found, nil, err
	}
	return where.loadToResume(found, record)
}

// repeat takes from a record the choices that weren't made anew.
func (r *runFlags) repeat(record *egress.Record) {
	earlier := record.Settings
	r.options.Resume = record.ID
	r.options.Parallel = cmp.Or(r.options.Parallel, earlier.Parallel)
	if !r.flags.Changed("dry-run") {
		r.options.DryRun = earlier.DryRun
	}
	r.repeatProvider(record)
}

// repeatProvider sends to where a run did, in the same way, unless the person chose anew.
func (r *runFlags) repeatProvider(record *egress.Record) {
	earlier := record.Settings
	r.options.Encoding = cmp.Or(r.options.Encoding, earlier.Encoding)
	if r.choice.MockFile == "" && cmp.Or(r.choice.Provider, record.Provider) == record.Provider {
		r.choice.Provider = record.Provider
		r.choice.MockFile = earlier.MockFile
		r.choice.Model = cmp.Or(r.choice.Model, earlier.Model)
		r.choice.Effort = cmp.Or(r.choice.Effort, earlier.Effort)
		r.choice.MaxTokens = cmp.Or(r.choice.MaxTokens, earlier.MaxTokens)
	}
}
