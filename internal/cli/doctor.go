package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/internal/cli/doctor"
	"github.com/b3ubot/b3ubot/internal/cli/providers"
	"github.com/b3ubot/b3ubot/internal/fault"
)

func (a *app) doctorCommand() *cobra.Command {
	var choice providers.Choice
	var live bool
	var check string
	command := &cobra.Command{
		Use:     "doctor",
		Short:   "Show the config, workspace and providers, and what is missing",
		Long:    "Show the config, workspace, policy and providers that b3ubot sees, and what is missing.\nIt sends nothing from the workspace, and exits 1 if a run would fail as things stand.",
		Example: "  b3ubot doctor\n  b3ubot doctor --provider ollama\n  b3ubot doctor --provider openai --live\n  b3ubot doctor --check \"npm test\"",
		Args:    takes(0, 0),
		RunE: a.inPlace(func(command *cobra.Command, _ []string, where place) error {
			if err := notEmpty(command.Flags(), "check"); err != nil {
				return err
			}
			return a.showReport(doctor.Examine(command.Context(), doctor.Options{Root: where.workspace, Choice: choice, Getenv: os.Getenv, Live: live, Check: check}))
		}),
	}
	command.Flags().StringVar(&choice.Provider, "provider", "", "check as if `NAME` were the provider")
	command.Flags().StringVar(&choice.Model, "model", "", "check as if `NAME` were the model")
	command.Flags().BoolVar(&live, "live", false, "also try a tool call and an edit on a made-up file, at your cost")
	command.Flags().StringVar(&check, "check", "", "also run `COMMAND` confined, with no model, and say what it lacks")
	return command
}

func (a *app) showReport(report *doctor.Report) error {
	if !a.json {
		report.Show(a.term())
	} else if err := a.printJSON(report); err != nil {
		return err
	}
	if report.OK {
		return nil
	}
	return fault.New(fault.Failed, "a run would fail as things stand").WithHint("follow the hint under each problem")
}
