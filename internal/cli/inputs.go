package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/cli/term"
)

// inputFlag passes what is typed on to the engine, which knows the input's type.
type inputFlag struct {
	input engine.Input
	flags *runFlags
}

func (f inputFlag) String() string { return "" }

func (f inputFlag) Set(value string) error {
	f.flags.give(f.input.Name, value)
	return nil
}

func (f inputFlag) Type() string {
	switch f.input.Type {
	case "bool":
		return "bool"
	case "globs":
		return "PATH"
	case "string":
		return "TEXT"
	}
	return strings.ToUpper(f.input.Type)
}

func flagName(input string) string { return strings.ReplaceAll(input, "_", "-") }

// addInputFlags makes a flag of each input, ahead of the command's own in the help.
func addInputFlags(command *cobra.Command, recipe *engine.Recipe, flags *runFlags) {
	own := command.Flags()
	command.ResetFlags()
	all := command.Flags()
	all.SortFlags = false
	flags.flags = all
	all.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName { return pflag.NormalizedName(flagName(name)) })
	for _, input := range recipe.Inputs {
		flag := all.VarPF(inputFlag{input, flags}, flagName(input.Name), "", inputUsage(input))
		if input.Type == "bool" {
			flag.NoOptDefVal = "true"
		}
		if input.Type != "path" && input.Type != "paths" && input.Type != "globs" {
			completeWords(command, flag.Name, input.Choices)
		}
	}
	all.AddFlagSet(own) // which leaves out a flag whose name an input took
}

func inputUsage(input engine.Input) string {
	var notes []string
	if len(input.Choices) > 0 {
		notes = append(notes, strings.Join(input.Choices, ", "))
	}
	if isList(input) {
		notes = append(notes, "repeatable")
	}
	switch fallback := string(input.Default); {
	case input.Default == nil:
		notes = append(notes, "required")
	case !slices.Contains([]string{`""`, "[]", "null", "false"}, fallback):
		notes = append(notes, "default "+fallback)
	}
	usage := strings.Join(strings.Fields(input.Description), " ")
	if len(notes) > 0 {
		usage += " (" + strings.Join(notes, "; ") + ")"
	}
	return term.Escape(strings.TrimSpace(strings.ReplaceAll(usage, "`", "'"))) // pflag reads back quotes as markup
}

func isList(input engine.Input) bool {
	return input.Type == "list" || input.Type == "paths" || input.Type == "globs"
}
