package syntax

import "github.com/b3ubot/b3ubot/engine/internal/exprs"

// lastReads finds how long the results of a recipe's outermost steps are needed.
// A list of many thousands of files would otherwise stay in memory until the run ends.
type lastReads struct {
	current int // the index of the step being checked; the outputs come after the last
	byField map[exprs.ResultField]int
}

func (r *lastReads) note(field exprs.ResultField) { r.byField[field] = r.current }

// mark fills in each step's Releases. Only lists are worth it.
func (r *lastReads) mark(steps []*Step) {
	for i, step := range steps {
		if step.ID == "" {
			continue
		}
		whole := max(i, r.byField[exprs.ResultField{}], r.byField[exprs.ResultField{Step: step.ID}])
		for name, t := range step.Result.Fields {
			field := exprs.ResultField{Step: step.ID, Field: name}
			if last := max(whole, r.byField[field]); t.Kind == exprs.ListKind && last < len(steps) {
				steps[last].Releases = append(steps[last].Releases, field)
			}
		}
	}
}
