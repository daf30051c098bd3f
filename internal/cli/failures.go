package cli

import (
	"fmt"
	"slices"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/causes"
	"github.com/b3ubot/b3ubot/internal/cli/term"
)

// listFailures gives each item's reason or, for many, each cause. Then come the first few hints, each once.
func listFailures(t *term.Terminal, items []engine.FailedItem) {
	const mostListed, mostHints = 10, 3
	var hints []string
	for _, item := range items {
		if item.Hint != "" && len(hints) < mostHints && !slices.Contains(hints, item.Hint) {
			hints = append(hints, item.Hint)
		}
	}
	groups := term.FailuresByCause(items)
	if len(items) <= mostListed {
		for _, failure := range slices.Concat(groups...) {
			t.Warn(failure.Item + " failed: " + failure.Reason())
		}
	} else {
		for _, line := range causes.Describe(groups, mostListed) {
			t.Warn("failed: " + line)
		}
		hints = append(hints, "b3ubot log show --full lists every item that failed")
	}
	for _, hint := range hints {
		t.Hint(hint)
	}
}

// waysOn names the commands that go on with what a run left unfinished.
func (v *runView) waysOn(result engine.Result, err error) []string {
	id := result.RunID
	if id == "" || v.restaging {
		return nil
	}
	var hints []string
	if len(result.Held) > 0 {
		hints = append(hints, heldHint(result))
	}
	if len(result.Failed) == 0 {
		if len(result.Held) > 0 && result.Outcome == engine.Failed {
			hints = append(hints, "b3ubot resume goes on without paying again, and first reruns a check that failed")
		}
		return hints
	}
	if len(result.Attempts) > 0 {
		hints = append(hints, fmt.Sprintf("b3ubot diff %s --failed shows the attempts that didn't pass; apply takes --failed too", id))
	}
	if err == nil || result.Outcome == engine.Declined {
		hints = append(hints, "b3ubot resume --failed works on the failed items alone; give it another --model, or --set NAME=VALUE")
	}
	return hints
}

// heldHint offers apply unless it would refuse, as it does a file that was left out for an edit. Such a file is a failed item.
func heldHint(result engine.Result) string {
	hint := fmt.Sprintf("b3ubot diff %s shows the %s still saved", result.RunID, amount.Count(len(result.Held), "file"))
	failed := map[string]bool{}
	for _, item := range result.Failed {
		failed[item.Item] = true
	}
	for _, change := range result.Held {
		if failed[change.Path] {
			return hint
		}
	}
	return hint + ", and b3ubot apply " + result.RunID + " writes that"
}
