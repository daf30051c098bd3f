package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/cli/term"
)

func (a *app) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "explain RECIPE",
		GroupID:           recipeGroup,
		Short:             "Say what a recipe may read, write, run and send, and run nothing",
		Example:           "  b3ubot explain migrate\n  b3ubot explain ./from-a-stranger.yaml",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeRecipe,
		RunE: a.inPlace(func(_ *cobra.Command, args []string, where place) error {
			_, recipe, err := where.find(args[0])
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(recipe.Explain())
			}
			a.term().Print(explained(a.term(), recipe))
			return nil
		}),
	}
}

// explained lays out what a recipe and its sub-recipes may do.
func explained(t *term.Terminal, recipe *engine.Recipe) string {
	var lines []string
	for i, e := range recipe.Explain() {
		lines = append(lines, t.Paint(term.Bold, e.Recipe)+" ("+e.Origin+")")
		if i == 0 && recipe.Description != "" {
			lines = append(lines, "  "+t.Wrap(strings.Join(strings.Fields(recipe.Description), " "), 2))
		}
		row := func(heading string, entries []string, notes ...string) {
			for _, entry := range slices.Compact(entries) {
				lines = append(lines, "  "+t.Paint(term.Cyan, heading)+"  "+t.Wrap(entry, 10))
				heading = "      "
			}
			if len(entries) == 0 {
				lines = append(lines, "  "+t.Paint(term.Cyan, heading)+"  nothing")
				return
			}
			for _, note := range notes {
				lines = append(lines, "          "+t.Paint(term.Dim, t.Wrap(note, 10)))
			}
		}
		row("reads ", e.Reads, reach(e.MayRead))
		row("writes", e.Stages, reach(e.MayWrite), whenWritten(e, i == 0))
		row("runs  ", e.Runs, "confined: no network, on a throwaway view of what the recipe may read")
		row("sends ", e.Sends, "to the provider that you choose; whatever it reads or runs may be part of that")
		if len(e.Uses) > 0 {
			row("uses  ", e.Uses, "with at most this recipe's permissions")
		}
		lines = append(lines, "")
	}
	return strings.Join(lines, "\n")
}

func reach(globs []string) string {
	switch {
	case globs == nil:
		return "anywhere in the workspace, less secret files and what policy denies"
	case len(globs) == 0:
		return "but its permissions allow no file"
	}
	return "only within its permissions: " + strings.Join(globs, ", ")
}

func whenWritten(e engine.Explanation, top bool) string {
	switch {
	case e.Commits:
		return "after you approve the diff"
	case top:
		return "it only proposes the changes; b3ubot apply writes them"
	}
	return "it leaves the changes to its caller"
}
