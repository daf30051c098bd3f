package redact

import (
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

// gitleaks' rules are tuned for a report that someone reads. Here a false alarm
// hides code from the model, so a match is dropped if its text, or the text around
// it, shows that it is something else. A file's path never counts.

const (
	privateKeyRule  = "private-key"
	sourcegraphRule = "sourcegraph-access-token"
)

// isHarmless reports whether a rule's finding in text is plainly no secret.
func isHarmless(text string, f Finding) bool {
	value := text[f.Start:f.End]
	switch f.Rule {
	case privateKeyRule:
		return isCode(value)
	case genericRule:
		return isName(value) || isCounting(value)
	case sourcegraphRule:
		return isCommitHash(text, f)
	}
	return isInsideBase64(text, f)
}

var (
	base64Run = lazy.Regexp(`[A-Za-z0-9][A-Za-z0-9+/]{11,}`)
	plainWord = lazy.Regexp(`[A-Z]?[a-z]{3,}|\b[A-Z]{3,}\b|\s{2,}`)
	pemMarker = lazy.Regexp(`(?i)-----(BEGIN|END)[ \w-]*?-----`)
	namePart  = lazy.Regexp(`[A-Z]?[a-z]+`)
	// version matches a date, and a small number that belongs to its word, as in PKCS8 and OAuth2.
	version = lazy.Regexp(`\b20\d\d-[01]\d-[0-3]\d\b|(?i:pkcs|oauth|utf|http|argon|chacha|pbkdf)\d\d?|[._-]v\d\b`)
)

// isCode reports whether what lies between two of a private key's markers is code or prose, and holds no key.
func isCode(match string) bool {
	body := pemMarker().ReplaceAllLiteralString(match, "")
	const (
		keyLine     = 60 // no identifier is this long
		smallestKey = 40
	)
	random := 0
	for _, run := range base64Run().FindAllString(body, -1) {
		if len(run) >= keyLine || wordShare(run) < 0.6 {
			random += len(run)
		}
	}
	return random < smallestKey && wordShare(body) >= 0.4
}

// wordShare is the part of a text that is words or indentation. In random Base64 it is about a fifth.
func wordShare(text string) float64 {
	rest := plainWord().ReplaceAllLiteralString(text, "")
	return 1 - float64(len(rest))/float64(max(1, len(text)))
}

// standardNumbers are those in the names of algorithms, key sizes and formats. A year, or 123, suggests a password.
var standardNumbers = []string{
	"16", "32", "44", "64", "65", "87", "128", "160", "192", "224", "256", "384", "448", "509", "512", "521",
	"768", "1024", "1305", "2048", "3072", "4096", "25519",
}

// isName reports whether a value is an identifier or a file's name, such as ed25519.Ed25519PrivateKey.
// The generic rule passes over any value of letters alone, so only the digits raised the alarm.
func isName(value string) bool {
	if strings.ContainsAny(value, "+/=") || containsOneOf(strings.ToLower(value), []string{"secret", "passw"}) {
		return false
	}
	value = version().ReplaceAllLiteralString(value, "_")
	for _, number := range strings.FieldsFunc(value, func(c rune) bool { return c < '0' || c > '9' }) {
		if !slices.Contains(standardNumbers, number) {
			return false
		}
	}
	return readsAsWords(value)
}

// keyWords are the usual words in the name of a key, or of its type.
var keyWords = []string{"key", "keys", "token", "cert", "auth", "private", "public", "credential", "credentials"}

// readsAsWords wants a name to be mostly words, one of them about keys, so that neither a random value nor a passphrase passes.
func readsAsWords(name string) bool {
	var words []string
	scraps := 0
	for _, part := range namePart().FindAllString(name, -1) {
		if len(part) >= 3 && isSpeakable(part) {
			words = append(words, strings.ToLower(part))
		} else {
			scraps++
		}
	}
	aboutKeys := slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(keyWords, word) || strings.HasSuffix(word, "key")
	})
	mostlyWords := scraps <= len(words) && len(strings.Join(words, "")) >= len(name)*2/5
	return aboutKeys && len(words) >= 2 && mostlyWords
}

func isSpeakable(word string) bool {
	isVowel := func(c rune) bool { return strings.ContainsRune("aeiouyAEIOUY", c) }
	clusters := strings.FieldsFunc(word, isVowel)
	return strings.ContainsFunc(word, isVowel) && !slices.ContainsFunc(clusters, func(cluster string) bool { return len(cluster) > 3 })
}

// isCounting matches a value that is mostly 0123456789abcdef, which is a stand-in or a test of a parser.
func isCounting(value string) bool {
	value = strings.ToLower(value)
	rest := strings.NewReplacer("123456789abcdef", "", "123456789", "").Replace(value)
	return len(rest) < len(value) && len(rest) <= 9 && strings.Trim(rest, "0123456789.-ex") == ""
}

var (
	hashWord       = lazy.Regexp(`(?i)commit|hash|checksum|revision|(\b|_)(sha1?|oid|rev|ref|head)(\b|_)`)
	credentialWord = lazy.Regexp(`(?i)token|secret|key|passw|credential|bearer|login|auth(\b|_|oriz|entic)`)
)

// isCommitHash tells a hash from Sourcegraph's old tokens, which have the same form.
// In code it has to be called one; in prose or a URL it is one unless called a credential.
func isCommitHash(text string, f Finding) bool {
	if !isHex(text[f.Start:f.End]) {
		return false
	}
	// The name may stand on the line above.
	before := strings.TrimRight(text[max(0, f.Start-80):f.Start], " \t\r\n")
	before = before[strings.LastIndexByte(before, '\n')+1:]
	switch {
	case credentialWord().MatchString(before):
		return false
	case hashWord().MatchString(before):
		return true
	}
	isValue := strings.TrimRight(before, `"'=:`) != before
	return !isValue
}

// isInsideBase64 reports whether a token's prefix has turned up by chance in the midst of encoded data.
func isInsideBase64(text string, f Finding) bool {
	const longRun = 256
	start, end := f.Start, f.Start
	for start > 0 && f.Start-start < longRun && isBase64(text[start-1]) {
		start--
	}
	for end < len(text) && end-f.Start < 2*longRun && isBase64(text[end]) {
		end++
	}
	if start == f.Start || end < f.End {
		return false
	}
	// Wrapped data has a line of the same width above.
	width := end - start
	above := start - width - 1
	hasLineAbove := above >= 0 && text[start-1] == '\n'
	isWrapped := width >= 60 && hasLineAbove && every([]byte(text[above:start-1]), isBase64)
	return width >= longRun || isWrapped
}

func isBase64(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '+' || c == '/'
}

func containsOneOf(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func every[T any](items []T, passes func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !passes(item) })
}
