package engine

import (
	"encoding/json"

	"github.com/b3ubot/b3ubot/engine/internal/schema"
)

// Schema is the JSON Schema of a recipe that has these actions, for editors.
// Each action's arguments are under $defs/NAME, and its result under $defs/NAME_result.
func Schema(actions []Action) (json.RawMessage, error) {
	actions = withoutYielding(actions)
	described := make([]schema.Action, len(actions))
	for i, action := range actions {
		described[i] = schema.Action{Action: action.declaration(), Doc: action.spec.Doc, ArgsType: action.args, ResultType: action.result}
	}
	return json.Marshal(schema.Recipe(described))
}
