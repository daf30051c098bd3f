package resources

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneCollector sets when garbage is collected, unless GOGC does.
func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	// This moves the first collection from 4 MB to 8, which an everyday run doesn't reach.
	const firstPercent = 200
	debug.SetGCPercent(firstPercent)
	retuneAfterCollection(firstPercent)
}

// retuneAfterCollection trades processor time for memory. Left alone, Go lets a heap grow to twice
// what is in use, however much that is. A collection's work is to scan what holds pointers, so the
// garbage that waits for one grows with that part alone, and a run's time stays linear in its size.
func retuneAfterCollection(current int) {
	runtime.AddCleanup(new(*byte), func(current int) {
		const leastGarbage, leastPercent, step = 48 << 20, 10, 5
		garbage := max(leastGarbage, metric("/gc/scan/heap:bytes"))
		percent := int(garbage * 100 / max(garbage, metric("/gc/heap/live:bytes")))
		percent = max(leastPercent, percent/step*step)
		if percent != current {
			debug.SetGCPercent(percent)
		}
		retuneAfterCollection(percent)
	}, current)
}
