package syntax

import (
	"cmp"
	"slices"
)

// Walk visits each step and those in its groups, in the file's order. It enters no sub-recipe.
func Walk(steps []*Step, visit func(*Step)) {
	for _, step := range steps {
		visit(step)
		Walk(step.Steps, visit)
	}
}

// WithUsed lists the recipe, and then each recipe that it uses, however deep.
func (r *Recipe) WithUsed() []*Recipe {
	all := []*Recipe{r}
	for i := 0; i < len(all); i++ {
		Walk(all[i].Steps, func(step *Step) {
			if step.Use != nil && !slices.Contains(all, step.Use) {
				all = append(all, step.Use)
			}
		})
	}
	return all
}

// Place is where a record says that the recipe came from.
func (s Source) Place() string { return cmp.Or(s.Path, s.Origin) }
