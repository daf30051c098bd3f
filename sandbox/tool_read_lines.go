package sandbox

import (
	"bufio"
	"context"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
)

// lineRange gives the bytes, counted as a page's offset is, that hold the lines asked for.
func (v *View) lineRange(ctx context.Context, target gate.Target, args ReadFileArgs) (from, to int, err error) {
	switch {
	case args.StartLine == 0 && args.EndLine == 0:
		return 0, math.MaxInt, nil
	case args.StartLine < 0 || args.EndLine < 0 || args.EndLine > 0 && args.EndLine < args.StartLine:
		return 0, 0, fault.New(fault.Usage, "there are no lines from %d to %d", args.StartLine, args.EndLine).
			WithHint("lines count from 1, and end_line is the last one to read; leave it out to read to the end")
	}
	doc, file, err := v.openPaged(target)
	if err != nil {
		return 0, 0, err
	}
	if doc != nil {
		return findLines(strings.NewReader(doc.Text), args.StartLine, args.EndLine)
	}
	defer file.Close()
	source, err := file.paged(ctx)
	if err != nil {
		return 0, 0, err
	}
	return findLines(source, args.StartLine, args.EndLine)
}

// findLines gives where the line first starts and the line last ends. A last of zero sets no end.
func findLines(source io.Reader, first, last int) (from, to int, err error) {
	reader := bufio.NewReader(source)
	at := 0
	for line := 1; line < first || line <= last; {
		part, err := reader.ReadSlice('\n')
		at += len(part)
		if line < first {
			from = at
		}
		switch {
		case err == nil:
			line++
		case errors.Is(err, io.EOF):
			return from, math.MaxInt, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return 0, 0, err
		}
	}
	if last == 0 {
		return from, math.MaxInt, nil
	}
	return from, at, nil
}
