// Package redact swaps secrets in text for placeholders, and back.
//
//	r := redact.New(redact.Options{Home: home, Known: []string{apiKey}})
//	safe, found := r.Redact("app.py", content)
//	edited, secrets, err := r.Restore(reply, content)
//
// It looks for what gitleaks' default rules describe, passwords in URLs, added
// patterns, and further copies of any secret that it already knows.
package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Options configure a Redactor.
type Options struct {
	Home      string           // holds the key that keeps placeholders stable; "" uses a throwaway key
	Known     []string         // always secrets, unless shorter than 8 bytes
	NotSecret []*regexp.Regexp // a finding that one of these matches is left alone
}

// Finding is one replaced secret. Line counts from 1; Start and End are byte
// offsets in the text that was given to Redact.
type Finding struct {
	Rule             string
	Line, Start, End int
	Placeholder      string
}

// Redactor remembers the secrets that it has replaced. It is safe for goroutines.
type Redactor struct {
	notSecret []*regexp.Regexp
	vault     *vault
	clean     cleanTexts

	mu       sync.RWMutex
	patterns []pattern
}

type pattern struct {
	name string
	re   *regexp.Regexp
}

// New makes a Redactor. It reads and compiles nothing until it has to.
func New(o Options) *Redactor {
	r := &Redactor{notSecret: o.NotSecret, vault: newVault(o.Home)}
	for _, secret := range o.Known {
		if secret = strings.TrimSpace(secret); len(secret) >= shortestCopy {
			r.vault.watch(secret, "provider-key")
		}
	}
	return r
}

// AddPattern makes every match of re a secret. A name that was added before is ignored.
func (r *Redactor) AddPattern(name string, re *regexp.Regexp) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.ContainsFunc(r.patterns, func(p pattern) bool { return p.name == name }) {
		r.patterns = append(r.patterns, pattern{name, re})
	}
}

// mostPasses bounds the rescans of one text. A placeholder is often shorter
// than its secret, which can bring a further one within a rule's reach.
const mostPasses = 8

// Redact replaces each secret in text, and lists them in order. Its result
// passes through it unchanged. Some rules apply only to certain paths; use ""
// for text that is no file.
func (r *Redactor) Redact(path, text string) (string, []Finding) {
	r.mu.RLock()
	patterns := r.patterns
	r.mu.RUnlock()

	var found []Finding
	redacted := text
	scan := path != "" || !r.clean.has(text, len(patterns))
	for range mostPasses {
		var spans []Finding
		if scan {
			spans = r.scan(path, redacted, patterns)
		}
		spans = merge(append(spans, outside(redacted, r.vault.copies(redacted))...))
		if len(spans) == 0 {
			break
		}
		for i, span := range spans {
			spans[i].Placeholder = r.vault.placeholder(redacted[span.Start:span.End])
		}
		found = merge(append(found, shift(spans, found)...))
		redacted = Replace(text, found, func(f Finding) string { return f.Placeholder })
	}
	r.clean.add(redacted, len(patterns))
	return redacted, numberLines(text, found)
}

// scan applies the rules and patterns, and has the vault watch for copies of what they find.
func (r *Redactor) scan(path, text string, patterns []pattern) []Finding {
	spans := append(defaultRules().find(path, text), urlPasswords(text)...)
	for _, p := range patterns {
		for _, m := range p.re.FindAllStringIndex(text, -1) {
			spans = append(spans, Finding{Rule: p.name, Start: m[0], End: m[1]})
		}
	}
	spans = slices.DeleteFunc(outside(text, spans), func(f Finding) bool {
		return f.Start == f.End || r.isExempt(text[f.Start:f.End])
	})
	for _, f := range spans {
		r.Watch(text[f.Start:f.End], f.Rule)
	}
	return spans
}

func (r *Redactor) isExempt(value string) bool {
	return slices.ContainsFunc(r.notSecret, func(re *regexp.Regexp) bool { return re.MatchString(value) })
}

// Watch makes every copy of a value a secret from now on. It reports false, and
// does nothing, for one that is too short or too plain to tell from ordinary text.
func (r *Redactor) Watch(value, rule string) bool {
	if !distinctive(value) {
		return false
	}
	r.vault.watch(value, rule)
	return true
}

// distinctive reports whether a bare copy of secret is surely that secret. The
// password in postgres://app:postgres@db is not, and would shred ordinary text.
func distinctive(secret string) bool {
	isWord := len(secret) < 20 && strings.Trim(secret, "abcdefghijklmnopqrstuvwxyz-_") == ""
	return len(secret) >= shortestCopy && entropy(secret) > 2.5 && !isWord
}
