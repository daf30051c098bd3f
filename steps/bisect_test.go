package steps

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps/internal/bisect"
)

// hangsWith is a step whose commands time out while one file is staged.
type hangsWith string

func (h hangsWith) RunOn(_ context.Context, view *sandbox.View, _ sandbox.Command) (sandbox.CommandResult, error) {
	plan, err := view.Plan()
	if err == nil && slices.ContainsFunc(plan.Changes, func(c sandbox.Change) bool { return c.Path == string(h) }) {
		return sandbox.CommandResult{}, fault.New(fault.Failed, "timed out: %w", context.DeadlineExceeded)
	}
	return sandbox.CommandResult{}, err
}

func TestAChangeThatMakesTheCheckHangIsBlamed(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	workspace, err := sandbox.Open(sandbox.Options{Root: t.TempDir(), Home: t.TempDir(), RunID: "test"})
	require.NoError(t, err)
	defer workspace.Close()
	for _, path := range []string{"a", "b", "c"} {
		item := workspace.View().Fork().ForItem(path)
		_, err := item.WriteFile(t.Context(), sandbox.WriteFileArgs{Path: path, Content: "new\n"})
		require.NoError(t, err)
		require.NoError(t, workspace.View().Merge(item))
	}
	var said []string
	b := newBisection(hangsWith("b"), workspace.View(), []string{"test"}, func(text string) { said = append(said, text) })

	guilty, err := bisect.Find(len(b.shares), func(with []int) (bool, error) { return b.passes(t.Context(), with) })

	require.NoError(t, err)
	require.Len(t, guilty, 1)
	assert.Equal(t, []string{"b"}, b.shares[guilty[0]].Items)
	assert.ErrorContains(t, b.failures[guilty[0]], "timed out")
	assert.Equal(t, []string{"the check times out; looking for the cause among 3 items"}, said)

	ended, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	_, err = b.passes(ended, guilty)
	assert.ErrorIs(t, err, context.DeadlineExceeded, "the step's own timeout ends the search")
}
