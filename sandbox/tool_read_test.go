package sandbox_test

import (
	"bufio"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

func (d *desk) page(v *sandbox.View, path string, offset, size int) sandbox.ReadFileResult {
	d.Helper()
	page, err := v.ReadFile(d.Context(), sandbox.ReadFileArgs{Path: path, Offset: offset, MaxBytes: size})
	require.NoError(d, err)
	return page
}

func (d *desk) chunks(v *sandbox.View, args sandbox.ReadChunksArgs) sandbox.ReadChunksResult {
	d.Helper()
	result, err := v.ReadChunks(d.Context(), args)
	require.NoError(d, err)
	return result
}

func TestPagesAndChunksRejoinToTheFile(t *testing.T) {
	pieces := []string{"word", " ", "\n", "\n\n", "\r\n", ". ", "é", "世界", "🙂", "e\u0301", " " + madeUpToken(1) + " ", "\n" + madeUpKey() + "\n"}
	d := newDesk(t, nil)
	v := d.view()
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 2))
		name, content := fmt.Sprint(seed), []string{"", "\ufeff"}[r.IntN(2)]
		for range r.IntN(80) {
			content += pieces[r.IntN(len(pieces))]
		}
		d.put(layout{name: content})
		whole, size := d.read(v, name), 1+r.IntN(60)

		var pages, chunks []string
		for page := (sandbox.ReadFileResult{Truncated: true}); page.Truncated; pages = append(pages, page.Content) {
			page = d.page(v, name, page.NextOffset, size)
		}
		for part := (sandbox.ReadChunksResult{Truncated: true}); part.Truncated; chunks = append(chunks, part.Chunks...) {
			part = d.chunks(v, sandbox.ReadChunksArgs{Path: name, ChunkSize: size, MaxChunks: 1 + r.IntN(4), Offset: part.NextOffset})
		}
		require.Equal(t, whole, strings.Join(pages, ""), seed)
		require.Equal(t, whole, strings.Join(chunks, ""), seed)
		for _, part := range append(pages, chunks...) {
			require.True(t, utf8.ValidString(part), seed)
			require.True(t, utf8.RuneCountInString(part) <= size || strings.Contains(part, "[REDACTED-"), seed)
		}
	}
}

func TestPageOffsetsAreClamped(t *testing.T) {
	d := newDesk(t, layout{"a": "héllo\r\nworld"})
	v := d.view()
	assert.Equal(t, sandbox.ReadFileResult{Path: "a", Content: "héllo\nworld", TotalSize: 12, NextOffset: 12, LinesCount: 2}, d.page(v, "a", -5, 0))
	assert.Equal(t, sandbox.ReadFileResult{Path: "a", Content: "él", TotalSize: 12, Offset: 1, NextOffset: 4, LinesCount: 1, Truncated: true}, d.page(v, "a", 2, 3))
	assert.Equal(t, sandbox.ReadFileResult{Path: "a", TotalSize: 12, Offset: 12, NextOffset: 12}, d.page(v, "a", 1<<62, 1<<62))
	d.fails(failure(v.ReadFile(t.Context(), sandbox.ReadFileArgs{Path: "a", MaxBytes: -1})), fault.Usage, "max_bytes")
	require.Len(t, d.reported(sandbox.Read), 1)
}

func TestChunksEndAtNaturalBoundaries(t *testing.T) {
	d := newDesk(t, layout{"a": "First paragraph.\n\nA\nline that is long\nA sentence. And more words follow_without_any_space_at_all"})
	assert.Equal(t,
		[]string{"First paragraph.\n\n", "A\nline that is long\n", "A sentence. ", "And more words ", "follow_without_any_spa", "ce_at_all"},
		d.chunks(d.view(), sandbox.ReadChunksArgs{Path: "a", ChunkSize: 22}).Chunks)
}

func TestOnlyAModelIsCapped(t *testing.T) {
	files, _ := manyFiles(1100)
	files["big"] = strings.Repeat("x", 300_000)
	d := newDesk(t, files)
	step := d.view()
	model := step.Capped().Fork()
	assert.Len(t, d.page(step, "big", 0, 1<<30).Content, 300_000)
	assert.Len(t, d.page(model, "big", 0, 1<<30).Content, 200_000)
	assert.Len(t, d.chunks(step, sandbox.ReadChunksArgs{Path: "big"}).Chunks, 30)
	assert.Len(t, d.chunks(model, sandbox.ReadChunksArgs{Path: "big"}).Chunks, 10)
	assert.Len(t, d.chunks(model, sandbox.ReadChunksArgs{Path: "big", ChunkSize: 1 << 30, MaxChunks: 1 << 30}).Chunks, 4)

	all, some := d.search(step, "old"), d.search(model, "old")
	assert.Len(t, all.Matches, 1100)
	assert.Equal(t, sandbox.SearchFilesResult{Matches: all.Matches[:200], Context: []sandbox.Match{}, Paths: all.Paths[:200], Truncated: true}, some)
	assert.Len(t, d.search(step, "xx").Matches[0].Text, 300_000)
	assert.Len(t, d.search(model, "xx").Matches[0].Text, 503)

	assert.Len(t, d.list(step), 1112)
	listed := d.list(model)
	assert.Len(t, listed, 1000)
	assert.Contains(t, listed, "pkg010", "the shallowest entries are kept")
}

