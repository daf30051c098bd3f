package gate

import (
	"fmt"
	"strings"

	"github.com/b3ubot/b3ubot/internal/glob"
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
	for i, pattern := range globs {
		body, negated := strings.CutPrefix(pattern, "!")
		switch {
		case !negated:
			clean[i] = glob.Clean(body)
		case strings.ContainsAny(body, "*?["): // whoever writes !*.sql means those in folders too
			clean[i] = "!" + glob.AnyDepth(body)
		default:
			clean[i] = "!" + glob.Clean(body)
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
		if globs := r.list(write); globs != nil && !allows(globs, rel, isDir) {
			return r
		}
	}
	return nil
}

func allows(globs []string, rel string, isDir bool) bool {
	allowed := isDir && rel == "."
	for _, pattern := range globs {
		if excluded, negated := strings.CutPrefix(pattern, "!"); !negated {
			allowed = allowed || glob.Reaches(pattern, rel, isDir)
		} else if glob.Covers(glob.Fold(excluded), glob.Fold(rel)) {
			return false
		}
	}
	return allowed
}
