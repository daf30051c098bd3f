package cli

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/internal/cli/catalog"
	"github.com/b3ubot/b3ubot/internal/cli/recipetest"
	"github.com/b3ubot/b3ubot/internal/cli/term"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// checkReport is one recipe under check --json.
type checkReport struct {
	Recipe   string        `json:"recipe"`
	OK       bool          `json:"ok"`
	Errors   []jsonMistake `json:"errors"`
	Warnings []jsonMistake `json:"warnings"`
}

type jsonMistake struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "check [RECIPE...]",
		GroupID:           recipeGroup,
		Short:             "Find every mistake in recipes, and run nothing",
		Long:              "A RECIPE is a name, a file, a test file or a folder of them. Without one, it checks .b3ubot/recipes.",
		Example:           "  b3ubot check tidy.yaml\n  b3ubot check",
		ValidArgsFunction: a.completeRecipes,
		RunE: a.inPlace(func(_ *cobra.Command, refs []string, where place) error {
			refs, err := where.toCheck(refs)
			if err != nil {
				return err
			}
			reports := make([]checkReport, len(refs))
			failed := 0
			for i, ref := range refs {
				reports[i] = a.checkOne(where, ref)
				if !reports[i].OK {
					failed++
				}
			}
			if a.json {
				err = a.printJSON(reports)
			}
			if failed > 0 {
				a.reported = true
				return fault.New(fault.Usage, "%d of the recipes have mistakes", failed)
			}
			return err
		}),
	}
}

// toCheck puts the YAML files under each folder in its place, unless a recipe has that name.
func (p place) toCheck(typed []string) (refs []string, err error) {
	if len(typed) == 0 {
		if refs = p.yamlUnder(filepath.Join(p.workspace, catalog.Folder)); len(refs) == 0 {
			err = fault.New(fault.Usage, "there is no recipe in %s to check", catalog.Folder).WithHint("name one, as in: b3ubot check tidy.yaml")
		}
	}
	for _, ref := range typed {
		files := []string{ref}
		if _, err := p.catalog().Find(ref); errors.Is(err, fs.ErrNotExist) {
			if under := p.yamlUnder(ref); len(under) > 0 {
				files = under
			}
		}
		refs = append(refs, files...)
	}
	return refs, err
}

func (p place) yamlUnder(dir string) []string {
	files := slices.Concat(catalog.RecipesUnder(dir), recipetest.TestsUnder(dir))
	inWorkspace := p.cwd == filepath.Join(p.workspace, p.dir())
	for i, file := range files {
		if rel, err := filepath.Rel(p.cwd, file); inWorkspace && err == nil && filepath.IsLocal(rel) {
			files[i] = rel
		}
	}
	slices.Sort(files)
	return files
}

func (a *app) checkOne(where place, ref string) checkReport {
	var err, warnings error
	if recipetest.IsTestFile(ref) {
		err = recipetest.Check(where.catalog(), ref)
	} else {
		warnings, err = where.checkRecipe(ref)
	}
	t := a.term()
	t.Warnings(fault.All(warnings))
	if err != nil {
		t.Error(err)
	} else if !a.json && !a.quiet {
		t.Print(t.Paint(term.Green, "ok") + " " + ref)
	}
	return checkReport{Recipe: ref, OK: err == nil, Errors: mistakesJSON(err), Warnings: mistakesJSON(warnings)}
}

// checkRecipe also looks for the prompt files of a recipe and of those that it uses, which a run needs only when it gets there.
func (p place) checkRecipe(ref string) (warnings, err error) {
	found, err := p.catalog().Find(ref)
	if err != nil {
		return nil, err
	}
	all := []catalog.Found{found}
	recipe, err := p.loadThrough(found, func(used catalog.Found) catalog.Found {
		if !slices.ContainsFunc(all, func(known catalog.Found) bool { return known.Path == used.Path }) {
			all = append(all, used)
		}
		return used
	})
	mistakes := fault.All(err)
	var doubts fault.List
	if err == nil {
		doubts = fault.All(recipe.Warnings)
	}
	for _, each := range all {
		missing, perhapsMissing := catalog.CheckPrompts(each)
		mistakes = append(mistakes, missing...)
		doubts = append(doubts, perhapsMissing...)
	}
	return doubts.Err(), mistakes.Err()
}

func mistakesJSON(err error) []jsonMistake {
	mistakes := []jsonMistake{}
	for _, m := range fault.All(err) {
		mistakes = append(mistakes, jsonMistake{File: m.Pos.File, Line: m.Pos.Line, Column: m.Pos.Column, Message: m.Message, Hint: m.Hint})
	}
	return mistakes
}
