package adapt

import (
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

// wait is how long the server asked for, in a header or else in the error itself.
func (f *Failure) wait() time.Duration {
	if wait := retryAfter(f.header); wait > 0 {
		return wait
	}
	for _, detail := range f.details {
		if wait, err := time.ParseDuration(detail.Get("retryDelay").Str); err == nil && wait > 0 {
			return wait
		}
	}
	match := waitInWords().FindStringSubmatch(f.words)
	if match == nil {
		return 0
	}
	wait, _ := time.ParseDuration(strings.Replace(match[1], " second", "s", 1)) // zero means none was named
	return wait
}

var waitInWords = lazy.Regexp(`(?:try again|retry) (?:in|after) ([\d.]+ second|(?:[\d.]+(?:ms|h|m|s))+)`)

func retryAfter(header http.Header) time.Duration {
	if wait, ok := duration(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait
	}
	if wait, ok := duration(header.Get("Retry-After"), time.Second); ok {
		return wait
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(0, time.Until(date))
	}
	return 0
}

func duration(number string, unit time.Duration) (time.Duration, bool) {
	const longest = 365 * 24 * time.Hour // far from overflow
	n, err := strconv.ParseFloat(number, 64)
	if err != nil || n < 0 || math.IsNaN(n) {
		return 0, false
	}
	return time.Duration(min(n*float64(unit), float64(longest))), true
}
