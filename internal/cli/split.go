package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/cli/split"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

var splitChoices = []string{split.ByOwner, split.ByFolder, split.BySize}

// defaultPartSize is the --max-files of --by size.
const defaultPartSize = 50

func (a *app) splitCommand() *cobra.Command {
	var options split.Options
	command := &cobra.Command{
		Use:   "split [RUN]",
		Short: "Divide a run's changes into branches or patches, one for each pull request",
		Long: `Divides a saved or written change by CODEOWNERS, top folder or count, shows the parts and asks.
Each branch is one commit on HEAD. Your files, the index and HEAD stay as they are, and nothing is pushed.
It takes what RUN wrote, or else what it saved. Without RUN, it takes the latest run with changes,
together with the runs that it resumes.`,
		Example: `  b3ubot split --by owner
  b3ubot split --by owner --branch migrate/ --check "go vet ./..."
  b3ubot split --by size --max-files 20 --patches patches`,
		GroupID: changeGroup, Args: takes(0, 1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			result, err := a.split(command, optional(args), options)
			return a.concludeSplit(result, err)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.By, "by", "", "divide by `WHAT`: owner, folder or size")
	flags.IntVar(&options.MaxFiles, "max-files", 0, fmt.Sprintf("put at most `N` files in a part (by size, default %d)", defaultPartSize))
	flags.StringVar(&options.Branch, "branch", "", "make a branch for each part, whose name starts with `PREFIX`")
	flags.StringVar(&options.Patches, "patches", "", "write a patch for each part, for git am, into `DIR`")
	flags.StringVar(&options.Check, "check", "", "make only the parts on which `COMMAND` passes, run confined on each alone")
	addApproval(flags, &options.Engine, "show and check the parts; make nothing")
	completeWords(command, "by", splitChoices)
	return command
}

func checkSplitFlags(flags *pflag.FlagSet, options split.Options) error {
	if err := notEmpty(flags, "branch", "patches", "check"); err != nil {
		return err
	}
	if options.By == "" {
		return fault.New(fault.Usage, "split needs to know how to divide the change").WithHint("add --by owner, --by folder or --by size")
	}
	return cmp.Or(oneOf("by", options.By, splitChoices), atLeastOne(flags, "max-files", options.MaxFiles, oneOrMore))
}

func (a *app) split(command *cobra.Command, run string, options split.Options) (split.Result, error) {
	if err := checkSplitFlags(command.Flags(), options); err != nil {
		return split.Result{}, err
	}
	if options.By == split.BySize {
		options.MaxFiles = cmp.Or(options.MaxFiles, defaultPartSize)
	}
	where, err := a.place()
	if err != nil {
		return split.Result{}, err
	}
	options.Term = a.watch(where, &options.Engine).terminal
	options.Show = a.showParts
	options.Engine.Written = true // what was skipped at the prompt stays out of the pull requests
	if options.SavedChanges, err = engine.Changes(run, options.Engine); err != nil {
		return split.Result{}, err
	}
	return split.Run(command.Context(), options)
}

func (a *app) showParts(parts []*split.Part) {
	var rows [][]string
	for _, part := range parts {
		added, removed := (&sandbox.Plan{Changes: part.Changes}).Lines()
		lines := "+" + amount.Number(added) + " -" + amount.Number(removed)
		rows = append(rows, []string{fmt.Sprint(part.Number), amount.Count(len(part.Files), "file"), lines, cmp.Or(part.Label, "from "+part.Files[0])})
	}
	if !a.json {
		a.term().Table(nil, rows)
		return
	}
	for _, row := range rows { // standard output is taken, but the question is still about these
		a.term().Note(strings.Join(row, "  "))
	}
}

func (a *app) concludeSplit(result split.Result, err error) error {
	if a.json {
		result.Parts = append([]*split.Part{}, result.Parts...) // a list even if it is empty
		printing := a.printJSON(struct {
			split.Result
			Error *jsonError `json:"error,omitempty"`
		}{result, errorJSON(err)})
		err = cmp.Or(err, printing)
	}
	for _, part := range result.Parts {
		for _, made := range []*string{part.Branch, part.Patch} {
			if made != nil {
				a.term().Note("made " + *made)
			}
		}
	}
	if err != nil {
		return err
	}
	summary := amount.Count(len(result.Parts), "part") + " made"
	if result.Outcome != engine.Applied {
		summary = "nothing made"
	}
	if len(result.Failed) > 0 {
		a.reported = true
		a.term().Hint("a part that fails alone may need another; try a coarser --by, and the check on the unchanged files")
		summary += ", " + amount.Number(len(result.Failed)) + " failed the check"
		err = errSomeItems
	} else if result.Outcome == engine.NoChange {
		a.term().Hint("--branch PREFIX or --patches DIR makes the parts")
	}
	a.term().Note(inWords(result.Outcome) + ": " + summary + ", run " + result.RunID)
	return err
}
