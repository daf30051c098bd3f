package egress

import (
	"math/rand/v2"
	"strings"
	"sync"
	"time"
)

// The digits leave out letters that are easily misread.
const idDigits = "0123456789abcdefghjkmnpqrstvwxyz"

var lastID struct {
	sync.Mutex
	millis int64
}

// NewID names a run: nine digits of time, so that ids sort by it, and four of chance.
func NewID() string {
	lastID.Lock()
	defer lastID.Unlock()
	lastID.millis = max(lastID.millis+1, time.Now().UnixMilli())
	var id [13]byte
	for i, n := len(id)-1, uint64(lastID.millis)<<20|rand.Uint64N(1<<20); i >= 0; i, n = i-1, n>>5 {
		id[i] = idDigits[n&31]
	}
	return string(id[:])
}

// validID tells whether id can name a file in the trail, and none outside it.
func validID(id string) bool {
	return id != "" && !strings.HasPrefix(id, ".") && !strings.ContainsAny(id, "/\\:\x00")
}
