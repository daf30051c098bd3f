package term

import (
	"strings"
	"sync"

	"github.com/fatih/color"
)

// Style is a look for text.
type Style string

// The styles. They use the terminal's own palette, so they suit light and dark themes alike.
const (
	Bold   Style = "bold"
	Dim    Style = "dim"
	Red    Style = "red"
	Green  Style = "green"
	Yellow Style = "yellow"
	Cyan   Style = "cyan"

	alarm       Style = "alarm"
	removedWord Style = "removed word"
	addedWord   Style = "added word"
	escaped     Style = "escaped"
)

// codes turn a style on and off.
type codes struct{ on, off string }

var styles = sync.OnceValue(func() map[Style]codes {
	of := func(attributes ...color.Attribute) codes {
		c := color.New(attributes...)
		c.EnableColor()
		on, off, _ := strings.Cut(c.Sprint("|"), "|")
		return codes{on, off}
	}
	return map[Style]codes{
		Bold:        of(color.Bold),
		Dim:         of(color.Faint),
		Red:         of(color.FgRed),
		Green:       of(color.FgGreen),
		Yellow:      of(color.FgYellow),
		Cyan:        of(color.FgCyan),
		alarm:       of(color.FgRed, color.Bold),
		removedWord: of(color.FgRed, color.ReverseVideo),
		addedWord:   of(color.FgGreen, color.ReverseVideo),
		escaped:     of(color.FgYellow, color.ReverseVideo),
	}
})

// palette paints text that is already escaped, if colour is on.
type palette struct{ colour bool }

func (p palette) paint(style Style, text string) string {
	if !p.colour || text == "" {
		return text
	}
	c := styles()[style]
	return c.on + text + c.off
}

// Paint styles text for this Terminal's Print, Status, Warn, Table or Out. They keep the
// style where colour is on, and escape the text as usual.
func (t *Terminal) Paint(style Style, text string) string {
	if !t.out.colour || text == "" {
		return text
	}
	c, known := styles()[style]
	if !known {
		return text
	}
	return t.seal + c.on + text + t.seal + c.off
}

// safe escapes text for s, sparing only the colour codes that Paint made.
func (t *Terminal) safe(s stream, text string) string { return t.unseal(s.palette, text, prose) }

func (t *Terminal) unseal(p palette, text string, escape func(string) string) string {
	parts := strings.Split(text, t.seal)
	parts[0] = escape(parts[0])
	for i, part := range parts[1:] {
		code := ""
		if rest, found := strings.CutPrefix(part, "\x1b["); found {
			if rest, found = strings.CutPrefix(strings.TrimLeft(rest, "0123456789;"), "m"); found {
				code = strings.TrimSuffix(part, rest)
				part = rest
			}
		}
		if !p.colour {
			code = ""
		}
		parts[i+1] = code + escape(part)
	}
	return strings.Join(parts, "")
}
