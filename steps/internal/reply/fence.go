package reply

import (
	"cmp"
	"slices"
	"strings"
)

// fence is a Markdown code fence line, such as "```go".
type fence struct {
	marks string // the backticks or tildes
	info  string
}

func readFence(line string) (fence, bool) {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return fence{}, false
	}
	info := strings.TrimLeft(line, line[:1])
	return fence{line[:len(line)-len(info)], info}, !strings.Contains(info, "`")
}

func isFence(line string) bool {
	_, ok := readFence(line)
	return ok
}

func (f fence) closedBy(line string) bool {
	end, ok := readFence(line)
	return ok && end.info == "" && strings.HasPrefix(end.marks, f.marks)
}

// fenced is a text cut at its first and last fence lines.
type fenced struct {
	before, inside, after string
	outer                 fence
}

// cutFence finds the one fence that holds all of a text's others. Models nest
// fences of equal length, which Markdown doesn't allow, so those inside need only pair up.
func cutFence(text string) (fenced, bool) {
	cut, ok := cutOuterFence(text)
	inner := slices.Collect(strings.Lines(cut.inside))
	closesOuter := func(line string) bool { return indentOf(line) == "" && cut.outer.closedBy(line) }
	if !ok || leavesFenceOpen(inner) && slices.ContainsFunc(inner, closesOuter) {
		return fenced{}, false
	}
	return cut, true
}

// cutOuterFence cuts a text at its first and last fence lines, whatever is between them.
func cutOuterFence(text string) (fenced, bool) {
	lines := slices.Collect(strings.Lines(text))
	first := slices.IndexFunc(lines, isFence)
	last := len(lines) - 1
	for last > first && !isFence(lines[last]) {
		last--
	}
	if first < 0 || last == first {
		return fenced{}, false
	}
	cut := fenced{
		before: strings.Join(lines[:first], ""),
		inside: strings.Join(lines[first+1:last], ""),
		after:  strings.Join(lines[last+1:], ""),
	}
	cut.outer, _ = readFence(lines[first])
	return cut, cut.outer.closedBy(lines[last])
}

// Unfence gives what the one code fence in text holds, or else text.
func Unfence(text string) string {
	if cut, ok := cutFence(text); ok {
		return cut.inside
	}
	return text
}

// words is what stands around the fence.
func (f fenced) words() string {
	return strings.TrimSpace(strings.TrimSpace(f.before) + "\n\n" + strings.TrimSpace(f.after))
}

// fencedPart is what one code fence holds.
type fencedPart struct {
	inside string
	label  string // the last line of text above the fence, which may name a file
	bare   bool   // it is a whole reply, which has no fence
}

// splitFences gives each fence of a text, the last of which may be open, and the text outside them.
func splitFences(text string) (parts []fencedPart, outside string) {
	var words, inside strings.Builder
	var open fence
	label, indent := "", ""
	for line := range strings.Lines(text) {
		switch opening, opens := readFence(line); {
		case open.marks == "" && opens:
			open = opening
			indent = indentOf(line)
		case open.marks == "":
			words.WriteString(line)
			label = cmp.Or(strings.TrimSpace(line), label)
		case open.closedBy(line) && len(indentOf(line)) <= len(indent): // a deeper one is in a comment or a string
			parts = append(parts, fencedPart{inside: dedent(inside.String(), indent), label: label})
			inside.Reset()
			open = fence{}
			label = ""
		default:
			inside.WriteString(line)
		}
	}
	if strings.TrimSpace(inside.String()) != "" {
		parts = append(parts, fencedPart{inside: withNewline(strings.TrimSuffix(inside.String(), "\n")), label: label})
	}
	return parts, strings.TrimSpace(words.String())
}

// leavesFenceOpen tells whether the fence lines don't pair up.
func leavesFenceOpen(lines []string) (open bool) {
	var current fence
	for _, line := range lines {
		if open {
			open = !current.closedBy(line)
		} else {
			current, open = readFence(line)
		}
	}
	return open
}

// prose gathers the lines around blocks, less the fences that wrap blocks.
type prose struct {
	lines   []string
	open    *fence // the fence that the next line stands in
	opened  int    // its index in lines
	wrapped bool   // it holds a block, and its first line is gone
}

func (p *prose) add(line string) {
	line = strings.TrimRight(line, "\r\n")
	if p.open != nil && p.open.closedBy(line) {
		p.open = nil
		if p.wrapped {
			return
		}
	} else if f, ok := readFence(line); ok && p.open == nil {
		p.open = &f
		p.opened = len(p.lines)
		p.wrapped = false
	}
	if line != "" || len(p.lines) > 0 && p.lines[len(p.lines)-1] != "" {
		p.lines = append(p.lines, line)
	}
}

func (p *prose) addAll(text string) {
	for line := range strings.Lines(text) {
		p.add(line)
	}
}

func (p *prose) skipBlock() {
	if p.open != nil && !p.wrapped {
		p.lines = slices.Delete(p.lines, p.opened, p.opened+1)
		p.wrapped = true
	}
}

func (p *prose) String() string {
	return strings.TrimSpace(strings.Join(p.lines, "\n"))
}