func TestReadToolsRescueAPathAndWritesNeverDo(t *testing.T) {
	d := newDesk(t, layout{"src/util/a.go": "found\n", "x/b.go": "", "y/b.go": "", "src/data.go": "", "gone.go": "", "x/gone.go": ""})
	v := d.view()
	assert.Equal(t, "src/util/a.go", d.page(v, "util/a.go", 0, 0).Path)
	assert.Contains(t, d.reported(sandbox.Notice)[0].Text, "using src/util/a.go")
	assert.Equal(t, "src/util/a.go", d.page(v, "a.go", 0, 0).Path)
	listing, err := v.ListDir(t.Context(), sandbox.ListDirArgs{Path: "util"})
	require.NoError(t, err)
	assert.Equal(t, []sandbox.DirEntry{{Path: "src/util/a.go", Type: "file", Size: 6}}, listing.Entries)
	d.fails(failure(v.ReadFile(t.Context(), sandbox.ReadFileArgs{Path: "b.go"})), fault.Usage, "x/b.go, y/b.go")
	require.NoError(t, tryDelete(v, "gone.go"))
	d.fails(failure(v.ReadFile(t.Context(), sandbox.ReadFileArgs{Path: "gone.go"})), fault.Usage, "deleted")

	require.ErrorIs(t, failure(v.Read("a.go")), fs.ErrNotExist)
	for _, err := range []error{tryEdit(v, "a.go", "found", "x"), tryDelete(v, "a.go"), tryMove(v, "a.go", "c.go")} {
		d.fails(err, fault.Usage, "did you mean src/util/a.go?")
	}
	assert.Equal(t, []string{"gone.go"}, v.Changed())
}

func TestListDirDefaults(t *testing.T) {
	d := newDesk(t, layout{"a": "12", ".hidden/x": "", "d/e/f": "", "l": "-> a"})
	listing, err := d.view().ListDir(t.Context(), sandbox.ListDirArgs{})
	require.NoError(t, err)
	assert.Equal(t, []sandbox.DirEntry{
		{Path: "a", Type: "file", Size: 2}, {Path: "d", Type: "dir"}, {Path: "d/e", Type: "dir"}, {Path: "l", Type: "symlink"},
	}, listing.Entries)
}

