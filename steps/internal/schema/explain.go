package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/b3ubot/b3ubot/internal/text"
)

// explain says where value, which fails n, goes wrong. The library's own
// message varies with map order, which would keep a resumed run from repeating
// its request, and it gives no place in the value. So only its verdicts are used.
func (s *Schema) explain(n node, value any, at string) string {
	return explainer{s, map[string]*jsonschema.Resolved{}}.explain(n, value, at)
}

type explainer struct {
	*Schema
	parts map[string]*jsonschema.Resolved // by pointer
}

func (e explainer) explain(n node, value any, at string) string {
	for _, also := range append(e.referenced(n), n.under("allOf")...) {
		if e.fails(also, value) {
			return e.explain(also, value, at)
		}
	}
	var inner string
	switch value := value.(type) {
	case map[string]any:
		inner = e.explainObject(n, value, at)
	case []any:
		inner = e.explainList(n, value, at)
	}
	switch {
	case inner != "":
		return inner
	case n.keywords == false:
		return at + " is not allowed"
	}
	return fmt.Sprintf("%s is %s, but must satisfy %s", at, brief(value, 80), brief(n.keywords, 400))
}

func (e explainer) explainObject(n node, object map[string]any, at string) string {
	for _, key := range n.texts("required") {
		if _, ok := object[key]; !ok {
			return fmt.Sprintf("%s lacks the required key %q", at, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		rule := n.child("properties").child(key)
		if rule.keywords == nil && n.child("patternProperties").keywords == nil {
			rule = n.child("additionalProperties")
		}
		if e.fails(rule, object[key]) {
			return e.explain(rule, object[key], at+"."+key)
		}
	}
	return ""
}

func (e explainer) explainList(n node, list []any, at string) string {
	for i, item := range list {
		rule := n.child("prefixItems").child(strconv.Itoa(i))
		if rule.keywords == nil {
			rule = n.child("items")
		}
		if e.fails(rule, item) {
			return e.explain(rule, item, fmt.Sprintf("%s[%d]", at, i))
		}
	}
	return ""
}

// fails is false if n is no schema.
func (e explainer) fails(n node, value any) bool {
	if _, isMap := n.keywords.(map[string]any); !isMap {
		return n.keywords == false
	}
	part, ok := e.parts[n.pointer]
	if !ok {
		part = e.resolvePart(n)
		e.parts[n.pointer] = part
	}
	return part != nil && part.Validate(value) != nil
}

// resolvePart makes a schema that refers to one part of the whole. If that
// fails it gives nil, and the message only gets vaguer.
func (s *Schema) resolvePart(n node) *jsonschema.Resolved {
	whole, _ := s.parse() // it has parsed before
	whole.ID = "recipe://self/schema"
	whole.Schema = ""
	wrapper := jsonschema.Schema{
		Schema: s.root.text("$schema"),
		Ref:    whole.ID + "#" + strings.ReplaceAll(n.pointer, "%", "%25"),
		Defs:   map[string]*jsonschema.Schema{"the recipe's schema": whole},
	}
	part, _ := wrapper.Resolve(nil)
	return part
}

func brief(value any, most int) string {
	data, _ := json.Marshal(value) // it came from JSON
	return text.Clip(string(data), most)
}
