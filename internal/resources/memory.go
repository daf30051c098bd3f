// Package resources keeps a run within the memory and the open files that the system allows.
//
//	resources.WatchMemory()
//	err := resources.CheckMemory()
//	width := resources.Parallel(50)
//
// Go can't recover once memory is refused, so a run has to stop itself earlier.
package resources

import (
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/b3ubot/b3ubot/internal/fault"
)

const (
	// defaultMemory is the limit unless GOMEMLIMIT sets another.
	defaultMemory = 4 << 30
	// smallHeap is a size below which the limit isn't even looked up.
	smallHeap = 64 << 20
)

var watching atomic.Bool

// WatchMemory turns [CheckMemory] on, and tunes the garbage collector.
// The heap is the whole process's, so only the b3ubot program does this.
func WatchMemory() {
	watching.Store(true)
	tuneCollector()
}

// memoryLimit is how much a run may hold, and how to allow more.
type memoryLimit struct {
	bytes  uint64
	remedy string
}

var limit = sync.OnceValue(func() memoryLimit {
	l := memoryLimit{defaultMemory, "allow more with GOMEMLIMIT, as in GOMEMLIMIT=8GiB"}
	if chosen := debug.SetMemoryLimit(-1); chosen != math.MaxInt64 {
		l.bytes = uint64(chosen)
	}
	// The other two thirds are for garbage, and for the copies that steps under way are making.
	if share := memoryCap() / 3; share < l.bytes {
		l = memoryLimit{share, "raise the system's cap on memory, of which a run may hold a third"}
		debug.SetMemoryLimit(int64(share + share/2))
	}
	return l
})

// CheckMemory gives an error that ends the run if it holds more than the limit.
func CheckMemory() error {
	if !watching.Load() || heap() < smallHeap {
		return nil
	}
	if heap() < limit().bytes {
		return nil
	}
	runtime.GC() // much of it may be garbage
	// Right at the limit, every step would pay for a collection.
	if heap() < limit().bytes/10*9 {
		return nil
	}
	return fault.New(fault.Failed, "the run would pass its limit of %s of memory", humanize.IBytes(limit().bytes)).
		WithHint("keep less: an each whose items are read later keeps every item's result. Or split the work over several runs, or %s", limit().remedy).
		AsFatal()
}

func heap() uint64 { return metric("/memory/classes/heap/objects:bytes") }

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
