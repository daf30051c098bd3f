package term

import (
	"fmt"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/cli/patterns"
	"github.com/b3ubot/b3ubot/internal/diff"
)

// patternView draws the patterns of a change.
type patternView struct {
	palette
	files  []compared
	groups []patterns.Pattern
	drawn  map[int][]string // for each file that was needed, its places
}

func newPatternView(p palette, files []compared, groups []patterns.Pattern) *patternView {
	return &patternView{palette: p, files: files, groups: groups, drawn: map[int][]string{}}
}

// overview shows every pattern once.
func (v *patternView) overview() string {
	examples, all := patterns.Reading(v.groups)
	var out strings.Builder
	fmt.Fprintf(&out, "%s in %s: %s of %s to read\n", v.paint(Bold, amount.Count(len(v.groups), "pattern")),
		amount.Count(len(v.files), "file"), amount.Number(examples), amount.Count(all, "changed line"))
	for i := range v.groups {
		out.WriteString("\n" + v.pattern(i))
	}
	return out.String() + "\n"
}

// pattern shows the count, the example, and where a few of the other places are.
func (v *patternView) pattern(i int) string {
	pattern := v.groups[i]
	count := "one-off"
	if len(pattern.Places) > 1 {
		count = pattern.Extent()
	}
	text := v.paint(Cyan, fmt.Sprintf("Pattern %d/%d:", i+1, len(v.groups))) + " " + v.paint(Bold, count)
	if len(pattern.Replacements) == 0 && pattern.Example.Lines > 0 {
		text += ", layout only"
	}
	text += "\n" + v.flags(v.files[pattern.Example.File]) + v.place(pattern.Example)
	var others []string
	for _, place := range pattern.Places {
		if place != pattern.Example {
			others = append(others, v.where(place))
		}
	}
	if len(others) > 0 {
		few := 3
		for few > 1 && widthOf(amount.FirstFew(others, few)) > 70 {
			few--
		}
		text += v.paint(Dim, "also at "+amount.FirstFew(others, few)) + "\n"
	}
	return text
}

func (v *patternView) flags(f compared) string {
	text := ""
	if f.Warning != "" {
		text += v.paint(Yellow, "warning:") + " " + prose(f.Warning) + "\n"
	}
	if f.Confirm != "" {
		text += v.paint(Yellow, "needs its own approval:") + " " + escapeLine(f.Confirm) + "\n"
	}
	return text
}

func (v *patternView) where(place patterns.Place) string {
	return fmt.Sprintf("%s:%d", escapeLine(v.files[place.File].Path), place.Line)
}

func (v *patternView) place(place patterns.Place) string {
	f := v.files[place.File]
	if place.Edit == patterns.WholeFile {
		return v.file(f)
	}
	if v.drawn[place.File] == nil {
		const contextLines = 2
		f.hunks = diff.SeparateHunks(f.Old, f.New, contextLines)
		v.drawn[place.File] = v.headedHunks(f, func(i int) string {
			leading := slices.IndexFunc(f.hunks[i].Lines, func(line diff.Line) bool { return line.Kind != diff.Kept })
			return v.paint(Bold, fmt.Sprintf("%s:%d", escapeLine(f.Path), f.hunks[i].NewStart+leading+1))
		})
	}
	return v.drawn[place.File][place.Edit]
}

func (v *patternView) allPlaces(pattern patterns.Pattern) string {
	var out strings.Builder
	for _, place := range pattern.Places {
		out.WriteString("\n" + v.place(place))
	}
	return out.String() + "\n"
}

// parts gives a question for each pattern, which can be divided into one for each place.
func (v *patternView) parts() []part {
	parts := make([]part, len(v.groups))
	for i, pattern := range v.groups {
		parts[i] = part{
			number:  fmt.Sprintf("%d/%d", i+1, len(v.groups)),
			subject: "this pattern",
			draw:    func() string { return "\n" + v.pattern(i) },
		}
		for _, place := range pattern.Places {
			parts[i].pieces = append(parts[i].pieces, piece{place.File, place.Edit})
		}
		if len(pattern.Places) > 1 {
			parts[i].open = func() string { return v.allPlaces(pattern) }
			parts[i].divide = func() []part { return v.placeParts(i) }
		}
	}
	return parts
}

func (v *patternView) placeParts(i int) []part {
	places := v.groups[i].Places
	parts := make([]part, len(places))
	for j, place := range places {
		parts[j] = part{
			number:  fmt.Sprintf("%d/%d", j+1, len(places)),
			subject: "this place",
			pattern: i + 1,
			pieces:  []piece{{place.File, place.Edit}},
			draw:    func() string { return "\n" + v.place(place) },
		}
	}
	return parts
}
