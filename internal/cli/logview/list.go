// Package logview lays out the trail, for a person or as JSON.
//
//	view := logview.View{Trail: trail, Term: terminal, Zone: time.Local}
//	err := view.List(egress.Query{File: "*.sql"})
package logview

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/cli/term"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// View shows one trail on one terminal.
type View struct {
	Trail *egress.Trail
	Term  *term.Terminal
	Zone  *time.Location
	JSON  bool
}

// List shows the runs that a query picks, and warns of records that it had to skip.
func (v View) List(q egress.Query) error {
	runs, skipped, err := v.Trail.Query(q)
	if err != nil {
		return err
	}
	defer v.warn("skipped: ", skipped)
	switch {
	case v.JSON:
		return v.printJSON(jsonRows(runs))
	case len(runs) == 0:
		v.Term.Print(noRuns(q, len(skipped)))
		return nil
	}
	v.table(runs, q.File != "")
	v.Term.Print("\n" + amount.Count(len(runs), "run") + ": " + totals(sum(runs)))
	if slices.ContainsFunc(runs, func(run egress.Run) bool { return run.Match == egress.MayHave }) {
		v.Term.Print(v.Term.Paint(term.Dim, "may_have: a step read the file, or a command could, before something was sent"))
	}
	return nil
}

func noRuns(q egress.Query, skipped int) string {
	text := "no run"
	if skipped > 0 {
		text = "no readable run"
	}
	if q.Provider != "" {
		text += " with provider " + q.Provider
	}
	if !q.Since.IsZero() {
		text += " since " + q.Since.Format("2006-01-02 15:04")
	}
	if q.File != "" {
		return text + " sent " + q.File
	}
	return text + " is on record"
}

func (v View) table(runs []egress.Run, matching bool) {
	header := []string{"RUN", "WHEN", "WORKSPACE", "RECIPE", "OUTCOME", "TO", "SENT", "", "", "FILES"}
	const costColumn, matchColumn = 7, 8
	rows := make([][]string, len(runs))
	for i, run := range runs {
		rows[i] = v.row(run)
		if rows[i][costColumn] != "" {
			header[costColumn] = "COST"
		}
	}
	if matching {
		header[matchColumn] = "MATCH"
	}
	v.Term.Table(header, rows)
}

func (v View) row(run egress.Run) []string {
	t := run.Traffic
	row := []string{run.ID, v.localTime(run.Timestamp, "2006-01-02 15:04"), filepath.Base(run.WorkspaceRoot), run.Recipe, v.outcome(run.Outcome)}
	if t.Calls == 0 {
		return append(row, cmp.Or(run.Provider, "-"), "-", "", "", v.Term.Paint(term.Dim, nothingSent))
	}
	to := host(firstDestination(t))
	if run.Provider != "" && !strings.HasPrefix(to, run.Provider) {
		to = run.Provider + " at " + to
	}
	cost := ""
	if t.Usage.CostUSD != nil {
		cost = amount.Cost(*t.Usage.CostUSD)
	}
	return append(row, opening(to, 48), size(t.Bytes), cost, string(run.Match), filesOf(run))
}

func filesOf(run egress.Run) string {
	switch {
	case len(run.Matched) > 0:
		return firstAndCount(run.Matched)
	case run.Match != "":
		return "(a command ran)"
	case len(run.Traffic.Sent) == 0 && run.Traffic.Bytes > 0:
		return "(none attached)" // a recipe may still have put a file's text in the prompt
	}
	return firstAndCount(run.Traffic.Sent)
}

func firstDestination(t egress.Traffic) string {
	if len(t.Destinations) == 0 {
		return ""
	}
	return t.Destinations[0]
}

func sum(runs []egress.Run) (all egress.Traffic) {
	var cost float64
	for _, run := range runs {
		t := run.Traffic
		all.Calls += t.Calls
		all.Bytes += t.Bytes
		all.Unpriced += t.Unpriced
		all.Usage.InputTokens += t.Usage.InputTokens
		all.Usage.OutputTokens += t.Usage.OutputTokens
		if t.Usage.CostUSD != nil {
			cost += *t.Usage.CostUSD
			all.Usage.CostUSD = &cost
		}
	}
	return all
}

type jsonRow struct {
	RunID         string    `json:"run_id"`
	Timestamp     time.Time `json:"timestamp"`
	WorkspaceRoot string    `json:"workspace_root"`
	Provider      string    `json:"provider"`
	Destination   *string   `json:"destination"` // null when nothing left
	Files         []string  `json:"files"`
	Bytes         int64     `json:"bytes"`
	Outcome       string    `json:"outcome"`
	Match         *string   `json:"match"` // null without --file
}

func jsonRows(runs []egress.Run) []jsonRow {
	rows := make([]jsonRow, len(runs))
	for i, run := range runs {
		rows[i] = jsonRow{
			RunID: run.ID, Timestamp: run.Timestamp, WorkspaceRoot: run.WorkspaceRoot, Provider: run.Provider,
			Destination: orNull(firstDestination(run.Traffic)), Files: append([]string{}, run.Traffic.Sent...),
			Bytes: run.Traffic.Bytes, Outcome: run.Outcome, Match: orNull(string(run.Match)),
		}
	}
	return rows
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (v View) printJSON(value any) error { return printError(v.Term.PrintJSON(value)) }

func printError(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Failed, "can't print: %w", err).WithHint("check where standard output goes")
}

func (v View) warn(prefix string, problems []error) {
	var list fault.List
	for _, problem := range problems {
		f := fault.From(problem)
		f.Message = prefix + f.Message
		list = append(list, f)
	}
	v.Term.Warnings(list)
}
