package share

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/cli/catalog"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// Recipe is what one fetched recipe may do.
type Recipe struct {
	Name        string               `json:"name"` // as it is run
	Description string               `json:"description"`
	Inputs      []engine.Input       `json:"inputs"`
	Explanation []engine.Explanation `json:"explanation"`
	New         bool                 `json:"new"`     // there is no approved version to compare it with
	Widened     []string             `json:"widened"` // what it may do that the approved version couldn't
	Loaded      *engine.Recipe       `json:"-"`
}

// describe checks each fetched recipe, and compares it with the approved one.
func (j *job) describe(name string, fetched, approved files) ([]Recipe, error) {
	var recipes []Recipe
	var mistakes fault.List
	for _, file := range slices.Sorted(maps.Keys(fetched)) {
		if !catalog.IsRecipe(file) {
			continue
		}
		loaded, err := j.load(name, fetched, file)
		if err != nil {
			mistakes = append(mistakes, fault.All(err)...)
			continue
		}
		recipe := Recipe{
			Name: name + "/" + strings.TrimSuffix(file, path.Ext(file)), Description: loaded.Description,
			Inputs: loaded.Inputs, Explanation: loaded.Explain(), New: true, Widened: []string{}, Loaded: loaded,
		}
		if _, known := approved[file]; known {
			if old, err := j.load(name, approved, file); err == nil {
				recipe.New = false
				recipe.Widened = widened(old, loaded)
			}
		}
		recipes = append(recipes, recipe)
	}
	return recipes, mistakes.Err()
}

// load reads a recipe as if the files were already in their folder.
func (j *job) load(name string, from files, file string) (*engine.Recipe, error) {
	inFolder := map[string]string{} // by Path
	source := func(file string) engine.Source {
		origin := path.Join(folderOf(name), file)
		s := engine.Source{
			Name: name + "/" + strings.TrimSuffix(file, path.Ext(file)), Origin: origin,
			Path: filepath.Join(j.workspace.Root(), origin), Data: []byte(from[file]),
		}
		inFolder[s.Path] = file
		return s
	}
	use := func(caller engine.Source, ref string) (engine.Source, error) {
		if own, ours := inFolder[caller.Path]; ours && filepath.IsLocal(ref) {
			for _, base := range []string{path.Join(path.Dir(own), ref), strings.TrimPrefix("/"+ref, "/"+name+"/")} {
				for _, file := range []string{base, base + ".yaml", base + ".yml"} {
					if _, ok := from[file]; ok && catalog.IsRecipe(file) && file != own {
						return source(file), nil
					}
				}
			}
		}
		found, err := j.Catalog.Use(catalog.FromEngine(caller), ref)
		return found.ForEngine(), err
	}
	return engine.Load(source(file), engine.LoadOptions{Actions: j.Actions, Use: use})
}

// widened lists what next may do and old could not. It compares what is
// written, so it may name a change that is harmless.
func widened(old, next *engine.Recipe) []string {
	before := old.Explain()
	after := next.Explain()
	lines := append(loosened("read", before[0].MayRead, after[0].MayRead), loosened("write", before[0].MayWrite, after[0].MayWrite)...)
	had := abilities(old, before)
	for _, power := range abilities(next, after) {
		if !slices.Contains(had, power) && !slices.Contains(lines, power) {
			lines = append(lines, power)
		}
	}
	return append([]string{}, lines...)
}

func loosened(verb string, old, next []string) []string {
	if old == nil {
		return nil
	}
	if next == nil {
		return []string{fmt.Sprintf("may %s any file; before, only [%s]", verb, strings.Join(old, ", "))}
	}
	var lines []string
	for _, pattern := range next {
		if !strings.HasPrefix(pattern, "!") && !slices.Contains(old, pattern) {
			lines = append(lines, fmt.Sprintf("may also %s %s", verb, pattern))
		}
	}
	for _, pattern := range old {
		if excluded, ok := strings.CutPrefix(pattern, "!"); ok && !slices.Contains(next, pattern) {
			lines = append(lines, fmt.Sprintf("may also %s %s", verb, excluded))
		}
	}
	return lines
}

// abilities lists what a recipe and those it uses do. A default counts, since a step may run or read it.
func abilities(recipe *engine.Recipe, explanations []engine.Explanation) []string {
	var all []string
	add := func(verb string, entries []string) {
		for _, entry := range entries {
			all = append(all, verb+": "+entry)
		}
	}
	for _, e := range explanations {
		add("runs", e.Runs)
		add("reads", e.Reads)
		add("changes", e.Stages)
		add("sends", e.Sends)
		add("uses", e.Uses)
		if e.Commits {
			all = append(all, "writes its changes, once they are approved")
		}
	}
	for _, input := range recipe.Inputs {
		if input.Default != nil && !slices.Contains([]string{"int", "number", "bool"}, input.Type) {
			all = append(all, fmt.Sprintf("the %s input %s defaults to %s", input.Type, input.Name, input.Default))
		}
	}
	return all
}
