package policy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

// File is .b3ubot/policy.yaml, or `policy:` in the user's config. For Allow
// and Providers, nil sets no limit and an empty list permits nothing.
type File struct {
	Version   int             `json:"version" doc:"The format's version: 1."`
	Deny      []yamlx.Located `json:"deny" doc:"Paths that are never read, listed or changed, in gitignore syntax."`
	Allow     []yamlx.Located `json:"allow" doc:"If present, no other path is read, listed or changed."`
	Confirm   []yamlx.Located `json:"confirm" doc:"Paths whose changes a person approves one by one, even with --yes."`
	Providers []yamlx.Located `json:"providers" doc:"If present, no other real provider is called."`
	LocalOnly []yamlx.Located `json:"local_only" doc:"Paths that are readable only with the mock or a provider on a loopback address."`
	Redact    []yamlx.Located `json:"redact" doc:"Further secret patterns, as RE2 regular expressions."`
	OnSecret  string          `json:"on_secret" doc:"What to do with a secret found in text." choices:"redact,refuse" default:"redact"`
	MaxCalls  int             `json:"max_calls" doc:"The most model calls in a run."`
	MaxCost   *float64        `json:"max_cost" doc:"The most that a run may cost, in USD."`

	places map[string]fault.Position // of each key
}

// CheckYAML finds the rules that would not do what they seem to.
func (f *File) CheckYAML(n *yamlx.Node) fault.List {
	f.places = map[string]fault.Position{}
	for _, pair := range n.Pairs {
		f.places[pair.Key.Text] = pair.Key.Pos
	}
	var mistakes fault.List
	for _, key := range []string{"allow", "providers"} {
		if value := n.Get(key); value != nil && value.Kind == yamlx.Null {
			mistakes = append(mistakes, fault.At(f.places[key], "%s has no value", key).
				WithHint("list what is permitted, write [] to permit nothing, or remove the key"))
		}
	}
	for _, patterns := range [][]yamlx.Located{f.Deny, f.Allow, f.Confirm, f.LocalOnly} {
		for _, pattern := range patterns {
			if mistake := checkPattern(pattern); mistake != nil {
				mistakes = append(mistakes, mistake)
			}
		}
	}
	return slices.Concat(mistakes, CheckRegexps("redact", f.Redact), f.checkBudgets(n))
}

func (f *File) checkBudgets(n *yamlx.Node) fault.List {
	var mistakes fault.List
	calls := n.Get("max_calls")
	writtenZero := calls != nil && calls.Text != "" && strings.Trim(calls.Text, "+-0") == ""
	if f.MaxCalls < 0 || writtenZero {
		mistakes = append(mistakes, fault.At(calls.Pos, "max_calls must be at least 1").
			WithHint("remove it for no limit; to forbid all real providers, write providers: []"))
	}
	if f.MaxCost != nil && *f.MaxCost < 0 {
		mistakes = append(mistakes, fault.At(n.Get("max_cost").Pos, "max_cost can't be negative").
			WithHint("give an amount in USD, or remove it for no limit"))
	}
	return mistakes
}

// CheckRegexps finds those of a key's patterns that don't compile, or that match everywhere.
func CheckRegexps(key string, patterns []yamlx.Located) fault.List {
	var mistakes fault.List
	for _, pattern := range patterns {
		switch re, err := regexp.Compile(pattern.Text); {
		case err != nil:
			mistakes = append(mistakes, fault.At(pattern.Pos, "a pattern in %s is not valid: %s", key, strings.TrimPrefix(err.Error(), "error parsing regexp: ")).
				WithHint("use RE2 syntax, which has no look-around or back-references, in single quotes"))
		case re.MatchString(""):
			mistakes = append(mistakes, fault.At(pattern.Pos, "a pattern in %s matches empty text", key).
				WithHint("make it need at least one character, with + in place of *"))
		}
	}
	return mistakes
}
