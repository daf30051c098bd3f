// Package causes groups failures that differ only in their details, so that a
// person sees three problems and not three hundred.
//
//	for _, line := range causes.Describe(causes.Group(failures), 5) { fmt.Println(line) }
package causes

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/lazy"
)

// Failure is an item, and why it failed.
type Failure struct {
	Item  string
	Error string
}

// Reason is the first line of the error.
func (f Failure) Reason() string {
	line, _, _ := strings.Cut(f.Error, "\n")
	return line
}

// Cause is the failures that have one cause. The first is its example.
type Cause []Failure

// Group sorts failures by cause, the largest group first, and otherwise keeps their order.
func Group(failures []Failure) []Cause {
	var all []Cause
	index := map[string]int{}
	for _, failure := range failures {
		key := causeOf(failure)
		if _, known := index[key]; !known {
			index[key] = len(all)
			all = append(all, nil)
		}
		all[index[key]] = append(all[index[key]], failure)
	}
	slices.SortStableFunc(all, func(a, b Cause) int { return len(b) - len(a) })
	return all
}

// The parts of a message that differ from file to file.
const (
	place  = `[^\s:"'(]+\.\w+(:\d+)+|[^\s:"'(]+\.\w+\(\d+,\d+\)`
	id     = `\b(req_\w+|0x[0-9a-f]+|[0-9a-f-]{8,})\b`
	number = `\b\d+([.,:]\d+)*`
)

var details = lazy.Regexp(place + "|" + id + "|" + number)

// code is a number that names a cause, such as an exit code or an HTTP status.
var code = lazy.Regexp(`(?i)\b(code|status|HTTP) \d+`)

func causeOf(failure Failure) string {
	reason := failure.Reason()
	codes := code().FindAllString(reason, -1)
	for _, name := range []string{failure.Item, path.Base(failure.Item)} {
		reason = withoutWord(reason, name)
	}
	return strings.Join(codes, " ") + details().ReplaceAllString(reason, "#")
}

// withoutWord puts one stand-in wherever a name stands by itself, so that an item called "a" spares other words.
func withoutWord(text, name string) string {
	if name == "" || !strings.Contains(text, name) {
		return text
	}
	alone, err := regexp.Compile(`(^|\W)` + regexp.QuoteMeta(name) + `($|\W)`)
	if err != nil { // the name isn't UTF-8
		return strings.ReplaceAll(text, name, "item.x")
	}
	return alone.ReplaceAllString(text, "${1}item.x${2}")
}

// Describe gives a line with an example for each of the largest causes, and one for the rest.
func Describe(all []Cause, most int) []string {
	var lines []string
	for _, cause := range all[:min(most, len(all))] {
		example := cause[0]
		line := example.Item + ": " + example.Reason()
		if len(cause) > 1 {
			line = amount.Count(len(cause), "item") + " like " + line
		}
		lines = append(lines, line)
	}
	if len(all) > most {
		rest := len(slices.Concat(all[most:]...))
		lines = append(lines, fmt.Sprintf("%s with %s", amount.Count(rest, "item"), amount.Count(len(all)-most, "other cause")))
	}
	return lines
}
