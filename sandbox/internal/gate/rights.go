package gate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// Rights is a chain of permissions, every link of which must allow a path. Nil allows all.
type Rights struct {
	outer       *Rights
	read, write []string
	source      string
}

// Narrow adds a link. A nil list sets no limit, and an empty one allows nothing.
func (r *Rights) Narrow(read, write []string, source string) *Rights {
	if read == nil && write == nil {
		return r
	}
	return &Rights{outer: r, read: cleanGlobs(read), write: cleanGlobs(write), source: source}
}

func cleanGlobs(globs []string) []string {
	if globs == nil {
		return nil
	}
	clean := make([]string, len(globs))
	for i, glob := range globs {
		body, negated := strings.CutPrefix(glob, "!")
		clean[i] = strings.TrimPrefix(path.Clean(norm.NFC.String(body)), "/")
		if negated {
			clean[i] = "!" + clean[i]
		}
	}
	return clean
}

// ReadKey is the same for rights that limit reading by the same globs, and "" for those that don't limit it.
func (r *Rights) ReadKey() (key string) {
	for ; r != nil; r = r.outer {
		if r.read != nil {
			key += fmt.Sprintf("%q", r.read)
		}
	}
	return key
}

func (r *Rights) list(write bool) []string {
	if write {
		return r.write
	}
	return r.read
}

// forbids gives the link that doesn't allow rel, or nil.
func (r *Rights) forbids(rel string, isDir, write bool) *Rights {
	for ; r != nil; r = r.outer {
		if globs := r.list(write); globs != nil && !allows(globs, norm.NFC.String(rel), isDir) {
			return r
		}
	}
	return nil
}

func allows(globs []string, rel string, isDir bool) bool {
	allowed := isDir && rel == "."
	for _, glob := range globs {
		if excluded, negated := strings.CutPrefix(glob, "!"); !negated {
			allowed = allowed || Covers(glob, rel) || isDir && MayHold(glob, rel)
		} else if Covers(Fold(excluded), Fold(rel)) {
			return false
		}
	}
	return allowed
}

// Covers reports whether a glob matches rel or a folder above it.
func Covers(glob, rel string) bool {
	glob = spelledOut(glob, rel)
	for ; rel != "." && rel != "/"; rel = path.Dir(rel) {
		if glob == rel || doublestar.MatchUnvalidated(glob, rel) {
			return true
		}
	}
	return glob == "."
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

// MayHold reports whether a glob could match something beneath a folder. It errs towards yes.
func MayHold(glob, dir string) bool {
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
