package cli

import (
	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/recipetest"
	"github.com/b3ubot/b3ubot/internal/term"
)

// checked is one recipe under check --json.
type checked struct {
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
		Use:               "check RECIPE...",
		GroupID:           recipeGroup,
		Short:             "Find every mistake in recipes, and run nothing",
		Example:           "  b3ubot check tidy.yaml\n  b3ubot check .b3ubot/recipes/*.yaml",
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeRecipes,
		RunE: func(_ *cobra.Command, refs []string) error {
			where, err := a.place()
			if err != nil {
				return err
			}
			reports, failed := make([]checked, len(refs)), 0
			for i, ref := range refs {
				if reports[i] = a.checkOne(where, ref); !reports[i].OK {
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
		},
	}
}

func (a *app) checkOne(where place, ref string) checked {
	var err, warnings error
	if recipetest.IsTestFile(ref) {
		err = recipetest.Check(ref)
	} else if _, recipe, loading := where.find(ref); loading == nil {
		warnings = recipe.Warnings
	} else {
		err = loading
	}
	t := a.term()
	t.Warnings(fault.All(warnings))
	if err != nil {
		t.Error(err)
	} else if !a.json && !a.quiet {
		t.Print(t.Paint(term.Green, "ok") + " " + ref)
	}
	return checked{Recipe: ref, OK: err == nil, Errors: mistakesJSON(err), Warnings: mistakesJSON(warnings)}
}

func mistakesJSON(err error) []jsonMistake {
	mistakes := []jsonMistake{}
	for _, m := range fault.All(err) {
		mistakes = append(mistakes, jsonMistake{File: m.Pos.File, Line: m.Pos.Line, Column: m.Pos.Column, Message: m.Message, Hint: m.Hint})
	}
	return mistakes
}
