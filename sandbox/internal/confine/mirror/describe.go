package mirror

import (
	"path"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/glob"
)

// mostDescribed keeps a record small. What is left out only counts as having been seen.
const mostDescribed = 200

// DescribeHidden describes the hidden paths that wanted takes, each as widely as is
// true of the whole tree: "*.ext" if no shown name ends so, else "name" if none
// is so named, else "/path". The texts are in lower case and NFC.
func (t *Tree) DescribeHidden(wanted func(rel string) bool) []string {
	hidden := slices.DeleteFunc(t.Hidden(), func(rel string) bool { return !wanted(rel) })
	if len(hidden) == 0 {
		return nil
	}
	shown := map[string]bool{}
	for _, n := range t.nodes {
		name := glob.Stored(path.Base(n.path))
		shown[name] = true
		shown["*"+path.Ext(name)] = true
	}
	for i, rel := range hidden {
		hidden[i] = widest(glob.Stored(rel), shown)
	}
	slices.Sort(hidden)
	hidden = slices.Compact(hidden)
	return hidden[:min(len(hidden), mostDescribed)]
}

func widest(rel string, shown map[string]bool) string {
	switch name, ext := path.Base(rel), path.Ext(rel); {
	case ext != "" && !shown["*"+ext]:
		return "*" + ext
	case !shown[name] && !strings.HasPrefix(name, "*"):
		return name
	}
	return "/" + rel
}
