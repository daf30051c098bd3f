package converse

import (
	"cmp"
	"slices"

	"github.com/b3ubot/b3ubot/steps/internal/tools"
)

// knowledge is what a model has seen of one file.
type knowledge struct {
	changeable  bool
	whole       bool
	undelivered bool // the last page was read in this turn, so the model has yet to see it
	pages       []tools.Page
}

// learn notes what a tool showed the model.
func (d desk) learn(result tools.Result) {
	paths := result.Sources
	if result.Binary != "" { // there is no more to see of it, and it may need moving
		paths = []string{result.Binary}
	}
	for _, path := range paths {
		resolved, err := d.view.Check(path)
		if err != nil {
			continue // so it stays unknown, and can't be changed
		}
		k := d.known[resolved]
		k.changeable = true
		if result.Page != nil && !k.whole {
			k.pages = append(slices.Clone(k.pages), *result.Page)
			k.whole = covers(k.pages, result.Page.InRunes)
			k.undelivered = k.whole
		}
		d.known[resolved] = k
	}
}

func (d desk) endTurn() {
	for path, k := range d.known {
		k.undelivered = false
		d.known[path] = k
	}
}

// covers tells whether the pages of one unit leave no gap from the start of a file to its end.
func covers(pages []tools.Page, inRunes bool) bool {
	slices.SortFunc(pages, func(a, b tools.Page) int { return cmp.Compare(a.From, b.From) })
	reached := 0
	for _, page := range pages {
		if page.InRunes != inRunes || page.From > reached {
			continue
		}
		if page.Last {
			return true
		}
		reached = max(reached, page.To)
	}
	return false
}
