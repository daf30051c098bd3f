package redact

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// namePrefix opens many rules. It decides only where a match starts, never
// whether there is one, and is most of their cost; so it is applied afterwards.
const (
	namePrefix    = `[\w.-]{0,50}?`
	namePrefixLen = 50
)

// summary is what tells whether a text could match a rule. It is generated; see [summaries].
type summary struct {
	id        string
	keywords  []string
	prefilter prefilter
}

// rule is one of gitleaks' rules. It is loaded and compiled when some text first could match.
type rule struct {
	*summary

	loaded     sync.Once
	source     string
	path       expressions
	entropy    float64
	group      int
	allowlists []*allowlist

	compile sync.Once
	re      *regexp.Regexp

	compileLoose sync.Once
	loose        *regexp.Regexp // see mayMatch
}

func (r *rule) expression() string {
	return strings.ReplaceAll(r.source, namePrefix, "")
}

// match is a rule's match in text, and the secret within it.
type match struct {
	path, text string
	start, end int
	secret     string
}

func (r *rule) find(path, text string, hits []int, global *allowlist) []Finding {
	windows := r.prefilter.windows(text, hits)
	if len(windows) == 0 {
		return nil
	}
	r.load()
	if len(r.path.sources) > 0 && (path == "" || !r.path.match(path)) {
		return nil
	}
	var found []Finding
	for _, w := range windows {
		if !r.mayMatch(text[w.start:w.end]) {
			continue
		}
		r.compile.Do(func() { r.re = regexp.MustCompile(r.expression()) })
		found = append(found, r.findBetween(path, text, w.start, w.end, global)...)
	}
	return found
}

// mayMatch is a quick test of a long window. Go's regexp skips ahead to the literal that an
// expression opens with, but not if \b stands before it. Without the \b it can only match more.
func (r *rule) mayMatch(window string) bool {
	const long = 4 << 10
	if len(window) < long || !strings.HasPrefix(r.source, `\b`) {
		return true
	}
	r.compileLoose.Do(func() { r.loose = regexp.MustCompile(strings.TrimPrefix(r.expression(), `\b`)) })
	return r.loose.MatchString(window)
}

func (r *rule) findBetween(path, text string, from, to int, global *allowlist) []Finding {
	var found []Finding
	for _, groups := range r.re.FindAllStringSubmatchIndex(text[from:to], -1) {
		start, end := r.secretIn(groups)
		m := match{path, text, r.matchStart(text, from+groups[0]), from + groups[1], text[from+start : from+end]}
		if !r.accepts(m, global) {
			continue
		}
		if finding := r.finding(m, from+start, from+end); !isHarmless(text, finding) {
			found = append(found, finding)
		} else if r.id == privateKeyRule {
			found = append(found, r.keyOpenedBy(m, to)...)
		}
	}
	return found
}

// keyOpenedBy finds the key whose first marker ended a harmless match, which the search has therefore passed.
func (r *rule) keyOpenedBy(m match, to int) []Finding {
	last := strings.LastIndex(m.secret, "-----BEGIN")
	if last <= 0 {
		return nil
	}
	from := m.start + last
	span := r.re.FindStringIndex(m.text[from:to])
	if span == nil || isCode(m.text[from+span[0]:from+span[1]]) {
		return nil
	}
	return []Finding{{Rule: r.id, Start: from + span[0], End: from + span[1]}}
}

// secretIn picks the rule's group, else the first that matched something, else the whole match.
func (r *rule) secretIn(groups []int) (start, end int) {
	for g := max(1, r.group); 2*g < len(groups); g++ {
		if groups[2*g] < groups[2*g+1] {
			return groups[2*g], groups[2*g+1]
		}
	}
	return groups[0], groups[1]
}

func (r *rule) matchStart(text string, start int) int {
	if !strings.Contains(r.source, namePrefix) {
		return start
	}
	for limit := max(0, start-namePrefixLen); start > limit && isNameByte(text[start-1]); {
		start--
	}
	return start
}

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '.' || c == '-'
}

func (r *rule) accepts(m match, global *allowlist) bool {
	if r.entropy != 0 && entropy(m.secret) <= r.entropy {
		return false
	}
	return !slices.ContainsFunc(r.allowlists, func(a *allowlist) bool { return a.allows(m) }) && !global.allowsSecret(m)
}

// finding covers what must be hidden. gitleaks only has to point at a secret, so
// two of its rules capture a fragment, and others the quotes around one.
func (r *rule) finding(m match, start, end int) Finding {
	switch n := len(m.secret); {
	case r.id == "jwt-base64" || r.id == "microsoft-teams-webhook":
		start, end = m.start, m.end
	case n > 2 && strings.ContainsAny(m.secret[:1], `"'`) && strings.IndexByte(m.secret[1:], m.secret[0]) == n-2:
		start, end = start+1, end-1
	}
	return Finding{Rule: r.id, Start: start, End: end}
}

// entropy is Shannon's, in bits a byte.
func entropy(s string) float64 {
	var counts [256]int
	for i := range len(s) {
		counts[s[i]]++
	}
	sum := 0.0
	for _, count := range counts {
		if count > 0 {
			p := float64(count) / float64(len(s))
			sum -= p * math.Log2(p)
		}
	}
	return sum
}
