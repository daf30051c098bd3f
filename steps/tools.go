package steps

import (
	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/steps/internal/tools"
)

// Tools describes the file tools as a model is offered them.
func Tools() []pal.Tool {
	var specs []pal.Tool
	for _, tool := range tools.All() {
		specs = append(specs, tool.Spec())
	}
	return specs
}

// toolActions are the file tools as steps.
func toolActions() []engine.Action {
	var actions []engine.Action
	for _, tool := range tools.All() {
		actions = append(actions, tool.Action())
	}
	return actions
}
