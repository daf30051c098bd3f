package steps

import (
	"context"

	"github.com/b3ubot/b3ubot/engine"
)

type printArgs struct {
	Message string `json:"message" required:"true" doc:"The text."`
}

func printAction() engine.Action {
	spec := engine.Spec{Name: "print", Doc: "Prints a text on standard output."}
	return engine.Define(spec, func(_ context.Context, step *engine.Step, args printArgs) (nothing, error) {
		step.Print(args.Message)
		return nothing{}, nil
	})
}
