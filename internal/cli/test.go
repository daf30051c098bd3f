package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/internal/cli/recipetest"
	"github.com/b3ubot/b3ubot/internal/cli/term"
	"github.com/b3ubot/b3ubot/internal/fault"
)

func (a *app) testCommand() *cobra.Command {
	var live liveFlags
	var from string
	command := &cobra.Command{
		Use:     "test [PATH...]",
		GroupID: recipeGroup,
		Short:   "Run recipe tests offline, or measure real models with them",
		Long: `Runs each NAME.test.yaml against the NAME.yaml beside it, in a temporary workspace, on
scripted replies. A PATH is a test, a recipe, a folder or a recipe's name. Without one,
the tests are those under .b3ubot/recipes, or else those in the current folder.
Nothing is sent without --live.`,
		Example: `  b3ubot test
  b3ubot test tidy.test.yaml
  b3ubot test edit-tasks --live --provider ollama --model qwen3 --model gemma3 --repeat 3
  b3ubot test --from RUN > tidy.test.yaml`,
		ValidArgsFunction: a.completeRecipes,
		RunE: a.inPlace(func(command *cobra.Command, paths []string, where place) error {
			if err := live.check(command); err != nil {
				return err
			}
			if command.Flags().Changed("from") {
				if live.on || len(paths) > 0 || from == "" {
					return fault.New(fault.Usage, "--from takes one run, and neither a PATH nor --live").WithHint("write: b3ubot test --from RUN > NAME.test.yaml")
				}
				return a.testFrom(command.Context(), where, from)
			}
			suites, err := recipetest.Find(where.catalog(), paths)
			if err != nil {
				return err
			}
			if live.on {
				return a.testLive(command, where, suites, live)
			}
			return a.testOffline(command.Context(), suites)
		}),
	}
	command.Flags().SortFlags = false
	live.add(command.Flags())
	command.Flags().StringVar(&from, "from", "", "print a test made from the recorded `RUN`")
	_ = command.RegisterFlagCompletionFunc("provider", a.completeProvider) // fails only for a flag that doesn't exist
	return command
}

func (a *app) testOffline(ctx context.Context, suites []recipetest.Suite) error {
	var results []recipetest.Result
	for _, suite := range suites {
		err := suite.Run(ctx, func(result recipetest.Result) {
			results = append(results, result)
			a.showTest(result)
		})
		if err != nil {
			return err
		}
	}
	return a.concludeTests(results)
}

func (a *app) showTest(result recipetest.Result) {
	t := a.term()
	switch {
	case a.json:
	case !result.OK:
		t.Print(t.Paint(term.Red, "FAIL") + " " + result.File + ": " + result.Name)
		t.Print("     " + strings.ReplaceAll(strings.Join(result.Problems, "\n"), "\n", "\n     "))
	case !a.quiet:
		t.Print(t.Paint(term.Green, "ok") + "   " + result.File + ": " + result.Name)
	}
}

func (a *app) concludeTests(results []recipetest.Result) (err error) {
	failed := 0
	for _, result := range results {
		if !result.OK {
			failed++
		}
	}
	if a.json {
		err = a.printJSON(results)
	} else {
		a.term().Print(fmt.Sprintf("%d passed, %d failed", len(results)-failed, failed))
	}
	if failed > 0 {
		a.reported = true
		return fault.New(fault.Failed, "%d tests failed", failed)
	}
	return err
}
