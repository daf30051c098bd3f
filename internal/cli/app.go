// Package cli is the command line: one thin file for each command.
//
//	os.Exit(cli.Main(os.Args[1:]))
package cli

import (
	"context"
	"os"

	"github.com/b3ubot/b3ubot/internal/cli/term"
	"github.com/b3ubot/b3ubot/internal/resources"
)

// app is one invocation of the program.
type app struct {
	globalFlags

	ctx         context.Context // done at the first signal
	terminal    *term.Terminal  // made on first use, once the flags are known
	printedJSON bool
	reported    bool // the command has shown its own error
	preloaded   preloaded
}

// Main runs a command line and gives its exit code.
func Main(args []string) int {
	resources.WatchMemory()
	ctx, stop := untilSignal(context.Background())
	defer stop()
	a := &app{ctx: ctx}
	root := a.rootCommand()
	a.preload(root, args)
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err = a.orLostOutput(err); err != nil {
		a.fail(command, args, err)
	}
	if a.terminal != nil {
		a.terminal.Close()
	}
	return exitCode(ctx, err)
}

func (a *app) term() *term.Terminal {
	if a.terminal == nil {
		a.terminal = term.New(term.Options{Context: a.ctx, Out: os.Stdout, Err: os.Stderr, Color: a.color, Quiet: a.quiet, Verbose: a.verbose})
	}
	return a.terminal
}

// printJSON prints the one value that a command gives under --json.
func (a *app) printJSON(value any) error {
	a.printedJSON = true
	return a.term().PrintJSON(value)
}
