package recipetest

import (
	"cmp"
	"context"
	"slices"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
)

// Live runs tests on a real provider's replies. Each run is in the user's trail.
type Live struct {
	Models   []pal.Endpoint // the provider, once for each model
	Repeat   int
	MaxCalls int      // for all the runs together
	MaxCost  *float64 // in US dollars; nil means no limit
	Report   func(model string, trial Trial)
}

// Trial is one run of one test.
type Trial struct {
	Result
	RunID string `json:"run_id"`
}

// Score is how one model did.
type Score struct {
	Model   string   `json:"model"`
	Passed  int      `json:"passed"`
	Runs    int      `json:"runs"`
	Repairs int      `json:"repairs"` // calls that were made because a reply didn't do
	Calls   int      `json:"calls"`
	CostUSD *float64 `json:"cost_usd"` // nil if that of some call is unknown
	Seconds float64  `json:"seconds"`
	Trials  []Trial  `json:"trials"`
	// Stopped is why the remaining tests weren't run, such as a spent budget. It is no failure of the model's.
	Stopped error `json:"-"`
}

// Run measures each model in turn. The scores so far are valid beside an error.
func (l Live) Run(ctx context.Context, suites []Suite) ([]Score, error) {
	if !slices.ContainsFunc(suites, func(s Suite) bool { return len(s.liveTests()) > 0 }) {
		return nil, fault.New(fault.Usage, "every one of these tests has live: false").WithHint("name other tests, such as edit-tasks")
	}
	left := &budget{calls: l.MaxCalls, cost: l.MaxCost}
	if err := obeyPolicy(suites, l.Models[0], left); err != nil {
		return nil, err
	}
	var scores []Score
	for _, model := range l.Models {
		score := Score{Model: cmp.Or(model.Model, model.Name), CostUSD: new(0.0), Trials: []Trial{}}
		score.Stopped = l.measure(ctx, suites, model, left, &score)
		scores = append(scores, score)
		if ctx.Err() != nil {
			return scores, ctx.Err()
		}
	}
	return scores, nil
}

func (s *Suite) liveTests() []Test {
	return slices.DeleteFunc(slices.Clone(s.file.Tests), func(test Test) bool { return !test.Live })
}

// measure goes through all the tests before it repeats one, so that a score which is cut short still covers them evenly.
func (l Live) measure(ctx context.Context, suites []Suite, model pal.Endpoint, left *budget, score *Score) error {
	for range l.Repeat {
		for _, suite := range suites {
			for _, test := range suite.liveTests() {
				if err := l.try(ctx, &suite, test, model, left, score); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// try runs a test once. It fails if no further test would fare better.
func (l Live) try(ctx context.Context, suite *Suite, test Test, model pal.Endpoint, left *budget, score *Score) error {
	if left.calls <= 0 {
		return fault.New(fault.Failed, "the budget of calls is spent").WithHint("allow more with --max-calls, unless policy sets the limit")
	}
	got, err := suite.run(ctx, test, engine.Options{Home: suite.catalog.Home, Endpoint: model, MaxCalls: left.calls, MaxCost: left.cost})
	if err != nil {
		return err
	}
	left.spend(got.result)
	score.addSpending(got)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if len(got.problems) > 0 && got.err != nil && endsAllTests(got, score) {
		return got.err
	}
	if ending := test.Expect.ending(got); got.err != nil && len(ending) > 0 {
		got.problems = ending // that the files aren't as expected follows from it
	}
	trial := Trial{Result: suite.result(test, got, nil), RunID: got.result.RunID}
	score.Trials = append(score.Trials, trial)
	score.Runs++
	if trial.OK {
		score.Passed++
	}
	l.Report(score.Model, trial)
	return nil
}

// endsAllTests tells an outage or a mistyped model from a model's mistake. Once a model
// has been through a test, a request that it can't take, such as one with tools, counts against it.
func endsAllTests(got *observed, score *Score) bool {
	neverAnswered := score.Runs == 0 && got.result.Calls > 0 && !got.answered
	return neverAnswered || fault.From(got.err).Fatal
}

func (s *Score) addSpending(got *observed) {
	s.Calls += got.result.Calls
	s.Repairs += got.repairs
	s.Seconds += got.took.Seconds()
	switch cost := costOf(got.result); {
	case cost == nil:
		s.CostUSD = nil
	case s.CostUSD != nil:
		s.CostUSD = new(*s.CostUSD + *cost)
	}
}
