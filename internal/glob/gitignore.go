package glob

import (
	"path"
	"strings"

	"github.com/git-pkgs/gitignore"
)

// GitignoreLine is a folded pattern as a line of a gitignore file. Git would never match "./a", and would take "#a" for a comment.
func GitignoreLine(pattern string) string {
	pattern = strings.TrimLeft(strings.TrimRight(pattern, "\n"), " ")
	pattern, negated := strings.CutPrefix(Fold(pattern), "!")
	switch {
	case pattern == "." || pattern == "./" || pattern == "/":
		pattern = "*"
	case strings.HasPrefix(pattern, "./"):
		pattern = pattern[1:]
	case strings.HasPrefix(pattern, "#"):
		pattern = `\` + pattern
	}
	if negated {
		return "!" + pattern
	}
	return pattern
}

// Gitignore compiles lines. The last one that matches a path decides.
func Gitignore(lines ...string) *gitignore.Matcher {
	matcher := gitignore.New("")
	matcher.AddPatterns([]byte(strings.Join(lines, "\n")), "")
	return matcher
}

// LiteralBrackets reads a part such as [id] as the name that it is in many web
// projects. To git it is only a choice of letters, and the rule would miss that folder.
func LiteralBrackets(pattern string) string {
	parts := strings.Split(pattern, "/")
	for i, part := range parts {
		if !strings.ContainsAny(part, `*?\`) {
			parts[i] = strings.ReplaceAll(part, "[", `\[`)
		}
	}
	return strings.Join(parts, "/")
}

// GitignoreMayHold says whether a pattern could match something inside dir.
func GitignoreMayHold(pattern, dir string) bool {
	pattern = strings.TrimSuffix(pattern, "/")
	if !strings.Contains(pattern, "/") {
		return true // it matches at any depth
	}
	parts := strings.Split(strings.TrimPrefix(pattern, "/"), "/")
	for i, name := range strings.Split(dir, "/") {
		if i == len(parts) {
			return false
		}
		if parts[i] == "**" {
			return true
		}
		if matched, err := path.Match(strings.ReplaceAll(parts[i], "[!", "[^"), name); err == nil && !matched {
			return false
		}
	}
	return true
}
