package term

import (
	"io/fs"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/internal/diff"
)

// files draws a unified diff for a person, with a blank line around each file.
func (p palette) files(files []compared) string {
	var out strings.Builder
	for _, f := range files {
		out.WriteString("\n" + p.file(f))
	}
	if len(files) > 0 {
		out.WriteByte('\n')
	}
	return out.String()
}

func (p palette) file(f compared) string {
	return p.heading(f) + strings.Join(p.hunks(f), "")
}

func (p palette) heading(c compared) string {
	before, after := "a/"+c.Path, "b/"+c.Path
	switch c.Op {
	case diff.Create:
		before = "/dev/null"
	case diff.Delete:
		after = "/dev/null"
	case diff.Move:
		before = "a/" + c.From
	}
	heading := p.paint(Bold, "--- "+escapeLine(before)) + "\n" + p.paint(Bold, "+++ "+escapeLine(after))
	if notes := c.notes(); len(notes) > 0 {
		heading += "  " + p.paint(Yellow, "("+strings.Join(notes, ", ")+")")
	}
	return heading + "\n"
}

// hunks draws each hunk of f, headed by the declaration that it lies in.
func (p palette) hunks(f compared) []string {
	return p.headedHunks(f, func(i int) string { return p.paint(Cyan, f.hunks[i].Header()) })
}

func (p palette) headedHunks(f compared, heading func(hunk int) string) []string {
	const width = 79
	if len(f.hunks) == 0 {
		return nil
	}
	old := diff.Lines(f.Old)
	painter := linePainter{palette: p, link: (f.BeforeMode|f.AfterMode)&fs.ModeSymlink != 0}
	painter.oldCR = !strings.Contains(f.Old, "\n")
	painter.newCR = !strings.Contains(f.New, "\n")
	if len(old) > 0 {
		painter.usual = painter.row(diff.Line{Kind: diff.Kept, Text: old[0]}).ending
	}
	drawn := make([]string, len(f.hunks))
	section, scanned := "", 0
	for i, hunk := range f.hunks {
		for ; scanned < hunk.OldStart; scanned++ {
			if r, _ := utf8.DecodeRuneInString(old[scanned]); unicode.IsLetter(r) || r == '_' {
				section = old[scanned]
			}
		}
		header := heading(i)
		if room := width - 1 - widthOf(withoutColour(header)); section != "" && room > 10 {
			header += " " + p.paint(Dim, fit(escapeLine(strings.Join(strings.Fields(section), " ")), room))
		}
		drawn[i] = header + "\n" + painter.lines(hunk.Lines)
	}
	return drawn
}

// linePainter draws the lines of one file.
type linePainter struct {
	palette
	link         bool
	oldCR, newCR bool   // that side's lines end in a lone CR
	usual        string // the ending of the old file's first line
}

// row is a line on its way to the screen.
type row struct {
	kind   diff.Kind
	spans  []span
	paired bool // its spans come from a comparison with its other form
	text   string
	ending string // LF, CRLF, CR or ""
}

func (p linePainter) row(line diff.Line) row {
	endsInCR := p.oldCR
	if line.Kind == diff.Added {
		endsInCR = p.newCR
	}
	text, ending := cutEnding(line.Text, endsInCR)
	return row{kind: line.Kind, text: text, ending: ending, spans: []span{{text: text}}}
}

// cutEnding names a line's ending. A lone CR is one only in a file whose lines end so.
func cutEnding(line string, endsInCR bool) (text, ending string) {
	if text, found := strings.CutSuffix(line, "\r\n"); found {
		return text, "CRLF"
	}
	if text, found := strings.CutSuffix(line, "\n"); found {
		return text, "LF"
	}
	if text, found := strings.CutSuffix(line, "\r"); found && endsInCR {
		return text, "CR"
	}
	return line, ""
}

func (p linePainter) lines(lines []diff.Line) string {
	var out strings.Builder
	for len(lines) > 0 {
		var rows []row // a run of kept lines, or of changed ones
		kept := lines[0].Kind == diff.Kept
		for len(lines) > 0 && kept == (lines[0].Kind == diff.Kept) {
			rows = append(rows, p.row(lines[0]))
			lines = lines[1:]
		}
		highlight(rows)
		showEndings := !kept && p.endingsDiffer(rows)
		for _, r := range rows {
			p.draw(&out, r, showEndings)
		}
	}
	return out.String()
}

// endingsDiffer says whether a block's line endings are part of what changes.
func (p linePainter) endingsDiffer(rows []row) bool {
	expected := p.usual
	if rows[0].kind == diff.Removed && rows[0].ending != "" {
		expected = rows[0].ending
	}
	for _, r := range rows {
		if expected != "" && r.ending != "" && r.ending != expected {
			return true
		}
	}
	return false
}

func (p linePainter) draw(out *strings.Builder, r row, showEnding bool) {
	var base, stress Style
	switch r.kind {
	case diff.Added:
		base, stress = Green, addedWord
	case diff.Removed:
		base, stress = Red, removedWord
	}
	r.shorten()
	if r.spans[0].changed {
		r.spans = append([]span{{}}, r.spans...)
	}
	r.spans[0].text = string(r.kind) + r.spans[0].text
	for _, s := range r.spans {
		switch {
		case s.omitted:
			out.WriteString(p.paint(Cyan, s.text))
		case s.changed:
			out.WriteString(p.code(stress, s.text))
		default:
			out.WriteString(p.code(base, s.text))
		}
	}
	if showEnding && r.ending != "" {
		out.WriteString(p.paint(stress, "<"+r.ending+">"))
	}
	out.WriteByte('\n')
	if r.ending == "" && !p.link {
		out.WriteString(p.paint(Dim, `\ No newline at end of file`) + "\n")
	}
}

// code paints a file's text, with its escapes in a colour that the text itself can't have.
func (p palette) code(style Style, text string) string {
	return p.paint(style, escapeWith(text, "\t", func(escape string) string {
		if !p.colour {
			return escape
		}
		around := styles()[style]
		return around.off + p.paint(escaped, escape) + around.on
	}))
}
