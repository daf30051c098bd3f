package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/cli/providers"
	"github.com/b3ubot/b3ubot/internal/cli/recipetest"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// liveFlags are those of test --live.
type liveFlags struct {
	on       bool
	provider string
	models   []string
	repeat   int
	maxCalls int
	maxCost  float64
}

func (l *liveFlags) add(flags *pflag.FlagSet) {
	flags.BoolVar(&l.on, "live", false, "ask a real model in place of the scripted replies")
	flags.StringVar(&l.provider, "provider", "", "with --live, send to `NAME`")
	flags.StringArrayVar(&l.models, "model", nil, "with --live, measure the model `NAME` (repeatable)")
	flags.IntVar(&l.repeat, "repeat", 1, "with --live, run each test `N` times")
	flags.IntVar(&l.maxCalls, "max-calls", defaultMaxCalls, "with --live, make at most `N` calls in all")
	flags.Float64Var(&l.maxCost, "max-cost", 0, "with --live, spend at most about `USD` dollars in all")
}

func (l *liveFlags) check(command *cobra.Command) error {
	for _, name := range []string{"provider", "model", "repeat", "max-calls", "max-cost"} {
		if command.Flags().Changed(name) && !l.on {
			return fault.New(fault.Usage, "--%s needs --live", name).WithHint("add --live to call a real model; without it, nothing is sent")
		}
	}
	flags := command.Flags()
	return cmp.Or(atLeastOne(flags, "repeat", l.repeat, oneOrMore), atLeastOne(flags, "max-calls", l.maxCalls, oneOrMore))
}

func (a *app) testLive(command *cobra.Command, where place, suites []recipetest.Suite, flags liveFlags) error {
	cost, err := maxCost(command.Flags(), flags.maxCost)
	if err != nil {
		return err
	}
	live := recipetest.Live{Repeat: flags.repeat, MaxCalls: flags.maxCalls, MaxCost: cost, Report: a.showTrial}
	if err := flags.chooseModels(command.Context(), where, &live); err != nil {
		return err
	}
	outliveReader()
	a.term().Note("asking " + live.Models[0].Name + "; b3ubot log lists each run")
	scores, err := live.Run(command.Context(), suites)
	if len(scores) == 0 {
		return err
	}
	printing := a.showScores(scores)
	return cmp.Or(err, a.verdictOn(scores), printing)
}

func (l *liveFlags) chooseModels(ctx context.Context, where place, live *recipetest.Live) error {
	models := l.models
	if len(models) == 0 {
		models = []string{""} // the provider's default
	}
	for i, model := range models {
		if slices.Contains(models[:i], model) {
			continue
		}
		var options engine.Options
		if err := chooseProvider(ctx, where, providers.Choice{Provider: l.provider, Model: model}, &options); err != nil {
			return err
		}
		if options.Endpoint.Offline {
			return fault.New(fault.Usage, "--live needs a real provider").WithHint("name one with --provider; b3ubot doctor shows which are ready")
		}
		live.Models = append(live.Models, options.Endpoint)
	}
	return nil
}

func (a *app) showTrial(model string, trial recipetest.Trial) {
	trial.Name += " (" + model + ")"
	if !trial.OK && trial.RunID != "" {
		trial.Problems = append(slices.Clone(trial.Problems), "b3ubot log show "+trial.RunID+" --full shows the replies")
	}
	a.showTest(trial.Result)
}

func (a *app) showScores(scores []recipetest.Score) error {
	if a.json {
		type jsonScore struct {
			recipetest.Score
			Error *jsonError `json:"error,omitempty"`
		}
		rows := make([]jsonScore, len(scores))
		for i, score := range scores {
			rows[i] = jsonScore{score, errorJSON(score.Stopped)}
		}
		return a.printJSON(rows)
	}
	rows := make([][]string, len(scores))
	for i, score := range scores {
		rows[i] = scoreRow(score)
	}
	a.term().Table([]string{"MODEL", "PASSED", "REPAIRS", "CALLS", "COST", "TIME"}, rows)
	return nil
}

func scoreRow(score recipetest.Score) []string {
	passed := fmt.Sprintf("%d/%d", score.Passed, score.Runs)
	if score.Runs > 0 {
		passed += fmt.Sprintf(" (%d%%)", 100*score.Passed/score.Runs)
	}
	if score.Stopped != nil {
		passed += ", stopped"
	}
	cost := "unknown"
	if score.CostUSD != nil {
		cost = amount.Cost(*score.CostUSD)
	}
	took := time.Duration(score.Seconds * float64(time.Second)).Round(100 * time.Millisecond)
	return []string{score.Model, passed, strconv.Itoa(score.Repairs), strconv.Itoa(score.Calls), cost, took.String()}
}

// verdictOn fails unless every model ran every test and passed it.
func (a *app) verdictOn(scores []recipetest.Score) error {
	var stops fault.List
	failed := 0
	for _, score := range scores {
		failed += score.Runs - score.Passed
		if score.Stopped != nil {
			stop := fault.From(score.Stopped)
			stops = append(stops, fault.New(fault.Failed, "the tests of %s stopped: %w", score.Model, stop).WithHint("%s", withoutResume(stop.Hint)))
		}
	}
	if len(stops) > 0 {
		return stops
	}
	if failed > 0 {
		return fault.New(fault.Failed, "%s failed", amount.Count(failed, "run")).WithHint("b3ubot log show RUN --full shows what the model replied")
	}
	return nil
}

// withoutResume drops a budget's advice to resume, since a test's workspace is gone.
func withoutResume(hint string) string {
	before, _, _ := strings.Cut(hint, "; b3ubot resume")
	return before
}
