package steps

import (
	"context"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
)

type failArgs struct {
	Message string `json:"message" default:"the recipe rejected this run" doc:"The reason."`
}

func failAction() engine.Action {
	spec := engine.Spec{Name: "fail", Doc: "Ends the run as rejected, with exit code 6. Inside each, it fails the item."}
	return engine.Define(spec, func(_ context.Context, _ *engine.Step, args failArgs) (nothing, error) {
		return nothing{}, fault.New(fault.Rejected, "%s", args.Message)
	})
}
