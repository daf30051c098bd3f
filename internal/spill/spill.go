// Package spill moves the contents of files out of memory, once a run holds many.
//
//	spill.Enable(home)
//	data = spill.Keep(data)
//
// Kept bytes are written to a file that has no name, and come back as a
// read-only mapping of it. They are an ordinary []byte to all other code, and
// the system reads them in again when they are used.
//
// Such a slice is never freed before the process ends. So spilling is for the
// b3ubot program, and stays off in one that uses the engine as a library.
package spill

import (
	"bytes"
	"sync"
	"sync/atomic"
	"time"
)

// inMemory is how many bytes are kept before any is spilled, so that an everyday run touches no disk.
const inMemory = 16 << 20

// releaseEvery bounds what a pass over all contents, such as a commit, brings into memory at a time.
const releaseEvery = 10 * time.Millisecond

// mappedAround is roughly how much more the system brings in around the bytes that are used.
const mappedAround = 256 << 10

var (
	held    atomic.Int64
	used    atomic.Int64
	current atomic.Pointer[spiller]
)

type spiller struct {
	home string

	mu    sync.Mutex
	store *store
	err   error
}

// Enable lets later contents spill into a folder of b3ubot's home.
func Enable(home string) { current.CompareAndSwap(nil, &spiller{home: home}) }

// Keep gives the same bytes, to be held until the run ends. They must not be modified.
// Where they can't be spilled, as on a full disk, they stay in memory.
func Keep(data []byte) []byte {
	s := current.Load()
	if s == nil || len(data) == 0 || held.Add(int64(cap(data))) <= inMemory {
		return data
	}
	return s.keep(data)
}

func (s *spiller) keep(data []byte) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.store == nil && s.err == nil {
		s.store, s.err = openStore(s.home)
		go s.keepReleasing()
	}
	if s.err != nil {
		return data
	}
	kept, err := s.store.add(data)
	if err != nil {
		s.err = err
		return data
	}
	return kept
}

// Use gives the same bytes, for a pass over many contents that is quick or parallel.
// Such a pass could bring them all into memory between two timed releases.
func Use(data []byte) []byte {
	if s := current.Load(); s != nil && used.Add(int64(len(data))+mappedAround) > inMemory/2 {
		used.Store(0)
		s.release()
	}
	return data
}

// Equal is bytes.Equal for contents that may be spilled.
func Equal(a, b []byte) bool { return len(a) == len(b) && bytes.Equal(Use(a), Use(b)) }

func (s *spiller) keepReleasing() {
	for range time.Tick(releaseEvery) {
		s.release()
	}
}

func (s *spiller) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.store != nil {
		s.store.release()
	}
}
