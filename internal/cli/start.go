package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneForShortRuns spares the runtime work that a run of a few milliseconds would notice.
func tuneForShortRuns() {
	growStack(0)
	if os.Getenv("GOGC") != "" {
		return
	}
	// The first collection then comes at 12 MB, not 4. A small run has none, and never pages in the tables that one reads.
	usual := debug.SetGCPercent(300)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// growStack makes the stack as large as a run needs, at once. Left to itself it
// doubles several times, and each time the runtime looks up every frame on it.
//
//go:noinline
func growStack(at int) byte {
	var frame [48 << 10]byte
	return frame[at]
}
