package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/cli/patterns"
	"github.com/b3ubot/b3ubot/internal/cli/term"
	"github.com/b3ubot/b3ubot/sandbox"
)

func (a *app) diffCommand() *cobra.Command {
	var options engine.Options
	var byPattern bool
	command := &cobra.Command{
		Use:     "diff [RUN]",
		GroupID: changeGroup,
		Short:   "Print the changes that a run saved or wrote",
		Long: `Prints what apply RUN would write or, if nothing is left to apply, what the run wrote.
RUN is an id or the start of one; without it, the latest run with changes in this workspace.`,
		Example:           "  b3ubot diff\n  b3ubot diff --by-pattern\n  b3ubot diff --failed\n  b3ubot diff > change.patch",
		Args:              takes(0, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.inPlace(func(_ *cobra.Command, args []string, where place) error {
			a.watch(where, &options)
			saved, err := engine.Changes(optional(args), options)
			if err != nil {
				return err
			}
			if byPattern && a.json {
				return a.printJSON(patternsJSON(saved.Changes))
			}
			return a.showSaved(saved, options.Failed, byPattern)
		}),
	}
	command.Flags().BoolVar(&byPattern, "by-pattern", false, "show each edit once, with its count, rarest first")
	command.Flags().BoolVar(&options.Failed, "failed", false, "print the attempts that didn't pass")
	addPath(command.Flags(), &options, "print only the files that match `GLOB` (repeatable)")
	return command
}

// jsonDiff is diff's value under --json.
type jsonDiff struct {
	RunID   string       `json:"run_id"`
	Written bool         `json:"written"`
	Changes []jsonChange `json:"changes"`
	Diff    string       `json:"diff"`
	Edited  []string     `json:"edited,omitempty"`
}

func (a *app) showSaved(saved engine.SavedChanges, failed, byPattern bool) error {
	if a.json {
		return a.printJSON(jsonDiff{RunID: saved.RunID, Written: saved.Written, Changes: changesJSON(saved.Changes), Diff: patchOf(saved.Changes), Edited: saved.Edited})
	}
	t := a.term()
	if byPattern {
		t.ShowPatterns(saved.Changes)
	} else {
		t.Show(term.Paged, saved.Changes, patchInPieces(saved.Changes))
	}
	for _, path := range saved.Edited {
		t.Warn(path + " was edited since, so apply can't write it")
	}
	t.Note(savedLine(saved, failed))
	return nil
}

func savedLine(saved engine.SavedChanges, failed bool) string {
	files := amount.Count(len(saved.Changes), "file")
	switch {
	case saved.Written:
		return fmt.Sprintf("%s written by run %s", files, saved.RunID)
	case failed:
		return fmt.Sprintf("%s that didn't pass, saved for b3ubot apply %s --failed", files, saved.RunID)
	}
	return fmt.Sprintf("%s saved for b3ubot apply %s", files, saved.RunID)
}

// jsonPatterns is diff --by-pattern under --json, in the order of review.
type jsonPatterns struct {
	Patterns []jsonPattern `json:"patterns"`
}

type jsonPattern struct {
	Count   int      `json:"count"` // of hunks
	Files   []string `json:"files"`
	Example string   `json:"example"`
}

func patternsJSON(changes []sandbox.Change) jsonPatterns {
	groups := patterns.Group(changes)
	out := jsonPatterns{Patterns: make([]jsonPattern, len(groups))}
	for i, example := range patterns.Examples(changes, groups) {
		out.Patterns[i] = jsonPattern{Count: groups[i].Hunks(), Example: example}
		for _, file := range groups[i].Files() {
			out.Patterns[i].Files = append(out.Patterns[i].Files, changes[file].Path)
		}
	}
	return out
}
