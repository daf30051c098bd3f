package sandbox

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox/internal/excerpt"
)

// window is a file's text, or a part of it with a margin on either side.
type window struct {
	excerpt.Passage
	start  int    // what precedes it: bytes for a page, characters for chunks
	total  int    // the whole text's size in bytes
	sha256 string // of the file, if it was read whole
	raw    bool   // the text is straight from the disk
}

func (w window) show(part excerpt.Passage) string {
	if !w.raw {
		return part.Redacted()
	}
	return strings.ToValidUTF8(strings.ReplaceAll(part.Redacted(), "\r\n", "\n"), "\uFFFD")
}

// hugeFile is a text file too large to hold, which can be read but not changed.
type hugeFile struct {
	*os.File
	size     int
	encoding string    // the one to assume
	head     text.Form // of its first lines
	scan     excerpt.Scanner
}

func (w *Workspace) openHuge(rel string) (*hugeFile, error) {
	file, err := w.openFile(rel)
	if err != nil {
		return nil, err
	}
	huge := &hugeFile{File: file, encoding: w.encodingOf(rel), scan: w.scanner(rel)}
	if err := huge.readHead(); err != nil {
		file.Close()
		return nil, aboutFile(rel, err)
	}
	return huge, nil
}

func (f *hugeFile) readHead() error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	f.size = int(info.Size())
	head := make([]byte, excerpt.Margin)
	n, err := f.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	f.head, err = text.FormOf(head[:n], f.encoding, n < len(head))
	return err
}

// text streams the file from its start, decoded.
func (f *hugeFile) text(ctx context.Context) (io.Reader, error) {
	return text.NewReader(interruptible{ctx, io.NewSectionReader(f, 0, int64(f.size))}, f.encoding)
}

func (f *hugeFile) seekable() bool {
	return strings.HasPrefix(f.head.Encoding, "utf-8") && f.encoding == "" && f.head.Newline != "cr"
}

func (f *hugeFile) markSize() int {
	if f.head.Encoding == "utf-8-bom" {
		return len("\uFEFF")
	}
	return 0
}

// paged streams the bytes that a page's offset counts.
func (f *hugeFile) paged(ctx context.Context) (io.Reader, error) {
	if !f.seekable() {
		return f.text(ctx)
	}
	return interruptible{ctx, io.NewSectionReader(f, int64(f.markSize()), int64(f.size))}, nil
}

// bytesAt gives the surroundings of a page. In UTF-8 it seeks, and so offsets
// count the bytes on disk; any other encoding has to be decoded from the start.
func (f *hugeFile) bytesAt(ctx context.Context, offset, size int) (win window, err error) {
	win = window{total: f.size, raw: f.seekable()}
	var source io.Reader
	if win.raw {
		win.total -= f.markSize()
		win.start = max(0, min(offset, win.total)-excerpt.Margin)
		source = io.NewSectionReader(f, int64(f.size-win.total+win.start), int64(f.size))
	} else {
		if source, err = f.text(ctx); err != nil {
			return win, err
		}
		skipped, err := io.CopyN(io.Discard, source, int64(max(0, offset-excerpt.Margin)))
		if err != nil && !errors.Is(err, io.EOF) {
			return win, err
		}
		win.start = int(skipped)
	}
	win.Passage, err = excerpt.Window(source, excerpt.Margin+size+excerpt.Margin, f.scan)
	return win, err
}

// charsAt gives the surroundings of some chunks.
func (f *hugeFile) charsAt(ctx context.Context, offset, size, count int) (win window, err error) {
	if count > maxWhole/utf8.UTFMax/size {
		return win, fault.New(fault.Usage, "the file is over 32 MiB, too much for one result").
			WithHint("set max_chunks, and go on from next_offset")
	}
	source, err := f.text(ctx)
	if err != nil {
		return win, err
	}
	buffered := bufio.NewReaderSize(source, excerpt.Margin)
	if win.start, err = excerpt.SkipChars(buffered, max(0, offset-excerpt.Margin)); err != nil {
		return win, err
	}
	win.Passage, err = excerpt.Window(buffered, utf8.UTFMax*(excerpt.Margin+size*count)+excerpt.Margin, f.scan)
	return win, err
}

func (f *hugeFile) countLines(ctx context.Context) (int, error) {
	source, err := f.text(ctx)
	if err != nil {
		return 0, err
	}
	var counter lineCounter
	_, err = io.Copy(&counter, source)
	if counter.unended {
		counter.lines++
	}
	return counter.lines, err
}

type lineCounter struct {
	lines   int
	unended bool // more follows the last LF
}

func (c *lineCounter) Write(data []byte) (int, error) {
	if len(data) > 0 {
		c.lines += bytes.Count(data, []byte("\n"))
		c.unended = data[len(data)-1] != '\n'
	}
	return len(data), nil
}

// interruptible stops reading when its context ends.
type interruptible struct {
	ctx    context.Context
	source io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.source.Read(p)
}
