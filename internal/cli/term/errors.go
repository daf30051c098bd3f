package term

import (
	"fmt"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// Error shows each fault in err: its place, its message, the line with a caret, and the hint.
func (t *Terminal) Error(err error) { t.faults(fault.All(err), false) }

// Warnings shows faults that stop nothing, in the same shape.
func (t *Terminal) Warnings(list fault.List) { t.faults(list, true) }

func (t *Terminal) faults(list fault.List, warning bool) {
	blocks := make([]string, len(list))
	for i, e := range list {
		blocks[i] = t.err.fault(e, warning)
	}
	t.write(t.err, strings.Join(blocks, "\n"))
}

func (p palette) fault(e *fault.Error, warning bool) string {
	var out strings.Builder
	style := alarm
	if e.Pos.File != "" {
		out.WriteString(p.paint(Bold, escapeLine(e.Pos.String())+":") + " ")
	}
	if warning {
		style = Yellow
		out.WriteString(p.paint(style, "warning:") + " ")
	} else if e.Pos.File == "" {
		out.WriteString(p.paint(style, "error:") + " ")
	}
	out.WriteString(prose(strings.TrimRight(e.Message, "\r\n")) + "\n")
	if e.Pos.Line > 0 && strings.TrimSpace(e.Pos.Source) != "" {
		out.WriteString(p.excerpt(e.Pos, style))
	}
	if e.Hint != "" {
		hint := strings.ReplaceAll(prose(strings.TrimRight(e.Hint, "\r\n")), "\n", "\n      ")
		out.WriteString(p.paint(Cyan, "hint:") + " " + hint + "\n")
	}
	return out.String()
}

// excerpt quotes a line and points into it. Tabs become spaces and the caret counts
// columns as drawn, so it lands right whatever the tab stops and the script.
func (p palette) excerpt(pos fault.Position, style Style) string {
	const reach = 60 // characters kept of each part of a long line
	source := []rune(strings.TrimRight(pos.Source, "\r\n"))
	start := min(max(pos.Column-1, 0), len(source))
	end := min(start+max(pos.Width, 1), len(source), start+2*reach)
	before := excerptText(source[max(0, start-reach):start])
	marked := excerptText(source[start:end])
	after := excerptText(source[end:min(len(source), end+2*reach)])
	if start > reach {
		before = "…" + before
	}
	if len(source) > end+2*reach {
		after += "…"
	}
	number := fmt.Sprintf("%4d", pos.Line)
	quoted := p.paint(Dim, number+" |") + " " + before + marked + after + "\n"
	if pos.Column == 0 {
		return quoted
	}
	caret := strings.Repeat(" ", widthOf(before)) + p.paint(style, strings.Repeat("^", max(widthOf(marked), 1)))
	return quoted + p.paint(Dim, strings.Repeat(" ", len(number))+" |") + " " + caret + "\n"
}

func excerptText(source []rune) string {
	return escapeLine(strings.ReplaceAll(string(source), "\t", "    "))
}
