package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/cli/catalog"
	"github.com/b3ubot/b3ubot/internal/cli/share"
	"github.com/b3ubot/b3ubot/internal/cli/term"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps"
)

func (a *app) recipesNewCommand() *cobra.Command {
	return a.sharing(&cobra.Command{
		Use:               "new NAME",
		Short:             "Write a commented starter recipe and its test into .b3ubot/recipes",
		Example:           "  b3ubot recipes new add-tests",
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}, func(ctx context.Context, options share.Options, args []string) (share.Result, error) {
		return share.New(ctx, options, args[0])
	})
}

func (a *app) recipesAddCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "add GIT_URL[@REF]",
		Short: "Copy a git repository's recipes into this workspace, and pin them",
		Long: `Fetches a repository, checks its recipes, shows what each may do, and asks. The recipes go to
.b3ubot/recipes/NAME/ and run as NAME/RECIPE; .b3ubot/recipes.lock pins them. Nothing from
the repository is run. REF is a branch, a tag or a commit's full hash.
With --global they go to your b3ubot home, for use in every workspace.`,
		Example: "  b3ubot recipes add https://example.com/acme/team.git@v2\n  b3ubot recipes add git@example.com:acme/recipes.git --name acme",
		Args:    takes(1, 1),
	}
	name := command.Flags().String("name", "", "call the folder `NAME` (default: the repository's name)")
	return a.sharing(command, func(ctx context.Context, options share.Options, args []string) (share.Result, error) {
		return share.Add(ctx, options, args[0], *name)
	})
}

func (a *app) recipesUpdateCommand() *cobra.Command {
	return a.sharing(&cobra.Command{
		Use:               "update [NAME[@REF]]...",
		Short:             "Fetch added recipes again; shows the diff and what they may newly do",
		Example:           "  b3ubot recipes update\n  b3ubot recipes update team@v3",
		ValidArgsFunction: a.completeSource,
	}, share.Update)
}

func (a *app) recipesRemoveCommand() *cobra.Command {
	return a.sharing(&cobra.Command{
		Use:               "remove NAME",
		Short:             "Delete added recipes and their pin",
		Example:           "  b3ubot recipes remove team",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeSource,
	}, func(ctx context.Context, options share.Options, args []string) (share.Result, error) {
		return share.Remove(ctx, options, args[0])
	})
}

func (a *app) completeSource(command *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	where, err := a.place()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	shelf := catalog.WorkspaceShelf(where.workspace)
	if command.Flags().Changed("global") {
		shelf = where.catalog().HomeShelf()
	}
	lock, err := shelf.ReadLock()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return slices.Sorted(maps.Keys(lock.Sources)), cobra.ShellCompDirectiveNoFileComp
}

// sharing completes a command that changes the workspace's recipes.
func (a *app) sharing(command *cobra.Command, act func(context.Context, share.Options, []string) (share.Result, error)) *cobra.Command {
	var yes, global bool
	addYes(command.Flags(), &yes)
	if command.Name() != "new" {
		command.Flags().BoolVar(&global, "global", false, "work on your own recipes, which every workspace finds")
	}
	dryRun := command.Flags().Bool("dry-run", false, "show what would change; write nothing")
	command.RunE = a.inPlace(func(command *cobra.Command, args []string, where place) error {
		outliveReader()
		return a.concludeSharing(act(command.Context(), share.Options{
			Catalog: where.catalog(), Actions: steps.All(), Environ: os.Environ(), DryRun: *dryRun, Global: global,
			Notice:  func(line string) { a.term().Note(line) },
			Show:    a.showProposal,
			Approve: func(ctx context.Context) (bool, error) { return a.approveSharing(ctx, yes) },
		}, args))
	})
	return command
}

func (a *app) approveSharing(ctx context.Context, yes bool) (bool, error) {
	switch {
	case yes:
		return true, nil
	case !a.term().CanAsk():
		return false, fault.New(fault.Declined, "there is no terminal to ask at, so nothing was written").WithHint("run it again with --yes")
	}
	return a.term().YesNo(ctx, "Write these files?")
}

// showProposal puts what the recipes may do after the diff, where it is still in view at the question.
func (a *app) showProposal(sources []share.Source, plan *sandbox.Plan) {
	t := a.term()
	if !a.json {
		changes := slices.Clone(plan.Changes)
		for i := range changes {
			changes[i].Confirm = "" // the one question covers them
		}
		t.Diff(changes, plan.Diff())
	}
	for _, source := range sources {
		commits := fmt.Sprintf("%.12s", source.Commit)
		if source.Previous != "" && source.Previous != source.Commit {
			commits += fmt.Sprintf(", before at %.12s", source.Previous)
		}
		t.Note(fmt.Sprintf("\n%s is %s at %s\n", t.Paint(term.Bold, source.Name), source.URL, commits))
		for _, recipe := range source.Recipes {
			showPowers(t, recipe)
		}
	}
}

func showPowers(t *term.Terminal, recipe share.Recipe) {
	switch {
	case len(recipe.Widened) > 0:
		t.Warn(recipe.Name + " may do more than before:\n  " + strings.Join(recipe.Widened, "\n  "))
	case !recipe.New:
		t.Note(recipe.Name + " has no wider permissions, and no new step that reads, changes, runs or sends")
	default:
		t.Note(explained(t, recipe.Loaded))
		for _, input := range recipe.Inputs {
			if input.Type == "command" && input.Default != nil {
				t.Note(fmt.Sprintf("  its command inputs.%s defaults to %s", input.Name, input.Default))
			}
		}
	}
}

func (a *app) concludeSharing(result share.Result, err error) error {
	if a.json && result.RunID != "" {
		printing := a.printJSON(struct {
			share.Result
			Error *jsonError `json:"error,omitempty"`
		}{result, errorJSON(err)})
		err = cmp.Or(err, printing)
	}
	if err != nil {
		return err
	}
	summary := map[string]string{
		"applied":   "applied: " + amount.Count(len(result.Changes), "file") + " written",
		"dry_run":   "dry run: nothing written",
		"no_change": "no change: up to date",
	}
	a.term().Note(summary[result.Outcome] + ", run " + result.RunID)
	return nil
}
