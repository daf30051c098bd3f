package check

import (
	"context"
	"slices"

	"github.com/b3ubot/b3ubot/internal/lazy"
	"github.com/b3ubot/b3ubot/sandbox"
)

const (
	testWord      = `(?i:(^|[/_.-])(tests?|unittests?|specs?|testdata|conftest|fixtures?|snapshots?|snap|golden)([/_.-]|$))`
	testCamelCase = `[A-Za-z0-9](Tests?|Spec)[./]|(^|/)Test[A-Z]`
)

// testName matches the folders and names that test runners and their data have by convention.
var testName = lazy.Regexp(testWord + "|" + testCamelCase)

// IsTest tells, by its path alone, whether a file holds tests or what they expect.
func IsTest(path string) bool { return testName().MatchString(path) }

// OldTests is how the code in a view fares with the tests as they were.
type OldTests struct {
	Changed []string // the existing tests that were changed or deleted; with none, nothing was run
	Result
}

// RunOldTests runs the check with those of the changed paths that are tests put back.
// New tests go too, since a moved one would otherwise be there twice.
func (c *Check) RunOldTests(ctx context.Context, runner Runner, view *sandbox.View, changed []string) (old OldTests, err error) {
	restored := view.Fork()
	tests := slices.DeleteFunc(slices.Clone(changed), func(path string) bool { return !IsTest(path) })
	if err := restored.Discard(tests); err != nil {
		return old, err
	}
	old.Changed = slices.DeleteFunc(restored.Changed(), view.Created)
	if len(old.Changed) > 0 {
		old.Result, err = c.Run(ctx, runner, restored)
	}
	return old, err
}
