// Package patterns groups the hunks of a change that make the same edit.
//
//	for _, pattern := range patterns.Group(changes) {
//		fmt.Println(pattern.Hunks(), pattern.Replacements)
//	}
//
// A hunk here is one run of changed lines, as in git diff -U0. Two hunks share a
// pattern only if they make the same set of replacements.
package patterns

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/diff"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox"
)

// Pattern is one edit, and everywhere that it is made.
type Pattern struct {
	Replacements []Replacement // sorted; none if only layout changes
	Places       []Place       // in the order of the changes
	Example      Place         // the shortest place. Like any other, it shows every replacement.
	Flagged      bool          // its file has a warning, or needs an approval of its own
}

// Place is one hunk, or all of a file that can't be taken in part.
type Place struct {
	File  int // an index into the changes
	Edit  int // an index into diff.Edits of the file's lines, or WholeFile
	Line  int // where it starts in the new file, from 1
	Hunks int
	Lines int // removed and added
}

// WholeFile is the Edit of a place that is all of a file's change.
const WholeFile = -1

// Group gives the patterns in the order of review: flagged ones first, and then the rarest.
func Group(changes []sandbox.Change) []Pattern {
	g := grouper{byKey: map[string]int{}}
	for i, change := range changes {
		g.addFile(i, change)
	}
	slices.SortStableFunc(g.patterns, func(a, b Pattern) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Hunks(), b.Hunks()))
	})
	return g.patterns
}

func (p Pattern) rank() int {
	switch {
	case p.Flagged:
		return 0
	case len(p.Places) == 1:
		return 1
	}
	return 2
}

// Hunks counts the pattern's hunks. A file that changes in none of its lines counts as one.
func (p Pattern) Hunks() int { return len(p.Places) * p.Example.Hunks }

// Files lists the indexes of the changes that have the pattern.
func (p Pattern) Files() []int {
	files := make([]int, len(p.Places))
	for i, place := range p.Places {
		files[i] = place.File
	}
	return slices.Compact(files)
}

// Extent says how often the edit is made, as in "12 hunks in 5 files".
func (p Pattern) Extent() string {
	return amount.Count(p.Hunks(), "hunk") + " in " + amount.Count(len(p.Files()), "file")
}

// Reading counts the changed lines of one example for each pattern, and those of the whole change.
func Reading(patterns []Pattern) (examples, all int) {
	for _, pattern := range patterns {
		examples += pattern.Example.Lines
		for _, place := range pattern.Places {
			all += place.Lines
		}
	}
	return examples, all
}

type grouper struct {
	patterns []Pattern
	byKey    map[string]int
	replacer replacer
	key      []byte
}

func (g *grouper) addFile(index int, c sandbox.Change) {
	oldText, oldCharset := text.DisplayWithCharset(c.Before, c.Encoding)
	newText, newCharset := text.DisplayWithCharset(c.After, c.Encoding)
	before, after := diff.Lines(oldText), diff.Lines(newText)
	edits := diff.Edits(before, after)
	flagged := c.Confirm != "" || c.Warning != ""
	scope := "" // only places with the same scope can share a pattern
	if flagged {
		scope = fmt.Sprintf("%q ", c.Path)
	}
	fact := fileFact(c, oldCharset, newCharset)
	whole := Place{File: index, Edit: WholeFile, Line: 1, Hunks: max(len(edits), 1)}
	var all []Replacement

	older, newer := newSources(c.Path, before, after)
	for i, edit := range edits {
		skipKept(older, newer, edit)
		g.replacer.compare(older.lines(edit.OldStart, edit.OldEnd), newer.lines(edit.NewStart, edit.NewEnd))
		lines := edit.OldEnd - edit.OldStart + edit.NewEnd - edit.NewStart
		if fact == "" {
			place := Place{File: index, Edit: i, Line: edit.NewStart + 1, Hunks: 1, Lines: lines}
			g.add(place, scope, flagged, g.replacer.found)
			continue
		}
		all = append(all, g.replacer.found...)
		whole.Lines += lines
	}
	if fact != "" || len(edits) == 0 {
		g.add(whole, fmt.Sprint(scope, fact, whole.Hunks), flagged, all)
	}
}

// fileFact says what a change does that its lines don't show, or is "" if there is nothing.
// A file with such a fact is one place, since the fact goes with any part of it that is taken.
func fileFact(c sandbox.Change, oldCharset, newCharset string) string {
	isLink := (c.BeforeMode|c.AfterMode)&fs.ModeSymlink != 0
	if c.Op == diff.Modify && !isLink && c.BeforeMode == c.AfterMode && oldCharset == newCharset {
		return ""
	}
	fact := fmt.Sprintf("%s %o %o %s %s ", c.Op, c.BeforeMode, c.AfterMode, oldCharset, newCharset)
	if c.Op != diff.Modify {
		// Which file comes or goes is the point of the change, so each is read by itself.
		fact += fmt.Sprintf("%q ", c.Path)
	}
	return fact
}

func (g *grouper) add(place Place, scope string, flagged bool, found []Replacement) {
	slices.SortFunc(found, func(a, b Replacement) int {
		return cmp.Or(strings.Compare(a.Old, b.Old), strings.Compare(a.New, b.New))
	})
	found = slices.Compact(found)
	g.key = appendText(g.key[:0], scope)
	for _, r := range found {
		g.key = appendText(appendText(g.key, r.Old), r.New)
	}
	i, known := g.byKey[string(g.key)]
	if !known {
		i = len(g.patterns)
		g.byKey[string(g.key)] = i
		g.patterns = append(g.patterns, Pattern{Replacements: detached(found), Example: place, Flagged: flagged})
	}
	pattern := &g.patterns[i]
	pattern.Places = append(pattern.Places, place)
	if place.Lines < pattern.Example.Lines {
		pattern.Example = place
	}
}

// appendText puts the length first, so that no text can pass for two.
func appendText(key []byte, text string) []byte {
	return append(binary.AppendUvarint(key, uint64(len(text))), text...)
}

// detached copies replacements, which would otherwise keep their whole files in memory.
func detached(found []Replacement) []Replacement {
	copies := make([]Replacement, len(found))
	for i, r := range found {
		copies[i] = Replacement{strings.Clone(r.Old), strings.Clone(r.New)}
	}
	return copies
}
