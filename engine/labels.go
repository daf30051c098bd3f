package engine

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// label is what status lines call a step.
func label(step *syntax.Step) string { return cmp.Or(step.Name, step.ID, step.Word) }

// status says which item it is about, since lines of parallel items mix.
func (f frame) status(level int, format string, args ...any) {
	if f.item != "" {
		format = "%s: " + format
		args = append([]any{f.item}, args...)
	}
	f.run.status(level, format, args...)
}

// withPosition points an error at its step, if the recipe is a file that the person can open.
func (f frame) withPosition(err error, step *syntax.Step) error {
	if err == nil || f.recipe.Source.Path == "" {
		return err
	}
	cause := fault.From(err)
	isMistake := cause.Kind != fault.Declined && cause.Kind != fault.Interrupted && cause.Kind != fault.Rejected
	if cause.Pos.File != "" || !isMistake {
		return err
	}
	cause.Pos = step.Pos
	return cause
}

// itemLabels name the items of a list, each differently. A label is also part
// of a call's key, so it depends on the item's place only when it has to.
func itemLabels(items []any) []string {
	labels := make([]string, len(items))
	seen := make(map[string]bool, len(items))
	for i, item := range items {
		if file, ok := item.(fields); ok {
			item = file["path"]
		}
		text, _ := item.(string)
		if number, ok := item.(int); ok {
			text = strconv.Itoa(number)
		}
		switch {
		case text == "" || len(text) > 200 || strings.Contains(text, "\n"):
			text = fmt.Sprintf("item %d", i+1)
		case seen[text]:
			text = fmt.Sprintf("%s (item %d)", text, i+1)
		}
		labels[i] = text
		seen[text] = true
	}
	return labels
}