func TestFileInfo(t *testing.T) {
	d := newDesk(t, layout{"wide": "\xff\xfea\x00\r\x00\n\x00b\x00", "bin": "\x00\x01", "sub/only": ""})
	v := d.view()
	for _, want := range []sandbox.FileInfoResult{
		{Path: "wide", Exists: true, Type: "file", Size: 10, LinesCount: 2, Encoding: "utf-16le", Newline: "crlf"},
		{Path: "bin", Exists: true, Type: "file", Size: 2, Encoding: "binary"},
		{Path: "sub", Exists: true, Type: "dir"},
		{Path: "only"},
	} {
		got, err := v.FileInfo(t.Context(), sandbox.FileInfoArgs{Path: want.Path})
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	got, err := v.Capped().FileInfo(t.Context(), sandbox.FileInfoArgs{Path: "only"})
	require.NoError(t, err)
	assert.Equal(t, "sub/only", got.Path)
}

// putHuge writes a text file: a unit repeated to at least size bytes, then a tail.
func (d *desk) putHuge(name, head, unit, tail string, size int) (units int) {
	file, err := os.Create(filepath.Join(d.root, name))
	require.NoError(d, err)
	out := bufio.NewWriterSize(file, 1<<20)
	_, _ = out.WriteString(head) // Flush reports any error
	for ; units*len(unit) < size; units++ {
		_, _ = out.WriteString(unit)
	}
	_, _ = out.WriteString(tail)
	require.NoError(d, out.Flush())
	require.NoError(d, file.Close())
	return units
}

func TestAHugeFileIsPagedAndSearchedButNotReadWhole(t *testing.T) {
	const line = "une ligne très ordinaire\r\n"
	d := newDesk(t, nil)
	key := madeUpKey()
	lines := d.putHuge("log", "\ufeff", line, key+"\nthe end", 33<<20)
	v := d.view()
	d.fails(failure(v.Read("log")), fault.Usage, "32 MiB", "read_file")
	d.fails(tryWrite(v, "log", "x"), fault.Usage, "32 MiB")
	d.fails(failure(v.ReadChunks(t.Context(), sandbox.ReadChunksArgs{Path: "log"})), fault.Usage, "max_chunks")

	const ending = `^(une ligne très ordinaire\n){2}\[REDACTED-\w+\]\nthe end$`
	joined := ""
	for page := (sandbox.ReadFileResult{Truncated: true, NextOffset: (lines - 2) * len(line)}); page.Truncated; joined += page.Content {
		page = d.page(v, "log", page.NextOffset, 13)
	}
	assert.Regexp(t, ending, joined)
	assert.Regexp(t, `^\[REDACTED-\w+\]\nthe end$`, d.page(v, "log", lines*len(line)+len(key)/2, 0).Content)
	last := d.chunks(v, sandbox.ReadChunksArgs{Path: "log", ChunkSize: 30, MaxChunks: 9, Offset: (lines - 2) * 25})
	assert.Regexp(t, ending, strings.Join(last.Chunks, ""))
	assert.False(t, last.Truncated)
	assert.Empty(t, d.chunks(v, sandbox.ReadChunksArgs{Path: "log", MaxChunks: 1, Offset: 1 << 40}).Chunks)
	assert.Empty(t, d.page(v, "log", 1<<40, 0).Content)

	lines += strings.Count(key, "\n") + 2
	assert.Equal(t, []sandbox.Match{{Path: "log", Line: lines, Text: "the end"}}, d.search(v, "the end").Matches)
	assert.Empty(t, d.search(v, strings.Split(key, "\n")[2]).Matches)
	info, err := v.FileInfo(t.Context(), sandbox.FileInfoArgs{Path: "log"})
	require.NoError(t, err)
	assert.Equal(t, lines, info.LinesCount)
}

func TestAHugeFileInAnotherEncodingIsPaged(t *testing.T) {
	d := newDesk(t, nil)
	d.putHuge("wide", "\xff\xfe", "\xe9\x00\n\x00", "", 33<<20)
	page := d.page(d.view(), "wide", 300_000, 7)
	assert.Equal(t, "é\né\n", page.Content)
	assert.Equal(t, 300_006, page.NextOffset)
}

func TestACharacterAcrossTheEndOfTheHeadDoesNotMakeAFileBinary(t *testing.T) {
	const smile = "\x3d\xd8\x00\xde" // in UTF-16, two units
	d := newDesk(t, layout{"unmarked": "a\x00" + strings.Repeat(smile, 3000)})
	d.opts.Encoding = "utf-16le"
	d.putHuge("wide", "\xff\xfe", smile+smile+"a\x00\n\x00", "", 33<<20)
	v := d.view()
	page, err := v.ReadFile(t.Context(), sandbox.ReadFileArgs{Path: "wide", MaxBytes: 10})
	assert.NoError(t, err)
	assert.Equal(t, "😀😀a\n", page.Content)
	files, err := v.Expand(t.Context(), []string{"."})
	require.NoError(t, err)
	assert.Equal(t, []string{"unmarked", "wide"}, files)
}

// BenchmarkPageOf2GB reports all the memory that the process has taken from the system: run it alone.
func BenchmarkPageOf2GB(b *testing.B) {
	const size = 2<<30 - 100
	d := newDesk(b, nil)
	d.putHuge("log", "", "2026-01-02T03:04:05Z GET /index.html 200 in 12 ms\n", "", size)
	v, r := d.view(), rand.New(rand.NewPCG(1, 1))
	b.ReportAllocs()
	for b.Loop() {
		require.NotEmpty(b, d.page(v, "log", r.IntN(size), 0).Content)
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	b.ReportMetric(float64(stats.Sys)/1e6, "peak-MB")
}

func TestLinesAndContextShowNoPartOfASecret(t *testing.T) {
	d := newDesk(t, layout{"a.txt": "one\nacme{first\nsecond}\nfour\n", ".b3ubot/policy.yaml": `redact: ['acme\{[^}]*\}']`})
	v := d.view()
	for line := 1; line <= 4; line++ {
		page, err := v.ReadFile(t.Context(), sandbox.ReadFileArgs{Path: "a.txt", StartLine: line, EndLine: line})
		require.NoError(t, err)
		assert.NotRegexp(t, "first|second", page.Content)
		assert.Equal(t, line == 2 || line == 3, strings.Contains(page.Content, "[REDACTED-"), "line %d", line)
	}
	found, err := v.SearchFiles(t.Context(), sandbox.SearchFilesArgs{Pattern: "four", RootDir: "a.txt", Context: 1})
	require.NoError(t, err)
	require.Len(t, found.Context, 1)
	assert.Regexp(t, `^\[REDACTED-[^ ]+\]$`, found.Context[0].Text)
}

func TestTheLinesOfAHugeFile(t *testing.T) {
	d := newDesk(t, nil)
	units := d.putHuge("big.log", "\uFEFFfirst\r\n", "filler of a line\r\n", "last but one\r\nlast\r\n", 33<<20)
	page, err := d.view().ReadFile(t.Context(), sandbox.ReadFileArgs{Path: "big.log", StartLine: units + 2, EndLine: units + 2})
	require.NoError(t, err)
	assert.Equal(t, "last but one\n", page.Content)
}
