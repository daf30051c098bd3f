package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// The groups of commands in the help.
const (
	changeGroup = "change"
	trailGroup  = "trail"
	recipeGroup = "recipe"
)

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "b3ubot",
		Short: "Run recipes that ask a model to change files, and know what left the machine",
		Example: `  b3ubot ask greet.py "Add a docstring" --provider anthropic
  b3ubot run fix --check "go test ./..."
  b3ubot log --file greet.py`,
		Args:              unknownCommand,
		RunE:              func(command *cobra.Command, _ []string) error { return command.Help() },
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.globalFlags.check() },
		Version:           currentVersion().Version,
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	a.globalFlags.add(root.PersistentFlags())
	completeWords(root, "color", colorChoices)
	root.SetFlagErrorFunc(flagError)
	root.AddGroup(
		&cobra.Group{ID: changeGroup, Title: "Change files:"},
		&cobra.Group{ID: trailGroup, Title: "See what left the machine:"},
		&cobra.Group{ID: recipeGroup, Title: "Write and share recipes:"},
	)
	root.AddCommand(
		a.askCommand(), a.runCommand(), a.applyCommand(), a.undoCommand(), a.resumeCommand(),
		a.logCommand(),
		a.recipesCommand(), a.checkCommand(), a.explainCommand(), a.testCommand(), a.schemaCommand(),
		a.doctorCommand(), a.completionCommand(), a.versionCommand(),
	)
	root.SetHelpCommand(helpCommand())
	return root
}

// unknownCommand is the check on the arguments of a command that only holds others.
func unknownCommand(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	names := subcommands(command)
	hint := fault.Suggest(args[0], names)
	if !command.HasParent() && len(fault.Near(args[0], names)) == 0 {
		hint = "if it is a recipe, use b3ubot run; b3ubot help lists the commands"
	}
	return fault.New(fault.Usage, "unknown command %q", args[0]).WithHint("%s", hint)
}

// takes checks the number of a command's arguments. A most below zero means any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageError(command, "%s is missing an argument", command.CommandPath())
		case most >= 0 && len(args) > most:
			return usageError(command, "%s doesn't take the argument %q", command.CommandPath(), args[most])
		}
		return nil
	}
}

func usageError(command *cobra.Command, format string, args ...any) *fault.Error {
	example, _, _ := strings.Cut(strings.TrimSpace(command.Example), "\n")
	return fault.New(fault.Usage, format, args...).WithHint("use it as in: %s", example)
}

func flagError(command *cobra.Command, err error) error {
	mistake := fault.New(fault.Usage, "%w", err).WithHint("%s --help lists the flags", command.CommandPath())
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return mistake
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	switch name := unknown.GetSpecifiedName(); {
	case slices.Contains([]string{"force", "f"}, name):
		mistake.Message, mistake.Hint = "there is no --force", "--yes answers the prompt; nothing skips a check"
	case len(name) > 1 && len(fault.Near("--"+name, names)) > 0:
		mistake.Hint = fault.Suggest("--"+name, names)
	}
	return mistake
}
