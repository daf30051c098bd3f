package redact

import (
	neturl "net/url"
	"slices"
	"strings"
)

// urlPasswords finds the password in scheme://user:password@host, which gitleaks has no rule for.
func urlPasswords(text string) []Finding {
	var found []Finding
	for at := 0; ; {
		i := strings.Index(text[at:], "://")
		if i < 0 {
			return found
		}
		at += i + len("://")
		authority := text[at:]
		if end := strings.IndexAny(authority, "/?# \t\r\n\"'`<>\\"); end >= 0 {
			authority = authority[:end]
		}
		sign := strings.LastIndexByte(authority, '@')
		if sign < 0 || isDigest(authority[sign+1:]) {
			continue
		}
		if user, word, _ := strings.Cut(authority[:sign], ":"); isPassword(user, word) {
			found = append(found, Finding{Rule: "url-password", Start: at + sign - len(word), End: at + sign})
		}
	}
}

// isPassword tells a password from a variable, a format verb, a stand-in, or a port in a list of addresses.
func isPassword(user, word string) bool {
	switch {
	case len(word) < 3, strings.ContainsAny(user, "[,"), strings.Trim(word, "xX*.") == "":
		return false
	case strings.ContainsAny(word, "{}"), isVariable(word), word[0] == '%' && strings.ContainsAny(word[1:2], "(["):
		return false
	}
	return !isStandIn(word)
}

var standIns = []string{
	"password", "passwd", "pass", "pwd", "pw", "secret", "token", "changeme", "redacted", "xoauthbasic", "foo", "bar", "foobar",
}

// isStandIn knows the words that examples use, however they are escaped or punctuated: pa%20ssword, your_password, [hidden].
func isStandIn(word string) bool {
	if word[0] == '[' && strings.HasSuffix(word, "]") && !strings.ContainsAny(word, "0123456789") {
		return true
	}
	if unescaped, err := neturl.PathUnescape(word); err == nil {
		word = unescaped
	}
	parts := strings.FieldsFunc(strings.ToLower(word), func(c rune) bool { return strings.ContainsRune(" -_/?", c) })
	if len(parts) > 1 && slices.Contains([]string{"a", "the", "your", "example", "dummy", "fake"}, parts[0]) {
		parts = parts[1:]
	}
	return slices.Contains(standIns, strings.Join(parts, ""))
}

// isVariable matches $NAME, $name, $(name) and %NAME%.
func isVariable(word string) bool {
	name := word[1:]
	oneCase := name == strings.ToUpper(name) || name == strings.ToLower(name)
	if word[0] == '$' {
		return oneCase || name[0] == '('
	}
	return word[0] == '%' && strings.HasSuffix(name, "%")
}

// isDigest matches what follows the sign in a pinned image, such as docker://alpine:3.19@sha256:...
func isDigest(host string) bool {
	algorithm, _, pinned := strings.Cut(host, ":")
	return pinned && slices.Contains([]string{"sha256", "sha384", "sha512"}, algorithm)
}
