// Package yamlx reads YAML strictly. Every value keeps its position and its
// text as typed, and all mistakes are reported at once, each with a fix.
//
//	root, err := yamlx.Parse("config.yaml", data)
//	if root != nil {
//		mistakes := append(fault.All(err), fault.All(yamlx.Decode(root, &config))...)
//	}
package yamlx

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/jsonx"
	"github.com/b3ubot/b3ubot/internal/text"
)

// Kind is the sort of a [Node].
type Kind int

// The kinds of node.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// Node is one value. An alias shares its anchor's node, so treat a tree as read-only.
type Node struct {
	Kind   Kind
	Text   string // a scalar as typed; for Null, "", "~" or "null"
	Quoted bool   // in quotes, or a block scalar
	Items  []*Node
	Pairs  []Pair // in the file's order, with merged keys last
	Pos    fault.Position

	source *source
	folded bool // a scalar without quotes that goes on past its first line
}

// Pair is one entry of a map. Its key is always a scalar.
type Pair struct{ Key, Value *Node }

// Located is a string that remembers its place.
type Located struct {
	Text string
	Pos  fault.Position
}

// Get is the value under key, or nil. It is safe on a nil node.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for _, pair := range n.Pairs {
		if pair.Key.Text == key {
			return pair.Value
		}
	}
	return nil
}

// Bool reads true, false, yes, no, on or off, in any letter case.
func (n *Node) Bool() (v, ok bool) {
	if n == nil || n.Kind != Scalar || len(n.Text) > len("false") {
		return false, false
	}
	switch strings.ToLower(n.Text) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

// Value is the node as untyped data: nil, bool, int, float64, string, []any or
// map[string]any. Only what JSON would call a number is one, so 0755 stays
// text, as does a whole number too long for an int.
func (n *Node) Value() any {
	switch {
	case n == nil || n.Kind == Null:
		return nil
	case n.Kind == List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Value()
		}
		return items
	case n.Kind == Map:
		entries := make(map[string]any, len(n.Pairs))
		for _, pair := range n.Pairs {
			entries[pair.Key.Text] = pair.Value.Value()
		}
		return entries
	case n.Quoted:
		return n.Text
	}
	return plainValue(n.Text)
}

func plainValue(text string) any {
	switch text {
	case "true", "True", "TRUE":
		return true
	case "false", "False", "FALSE":
		return false
	}
	if text == "" || strings.Trim(text, "0123456789+-.eE") != "" || !json.Valid([]byte(text)) {
		return text
	}
	if whole, err := strconv.Atoi(text); err == nil {
		return whole
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
		return number
	}
	return text
}

// JSON is [Node.Value] as JSON, with keys in the file's order.
func (n *Node) JSON() json.RawMessage {
	var out bytes.Buffer
	n.writeJSON(&out)
	return out.Bytes()
}

func (n *Node) writeJSON(out *bytes.Buffer) {
	switch {
	case n != nil && n.Kind == List:
		out.WriteByte('[')
		for i, item := range n.Items {
			if i > 0 {
				out.WriteByte(',')
			}
			item.writeJSON(out)
		}
		out.WriteByte(']')
	case n != nil && n.Kind == Map:
		out.WriteByte('{')
		for i, pair := range n.Pairs {
			if i > 0 {
				out.WriteByte(',')
			}
			writeScalar(out, pair.Key.Text)
			out.WriteByte(':')
			pair.Value.writeJSON(out)
		}
		out.WriteByte('}')
	default:
		writeScalar(out, n.Value())
	}
}

func writeScalar(out *bytes.Buffer, scalar any) {
	data, _ := jsonx.Marshal(scalar) // Value gives only what JSON can hold
	out.Write(data)
}

// Describe names a value in a message.
func (n *Node) Describe() string {
	switch n.Kind {
	case List:
		return "a list"
	case Map:
		return "a map"
	case Null:
		return "nothing"
	}
	return strconv.Quote(shorten(n.Text))
}

func shorten(typed string) string { return text.Clip(typed, 60) }
