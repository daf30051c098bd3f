package logview

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/cli/term"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// Without Full, a list stops at this many items, and a text at this many characters.
const (
	maxItems = 20
	maxText  = 90
)

// Detail says how much of a run to show.
type Detail struct {
	Full    bool // every text whole, and every item
	Bytes   bool // only the bodies, exactly as sent
	Call    int  // only this call, counting from 1; 0 for all
	Attempt int  // with Bytes: only this attempt of each call
}

func (d Detail) check(asJSON bool) error {
	switch {
	case d.Call < 0 || d.Attempt < 0:
		return fault.New(fault.Usage, "calls and attempts count from 1").WithHint("try --call 1")
	case d.Attempt > 0 && !d.Bytes:
		return fault.New(fault.Usage, "--attempt picks a body for --bytes").WithHint("add --bytes")
	case asJSON && (d.Bytes || d.Call > 0):
		return fault.New(fault.Usage, "--json prints the whole record").WithHint("leave out --json, or --bytes and --call")
	}
	return nil
}

// page is one run being shown.
type page struct {
	View
	Detail
	record  *egress.Record
	traffic egress.Traffic
}

// Show lays out one run. As JSON, it is the record as stored.
func (v View) Show(id string, detail Detail) error {
	if err := detail.check(v.JSON); err != nil {
		return err
	}
	record, traffic, err := v.Trail.Summarize(id)
	if err != nil {
		return err
	}
	p := page{v, detail, record, traffic}
	switch {
	case record.Pruned != nil && (detail.Bytes || detail.Call > 0):
		return fault.New(fault.Failed, "the calls of run %s were pruned on %s", id, v.localTime(record.Pruned.At, "2006-01-02")).
			WithHint("see what is left with `b3ubot log show %s`", id)
	case v.JSON:
		return v.copyRecord(id)
	case detail.Bytes:
		return p.bodies(id)
	case detail.Call > 0:
		p.Full = true
		return p.calls(id)
	}
	p.heading()
	p.failures()
	if err := p.calls(id); err != nil {
		return err
	}
	p.facts()
	if traffic.Calls > 0 && record.Pruned == nil && !p.Full {
		v.Term.Note(fmt.Sprintf("\n`b3ubot log show %s --full` shows every text whole, and --bytes the exact bodies", id))
	}
	return nil
}

func (v View) copyRecord(id string) error {
	r, err := v.Trail.Open(id)
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = io.Copy(v.Term.Out(), r)
	return printError(err)
}

func (p page) heading() {
	r := p.record
	var rows [][]string
	add := func(name, value string) {
		if value != "" {
			rows = append(rows, []string{p.Term.Paint(term.Dim, name), value})
		}
	}
	add("run", p.Term.Paint(term.Bold, r.ID))
	add("outcome", p.outcome(r.Outcome)+parenthesis(r.FailedItems > 0, amount.Count(r.FailedItems, "item")+" failed"))
	add("error", p.text(r.Error))
	add("started", p.localTime(r.Timestamp, "2006-01-02 15:04:05 MST"))
	add("workspace", r.WorkspaceRoot)
	add("recipe", r.Recipe.Name+parenthesis(r.Recipe.Source != "", r.Recipe.Source))
	add("follows", r.Parent)
	add("provider", r.Provider+parenthesis(r.Settings.Model != "", r.Settings.Model))
	add("to", strings.Join(p.traffic.Destinations, ", "))
	add("total", totals(p.traffic))
	if r.Pruned != nil {
		add("pruned", p.localTime(r.Pruned.At, "2006-01-02")+"; the whole record's SHA-256 was "+r.Pruned.SHA256)
	}
	p.Term.Table(nil, rows)
	p.section("Inputs", p.values(r.Inputs))
}

func parenthesis(show bool, text string) string {
	if !show {
		return ""
	}
	return " (" + text + ")"
}

func (p page) facts() {
	r := p.record
	p.section("Files sent", rowsOf(p.traffic.Sent, func(path string) []string { return []string{path} }))
	unsent := slices.DeleteFunc(r.FilesRead, func(file egress.FileRead) bool {
		_, sent := slices.BinarySearch(p.traffic.Sent, file.Path)
		return sent
	})
	p.section("Files read", rowsOf(unsent, func(file egress.FileRead) []string {
		if p.traffic.Calls == 0 || file.AfterLastSend {
			return []string{file.Path, "not sent"}
		}
		return []string{file.Path, "may have been sent, as part of another text"}
	}))
	p.section("Secrets redacted", rowsOf(r.Redactions, func(secret egress.Redaction) []string {
		return []string{fault.Position{File: secret.Path, Line: secret.Line}.String(), secret.Rule}
	}))
	p.section("Commands", rowsOf(r.Commands, func(command egress.Command) []string {
		revealed := parenthesis(len(command.Revealed) > 0, "could see "+strings.Join(command.Revealed, ", "))
		loopback := parenthesis(command.OpenLoopback, "could reach local programs")
		return []string{fmt.Sprint("exit ", command.ExitCode), p.text(commandLine(command.Argv)) + revealed + loopback}
	}))
	p.section("Changes", rowsOf(r.Changes, func(change egress.Change) []string {
		return []string{change.Op, change.Path + parenthesis(change.From != "", "from "+change.From) + parenthesis(change.Warning != "", "warning: "+change.Warning)}
	}))
	p.section("Notes", p.values(r.Notes))
}

func rowsOf[T any](items []T, row func(T) []string) [][]string {
	rows := make([][]string, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	return rows
}

func (p page) values(values map[string]json.RawMessage) [][]string {
	return rowsOf(slices.Sorted(maps.Keys(values)), func(name string) []string {
		text := string(values[name])
		_ = json.Unmarshal(values[name], &text) // a string loses its quotes; the rest stays JSON
		return []string{name, p.text(cmp.Or(text, `""`))}
	})
}

func (p page) section(title string, rows [][]string) {
	if len(rows) > 0 {
		p.Term.Print("\n" + p.Term.Paint(term.Bold, title))
		p.indented(rows)
	}
}

func (p page) indented(rows [][]string) {
	shown := rows
	if !p.Full {
		shown = rows[:min(len(rows), maxItems)]
	}
	for _, row := range shown {
		row[0] = "  " + row[0]
	}
	p.Term.Table(nil, shown)
	if more := len(rows) - len(shown); more > 0 {
		p.Term.Print(fmt.Sprintf("  and %d more, which --full shows", more))
	}
}

func (p page) text(text string) string {
	if p.Full {
		return text
	}
	return opening(text, maxText)
}

// commandLine quotes the arguments that would otherwise run together.
func commandLine(argv []string) string {
	words := slices.Clone(argv)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n\"'") {
			words[i] = fmt.Sprintf("%q", word)
		}
	}
	return strings.Join(words, " ")
}
