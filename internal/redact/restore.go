package redact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/lazy"
)

// A placeholder needs no escaping in JSON or in quotes, holds none of the rules'
// keywords, and has brackets so that it can't pass for a token itself.
const (
	placeholderOpen  = "[REDACTED-"
	placeholderClose = "]"
	idLen            = 12
	placeholderLen   = len(placeholderOpen) + idLen + len(placeholderClose)
)

// placeholdersIn gives the offset of everything in text that has a placeholder's exact form.
func placeholdersIn(text string) []int {
	var starts []int
	for at := 0; ; at += len(placeholderOpen) {
		i := strings.Index(text[at:], placeholderOpen)
		at += i
		if i < 0 || at+placeholderLen > len(text) {
			return starts
		}
		if candidate := text[at : at+placeholderLen]; isHex(idOf(candidate)) && strings.HasSuffix(candidate, placeholderClose) {
			starts = append(starts, at)
		}
	}
}

// HoldsPlaceholder reports whether text has something of a placeholder's exact form.
func HoldsPlaceholder(text string) bool { return len(placeholdersIn(text)) > 0 }

// Placeholders gives the set of all that has a placeholder's exact form in text.
func Placeholders(text string) map[string]bool {
	set := map[string]bool{}
	for _, start := range placeholdersIn(text) {
		set[text[start:start+placeholderLen]] = true
	}
	return set
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }

func idOf(placeholder string) string {
	return placeholder[len(placeholderOpen) : len(placeholderOpen)+idLen]
}

// Restore puts the secrets back into text, and lists each once. before is what
// the file held, unredacted: whatever resembles a placeholder there is the
// user's own text and stays. Any other placeholder that is unknown or mangled
// is an error, since writing it would destroy a secret.
func (r *Redactor) Restore(text, before string) (restored string, secrets []string, err error) {
	var places []Finding
	secretOf := map[string]string{}
	for _, start := range placeholdersIn(text) {
		placeholder := text[start : start+placeholderLen]
		secret, known := r.vault.secret(idOf(placeholder))
		if !known {
			continue
		}
		if strings.Contains(before, placeholder) {
			if strings.Contains(before, secret) {
				return "", nil, fault.New(fault.Failed, "the file holds both a secret and its placeholder %s, which can't be told apart", placeholder).
					WithHint("remove the placeholder from the file by hand, then try again")
			}
			continue
		}
		places = append(places, Finding{Start: start, End: start + placeholderLen, Placeholder: placeholder})
		if _, seen := secretOf[placeholder]; !seen {
			secretOf[placeholder] = secret
			secrets = append(secrets, secret)
		}
	}
	restored = Replace(text, places, func(f Finding) string { return secretOf[f.Placeholder] })
	if stray := cmp.Or(firstStray(restored, before), r.shortened(restored, before)); stray != "" {
		return "", nil, fault.New(fault.Failed, "%s looks like the placeholder of a secret, but is changed or unknown", stray).
			WithHint("copy each [REDACTED-...] placeholder exactly as it was given, or leave it out")
	}
	return restored, secrets, nil
}

var (
	lookalike = lazy.Regexp(`\[?(?i:redacted)[-_: ]?[0-9a-fA-F]{8,}\]?|\[REDACTED-[0-9a-f]*[0-9][0-9a-f]*`)
	spellings = []string{"REDACTED", "redacted", "Redacted"}
)

// firstStray gives the first remnant of a placeholder that text has and before hasn't.
func firstStray(text, before string) string {
	if !slices.ContainsFunc(spellings, func(word string) bool { return strings.Contains(text, word) }) {
		return ""
	}
	own := map[string]bool{}
	for _, match := range lookalike().FindAllString(before, -1) {
		own[match] = true
	}
	for _, match := range lookalike().FindAllString(text, -1) {
		if !own[match] {
			return match
		}
	}
	return ""
}

// shortened gives a placeholder that has lost its id. Code may well hold such
// text, so it counts only if it is new, and a secret of before is gone.
func (r *Redactor) shortened(text, before string) string {
	for _, mark := range []string{"[REDACTED]", "[REDACTED-...]"} {
		if strings.Count(text, mark) > strings.Count(before, mark) {
			_, held := r.Redact("", before)
			if slices.ContainsFunc(held, func(f Finding) bool { return !strings.Contains(text, before[f.Start:f.End]) }) {
				return mark
			}
		}
	}
	return ""
}
