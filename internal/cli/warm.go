package cli

import (
	"encoding/json"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/redact"
	"github.com/b3ubot/b3ubot/pal"
)

// warmUp does what every run does once, and keeps. It is for a second core, while the first loads the recipe.
func warmUp() {
	redact.Warm()
	// encoding/json studies a type, and all within it, the first time that it meets one.
	_, _ = json.Marshal(egress.Record{})
	_, _ = json.Marshal(pal.Request{})
}
