package diff

import "strings"

// side is one text, with a mark on each line that the other text doesn't share.
type side struct {
	lines   []string
	changed []bool
}

func newSide(lines []string) side { return side{lines, make([]bool, len(lines))} }

func (s side) runEnd(i int) int {
	for i < len(s.lines) && s.changed[i] {
		i++
	}
	return i
}

func (s side) runStart(i int) int {
	for i > 0 && s.changed[i-1] {
		i--
	}
	return i
}

// run is the changed lines [start:end) of a side, and the changed lines, perhaps none,
// that face them in the other.
type run struct {
	side, other          side
	start, end           int
	otherStart, otherEnd int
}

// slide moves each run of changed lines to where it reads best. A run can move when the
// line that it would take up equals the one it would give back, so the script gets no longer.
func (s side) slide(other side) {
	r := run{side: s, other: other}
	for r.start < len(s.lines) {
		r.end, r.otherEnd = s.runEnd(r.start), other.runEnd(r.otherStart)
		if r.end > r.start {
			r.place()
		}
		r.start, r.otherStart = r.end+1, r.otherEnd+1
	}
}

// place joins r with the runs it can reach, then leaves it at its best position, the last among equals.
func (r *run) place() {
	r.moveTo(0)
	r.moveTo(len(r.side.lines))
	const farthest = 100
	best, bestCost := r.end, r.cost()
	for moves := 0; moves < farthest && r.up(); moves++ {
		if cost := r.cost(); cost < bestCost {
			best, bestCost = r.end, cost
		}
	}
	r.moveTo(best)
}

// moveTo brings the run's end as near to line as it will go.
func (r *run) moveTo(line int) {
	for moved := true; moved && r.end != line; {
		if r.end > line {
			moved = r.up()
		} else {
			moved = r.down()
		}
	}
}

func (r *run) up() bool {
	if r.start == 0 || r.side.lines[r.start-1] != r.side.lines[r.end-1] {
		return false
	}
	r.side.changed[r.start-1], r.side.changed[r.end-1] = true, false
	r.start, r.end = r.side.runStart(r.start-1), r.end-1
	r.otherStart, r.otherEnd = r.other.runStart(r.otherStart-1), r.otherStart-1
	return true
}

func (r *run) down() bool {
	if r.end == len(r.side.lines) || r.side.lines[r.start] != r.side.lines[r.end] {
		return false
	}
	r.side.changed[r.start], r.side.changed[r.end] = false, true
	r.start, r.end = r.start+1, r.side.runEnd(r.end)
	r.otherStart, r.otherEnd = r.otherEnd+1, r.other.runEnd(r.otherEnd+1)
	return true
}

// cost is lowest where the run faces a change, and otherwise where it holds whole blocks.
func (r *run) cost() int {
	if r.otherEnd > r.otherStart {
		return -1
	}
	return r.side.cutCost(r.start) + r.side.cutCost(r.end)
}

// cutCost rates a boundary before line i: best beside a blank line, and before a shallow indent.
func (s side) cutCost(i int) int {
	switch {
	case i == 0 || i == len(s.lines):
		return 0
	case isBlank(s.lines[i]):
		return 1
	}
	indent := len(s.lines[i]) - len(strings.TrimLeft(s.lines[i], " \t"))
	if isBlank(s.lines[i-1]) {
		return min(indent, 1)
	}
	return 4 + indent
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }
