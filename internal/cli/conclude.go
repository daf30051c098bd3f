package cli

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/cli/term"
)

// conclude shows how a run ended, and gives the error that decides the exit code.
func (v *runView) conclude(result engine.Result, err error) error {
	t := v.terminal
	t.Progress(engine.Progress{})
	v.app.reported = true
	listFailures(t, result.Failed)
	if err != nil {
		t.Error(err)
	}
	for _, hint := range v.waysOn(result, err) {
		t.Hint(hint)
	}
	if sample := result.Sample; sample != nil && err == nil {
		t.Note(sample.String())
		t.Hint(restOfSample(*sample))
	}
	var printing error
	if v.app.json {
		printing = v.app.printJSON(runJSON(result, v.printed, err))
	} else if result.Preview != nil {
		t.Note("preview: nothing was sent; the destination and the exact body follow")
		t.Print(result.Preview.Destination)
		t.Print(string(result.Preview.Body))
	}
	switch {
	case result.RunID != "":
		t.Note(closingLine(t, result, v.withheld))
	case err == nil && result.Preview == nil:
		t.Note("preview: this run would send nothing")
	}
	if err == nil && len(result.Failed)+result.Untried > 0 {
		return errSomeItems
	}
	return cmp.Or(err, printing)
}

// restOfSample names the command that does the other items, with a budget that is large enough.
func restOfSample(sample engine.Sample) string {
	command := "b3ubot resume"
	if sample.Calls > defaultMaxCalls {
		command += " --max-calls " + strconv.Itoa(2*sample.Calls)
	}
	return command + " does the rest, and reuses these answers; with --set NAME=VALUE or --model it tries the sample again"
}

// closingLine gives the outcome, files, tokens, cost and run id.
func closingLine(t *term.Terminal, result engine.Result, withheld string) string {
	var parts []string
	add := func(n int, noun, what string) {
		if n > 0 {
			parts = append(parts, strings.TrimSpace(amount.Count(n, noun)+" "+what))
		}
	}
	add(len(result.Written), "file", "written")
	add(len(result.Saved), "file", withheld)
	add(len(result.Held), "file", "still saved")
	add(len(result.Failed), "item", "failed")
	add(result.Untried, "item", "not tried")
	add(result.Reused, "answer", "reused")
	if result.Calls > 1 || result.Reused > 0 {
		add(result.Calls, "call", "")
	}
	switch usage := result.Usage; {
	case usage == nil:
		parts = append(parts, "tokens unknown")
	case usage.InputTokens+usage.OutputTokens > 0:
		parts = append(parts, amount.Tokens(usage.InputTokens, usage.OutputTokens))
		if usage.CacheReadTokens > 0 {
			parts = append(parts, amount.Number(usage.CacheReadTokens)+" cached")
		}
		if usage.CostUSD != nil {
			parts = append(parts, amount.Cost(*usage.CostUSD))
		}
	}
	outcome := t.Paint(styleOf(result), inWords(result.Outcome))
	return outcome + ": " + strings.Join(append(parts, "run "+result.RunID), ", ")
}

func inWords(outcome engine.Outcome) string { return strings.ReplaceAll(string(outcome), "_", " ") }

func styleOf(result engine.Result) term.Style {
	switch result.Outcome {
	case engine.Failed, engine.Refused, engine.Rejected:
		return term.Red
	case engine.Applied, engine.NoChange:
		if len(result.Failed)+result.Untried == 0 {
			return term.Green
		}
	}
	return term.Yellow
}
