package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/internal/cli/catalog"
	"github.com/b3ubot/b3ubot/internal/cli/term"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/text"
)

func (a *app) recipesCommand() *cobra.Command {
	var global bool
	list := a.inPlace(func(_ *cobra.Command, _ []string, where place) error { return a.listRecipes(where, global) })
	command := &cobra.Command{
		Use:     "recipes",
		GroupID: recipeGroup,
		Short:   "List recipes, start one, or add a team's from a git repository",
		Example: "  b3ubot recipes\n  b3ubot recipes new add-tests\n  b3ubot recipes add https://example.com/acme/team.git@v2",
		Args:    a.unknownCommand,
		RunE:    list,
	}
	listCommand := &cobra.Command{
		Use:               "list",
		Short:             "List the recipes that a name finds, and where each comes from",
		Example:           "  b3ubot recipes list",
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              list,
	}
	for _, lists := range []*cobra.Command{command, listCommand} {
		lists.Flags().BoolVar(&global, "global", false, "list only your own recipes, which every workspace finds")
	}
	command.AddCommand(listCommand, &cobra.Command{
		Use:               "show RECIPE",
		Short:             "Print a recipe's YAML",
		Example:           "  b3ubot recipes show review\n  b3ubot recipes show review > .b3ubot/recipes/my-review.yaml",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeRecipe,
		RunE:              a.inPlace(a.showRecipe),
	}, a.recipesNewCommand(), a.recipesAddCommand(), a.recipesUpdateCommand(), a.recipesRemoveCommand())
	return command
}

// listedRecipe is one row of the list. A recipe that can't be run is listed with the reason.
type listedRecipe struct {
	Name        string     `json:"name"`
	Source      string     `json:"source"`
	Description string     `json:"description"`
	Error       *jsonError `json:"error,omitempty"`
}

func (a *app) listRecipes(where place, global bool) error {
	if global {
		where.workspace = "" // so that none of its recipes hides one
	}
	all, _ := where.catalog().List() // each row gets its own reason below
	all = slices.DeleteFunc(all, func(found catalog.Found) bool { return global && found.Source == catalog.BuiltIn })
	listed := make([]listedRecipe, len(all))
	for i, found := range all {
		listed[i] = where.listed(found)
	}
	if a.json {
		return a.printJSON(listed)
	}
	rows := make([][]string, len(listed))
	for i, recipe := range listed {
		rows[i] = []string{recipe.Name, originOf(recipe.Source), strings.Join(strings.Fields(recipe.Description), " ")}
		if recipe.Error != nil {
			rows[i][2] = a.term().Paint(term.Red, "can't be run: b3ubot check "+recipe.Name+" says why")
		}
	}
	a.term().Table([]string{"NAME", "FROM", "DESCRIPTION"}, rows)
	return nil
}

func (p place) listed(found catalog.Found) listedRecipe {
	row := listedRecipe{Name: found.Name, Source: found.Source}
	var err error
	if found.Data == nil {
		found, err = p.catalog().Find(found.Path)
	}
	if err != nil {
		row.Error = errorJSON(err)
	} else if recipe, err := p.load(found); err != nil {
		row.Error = errorJSON(fault.From(err))
	} else {
		row.Description = recipe.Description
	}
	return row
}

func originOf(source string) string {
	switch {
	case source == catalog.BuiltIn:
		return source
	case strings.HasPrefix(source, catalog.Folder+"/"):
		return "workspace"
	}
	return "home"
}

func (a *app) showRecipe(_ *cobra.Command, args []string, where place) error {
	found, err := where.catalog().Find(args[0])
	if err != nil {
		return err
	}
	content := strings.ReplaceAll(text.Display(found.Data, ""), "\r\n", "\n")
	if a.json {
		return a.printJSON(struct {
			listedRecipe
			Text string `json:"text"`
		}{where.listed(found), content})
	}
	a.term().Note(found.Name + " (" + found.Source + ")")
	a.term().Print(content)
	return nil
}
