// Package policy decides what a team or a user forbids: paths, providers and budgets.
//
//	set, err := policy.Open(root, config.Policy)
//	verdict, err := set.Check("data/users.sql", false)
//	if verdict.Deny != nil { ... }
//
// Every file is judged by itself and the strictest answer wins, so one policy can't loosen another.
package policy

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

// Rule is one entry of a policy.
type Rule struct {
	Key     string
	Pattern string // or the key's value, where that isn't a pattern
	Pos     fault.Position
}

// String names the rule, its file and its line, as in `deny: *.sql (.b3ubot/policy.yaml:1)`.
func (r Rule) String() string {
	place := fault.Position{File: r.Pos.File, Line: r.Pos.Line}
	return fmt.Sprintf("%s: %s (%s)", r.Key, r.Pattern, cmp.Or(place.String(), "your config"))
}

func patternRule(key string, pattern yamlx.Located) *Rule {
	return &Rule{Key: key, Pattern: pattern.Text, Pos: pattern.Pos}
}

// listRule stands for a whole list of what is permitted.
func listRule(key string, list []yamlx.Located, pos fault.Position) *Rule {
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = item.Text
	}
	return &Rule{Key: key, Pattern: "[" + strings.Join(texts, ", ") + "]", Pos: pos}
}

// Verdict holds the rules that cover a path. Deny is also set for a path that `allow` leaves out.
type Verdict struct{ Deny, Confirm, LocalOnly *Rule }

// Limits are the strictest settings of the policies loaded so far. A nil rule means no limit.
type Limits struct {
	MaxCalls      int
	MaxCost       *float64
	CallsRule     *Rule
	CostRule      *Rule
	RefuseSecrets *Rule
	Redact        []yamlx.Located // only ever grows, at its end
}

// Set is every policy that bears on a workspace. It is safe for goroutines.
type Set struct {
	root string

	mu      sync.RWMutex
	folders map[string]folder // by path from the root
	loaded  []*File
	files   []string
	limits  Limits
}

// folder holds the policies that cover the paths in one folder.
type folder struct {
	layers []layer
	err    error
}

// layer is one policy, and how a path from the root becomes one from the policy's folder.
type layer struct {
	*rules
	prefix string // folded; for a policy above the root
	depth  int    // leading names to drop; for a policy below it
}

type rules struct {
	deny, confirm, localOnly patterns
	allow                    *allowList
	onDisk                   layer // those of the patterns that forbid and are absolute; its rules may be nil
}

// Check judges a path from the root, written with slashes. A folder that may
// hold allowed files is not denied. The error is a policy on the way that can't be used.
func (s *Set) Check(rel string, isDir bool) (Verdict, error) {
	rel = path.Clean(rel)
	if path.IsAbs(rel) || rel == ".." || strings.HasPrefix(rel, "../") {
		return Verdict{}, nil
	}
	parent := s.folder(parentOf(rel))
	var verdict Verdict
	if len(parent.layers) > 0 {
		name := glob.Fold(rel)
		for _, layer := range parent.layers {
			layer.apply(name, isDir, &verdict)
		}
	}
	if verdict.Deny != nil {
		return verdict, nil // nothing in a denied folder is quoted, not even a broken policy
	}
	return verdict, parent.err
}

// parentOf is [path.Dir] for a clean, relative path. A walk asks about every entry, and cleaning again would show.
func parentOf(rel string) string {
	if i := strings.LastIndexByte(rel, '/'); i >= 0 {
		return rel[:i]
	}
	return "."
}

func (l layer) apply(name string, isDir bool, v *Verdict) {
	if l.onDisk.rules != nil {
		l.onDisk.apply(name, isDir, v)
	}
	for range l.depth {
		_, name, _ = strings.Cut(name, "/")
	}
	if l.prefix != "" {
		name = path.Join(l.prefix, name)
	}
	if name == "." {
		return
	}
	if v.Deny == nil {
		v.Deny = cmp.Or(l.deny.match(name, isDir), l.allow.refuse(name, isDir))
	}
	v.Confirm = cmp.Or(v.Confirm, l.confirm.match(name, isDir))
	v.LocalOnly = cmp.Or(v.LocalOnly, l.localOnly.match(name, isDir))
}

// Limits are the strictest of all the policies loaded so far.
func (s *Set) Limits() Limits {
	s.mu.RLock()
	defer s.mu.RUnlock()
	limits := s.limits
	limits.Redact = slices.Clip(limits.Redact)
	return limits
}

// Provider is the loaded rule that forbids a real provider, or nil.
func (s *Set) Provider(name string) *Rule {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, file := range s.loaded {
		listed := slices.ContainsFunc(file.Providers, func(p yamlx.Located) bool { return p.Text == name })
		if file.Providers != nil && !listed {
			return listRule("providers", file.Providers, file.places["providers"])
		}
	}
	return nil
}

// Hiding is a loaded rule that hides paths from a run, whether or not any such path exists now. It is nil if there is none.
func (s *Set) Hiding(remoteProvider bool) *Rule {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, file := range s.loaded {
		switch {
		case len(file.Deny) > 0:
			return patternRule("deny", file.Deny[0])
		case file.Allow != nil:
			return listRule("allow", file.Allow, file.places["allow"])
		case len(file.LocalOnly) > 0 && remoteProvider:
			return patternRule("local_only", file.LocalOnly[0])
		}
	}
	return nil
}

// Files names the policy files loaded so far, as messages do.
func (s *Set) Files() []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Clone(s.files)
}

// add takes on a file's limits, and compiles its patterns. The caller holds the lock.
func (s *Set) add(f *File) *rules {
	s.loaded = append(s.loaded, f)
	s.limits.tighten(f)
	own := forbidding(f.Deny, f.Confirm, f.LocalOnly)
	own.allow = newAllowList(f.Allow, f.places["allow"])
	if onDisk := forbidding(absolute(f.Deny), absolute(f.Confirm), absolute(f.LocalOnly)); onDisk.forbidsAny() {
		own.onDisk = layer{rules: onDisk, prefix: glob.Fold(strings.TrimPrefix(filepath.ToSlash(s.root), "/"))}
	}
	return own
}

func (l *Limits) tighten(f *File) {
	rule := func(key, value string) *Rule { return &Rule{Key: key, Pattern: value, Pos: f.places[key]} }
	if f.MaxCalls > 0 && (l.CallsRule == nil || f.MaxCalls < l.MaxCalls) {
		l.MaxCalls = f.MaxCalls
		l.CallsRule = rule("max_calls", strconv.Itoa(f.MaxCalls))
	}
	if f.MaxCost != nil && (l.CostRule == nil || *f.MaxCost < *l.MaxCost) {
		l.MaxCost = f.MaxCost
		l.CostRule = rule("max_cost", strconv.FormatFloat(*f.MaxCost, 'f', -1, 64))
	}
	if f.OnSecret == "refuse" && l.RefuseSecrets == nil {
		l.RefuseSecrets = rule("on_secret", f.OnSecret)
	}
	l.Redact = append(l.Redact, f.Redact...)
}

func (r *rules) forbidsAny() bool {
	return len(r.deny.lines)+len(r.confirm.lines)+len(r.localOnly.lines) > 0
}

func forbidding(deny, confirm, localOnly []yamlx.Located) *rules {
	return &rules{deny: newPatterns("deny", deny), confirm: newPatterns("confirm", confirm), localOnly: newPatterns("local_only", localOnly)}
}
