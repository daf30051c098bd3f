// Package glob matches paths against patterns, in the two dialects that b3ubot takes.
//
//	glob.Covers(glob.Clean("src/**/*.go"), "src/a/b.go")
//	glob.Gitignore(glob.GitignoreLine("*.sql")).Match("db/a.sql")
//
// Globs, with ** and {a,b}, name files in recipes and on the command line. They
// start at the root, and letter case counts. Gitignore patterns, in policies and
// "log --file", stand at any depth unless they hold a slash, and ignore case.
//
// Paths are relative, and written with slashes. In both dialects a part such as
// [id] also matches a folder or file of that very name.
package glob

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// IsPattern reports whether a text holds a character that a glob gives a meaning.
func IsPattern(text string) bool { return strings.ContainsAny(text, "*?[{") }

// Check refuses a glob that is empty or malformed.
func Check(glob string) error {
	if glob != "" && doublestar.ValidatePattern(filepath.ToSlash(glob)) {
		return nil
	}
	return fault.New(fault.Usage, "%q is not a valid glob", glob).WithHint("close each [ and {, or put a backslash before it")
}

// Clean gives a glob in the form that [Covers] and [Reaches] take.
func Clean(glob string) string { return strings.TrimPrefix(path.Clean(norm.NFC.String(glob)), "/") }

// AnyDepth is as [Clean], but lets a glob without a folder match at any depth.
func AnyDepth(glob string) string {
	slashed := filepath.ToSlash(glob)
	if strings.Contains(strings.TrimSuffix(slashed, "/"), "/") {
		return Clean(slashed)
	}
	return "**/" + Clean(slashed)
}

// Covers reports whether a glob matches rel or a folder above it.
func Covers(glob, rel string) bool {
	rel = norm.NFC.String(rel)
	glob = spelledOut(glob, rel)
	for ; rel != "." && rel != "/"; rel = path.Dir(rel) {
		if glob == rel || doublestar.MatchUnvalidated(glob, rel) {
			return true
		}
	}
	return glob == "."
}

// AnyCovers reports whether one of the globs [Covers] rel.
func AnyCovers(globs []string, rel string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return Covers(glob, rel) })
}

// Inside reports whether a clean path is dir or lies beneath it. Both are literal, and may be absolute.
func Inside(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// InsideAny reports whether a path is [Inside] one of dirs.
func InsideAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Inside(path, dir) })
}

// spelledOut escapes the parts of a glob that are names in rel, so that app/[id]/*.tsx covers what is in the folder [id].
func spelledOut(glob, rel string) string {
	if !strings.ContainsAny(glob, "[{") || !strings.ContainsAny(rel, "[{") {
		return glob
	}
	parts, names := strings.Split(glob, "/"), strings.Split(rel, "/")
	for i, part := range parts {
		if strings.ContainsAny(part, "[{") && slices.Contains(names, part) {
			parts[i] = escaper.Replace(part)
		}
	}
	return strings.Join(parts, "/")
}

var escaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// Reaches reports whether a glob covers rel or, if that is a folder, could match something beneath it.
func Reaches(glob, rel string, isDir bool) bool {
	return Covers(glob, rel) || isDir && mayHold(glob, rel)
}

// mayHold errs towards yes.
func mayHold(glob, dir string) bool {
	dir = norm.NFC.String(dir)
	if dir == "." || strings.HasPrefix(glob, dir+"/") {
		return true
	}
	glob = spelledOut(glob, dir)
	for name := range strings.SplitSeq(dir, "/") {
		head, rest, more := strings.Cut(glob, "/")
		if strings.Contains(head, "**") || strings.Count(head, "{") != strings.Count(head, "}") {
			return true
		}
		if !more || !doublestar.MatchUnvalidated(head, name) {
			return false
		}
		glob = rest
	}
	return true
}
