package steps

import (
	"context"

	"github.com/b3ubot/b3ubot/engine"
)

func diffAction() engine.Action {
	return engine.Define(engine.Spec{Name: "diff", Doc: "Shows the staged changes."},
		func(_ context.Context, step *engine.Step, _ nothing) (engine.Diff, error) { return step.ShowDiff() })
}
