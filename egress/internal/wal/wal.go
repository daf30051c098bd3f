// Package wal is the write-ahead log that holds the journal of a run under way.
//
//	w, err := wal.Create(path)
//	w.Append(wal.Key{Kind: "attempt", Call: 1, Attempt: 1}, data)
//	err = w.Sync() // on disk now, with all that came before it
//
// A line is "CRC KIND CALL ATTEMPT DATA". The checksum exposes a torn line
// without parsing its data, so a record can be spliced from the pieces as they are.
package wal

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/b3ubot/b3ubot/internal/safefile"
)

// Key says what a line is about. Call and Attempt count from 1; 0 means none.
type Key struct {
	Kind          string
	Call, Attempt int
}

// Writer appends to a journal from any number of goroutines. After one
// failure every Flush and Sync fails, so a gap can't go unnoticed.
type Writer struct {
	file *os.File

	mu       sync.Mutex
	buffer   *bufio.Writer
	appended int
	err      error

	syncing   bool
	syncEnded *sync.Cond
	synced    int // the count of lines known to be on disk
	syncs     int
}

// Create starts a journal that must not exist yet.
func Create(path string) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file, buffer: bufio.NewWriterSize(file, 32<<10)}
	w.syncEnded = sync.NewCond(&w.mu)
	return w, nil
}

// Append buffers a line. Its data must hold no newline.
func (w *Writer) Append(key Key, data []byte) {
	w.AppendFrom(key, func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	})
}

// AppendFrom is [Writer.Append] for data that is too large to hold.
// It calls write twice, the first time for the checksum.
func (w *Writer) AppendFrom(key Key, write func(io.Writer) error) {
	label := fmt.Appendf(nil, "%s %d %d ", key.Kind, key.Call, key.Attempt)
	sum := crc32.NewIEEE()
	sum.Write(label)
	if err := write(sum); err != nil {
		w.fail(err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return
	}
	// A bufio.Writer keeps its first error, so a later write reports for this one.
	_, _ = fmt.Fprintf(w.buffer, "%08x %s", sum.Sum32(), label)
	if w.err = write(w.buffer); w.err == nil {
		w.err = w.buffer.WriteByte('\n')
	}
	w.appended++
}

// Flush hands the lines to the system, after which they survive a kill.
func (w *Writer) Flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil {
		w.err = w.buffer.Flush()
	}
	return w.err
}

// Sync returns once the lines appended so far would survive a power cut.
// Callers that arrive during one sync share the next.
func (w *Writer) Sync() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for wanted := w.appended; w.err == nil && w.synced < wanted; {
		if w.syncing {
			w.syncEnded.Wait()
		} else {
			w.syncAppended()
		}
	}
	return w.err
}

// syncAppended is called with the lock held, and lets others append while it waits for the disk.
func (w *Writer) syncAppended() {
	lines := w.appended
	if w.err = w.buffer.Flush(); w.err != nil {
		return
	}
	w.syncing = true
	w.mu.Unlock()
	err := w.sync()
	w.mu.Lock()
	w.syncing = false
	w.err = cmp.Or(w.err, err)
	w.synced = lines
	w.syncs++
	w.syncEnded.Broadcast()
}

func (w *Writer) sync() error {
	if err := w.file.Sync(); err != nil {
		return err
	}
	if w.syncs == 0 {
		if err := safefile.SyncDir(filepath.Dir(w.file.Name())); err != nil {
			return err
		}
	}
	// Writing to a deleted file succeeds, and records nothing.
	_, err := os.Lstat(w.file.Name())
	return err
}

func (w *Writer) fail(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil {
		w.err = err
	}
}

// Close flushes the journal and leaves its file in place.
func (w *Writer) Close() error {
	err := w.Flush()
	w.fail(os.ErrClosed)
	return errors.Join(err, w.file.Close())
}
