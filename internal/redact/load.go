package redact

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2/unstable"
)

// gitleaksRules is generated from gitleaks' module; see TestEmbeddedRulesAreGitleaks. The package
// that holds the text there would bring a dozen more modules into the program.
//
//go:embed gitleaks.toml
var gitleaksRules string

// ruleHeading opens each rule's table, whose first key is its id.
const ruleHeading = "\n[[rules]]\n"

// defaultRules are gitleaks' own. Its loader compiles every expression, which
// takes longer than a whole run, and even parsing all of its TOML would show. So
// a scan starts from the rules' summaries, and reads a rule's table only if it may match.
var defaultRules = sync.OnceValue(newRuleSet)

func newRuleSet() *ruleSet {
	set := &ruleSet{rules: make([]rule, len(summaries))}
	for i := range summaries {
		set.rules[i].summary = &summaries[i]
	}
	head, _, _ := strings.Cut(gitleaksRules, ruleHeading)
	_, set.global.table, _ = strings.Cut(head, "\n[allowlist]\n")
	set.index()
	return set
}

func (r *rule) load() {
	r.loaded.Do(func() { r.parse(tableOf(r.id)) })
}

// tableOf gives the TOML that follows a rule's id. A rule that went missing must not pass for one that finds nothing.
func tableOf(id string) string {
	_, rest, found := strings.Cut(gitleaksRules, ruleHeading+`id = "`+id+"\"\n")
	if !found {
		panic(fmt.Sprintf("gitleaks' rules have none named %q", id))
	}
	table, _, _ := strings.Cut(rest, ruleHeading)
	return table
}

// parse reads a rule's table, and cuts out its allowlists.
func (r *rule) parse(table string) {
	tables := strings.Split(table, "\n[[rules.allowlists]]\n")
	mustParse(tables[0], r.assign)
	for _, table := range tables[1:] {
		r.allowlists = append(r.allowlists, &allowlist{table: table})
	}
}

func (a *allowlist) load() {
	a.loaded.Do(func() { mustParse(a.table, a.assign) })
}

// mustParse panics at a key or table that it doesn't know. The text is fixed at
// build time and a test loads all of it, so a gitleaks release with a new kind
// of condition fails that test instead of being misread.
func mustParse(table string, assign func(key string, value *unstable.Node) bool) {
	var parser unstable.Parser
	parser.Reset([]byte(table))
	for parser.NextExpression() {
		node := parser.Expression()
		parts := node.Key()
		parts.Next()
		key := string(parts.Node().Data)
		if node.Kind != unstable.KeyValue || key != "description" && !assign(key, node.Value()) {
			panic(fmt.Sprintf("gitleaks' rules use %q, which isn't supported", key))
		}
	}
	if err := parser.Error(); err != nil {
		panic(err)
	}
}

func (r *rule) assign(key string, value *unstable.Node) bool {
	var err error
	switch key {
	case "regex":
		r.source = string(value.Data)
	case "path":
		r.path.sources = []string{string(value.Data)}
	case "keywords": // in the summary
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

func stringsOf(array *unstable.Node) []string {
	var list []string
	for items := array.Children(); items.Next(); {
		list = append(list, string(items.Node().Data))
	}
	return list
}
