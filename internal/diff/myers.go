package diff

import "math"

// greedyDepth is how many edits are searched from each end before settling for the
// furthest point reached. It is the constant in the linear worst case.
const greedyDepth = 96

// span is the part a[aLo:aHi], b[bLo:bHi] of a comparison.
type span struct{ aLo, aHi, bLo, bHi int }

func (s span) size() int { return s.aHi - s.aLo + s.bHi - s.bLo }

// matcher runs Myers' linear-space algorithm over the lines that both sides hold.
type matcher struct {
	a, b               []int32
	aLine, bLine       []int32 // where each element of a and b stands in its text
	aChanged, bChanged []bool
	forward, backward  []int // the furthest x on each diagonal
}

func newMatcher(a, b []int32, aChanged, bChanged []bool) *matcher {
	m := &matcher{aChanged: aChanged, bChanged: bChanged}
	m.a, m.aLine = sharedOnly(a, aChanged)
	m.b, m.bLine = sharedOnly(b, bChanged)
	size := len(m.a) + len(m.b)
	diagonals := 2*min(size, exactDepth(size)) + 5
	m.forward, m.backward = make([]int, diagonals), make([]int, diagonals)
	return m
}

// sharedOnly drops the lines that can't match, which makes a rewrite cost nothing.
func sharedOnly(ids []int32, changed []bool) (kept, lines []int32) {
	kept, lines = ids[:0], make([]int32, 0, len(ids))
	for i, id := range ids {
		if id < 0 {
			changed[i] = true
			continue
		}
		kept = append(kept, id)
		lines = append(lines, int32(i))
	}
	return kept, lines
}

// exactDepth bounds the search for a shortest script. Its square is linear in size.
func exactDepth(size int) int { return 512 + 4*int(math.Sqrt(float64(size))) }

// match marks the changed lines of s. If the exact search is too deep, it cuts s at
// anchors of each width in turn, and last of all proceeds greedily.
func (m *matcher) match(s span, widths []int) {
	if m.trim(&s) {
		return
	}
	if x, y, exact := m.middle(s, exactDepth(s.size())); exact {
		m.match(span{s.aLo, x, s.bLo, y}, widths)
		m.match(span{x, s.aHi, y, s.bHi}, widths)
		return
	}
	for i, width := range widths {
		if anchors := m.anchors(s, width); len(anchors) > 0 {
			for _, p := range anchors {
				m.match(span{s.aLo, p.x, s.bLo, p.y}, widths[i+1:])
				s.aLo, s.bLo = p.x+1, p.y+1
			}
			m.match(s, widths[i+1:])
			return
		}
	}
	m.greedy(s)
}

func (m *matcher) greedy(s span) {
	for !m.trim(&s) {
		x, y, _ := m.middle(s, greedyDepth)
		small, large := span{s.aLo, x, s.bLo, y}, span{x, s.aHi, y, s.bHi}
		if small.size() > large.size() {
			small, large = large, small
		}
		m.greedy(small)
		s = large
	}
}

// trim trims the equal ends of s. If a side is then empty, it marks the other and reports true.
func (m *matcher) trim(s *span) bool {
	head, tail := commonEnds(m.a[s.aLo:s.aHi], m.b[s.bLo:s.bHi])
	*s = span{s.aLo + head, s.aHi - tail, s.bLo + head, s.bHi - tail}
	if s.aLo < s.aHi && s.bLo < s.bHi {
		return false
	}
	for _, line := range m.aLine[s.aLo:s.aHi] {
		m.aChanged[line] = true
	}
	for _, line := range m.bLine[s.bLo:s.bHi] {
		m.bChanged[line] = true
	}
	return true
}

// middle searches from both ends of a trimmed span, and returns the point where the
// searches meet, which lies on a shortest path. Past depth edits each way it returns
// the furthest point reached instead.
func (m *matcher) middle(s span, depth int) (x, y int, exact bool) {
	a, b := m.a[s.aLo:s.aHi], m.b[s.bLo:s.bHi]
	ahead, behind := newFront(m.forward), newFront(m.backward)
	for range depth {
		ahead.advance(a, b, false)
		if x, k, met := ahead.meets(&behind, len(a), len(b)); met {
			return s.aLo + x, s.bLo + x - k, true
		}
		behind.advance(a, b, true)
		if x, k, met := behind.meets(&ahead, len(a), len(b)); met {
			return s.aHi - x, s.bHi - (x - k), true
		}
	}
	fx, fy := ahead.furthest(len(a), len(b))
	bx, by := behind.furthest(len(a), len(b))
	if fx+fy >= bx+by {
		return s.aLo + fx, s.bLo + fy, false
	}
	return s.aHi - bx, s.bHi - by, false
}

// front is one search's edge: how far it has come on the diagonals k = x-y from lo to hi, in steps of two.
type front struct {
	reach        []int // indexed by zero+k
	zero, lo, hi int
}

func newFront(reach []int) front {
	reach[len(reach)/2] = 0
	return front{reach: reach, zero: len(reach) / 2}
}

// advance spends one more edit on every diagonal, then follows equal lines.
func (f *front) advance(a, b []int32, reversed bool) {
	n, m := len(a), len(b)
	f.widen(n, m)
	for k := f.lo; k <= f.hi; k += 2 {
		x := min(max(f.reach[f.zero+k-1]+1, f.reach[f.zero+k+1]), n, m+k)
		y := x - k
		if reversed {
			for x < n && y < m && a[n-1-x] == b[m-1-y] {
				x, y = x+1, y+1
			}
		} else {
			for x < n && y < m && a[x] == b[y] {
				x, y = x+1, y+1
			}
		}
		f.reach[f.zero+k] = x
	}
}

// widen moves to the diagonals of the other parity, staying inside the n by m grid.
func (f *front) widen(n, m int) {
	if f.lo > -m {
		f.lo--
		f.reach[f.zero+f.lo-1] = -1
	} else {
		f.lo++
	}
	if f.hi < n {
		f.hi++
		f.reach[f.zero+f.hi+1] = -1
	} else {
		f.hi--
	}
}

// meets finds a diagonal on which f has passed the search from the other end.
func (f *front) meets(other *front, n, m int) (x, k int, met bool) {
	delta := n - m
	if (f.lo+other.lo+delta)&1 != 0 {
		return 0, 0, false
	}
	for k := max(f.lo, delta-other.hi); k <= min(f.hi, delta-other.lo); k += 2 {
		if x := f.reach[f.zero+k]; x+other.reach[other.zero+delta-k] >= n {
			return x, k, true
		}
	}
	return 0, 0, false
}

// furthest is the point that has passed most lines; among equals, the one that leaves the sides most alike in length.
func (f *front) furthest(n, m int) (x, y int) {
	imbalance := func(k int) int { return max(n-m-k, k-n+m) }
	for k := f.lo; k <= f.hi; k += 2 {
		reach := f.reach[f.zero+k]
		gain := 2*reach - k - x - y
		if gain > 0 || gain == 0 && imbalance(k) < imbalance(x-y) {
			x, y = reach, reach-k
		}
	}
	return x, y
}
