package bulk

import (
	"encoding/json"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

// ShrinkJSON is [Blobs.Shrink] for the strings in some JSON.
func (b *Blobs) ShrinkJSON(data []byte) []byte {
	if len(data) < smallestBlob {
		return data
	}
	return inStrings(data, b.Shrink)
}

// ExpandJSON is [Blobs.Expand] for the strings in some JSON.
func (b *Blobs) ExpandJSON(data []byte) []byte {
	if !holdsPlaceholder(string(data)) {
		return data
	}
	return inStrings(data, b.Expand)
}

var jsonString = lazy.Regexp(`"(?:[^"\\]|\\.)*"`)

// inStrings changes the strings of some JSON by their values, since a wrapped blob holds characters that JSON escapes.
func inStrings(data []byte, change func(string) string) []byte {
	return jsonString().ReplaceAllFunc(data, func(literal []byte) []byte {
		var value string
		if json.Unmarshal(literal, &value) != nil {
			return literal
		}
		changed := change(value)
		if changed == value {
			return literal
		}
		encoded, _ := json.Marshal(changed) // a string always can be
		return encoded
	})
}
