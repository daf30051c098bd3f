package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/lazy"
	"github.com/b3ubot/b3ubot/internal/shell"
)

func (a *app) askCommand() *cobra.Command {
	flags := &runFlags{}
	var continueRun string
	command := &cobra.Command{
		Use:     "ask [FILE...] INTENT",
		GroupID: changeGroup,
		Short:   "Change files as an intent says, after you approve the diff",
		Long: `Sends the files and the intent to a model, shows the diff, and writes it if you approve.
A FILE may be a folder or a glob. With no file, the model looks for the files itself.
With --intent, every argument is a file. With --continue, the model goes on from
its last conversation and changes, and the earlier files, check and provider stay.`,
		Example: `  b3ubot ask greet.py "Add a docstring"
  b3ubot ask "Rename Foo to Bar everywhere" --provider anthropic
  b3ubot ask "Cache the parsed config" --check "go test ./..."
  b3ubot ask --continue "Use a map instead"
  b3ubot ask 'src/**/*.go' '!**/*_test.go' --intent "Wrap errors" --dry-run`,
		RunE: a.inPlace(func(command *cobra.Command, args []string, where place) error {
			if err := cmp.Or(a.preloaded.err, flags.check()); err != nil {
				return err
			}
			if err := a.prepareAsk(command, args, where, flags, continueRun); err != nil {
				return err
			}
			return a.execute(command.Context(), where, a.recipeToRun(where, flags), flags)
		}),
	}
	addContinueFlag(command, &continueRun)
	a.addRunFlags(command, flags)
	a.withInputs(command, flags)
	return command
}

// prepareAsk completes the flags from the arguments, and from the run that --continue names.
func (a *app) prepareAsk(command *cobra.Command, args []string, where place, flags *runFlags, continueRun string) error {
	if continueRun == latestRun {
		if err := runAsFile(where, args); err != nil {
			return err
		}
	}
	if err := askInputs(command, where, flags, args); err != nil {
		return err
	}
	if !command.Flags().Changed("continue") {
		return nil
	}
	return a.followUp(where, flags, continueRun)
}

// askInputs turns ask's arguments into the inputs of its recipe.
func askInputs(command *cobra.Command, where place, flags *runFlags, args []string) error {
	files := args
	if flags.options.Inputs["intent"] == nil {
		if len(args) == 0 {
			return usageError(command, "ask needs an intent: what to change")
		}
		files = args[:len(args)-1]
		if err := where.misplacedIntent(args); err != nil {
			return err
		}
		flags.give("intent", args[len(args)-1])
	}
	if strings.TrimSpace(flags.options.Inputs["intent"][0]) == "" {
		return usageError(command, "the intent is empty")
	}
	if len(files) > 0 {
		flags.give("file", files...)
	}
	return nil
}

// misplacedIntent refuses a last argument that can't have been meant as the whole intent, before a call is paid for.
func (p place) misplacedIntent(args []string) error {
	last := len(args) - 1
	switch at := p.firstLooseWord(args); {
	case p.exists(args[last]):
		return fault.New(fault.Usage, "the intent comes last, and %s is a file", args[last]).WithHint("write: b3ubot ask %s", filesFirst(p, args))
	case at < last:
		return fault.New(fault.Usage, "%s isn't a file, and the intent must be one argument", args[at]).
			WithHint("put it in quotes: b3ubot ask %s", shell.Show(append(args[:at:at], strings.Join(args[at:], " "))))
	case pathLike().MatchString(args[last]):
		return fault.New(fault.Usage, "the intent comes last, and %s looks like a path", args[last]).
			WithHint("add what to change, in quotes; if that is the intent, give it with --intent")
	}
	return nil
}

// pathLike matches one word with a slash, a star or a file's extension.
var pathLike = lazy.Regexp(`^[\w./*-]*([/*][\w./*-]*|\.[A-Za-z]\w*)$`)

// firstLooseWord finds where the loose words at the end of args begin: single words that name nothing and don't look like paths.
func (p place) firstLooseWord(args []string) int {
	at := len(args)
	for at > 0 && p.isLooseWord(args[at-1]) {
		at--
	}
	return at
}

func (p place) isLooseWord(arg string) bool {
	return arg != "-" && !strings.ContainsAny(arg, " \t\n./\\*?[{!") && !p.exists(arg)
}

// filesFirst is the command line that was meant: the files, then the other words as one intent.
func filesFirst(where place, args []string) string {
	files := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !where.exists(arg) })
	words := slices.DeleteFunc(slices.Clone(args), where.exists)
	return shell.Show(append(files, cmp.Or(strings.Join(words, " "), "What to change")))
}

// exists tells whether a typed path names something that exists.
func (p place) exists(typed string) bool {
	if typed != "" && !filepath.IsAbs(typed) {
		typed = filepath.Join(p.workspace, p.dir(), typed)
	}
	_, err := os.Lstat(typed)
	return err == nil
}
