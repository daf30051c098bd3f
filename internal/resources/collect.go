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
// what is in use, however much that is. A collection's work is to scan what holds pointers, so
// only that part earns more room for garbage. The least percent keeps the largest runs' time linear.
func retuneAfterCollection(current int) {
	runtime.AddCleanup(new(*byte), func(current int) {
		const leastGarbage, mostGarbage = 48 << 20, 88 << 20
		const leastPercent, step = 25, 5
		garbage := min(max(leastGarbage, metric("/gc/scan/heap:bytes")), mostGarbage)
		percent := int(garbage * 100 / max(garbage, metric("/gc/heap/live:bytes")))
		percent = max(leastPercent, percent/step*step)
		if percent != current {
			debug.SetGCPercent(percent)
		}
		retuneAfterCollection(percent)
	}, current)
}
