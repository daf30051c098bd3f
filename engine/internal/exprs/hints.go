package exprs

import (
	"regexp"
	"strings"
	"sync"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

// These tables answer what people write out of habit from GitHub Actions, Ansible or another language.

const (
	noEnvironment = "a recipe can't read the environment; declare an input"
	askTheStep    = "give the earlier step an id and on_error: continue, then ask steps.ID.ok"
)

var nameHints = map[string]string{
	"item":         "item exists only in a step with each",
	"index":        "index exists only in a step with each",
	"round_number": "round_number exists only in a step with until",
	"previous":     "previous exists only in a step with until",
	"env":          noEnvironment,
	"$env":         noEnvironment,
	"vars":         noEnvironment,
	"github":       noEnvironment,
	"secrets":      "a recipe gets no secrets; the person who runs it picks the provider and its key",
	"matrix":       "repeat a step with each, and write item",
	"null":         "write nil",
	"None":         "write nil",
	"True":         "write true",
	"False":        "write false",
}

var functionHints = map[string]string{
	"success": askTheStep,
	"failure": askTheStep,
	"always":  "remove the if, and give the earlier steps on_error: continue",
	"format":  `join texts with +, or put each value in the text in a ${{ }} of its own`,
	"length":  "write len(VALUE)",
	"default": "write VALUE ?? FALLBACK",
	"str":     "write string(VALUE)",
}

// fieldHints apply where the field they point to exists.
var fieldHints = map[string]struct{ field, hint string }{
	"outputs":    {"ok", "leave out .outputs, which only a use step has"},
	"outcome":    {"ok", "ask .ok or .skipped"},
	"conclusion": {"ok", "ask .ok or .skipped"},
	"failed":     {"ok", "ask .ok"},
	"rc":         {"exit_code", "write .exit_code"},
	"results":    {"items", "write .items"},
}

type syntaxSlip struct {
	pattern *regexp.Regexp
	hint    string // with the pattern's groups as $1 and so on
}

var syntaxSlips = sync.OnceValue(func() []syntaxSlip {
	return []syntaxSlip{
		{regexp.MustCompile(`[“”‘’]`), `use straight quotes: " or '`},
		{regexp.MustCompile(`(?:^|[(!&|]|\b(?:not|and|or))\s*(contains|startsWith|endsWith|matches)\(`), "$1 stands between its values: TEXT $1 'x'; for a list, write VALUE in LIST"},
		{regexp.MustCompile(`\bis (not )?(un)?(defined|none)\b`), "write VALUE != nil or VALUE == nil"},
		{regexp.MustCompile(`\|\s*(length|count)\s*($|[^\w\s(])`), "write len(VALUE)"},
		{regexp.MustCompile(`[^|]\|\s*(\w+)\s*($|[^\w\s(])`), "a function after | needs its brackets: VALUE | $1()"},
		{regexp.MustCompile(`[!=]==|[^=!<>]=[^=]`), "compare with == or !="},
		{regexp.MustCompile(`^\s*\{\{.*\}\}\s*$`), "remove the {{ and }}"},
	}
})

// syntaxHint is for a source that doesn't parse.
func syntaxHint(source string) string {
	for _, h := range syntaxSlips() {
		if at := h.pattern.FindStringSubmatchIndex(source); at != nil && !strings.Contains(source, "let ") {
			return string(h.pattern.ExpandString(nil, h.hint, source, at))
		}
	}
	return "text in an expression needs quotes; the syntax is at https://expr-lang.org/docs/language-definition"
}

var tokenName = lazy.Regexp(`token \w+\((".*")\)`)

// plainWords takes the parser's own terms out of its message.
func plainWords(message string) string {
	return tokenName().ReplaceAllString(strings.Replace(message, "unexpected token EOF", "it ends too early", 1), "$1")
}
