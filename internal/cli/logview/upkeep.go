package logview

import (
	"fmt"
	"time"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
)

type jsonProblem struct {
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

func jsonProblems(problems []error) []jsonProblem {
	list := make([]jsonProblem, len(problems))
	for i, problem := range problems {
		f := fault.From(problem)
		list[i] = jsonProblem{f.Message, f.Hint}
	}
	return list
}

// Verify checks the trail against its hash chain, and against a head that was
// kept, if one is given. It reports the problems itself, and counts them.
func (v View) Verify(kept string) (problems int, err error) {
	result, err := v.Trail.Verify(kept)
	if err != nil {
		return 0, err
	}
	problems = len(result.Problems)
	if v.JSON {
		return problems, v.printJSON(struct {
			OK       bool          `json:"ok"`
			Records  int           `json:"records"`
			Pruned   int           `json:"pruned"`
			Head     *string       `json:"head"`
			Problems []jsonProblem `json:"problems"`
		}{problems == 0, result.Records, result.Pruned, orNull(result.Head), jsonProblems(result.Problems)})
	}
	intact := amount.Count(result.Records, "record") + " intact" + parenthesis(result.Pruned > 0, fmt.Sprint(result.Pruned, " pruned"))
	switch {
	case problems > 0:
		for _, problem := range result.Problems {
			v.Term.Error(problem)
		}
		v.Term.Print(amount.Count(problems, "problem") + "; " + intact)
	case result.Head == "":
		v.Term.Print("no run is on record")
	default:
		v.Term.Print(intact + "\nhead " + result.Head)
		v.Term.Note("keep the head elsewhere: `b3ubot log verify --head DIGEST` then also finds a rewritten trail")
	}
	return problems, nil
}

// Prune drops the contents of older runs. pruneSaved does the same for the
// changes kept for apply and undo, and counts the runs.
func (v View) Prune(before time.Time, pruneSaved func(before time.Time) (int, error)) error {
	result, err := v.Trail.Prune(before)
	v.warn("not pruned: ", result.Skipped)
	if err != nil {
		return err
	}
	saved, err := pruneSaved(before)
	if err != nil {
		return err
	}
	if v.JSON {
		return v.printJSON(struct {
			Records int           `json:"records"`
			Freed   int64         `json:"freed_bytes"`
			Saved   int           `json:"saved_changes"`
			Skipped []jsonProblem `json:"skipped"`
		}{result.Records, result.Freed, saved, jsonProblems(result.Skipped)})
	}
	cutoff := v.localTime(before, "2006-01-02 15:04")
	if result.Records+saved == 0 {
		v.Term.Print("nothing to prune from before " + cutoff)
		return nil
	}
	v.Term.Print(fmt.Sprintf("pruned %s (%s) and the saved changes of %s, from before %s",
		amount.Count(result.Records, "record"), size(result.Freed), amount.Count(saved, "run"), cutoff))
	return nil
}
