package cli

import (
	"slices"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/cli/catalog"
	"github.com/b3ubot/b3ubot/internal/cli/providers"
)

// recordedRun is what a record says of the recipes that its run had.
type recordedRun struct {
	recipe        egress.Recipe
	used          []egress.Recipe
	secondRelease bool // one of its calls shows that
}

// loadAs loads a recipe with the built-ins that a recorded run had, or with today's if it needs those.
func (p place) loadAs(found catalog.Found, run recordedRun) (catalog.Found, *engine.Recipe, error) {
	// If this very recipe has sub-recipes and its record lists none, then it ran before they were listed.
	unlisted := len(run.used) == 0 && found.Source != catalog.BuiltIn && found.Digest() == run.recipe.SHA256
	versions := catalog.Versions{Listed: append(run.used, run.recipe), FirstRelease: unlisted && !run.secondRelease}
	old := versions.Of(found)
	if recipe, err := p.loadThrough(old, versions.Of); err == nil {
		return old, recipe, nil
	}
	recipe, err := p.load(found)
	return found, recipe, err
}

// loadToResume loads the recipe of a run in the trail.
func (p place) loadToResume(found catalog.Found, record *egress.Record) (catalog.Found, *engine.Recipe, error) {
	run := recordedRun{recipe: record.Recipe, used: record.Used}
	if len(run.used) > 0 || found.Source == catalog.BuiltIn { // the calls, which may be many, would tell no more
		return p.loadAs(found, run)
	}
	trail, err := egress.OpenTrail(p.home)
	if err == nil {
		_, err = trail.Walk(record.ID, func(call egress.RecordedCall) {
			run.secondRelease = run.secondRelease || catalog.SecondReleaseMade(call.Step, call.SentContext)
		})
	}
	if err != nil {
		return found, nil, err
	}
	return p.loadAs(found, run)
}

// recipeToRun is the recipe that was named. If --mock replays a record, its built-ins are those
// that made the record's requests, unless an input was typed that they didn't have.
func (a *app) recipeToRun(where place, flags *runFlags) *engine.Recipe {
	today := a.preloaded.recipe
	record := providers.Replayed(flags.choice)
	if record == nil {
		return today
	}
	run := recordedRun{recipe: record.Recipe, used: record.Used}
	for _, call := range record.Calls {
		run.secondRelease = run.secondRelease || catalog.SecondReleaseMade(call.Step, call.Context)
	}
	_, recipe, err := where.loadAs(a.preloaded.found, run)
	if err != nil {
		return today
	}
	for name := range flags.options.Inputs {
		if !slices.ContainsFunc(recipe.Inputs, func(input engine.Input) bool { return input.Name == name }) {
			return today
		}
	}
	return recipe
}
