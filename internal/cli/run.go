package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/cli/term"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/shell"
)

func (a *app) runCommand() *cobra.Command {
	flags := &runFlags{}
	command := &cobra.Command{
		Use:     "run RECIPE [--INPUT VALUE]...",
		GroupID: changeGroup,
		Short:   "Run a recipe",
		Long: `Checks a recipe and runs it. RECIPE is a file, or a name to look for in the workspace's
.b3ubot/recipes, then in your own recipes, then among the built-in ones.
Each input is a flag, and the value - reads standard input. "b3ubot run RECIPE --help" lists them.`,
		Example: `  b3ubot run fix --check "go test ./..."
  b3ubot run migrate --file src --intent "Use the new logger" --check 'ruff check "$FILE"'
  b3ubot run ./tidy.yaml --help`,
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeRecipe,
		RunE: a.inPlace(func(command *cobra.Command, args []string, where place) error {
			if err := cmp.Or(a.preloaded.err, flags.check()); err != nil {
				return err
			}
			if len(args) > 1 {
				return strayArgument(args, a.preloaded.recipe, flags.options.Inputs)
			}
			if found := a.preloaded.found; found.Source != args[0] && !strings.ContainsAny(args[0], `/\`) {
				a.term().Note("recipe " + found.Name + " (" + found.Source + ")")
			}
			a.term().Warnings(slices.DeleteFunc(fault.All(a.preloaded.recipe.Warnings), func(w *fault.Error) bool { return w.Advice }))
			return a.execute(command.Context(), where, a.recipeToRun(where, flags), flags)
		}),
	}
	a.addRunFlags(command, flags)
	a.withInputs(command, flags)
	return command
}

func strayArgument(args []string, recipe *engine.Recipe, given map[string][]string) error {
	hint := "give each input as a flag"
	missing := slices.IndexFunc(recipe.Inputs, func(input engine.Input) bool { return input.Default == nil && given[input.Name] == nil })
	switch {
	case slices.ContainsFunc(recipe.Inputs, func(input engine.Input) bool { return isList(input) && given[input.Name] != nil }):
		hint = "put a glob or a text with spaces in quotes, or repeat the flag for each value"
	case missing >= 0 && len(args) == 2:
		hint += ", as in " + shell.Show([]string{"--" + flagName(recipe.Inputs[missing].Name), args[1]})
	case len(given) > 0:
		hint = "put a text with spaces in quotes"
	}
	return fault.New(fault.Usage, "the argument %q belongs to no flag", args[1]).WithHint("%s; b3ubot run %s --help lists the inputs", hint, args[0])
}

// describeRun makes the help of run that of one recipe.
func describeRun(command *cobra.Command, ref string, recipe *engine.Recipe) {
	example := "b3ubot run " + ref
	for _, input := range recipe.Inputs {
		if input.Default == nil {
			example += " --" + flagName(input.Name) + " " + strings.ToUpper(input.Name)
		}
	}
	command.Use = "run " + term.Escape(ref)
	command.Long = term.Escape(cmp.Or(recipe.Description, "Runs the recipe "+recipe.Name+"."))
	command.Example = "  " + term.Escape(example)
}
