package schema

import (
	"slices"

	"github.com/b3ubot/b3ubot/internal/yamlx"
)

// switches are the keywords that may be true or false.
var switches = []string{
	"additionalProperties", "unevaluatedProperties", "items", "additionalItems", "unevaluatedItems",
	"uniqueItems", "deprecated", "readOnly", "writeOnly",
}

// respell mends, in place, what YAML's ways do to a schema: "no" for false, and
// null for the type of that name. It tells whether it changed anything.
func respell(n node) (changed bool) {
	keywords, _ := n.keywords.(map[string]any)
	for _, keyword := range switches {
		if truth, ok := (&yamlx.Node{Kind: yamlx.Scalar, Text: n.text(keyword)}).Bool(); ok {
			keywords[keyword], changed = truth, true
		}
	}
	if value, given := keywords["type"]; given && value == nil {
		keywords["type"], changed = "null", true
	}
	if names, _ := keywords["type"].([]any); slices.Contains(names, nil) {
		names[slices.Index(names, nil)], changed = "null", true
	}
	for _, inner := range slices.Concat(sameValue(n), otherValues(n)) {
		changed = respell(inner) || changed
	}
	return changed
}
