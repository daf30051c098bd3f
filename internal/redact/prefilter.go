package redact

// prefilter narrows a text to the few windows where an expression can match, since
// Go's regexp is far too slow to run over all of it. Nearly every rule needs a
// long run of token characters, such as 32 hex digits; that run is read
// from the expression ahead of time, with how far a match can reach on either side of it.
type prefilter struct {
	class         byteSet
	length        int // of the run; 0 if there is none, and the window is the whole text
	before, after reach
	literal       string // every match holds it
	needsKeyword  bool   // a match holds one of the rule's keywords
	skipsWords    bool   // the rule allows a secret that [isWords], as most names in code are
}

// reach is the most text that part of an expression can match.
type reach struct {
	bytes     int
	line, all bool // on top of bytes: the rest of a line; anything
}

// byteSet has a bit for each byte.
type byteSet [4]uint64

func (s *byteSet) has(c byte) bool { return s[c/64]&(1<<(c%64)) != 0 }
