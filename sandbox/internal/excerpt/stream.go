package excerpt

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/internal/redact"
)

const (
	// HeadSize is how much of a file tells whether it is binary.
	HeadSize = 8 << 10
	// Margin is how far around a part of a huge file secrets are looked for.
	Margin = 64 << 10

	blockSize = 1 << 20
)

// Scanner finds the secrets in a text.
type Scanner func(text string) []redact.Finding

// Window reads and scans up to size bytes.
func Window(r io.Reader, size int, scan Scanner) (Passage, error) {
	var b strings.Builder
	if _, err := io.Copy(&b, io.LimitReader(r, int64(size))); err != nil {
		return Passage{}, err
	}
	return Passage{Text: b.String(), Secrets: scan(b.String())}, nil
}

// Blocks hands a huge text to use in pieces, cut after a newline where there is
// one, until use returns false. Each is scanned along with its surroundings.
func Blocks(r io.Reader, scan Scanner, use func(Passage) bool) error {
	carried, done := "", 0 // the first done bytes of carried were in the last piece
	for {
		const size = Margin + blockSize + Margin
		window, err := Window(io.MultiReader(strings.NewReader(carried), r), size, scan)
		if err != nil {
			return err
		}
		if len(window.Text) < size {
			use(window.Slice(done, len(window.Text)))
			return nil
		}
		end := size - Margin
		if i := strings.LastIndexByte(window.Text[2*Margin:end], '\n'); i >= 0 {
			end = 2*Margin + i + 1
		} else {
			end = window.cut(done, end)
		}
		if !use(window.Slice(done, end)) {
			return nil
		}
		done = min(end, Margin)
		carried = window.Text[end-done:]
	}
}

// SkipChars drops up to n characters of UTF-8, and tells how many it dropped.
func SkipChars(r *bufio.Reader, n int) (skipped int, err error) {
	for {
		data, err := r.Peek(r.Size())
		if errors.Is(err, io.EOF) {
			err = nil
		}
		if err != nil || len(data) == 0 {
			return skipped, err
		}
		for i, b := range data {
			if !utf8.RuneStart(b) {
				continue
			}
			if skipped == n {
				_, err = r.Discard(i)
				return skipped, err
			}
			skipped++
		}
		if _, err := r.Discard(len(data)); err != nil {
			return skipped, err
		}
	}
}
