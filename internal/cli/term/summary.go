package term

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/diff"
	"github.com/b3ubot/b3ubot/internal/spill"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox"
)

// compared is a change as a person reads it: decoded, and cut into hunks.
type compared struct {
	*sandbox.Change
	Old, New       string
	added, removed int
	hunks          []diff.Hunk // nil if only its summary is wanted
}

func compare(changes []sandbox.Change) []compared {
	files := make([]compared, len(changes))
	for i := range changes {
		files[i] = compareOne(&changes[i])
	}
	return files
}

// count is compare for a summary. It keeps no hunks, which can be as large as the files.
func count(changes []sandbox.Change) []compared {
	files := make([]compared, len(changes))
	for i := range changes {
		files[i] = compareOne(&changes[i])
		files[i].hunks = nil
	}
	return files
}

func compareOne(c *sandbox.Change) compared {
	f := compared{Change: c, Old: text.Display(spill.Use(c.Before), c.Encoding), New: text.Display(spill.Use(c.After), c.Encoding)}
	if !f.binaryGone() {
		f.hunks = diff.Hunks(f.Old, f.New)
	}
	f.added, f.removed = diff.Count(f.hunks)
	return f
}

func changesOf(files []compared) []sandbox.Change {
	changes := make([]sandbox.Change, len(files))
	for i, f := range files {
		changes[i] = *f.Change
	}
	return changes
}

// identity is the same for two changes that do the same.
func identity(c sandbox.Change) string {
	return fmt.Sprintf("%q %q %s %s %o %o", c.Path, c.From, c.BeforeSHA256, c.AfterSHA256, c.BeforeMode, c.AfterMode)
}

// binaryGone is the one case in which content isn't shown: nothing of it will be written.
func (c compared) binaryGone() bool { return c.Op == diff.Delete && strings.Contains(c.Old, "\x00") }

func warningOf(c sandbox.Change) string {
	if strings.Contains(c.Warning, c.Path) {
		return c.Warning
	}
	return escapeLine(c.Path) + ": " + c.Warning
}

// summary lists each file with its counts, and the totals if there are several.
func (p palette) summary(files []compared) string { return p.summaryOfFirst(files, len(files)) }

// summaryOfFirst lists only some of the files. The totals are still of all.
func (p palette) summaryOfFirst(files []compared, listed int) string {
	rows := make([][]cell, 0, listed)
	allAdded, allRemoved := 0, 0
	for i, f := range files {
		allAdded += f.added
		allRemoved += f.removed
		if i >= max(listed, 1) {
			continue
		}
		notes := f.notes()
		if f.Confirm != "" {
			notes = append(notes, "needs its own approval")
		}
		rows = append(rows, []cell{p.cell(f.style(), f.Op), p.cell(Bold, nameOf(*f.Change)), p.counts(f.added, f.removed), p.cell(Yellow, strings.Join(notes, ", "))})
	}
	if len(files) == 1 {
		return align("", rows)
	}
	summary := fmt.Sprintf("%s  %s\n%s", p.paint(Bold, amount.Count(len(files), "file")), p.counts(allAdded, allRemoved).text, align("  ", rows))
	if rest := len(files) - len(rows); rest > 0 {
		summary += "  and " + amount.Number(rest) + " more\n"
	}
	return summary
}

// notability ranks a file for a summary that has no room for all.
func (c compared) notability() int {
	switch {
	case c.Confirm != "" || c.Warning != "":
		return 2
	case c.Op != diff.Modify || c.BeforeMode != c.AfterMode:
		return 1
	}
	return 0
}

func (p palette) counts(added, removed int) cell {
	plus, minus := p.cell(Green, "+"+amount.Number(added)), p.cell(Red, "-"+amount.Number(removed))
	switch {
	case added == 0 && removed == 0:
		return cell{}
	case removed == 0:
		return plus
	case added == 0:
		return minus
	}
	return cell{plus.text + " " + minus.text, plus.width + 1 + minus.width}
}

func (c compared) style() Style {
	switch c.Op {
	case diff.Create:
		return Green
	case diff.Delete:
		return Red
	}
	return Cyan
}

func nameOf(c sandbox.Change) string {
	if c.Op == diff.Move {
		return escapeLine(c.From) + " -> " + escapeLine(c.Path)
	}
	return escapeLine(c.Path)
}

// notes say what the lines of a diff can't.
func (c compared) notes() []string {
	var notes []string
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	both := c.Op == diff.Modify || c.Op == diff.Move
	wasLink, isLink := c.BeforeMode&fs.ModeSymlink != 0, c.AfterMode&fs.ModeSymlink != 0
	note(both && wasLink && !isLink, "no longer a symbolic link")
	note(isLink || wasLink && !both, "symbolic link")
	note(both && !wasLink && !isLink && c.BeforeMode.Perm() != c.AfterMode.Perm(), fmt.Sprintf("mode %o -> %o", c.BeforeMode.Perm(), c.AfterMode.Perm()))
	note(c.Op == diff.Create && !isLink && c.AfterMode&0o100 != 0, "executable")
	note(!both && c.Old == "" && c.New == "", "empty")
	note(c.binaryGone() || c.Old != c.New && strings.Contains(c.New, "\x00"), "binary")
	note(c.Op == diff.Modify && c.Old == c.New && c.BeforeMode == c.AfterMode, "encoding only")
	note(both && c.Old != c.New && withLF(c.Old) == withLF(c.New), "line endings only")
	return notes
}

func withLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
