package redact

import (
	"fmt"
	"strconv"
	"sync"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/zricethezav/gitleaks/v8/config"
)

// defaultRules are gitleaks' own. Its loader compiles every expression, which
// takes longer than a whole run, so this reads the same TOML and compiles none.
var defaultRules = sync.OnceValue(func() *ruleSet {
	set, err := loadRules(config.DefaultConfig)
	if err != nil {
		panic(err) // the text is fixed at build time, and a test loads it
	}
	return set
})

// loadRules refuses keys that it doesn't know, so that a gitleaks release with
// a new kind of condition fails the tests instead of being misread.
func loadRules(source string) (*ruleSet, error) {
	set := &ruleSet{}
	var parser unstable.Parser
	parser.Reset([]byte(source))
	assign := func(string, *unstable.Node) bool { return true } // the title and version
	for parser.NextExpression() {
		node := parser.Expression()
		key := dottedKey(node)
		if node.Kind != unstable.KeyValue {
			assign = set.table(key)
		}
		if assign == nil || node.Kind == unstable.KeyValue && key != "description" && !assign(key, node.Value()) {
			return nil, fmt.Errorf("gitleaks' rules use %q, which isn't supported", key)
		}
	}
	set.index()
	return set, parser.Error()
}

// table starts a table and gives the function that takes its keys, or nil.
func (s *ruleSet) table(name string) func(string, *unstable.Node) bool {
	switch name {
	case "allowlist":
		return s.global.assign
	case "rules":
		r := &rule{}
		s.rules = append(s.rules, r)
		return r.assign
	case "rules.allowlists":
		r, list := s.rules[len(s.rules)-1], &allowlist{}
		r.allowlists = append(r.allowlists, list)
		return list.assign
	}
	return nil
}

func (r *rule) assign(key string, value *unstable.Node) bool {
	var err error
	switch key {
	case "id":
		r.id = string(value.Data)
	case "regex":
		r.source = string(value.Data)
	case "path":
		r.path.sources = []string{string(value.Data)}
	case "keywords":
		r.keywords = stringsOf(value)
	case "entropy":
		r.entropy, err = strconv.ParseFloat(string(value.Data), 64)
	case "secretGroup":
		r.group, err = strconv.Atoi(string(value.Data))
	default:
		return false
	}
	return err == nil
}

func (a *allowlist) assign(key string, value *unstable.Node) bool {
	switch key {
	case "condition":
		a.all = string(value.Data) == "AND"
	case "regexTarget":
		a.target = string(value.Data)
	case "paths":
		a.paths.sources = stringsOf(value)
	case "regexes":
		a.regexes.sources = stringsOf(value)
	case "stopwords":
		a.stopwords = stringsOf(value)
	default:
		return false
	}
	return true
}

func dottedKey(node *unstable.Node) string {
	key := ""
	for parts := node.Key(); parts.Next(); {
		if key != "" {
			key += "."
		}
		key += string(parts.Node().Data)
	}
	return key
}

func stringsOf(array *unstable.Node) []string {
	var list []string
	for items := array.Children(); items.Next(); {
		list = append(list, string(items.Node().Data))
	}
	return list
}
