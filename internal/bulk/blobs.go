package bulk

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/lazy"
)

const (
	smallestBlob    = 4 << 10
	narrowestLine   = 60 // of a wrapped blob; PEM has 64 characters and MIME 76
	placeholderOpen = "[BASE64-"
)

var (
	placeholder = lazy.Regexp(`\[BASE64-[0-9a-f]{12}-[0-9]+KB\]`)
	lookalike   = lazy.Regexp(`\[?BASE64-[0-9a-f]{6,}[\w-]*\]?|\[BASE64-[^\]\s]*\]`)
)

// Blobs swaps long runs of Base64 for placeholders, and back. The zero value is ready, and is safe for goroutines.
type Blobs struct {
	mu    sync.Mutex
	known map[string]string // by placeholder
}

// Shrink replaces each blob. A placeholder depends on its blob alone, so a request is the same in every run.
func (b *Blobs) Shrink(text string) string {
	var short strings.Builder
	copied := 0
	for at := 0; at+smallestBlob <= len(text); {
		end := runEnd(text, at)
		if end-at >= smallestBlob && isMixed(text[at:end]) {
			short.WriteString(text[copied:at])
			short.WriteString(b.add(text[at:end]))
			copied = end
		}
		at = end + 1
	}
	if copied == 0 {
		return text
	}
	return short.String() + text[copied:]
}

// ShrinkQuoted replaces only the blobs that text quotes from source.
func ShrinkQuoted(text, source string) string {
	if len(text) < smallestBlob {
		return text
	}
	var quoted Blobs
	quoted.Shrink(source)
	for name, blob := range quoted.known {
		text = strings.ReplaceAll(text, blob, name)
	}
	return text
}

func (b *Blobs) add(blob string) string {
	sum := sha256.Sum256([]byte(blob))
	name := fmt.Sprintf("%s%x-%dKB]", placeholderOpen, sum[:6], len(blob)/1000)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.known == nil {
		b.known = map[string]string{}
	}
	if _, ok := b.known[name]; !ok {
		b.known[name] = strings.Clone(blob)
	}
	return name
}

// Expand puts the blobs back. It leaves a placeholder that it doesn't know, for [CheckPlaceholders] to find.
func (b *Blobs) Expand(text string) string {
	if !holdsPlaceholder(text) {
		return text
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return placeholder().ReplaceAllStringFunc(text, func(name string) string {
		if blob, ok := b.known[name]; ok {
			return blob
		}
		return name
	})
}

func holdsPlaceholder(text string) bool { return strings.Contains(text, placeholderOpen) }

// CheckPlaceholders refuses new text for a file that held a blob, if it has gained
// something like a placeholder. That one was garbled, and writing it would destroy the blob.
func CheckPlaceholders(text, before string) error {
	if !strings.Contains(text, "BASE64-") || new(Blobs).Shrink(before) == before {
		return nil
	}
	for _, stray := range lookalike().FindAllString(text, -1) {
		if !strings.Contains(before, stray) {
			return fault.New(fault.Failed, "%s looks like the placeholder of some Base64 data, but is changed or unknown", stray).
				WithHint("copy each [BASE64-...] placeholder exactly as it was given, or leave it out")
		}
	}
	return nil
}

// runEnd gives the end of the Base64 that starts at an offset. It goes on
// over line breaks for as long as the lines are as wide as the second.
func runEnd(text string, start int) int {
	end := lineEnd(text, start)
	if end-start < narrowestLine {
		return end
	}
	width := 0
	for {
		next := end + breakLength(text[end:])
		nextEnd := lineEnd(text, next)
		if width == 0 {
			width = nextEnd - next
		}
		if next == end || width < narrowestLine || nextEnd-next != width {
			return end
		}
		end = nextEnd
	}
}

func lineEnd(text string, at int) int {
	for at < len(text) && isBase64(text[at]) {
		at++
	}
	// A name before an equals sign, as in LOGO=..., is no part of the blob.
	for at < len(text) && text[at] == '=' {
		at++
		if at < len(text) && isBase64(text[at]) {
			return at - 1
		}
	}
	return at
}

// breakLength measures a line break, which older notebooks spell out inside a JSON string.
func breakLength(text string) int {
	for _, mark := range []string{"\n", `\n`} {
		if strings.HasPrefix(text, mark) {
			return len(mark)
		}
	}
	return 0
}

func isBase64(c byte) bool {
	isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	return isLetter || '0' <= c && c <= '9' || c == '+' || c == '/' || c == '-' || c == '_'
}

// isMixed tells Base64 from a long number, a list of hashes, a DNA sequence or padding, which a task may be about.
func isMixed(run string) bool {
	return strings.ContainsAny(run, "GHIJKLMNOPQRSTUVWXYZ") && strings.ContainsAny(run, "ghijklmopqrstuvwxyz") && strings.ContainsAny(run, "0123456789")
}
