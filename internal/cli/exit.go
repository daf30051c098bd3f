package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// errSomeItems ends a run that is done, but in which items of an each failed.
var errSomeItems = errors.New("some items failed")

func exitCode(ctx context.Context, err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errSomeItems):
		return 5
	}
	switch fault.From(err).Kind {
	case fault.Usage:
		return 2
	case fault.Refused:
		return 3
	case fault.Declined:
		return 4
	case fault.Rejected:
		return 6
	case fault.Interrupted:
		if got, ok := errors.AsType[signalled](context.Cause(ctx)); ok {
			return 128 + int(got.signal)
		}
		return 130
	}
	return 1
}

// orLostOutput fails a command whose results didn't reach the file that they were sent to,
// as on a full disk. A reader that stops early has all that it wants.
func (a *app) orLostOutput(err error) error {
	if a.terminal == nil {
		return err
	}
	_, cause := a.terminal.Out().Write(nil) // the writer keeps its first error
	if cause == nil {
		return err
	}
	if info, _ := os.Stdout.Stat(); info != nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 {
		return err
	}
	lost := fault.New(fault.Failed, "the output is incomplete: %w", cause).
		WithHint("make room, or send it elsewhere; b3ubot log tells what the command did")
	if err != nil && !errors.Is(err, cause) {
		a.terminal.Error(lost)
		return err
	}
	a.reported = false
	return lost
}

// jsonError is an error under --json.
type jsonError struct {
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

func errorJSON(err error) *jsonError {
	if err == nil {
		return nil
	}
	return &jsonError{Message: err.Error(), Hint: fault.From(err).Hint}
}

// fail shows the error that a command ended with, unless it has done so itself.
func (a *app) fail(command *cobra.Command, args []string, err error) {
	if !a.reported {
		a.term().Error(err)
	}
	// Parsing stops at a bad flag, which may come before --json.
	wantsJSON := a.json || slices.Contains(args, "--json")
	if a.printedJSON || !wantsJSON {
		return
	}
	if command.GroupID == changeGroup {
		_ = a.printJSON(runJSON(engine.Result{}, nil, err))
		return
	}
	_ = a.printJSON(struct {
		Error *jsonError `json:"error"`
	}{errorJSON(err)})
}
