package term

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Table prints aligned columns on standard output. A nil header is left out.
// In a window that is too narrow, each row goes on below.
func (t *Terminal) Table(header []string, rows [][]string) {
	if len(header) > 0 {
		titles := make([]string, len(header))
		for i, title := range header {
			titles[i] = t.Paint(Bold, title)
		}
		rows = append([][]string{titles}, rows...)
	}
	cells := make([][]cell, len(rows))
	for i, row := range rows {
		for _, text := range row {
			plain := t.unseal(palette{}, text, escapeLine)
			cells[i] = append(cells[i], cell{t.unseal(t.out.palette, text, escapeLine), widthOf(plain)})
		}
	}
	t.write(t.out, folded(cells, t.Columns()))
}

// cell is finished text, perhaps coloured, and the columns that it takes.
type cell struct {
	text  string
	width int
}

func (p palette) cell(style Style, text string) cell {
	return cell{p.paint(style, text), widthOf(text)}
}

func columnWidths(rows [][]cell) []int {
	var widths []int
	for _, row := range rows {
		for i, c := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], c.width)
		}
	}
	return widths
}

func align(margin string, rows [][]cell) string { return alignTo(columnWidths(rows), margin, rows) }

func alignTo(widths []int, margin string, rows [][]cell) string {
	var out strings.Builder
	for _, row := range rows {
		line := margin
		for i, c := range row {
			if widths[i] > 0 {
				line += c.text + strings.Repeat(" ", widths[i]-c.width+2)
			}
		}
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return out.String()
}

// widthOf is how many columns escaped text takes.
func widthOf(text string) int {
	total := 0
	for _, r := range text {
		total += runeWidth(r)
	}
	return total
}

func runeWidth(r rune) int {
	switch {
	case r < 0x300:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf), 0x1160 <= r && r <= 0x11ff: // the latter: decomposed Hangul
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// fit cuts escaped text down to a number of columns.
func fit(text string, columns int) string {
	if widthOf(text) <= columns {
		return text
	}
	used := 0
	for i, r := range text {
		if used += runeWidth(r); used >= columns {
			return text[:i] + "…"
		}
	}
	return text
}

// wrap breaks escaped text into lines of about the given columns, at spaces only.
func wrap(text string, columns int) []string {
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		start, at, used := 0, 0, 0
		for word := range strings.SplitAfterSeq(paragraph, " ") {
			if used > 0 && used+widthOf(strings.TrimSuffix(word, " ")) > columns {
				lines = append(lines, strings.TrimRight(paragraph[start:at], " "))
				start, used = at, 0
			}
			at += len(word)
			used += widthOf(word)
		}
		lines = append(lines, paragraph[start:])
	}
	return lines
}
