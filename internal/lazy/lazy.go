// Package lazy puts off work that would otherwise slow every start of the program.
//
//	var number = lazy.Regexp(`\d+`)
//	number().MatchString(line)
package lazy

import (
	"regexp"
	"sync"
)

// Regexp is [regexp.MustCompile], done on first use.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
