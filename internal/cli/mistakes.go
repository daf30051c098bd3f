package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/b3ubot/b3ubot/internal/cli/catalog"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/shell"
	"github.com/b3ubot/b3ubot/internal/text"
)

// guesses are commands that people expect from other tools, each with what does that job here.
var guesses = map[string]string{
	"init":     "nothing needs setting up; b3ubot recipes new NAME starts a recipe",
	"new":      "b3ubot recipes new NAME starts a recipe",
	"list":     "b3ubot recipes lists the recipes, and b3ubot log the runs",
	"config":   "b3ubot doctor shows the config and where it goes",
	"login":    "b3ubot doctor shows what each provider needs",
	"status":   "b3ubot log lists the runs, and b3ubot doctor shows the setup",
	"history":  "b3ubot log lists the runs",
	"revert":   "b3ubot undo puts back what a run wrote",
	"validate": "b3ubot check finds the mistakes in recipes",
}

// unknownCommand is the check on the arguments of a command that only holds others.
func (a *app) unknownCommand(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	hint := cmp.Or(a.hintForUnknown(command, args), fault.Suggest(args[0], subcommands(command)))
	return fault.New(fault.Usage, "unknown command %q", args[0]).WithHint("%s", hint)
}

// hintForUnknown gives "" where the nearest command's name is the best hint.
func (a *app) hintForUnknown(command *cobra.Command, args []string) string {
	word, typed := args[0], shell.Show(args)
	isTypo := len(fault.Near(word, subcommands(command))) > 0
	switch {
	case command.Name() == "log" && !isTypo:
		return "for a run, write b3ubot log show " + typed + "; for a file, b3ubot log --file " + typed
	case command.HasParent():
		return ""
	case a.isRecipe(word):
		return word + " is a recipe: start with b3ubot run " + shell.Show(args[:1])
	case guesses[word] != "" || isTypo:
		return guesses[word]
	case strings.Contains(args[len(args)-1], " "):
		return "to ask for a change, write: b3ubot ask " + typed
	}
	return "b3ubot help lists the commands"
}

func (a *app) isRecipe(name string) bool {
	where, err := a.place()
	if err != nil {
		return false
	}
	found, err := where.catalog().Find(name)
	return err == nil && (found.Path == "" || catalog.IsRecipe(found.Path))
}

// takes checks the number of a command's arguments. A most below zero means any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageError(command, "%s is missing an argument: %s", command.CommandPath(), strings.Fields(command.Use)[1])
		case most >= 0 && len(args) > most:
			return usageError(command, "%s doesn't take the argument %q", command.CommandPath(), args[most])
		}
		return nil
	}
}

func usageError(command *cobra.Command, format string, args ...any) *fault.Error {
	return fault.New(fault.Usage, format, args...).WithHint("use it as in: %s", text.FirstLine(command.Example))
}

func (a *app) flagError(command *cobra.Command, err error) error {
	if before := command.Flags().Args(); command.HasSubCommands() && len(before) > 0 {
		return a.unknownCommand(command, before) // the flag belongs to the command that was meant
	}
	mistake := fault.New(fault.Usage, "%w", err).WithHint("%s --help lists the flags", strings.TrimSpace(command.CommandPath()+" "+a.preloaded.ref))
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && errors.Is(err, strconv.ErrSyntax) {
		wanted := cmp.Or(map[string]string{"bool": "true or false", "float64": "a number"}[invalid.GetFlag().Value.Type()], "a whole number")
		mistake.Message = fmt.Sprintf("--%s needs %s, not %q", invalid.GetFlag().Name, wanted, invalid.GetValue())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return mistake
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	switch name := unknown.GetSpecifiedName(); {
	case slices.Contains(names, "--"+unknown.GetSpecifiedShortnames()):
		mistake.Hint = "write it with two dashes: --" + unknown.GetSpecifiedShortnames()
	case name == "force":
		mistake.Message = "there is no --force"
		mistake.Hint = "--yes answers the prompt; nothing skips a check"
	case name == "f" && slices.Contains(names, "--file"):
		mistake.Hint = `did you mean "--file"?`
	case len(name) > 1 && len(fault.Near("--"+name, names)) > 0:
		mistake.Hint = fault.Suggest("--"+name, names)
	}
	return mistake
}
