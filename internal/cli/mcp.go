package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/cli/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	options := mcp.Options{In: os.Stdin, Out: os.Stdout}
	command := &cobra.Command{
		Use:     "mcp",
		GroupID: changeGroup,
		Short:   "Serve the file tools to another agent or editor, over MCP",
		Long: `Speaks the Model Context Protocol on standard input and output; the client starts it.
The client reads within your policy, with secrets redacted, and every result is in the trail.
Its edits are saved for b3ubot apply: the server never writes the workspace.`,
		Example:           "  claude mcp add b3ubot -- b3ubot mcp --check 'go test ./...'\n  b3ubot log --provider mcp",
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.inPlace(func(command *cobra.Command, _ []string, where place) error {
			if a.json {
				a.printedJSON = true
				return usageError(command, "mcp takes no --json: its standard output belongs to the protocol")
			}
			if err := notEmpty(command.Flags(), "check"); err != nil {
				return err
			}
			return a.serveMCP(command, where, options)
		}),
	}
	command.Flags().StringVar(&options.Check, "check", "", "let the client run `COMMAND`, confined, on its staged changes")
	addEncoding(command.Flags(), &options.Run)
	return command
}

func (a *app) serveMCP(command *cobra.Command, where place, options mcp.Options) error {
	outliveReader()
	t := a.term()
	options.Version = currentVersion().Version
	options.Run.Home = where.home
	options.Run.Workspace = where.workspace
	options.Run.Report = func(event engine.Event) {
		if event.Kind == engine.Status { // which goes to standard error
			t.Status(event.Level, event.Text)
		}
	}
	t.Note("serving " + where.workspace + " over MCP, on standard input and output")
	result, err := mcp.Serve(command.Context(), options)
	if result.RunID != "" { // not by default: some clients fail on a line that comes after they have gone
		t.Status(engine.LevelSteps, inWords(result.Outcome)+": run "+result.RunID)
	}
	return err
}
