package cli

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/cli/logview"
	"github.com/b3ubot/b3ubot/sandbox"
)

type logFlags struct {
	files           []string
	provider, since string
}

func (a *app) logCommand() *cobra.Command {
	var flags logFlags
	command := &cobra.Command{
		Use:     "log",
		GroupID: trailGroup,
		Short:   "List what left this machine, when and to whom",
		Long: `Lists the runs of every workspace, newest first. With --file, only those that sent a
matching file (sent), or that read it or ran a command before sending something (may_have).`,
		Example: `  b3ubot log
  b3ubot log --file '*.sql' --since 30d
  b3ubot log --provider openai --json`,
		Args: a.unknownCommand,
		RunE: a.onTrail(func(command *cobra.Command, _ []string, view logview.View, where place) error {
			query, err := flags.query(command, where)
			if err != nil {
				return err
			}
			return view.List(query)
		}),
	}
	command.Flags().StringArrayVar(&flags.files, "file", nil, "only runs that sent this `PATH` or gitignore pattern, or may have")
	command.Flags().StringVar(&flags.provider, "provider", "", "only runs with the provider of this `NAME`")
	command.Flags().StringVar(&flags.since, "since", "", "only runs since `WHEN`: an age such as 7d, or a date")
	command.AddCommand(a.logShowCommand(), a.logVerifyCommand(), a.logPruneCommand())
	return command
}

func (f logFlags) query(command *cobra.Command, where place) (query egress.Query, err error) {
	query = egress.Query{Provider: f.provider, Dir: filepath.Join(where.workspace, where.dir())}
	if len(f.files) > 1 || slices.Contains(f.files, "") {
		return query, usageError(command, "--file takes one path or pattern").WithHint("give it once, as in --file '*.sql'")
	}
	if len(f.files) == 1 {
		query.File = f.files[0]
		// ".env.*" also covers .env.example, which is no secret.
		query.Secret = sandbox.IsSecret(query.File) && !strings.HasSuffix(query.File, "*")
	}
	if command.Flags().Changed("since") {
		query.Since, err = logview.ParseTime("--since", f.since, time.Now())
	}
	return query, err
}

// onTrail opens the trail for one of the log commands.
func (a *app) onTrail(run func(*cobra.Command, []string, logview.View, place) error) func(*cobra.Command, []string) error {
	return a.inPlace(func(command *cobra.Command, args []string, where place) error {
		trail, err := egress.OpenTrail(where.home)
		if err != nil {
			return err
		}
		return run(command, args, logview.View{Trail: trail, Term: a.term(), Zone: time.Local, JSON: a.json}, where)
	})
}
