package sandbox

import (
	"context"
	"errors"
	"math"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/sandbox/internal/excerpt"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
)

// ReadFileArgs are the arguments of [View.ReadFile].
type ReadFileArgs struct {
	Path      string `json:"path" required:"true" effect:"read" doc:"The file, relative to the workspace."`
	MaxBytes  int    `json:"max_bytes" default:"50000" doc:"The size of the page in bytes."`
	Offset    int    `json:"offset" default:"0" doc:"The byte at which to start: 0, or the last page's next_offset."`
	StartLine int    `json:"start_line" doc:"The first line to read, from 1."`
	EndLine   int    `json:"end_line" doc:"The last line to read."`
}

// ReadFileResult is the result of [View.ReadFile].
type ReadFileResult struct {
	Path       string `json:"path" doc:"The file that was read."`
	Content    string `json:"content" doc:"The page's text."`
	Truncated  bool   `json:"truncated" doc:"Whether more follows this page."`
	TotalSize  int    `json:"total_size" doc:"The size of the file's text in bytes."`
	Offset     int    `json:"offset" doc:"The byte at which this page starts."`
	NextOffset int    `json:"next_offset" doc:"The byte at which the next page starts."`
	LinesCount int    `json:"lines_count" doc:"The number of lines in this page."`
	StartLine  int    `json:"start_line" doc:"The number of the page's first line, if it starts at the line asked for; else 0."`
}

// ReadFile gives a page of a text file of any size. Pages split no character
// and no secret, and joined they give the file.
func (v *View) ReadFile(ctx context.Context, args ReadFileArgs) (ReadFileResult, error) {
	size, err := positive("max_bytes", args.MaxBytes, 50_000)
	if err != nil {
		return ReadFileResult{}, err
	}
	size = min(v.limit(size, capPageBytes), maxWhole)
	target, err := v.locate(ctx, args.Path)
	if err != nil {
		return ReadFileResult{}, err
	}
	start, end, err := v.lineRange(ctx, target, args)
	if err != nil {
		return ReadFileResult{}, err
	}
	startLine := 0
	if args.Offset <= start && max(args.StartLine, args.EndLine) > 0 {
		startLine = max(1, args.StartLine)
	}
	offset := max(args.Offset, start)
	if offset < end {
		size = min(size, end-offset)
	}
	win, err := v.window(target, func(file *hugeFile) (window, error) { return file.bytesAt(ctx, offset, size) })
	if err != nil {
		return ReadFileResult{}, err
	}
	from, to := win.Page(offset-win.start, size)
	page := win.Slice(from, to)
	if err := v.w.disclosePart(target.Path, win.sha256, page); err != nil {
		return ReadFileResult{}, err
	}
	content := win.show(page)
	return ReadFileResult{
		Path: target.Typed, Content: content, Truncated: to < len(win.Text), TotalSize: win.total,
		Offset: win.start + from, NextOffset: win.start + to, LinesCount: excerpt.CountLines(content), StartLine: startLine,
	}, nil
}

// openPaged gives a whole file, or else opens a huge one.
func (v *View) openPaged(target gate.Target) (*document, *hugeFile, error) {
	doc, err := v.document(target)
	if errors.Is(err, errTooLarge) {
		file, err := v.w.openHuge(target.Path)
		return nil, file, err
	}
	v.w.paged.Store(doc)
	return doc, nil, err
}

// window gives a whole file, or of a huge one what part takes from it.
func (v *View) window(target gate.Target, part func(*hugeFile) (window, error)) (window, error) {
	doc, file, err := v.openPaged(target)
	if err != nil {
		return window{}, err
	}
	if doc != nil {
		return window{Passage: doc.Passage, total: len(doc.Text), sha256: doc.sha256}, nil
	}
	defer file.Close()
	win, err := part(file)
	return win, aboutFile(target.Typed, err)
}

// ReadChunksArgs are the arguments of [View.ReadChunks].
type ReadChunksArgs struct {
	Path      string `json:"path" required:"true" effect:"read" doc:"The file, relative to the workspace."`
	ChunkSize int    `json:"chunk_size" default:"10000" doc:"The most characters in a chunk."`
	MaxChunks int    `json:"max_chunks" doc:"The most chunks to give; left out, a step gets all and a model 10."`
	Offset    int    `json:"offset" default:"0" doc:"The character at which to start: 0, or the last call's next_offset."`
}

// ReadChunksResult is the result of [View.ReadChunks].
type ReadChunksResult struct {
	Path       string   `json:"path" doc:"The file that was read."`
	Chunks     []string `json:"chunks" doc:"The texts, cut after a paragraph, line, sentence or word where possible."`
	Truncated  bool     `json:"truncated" doc:"Whether more follows these chunks."`
	NextOffset int      `json:"next_offset" doc:"The character at which the next chunk starts."`
}

// ReadChunks cuts a text file at natural boundaries. Joined, the chunks give the file.
func (v *View) ReadChunks(ctx context.Context, args ReadChunksArgs) (ReadChunksResult, error) {
	size, count, err := v.chunkLimits(args)
	if err != nil {
		return ReadChunksResult{}, err
	}
	target, err := v.locate(ctx, args.Path)
	if err != nil {
		return ReadChunksResult{}, err
	}
	offset := max(0, args.Offset)
	win, err := v.window(target, func(file *hugeFile) (window, error) { return file.charsAt(ctx, offset, size, count) })
	if err != nil {
		return ReadChunksResult{}, err
	}
	result := ReadChunksResult{Path: target.Typed, Chunks: []string{}}
	from := win.Seek(offset - win.start)
	at := from
	for at < len(win.Text) && len(result.Chunks) < count {
		end := win.Chunk(at, size)
		result.Chunks = append(result.Chunks, win.Slice(at, end).Redacted())
		at = end
	}
	if err := v.w.disclosePart(target.Path, win.sha256, win.Slice(from, at)); err != nil {
		return ReadChunksResult{}, err
	}
	result.Truncated = at < len(win.Text)
	result.NextOffset = win.start + utf8.RuneCountInString(win.Text[:at])
	return result, nil
}

func (v *View) chunkLimits(args ReadChunksArgs) (size, count int, err error) {
	if size, err = positive("chunk_size", args.ChunkSize, 10_000); err != nil {
		return 0, 0, err
	}
	size = v.limit(size, capChunkSize)
	count, err = positive("max_chunks", args.MaxChunks, v.limit(math.MaxInt, 10))
	const capChunks = 100
	return size, v.limit(count, min(capChunks, capChunkText/size)), err
}
