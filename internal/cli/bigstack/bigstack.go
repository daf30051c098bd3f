// Package bigstack gives the main goroutine at once the stack that a run needs.
//
//	import _ "github.com/b3ubot/b3ubot/internal/cli/bigstack"
//
// Left alone, a stack doubles five times on the way. Each time, the runtime looks
// up every frame on it, in tables that must first be paged in from the program.
// The package imports nothing, so that it is set up before the libraries are.
package bigstack

func init() { grow(0) }

// grow takes an index only so that the compiler can't leave the array out.
//
//go:noinline
func grow(at int) byte {
	var frame [40 << 10]byte
	return frame[at]
}
