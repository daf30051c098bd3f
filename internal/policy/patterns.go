package policy

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/internal/lazy"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

var (
	// runTogether matches a space after what ends a path, as in "a/ b/" and "*.sql *.csv".
	runTogether = lazy.Regexp(`(/|\*\.\w+) +\S`)
	// windowsPath matches a first backslash that escapes nothing special, or a last one.
	windowsPath = lazy.Regexp(`^[^\\]*\\[\pL\p{Nd}]|\\$`)
	choices     = lazy.Regexp(`^[^{]*\{[^}]*,[^}]*\}`)
)

// checkPattern refuses what looks like a rule and would match nothing.
func checkPattern(pattern yamlx.Located) *fault.Error {
	text := strings.TrimPrefix(glob.GitignoreLine(pattern.Text), "!")
	mistake := func(problem, hint string) *fault.Error {
		return fault.At(pattern.Pos, "the pattern %q %s", pattern.Text, problem).WithHint("%s", hint)
	}
	parts := strings.Split(text, "/")
	switch {
	case strings.TrimSpace(text) == "":
		return mistake("is empty", `remove it; a pattern that starts with "#" needs quotes`)
	case strings.ContainsAny(text, "\r\n"), strings.Contains(text, ", "):
		return mistake("looks like several patterns", `make each one an item of a list, as in [a/, b/]; write "," in a name as [,]`)
	case runTogether().MatchString(text):
		return mistake("looks like several patterns", `make each one an item of a list, as in [a/, b/]; write a space in a name as "\ "`)
	case slices.Contains([]string{"true", "false", "yes", "no"}, text):
		return mistake("is not a switch", `list the paths that it covers, or "*" for all; write a file of that name as "**/`+text+`"`)
	case strings.HasPrefix(text, "~/"), slices.Contains(parts, ".."):
		return mistake("leads out of the folder that the policy covers", "write it relative to that folder, or put a .b3ubot/policy.yaml in the other one")
	case slices.Contains(parts, "."), strings.Contains(text, "//"):
		return mistake(`holds "/./" or "//", which no path does`, "write a single / between names")
	case windowsPath().MatchString(text):
		return mistake("uses a backslash between names", "write / on every system")
	case choices().MatchString(text):
		return mistake("uses {a,b}, which gitignore syntax doesn't have", "write one pattern for each choice")
	}
	if _, err := path.Match(strings.NewReplacer("[]", `[\]`, "[!]", `[!\]`, "-", "a").Replace(text), ""); err != nil {
		return mistake("has a [ that is never closed", `close it, or write \[ for the character`)
	}
	if problems := glob.Gitignore(text).Errors(); len(problems) > 0 {
		return mistake("is not valid: "+problems[0].Message, "use gitignore syntax")
	}
	return nil
}

// patterns is one key of one file. Each has its own matcher, so a "!" reaches no other's rules.
type patterns struct {
	rules   []*Rule // one for each line
	lines   []string
	matcher *gitignore.Matcher
}

func newPatterns(key string, list []yamlx.Located) patterns {
	if len(list) == 0 {
		return patterns{}
	}
	var p patterns
	for _, pattern := range list {
		line := glob.GitignoreLine(pattern.Text)
		for _, reading := range slices.Compact([]string{line, glob.LiteralBrackets(line)}) {
			p.rules = append(p.rules, patternRule(key, pattern))
			p.lines = append(p.lines, reading)
		}
	}
	p.matcher = glob.Gitignore(p.lines...)
	return p
}

// absolute keeps the patterns that may be meant as paths from the top of the disk,
// such as /home/me/app/data/. One name, as in /data/, is too likely to be the workspace's own.
func absolute(list []yamlx.Located) []yamlx.Located {
	return slices.DeleteFunc(slices.Clone(list), func(pattern yamlx.Located) bool {
		text := strings.TrimPrefix(pattern.Text, "!")
		names := strings.Split(strings.Trim(text, "/"), "/")
		return !filepath.IsAbs(text) || len(names) < 2 || strings.ContainsAny(names[0]+names[1], "*?")
	})
}

// match is the rule that covers a folded path, or nil.
func (p patterns) match(name string, isDir bool) *Rule {
	if p.matcher == nil || !p.matcher.MatchPath(name, isDir) {
		return nil
	}
	if isDir {
		name += "/"
	}
	line := min(max(p.matcher.MatchDetail(name).Line, 1), len(p.rules))
	return p.rules[line-1]
}

// allowList is `allow`. A "!" pattern always takes away, even inside an allowed
// folder, where git's own order of rules would let it do nothing.
type allowList struct {
	rule             *Rule
	allowed, exclude patterns
}

func newAllowList(list []yamlx.Located, pos fault.Position) *allowList {
	if list == nil {
		return nil
	}
	var allowed, excluded []yamlx.Located
	for _, pattern := range list {
		if text, negated := strings.CutPrefix(strings.TrimLeft(pattern.Text, " "), "!"); negated {
			excluded = append(excluded, yamlx.Located{Text: text, Pos: pattern.Pos})
		} else {
			allowed = append(allowed, pattern)
		}
	}
	a := &allowList{rule: listRule("allow", list, pos), allowed: newPatterns("allow", allowed), exclude: newPatterns("allow", excluded)}
	for _, rule := range a.exclude.rules {
		rule.Pattern = "!" + rule.Pattern
	}
	return a
}

// refuse is the rule that keeps a folded path out, or nil.
func (a *allowList) refuse(name string, isDir bool) *Rule {
	if a == nil {
		return nil
	}
	if rule := a.exclude.match(name, isDir); rule != nil {
		return rule
	}
	leadsInside := func(pattern string) bool { return glob.GitignoreMayHold(pattern, name) }
	if a.allowed.match(name, isDir) != nil || isDir && slices.ContainsFunc(a.allowed.lines, leadsInside) {
		return nil
	}
	return a.rule
}
