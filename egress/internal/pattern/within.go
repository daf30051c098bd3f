package pattern

import (
	"slices"
	"strings"
)

// Within tells whether a workspace could have shown a file that is meant.
// hidden names what it is known not to have shown, as "*.ext", "name" or "/path".
//
// With no list of its files to go by, the text of a file that exists in the
// current folder means that one alone; any other text may be meant anywhere.
func (p *Pattern) Within(workspace string, hidden []string) bool {
	if p.anywhere != "" && !covered(fromRoot(p.anywhere), hidden) {
		return true
	}
	root := strings.TrimSuffix(Key(workspace, ""), "/") + "/"
	return slices.ContainsFunc(p.places, func(place string) bool {
		if rel, inside := strings.CutPrefix(place, root); inside {
			return !covered(rel, hidden)
		}
		if at := strings.IndexAny(place, wildcards); at >= 0 {
			place = place[:strings.LastIndex(place[:at], "/")]
		}
		return strings.HasPrefix(root, place+"/")
	})
}

// fromRoot spells a gitignore pattern as a path. One with no folder stands at any depth.
func fromRoot(pattern string) string {
	pattern = strings.TrimSuffix(pattern, "/")
	if !strings.Contains(pattern, "/") {
		return "**/" + pattern
	}
	return strings.TrimPrefix(pattern, "/")
}

// covered tells whether all that a path, with any wildcards in it, can stand for is hidden.
func covered(rel string, hidden []string) bool {
	rel = "/" + rel + "/"
	return slices.ContainsFunc(hidden, func(text string) bool {
		if strings.HasPrefix(text, "/") {
			return strings.HasPrefix(rel, text+"/")
		}
		if ext, ok := strings.CutPrefix(text, "*"); ok {
			return strings.Contains(rel, ext+"/")
		}
		return strings.Contains(rel, "/"+text+"/")
	})
}
