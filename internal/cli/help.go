package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// showHelp is cobra's own help, fitted to the window.
func (a *app) showHelp(command *cobra.Command, _ []string) {
	t := a.term()
	about, usage := cmp.Or(command.Long, command.Short), command.UsageString()
	if columns := t.Columns(); columns > 0 {
		about = t.Wrap(strings.Join(strings.Fields(about), " "), 0)
		for _, flags := range []*pflag.FlagSet{command.LocalFlags(), command.InheritedFlags()} {
			usage = strings.Replace(usage, flags.FlagUsages(), flags.FlagUsagesWrapped(columns), 1)
		}
	}
	t.Print(about + "\n\n" + usage)
	if a.preloaded.err != nil {
		t.Error(a.preloaded.err)
	}
}

func (a *app) helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Show a command's flags and examples",
		Example: "  b3ubot help ask\n  b3ubot help run migrate",
		ValidArgsFunction: func(help *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
			topic, _, _ := help.Root().Find(args)
			return subcommands(topic), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(help *cobra.Command, args []string) error {
			topic, rest, _ := help.Root().Find(args)
			if topic.HasSubCommands() && len(rest) > 0 {
				return a.unknownCommand(topic, rest)
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}

func subcommands(command *cobra.Command) []string {
	var names []string
	for _, sub := range command.Commands() {
		if !sub.Hidden {
			names = append(names, sub.Name())
		}
	}
	return names
}
