package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// allowlist says which of a rule's matches are not secrets.
type allowlist struct {
	table string // its TOML

	loaded         sync.Once
	all            bool   // every condition that is given must hold, not just one
	target         string // what regexes are tried on: "match", "line", or else the secret
	paths, regexes expressions
	stopwords      []string
}

func (a *allowlist) allows(m match) bool {
	onPath := a.allowsPath(m.path)
	if !a.all {
		return onPath || a.allowsSecret(m)
	}
	return (len(a.paths.sources) == 0 || onPath) &&
		(len(a.stopwords) == 0 || a.hasStopword(m.secret)) &&
		(len(a.regexes.sources) == 0 || a.regexes.match(a.targetOf(m)))
}

func (a *allowlist) allowsPath(path string) bool {
	a.load()
	return path != "" && a.paths.match(path)
}

func (a *allowlist) allowsSecret(m match) bool {
	a.load()
	return a.hasStopword(m.secret) || a.regexes.match(a.targetOf(m))
}

func (a *allowlist) targetOf(m match) string {
	whole := strings.TrimRight(m.text[m.start:m.end], "\n")
	switch a.target {
	case "match":
		return whole
	case "line":
		return lineAround(m.text, m.start, m.start+len(whole))
	}
	return m.secret
}

func (a *allowlist) hasStopword(secret string) bool {
	return containsOneOf(strings.ToLower(secret), a.stopwords)
}

// expressions match if any one does. They are compiled on first use.
type expressions struct {
	sources  []string
	once     sync.Once
	compiled []*regexp.Regexp
}

func (e *expressions) match(s string) bool {
	e.once.Do(func() {
		for _, source := range e.sources {
			e.compiled = append(e.compiled, regexp.MustCompile(source))
		}
	})
	return slices.ContainsFunc(e.compiled, func(re *regexp.Regexp) bool { return re.MatchString(s) })
}
