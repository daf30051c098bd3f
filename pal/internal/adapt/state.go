package adapt

import (
	"encoding/json"

	"github.com/b3ubot/b3ubot/internal/jsonx"
	"github.com/b3ubot/b3ubot/pal"
)

// NewState wraps what an adapter wants back with a tool call.
func NewState[T any](format string, value T) *pal.State {
	data, err := jsonx.Marshal(value) // as the trail writes it, so that a resumed run holds the same bytes
	if err != nil {
		return nil
	}
	return &pal.State{Format: format, Data: data}
}

// ReadState gives what [NewState] wrapped, or the zero value if the call has no state in that format.
func ReadState[T any](format string, call pal.ToolCall) T {
	var value, none T
	if call.State == nil || call.State.Format != format || json.Unmarshal(call.State.Data, &value) != nil {
		return none
	}
	return value
}
