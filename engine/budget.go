package engine

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
)

// defaultMaxCalls applies unless the person allows more.
const defaultMaxCalls = 1000

// ledger keeps a run within its budgets.
type ledger struct {
	mu sync.Mutex
	spending
	reserved float64 // the estimated cost of calls under way
	noUsage  bool    // some reply came without token counts
	noCost   bool    // or without a cost
}

// spending is what a run has used so far.
type spending struct {
	calls  int
	reused int
	usage  pal.Usage // less its cost
	cost   float64
}

func (s spending) tokens() int { return s.usage.InputTokens + s.usage.OutputTokens }

// limits are the budgets in force, each with how to raise it.
type limits struct {
	calls     int
	cost      *float64
	callsHint string
	costHint  string
}

// limits is asked anew each time, because a policy below the root joins in when it is first touched.
func (r *run) limits() (limits, error) {
	policy, err := r.workspace.MaySend()
	if err != nil {
		return limits{}, err
	}
	l := limits{
		calls: cmp.Or(r.options.MaxCalls, defaultMaxCalls), cost: r.options.MaxCost,
		callsHint: "allow more with --max-calls", costHint: "allow more with --max-cost",
	}
	if policy.CallsRule != "" && policy.MaxCalls <= l.calls {
		l.calls = policy.MaxCalls
		l.callsHint = "the limit is set by " + policy.CallsRule
	}
	if policy.MaxCost != nil && (l.cost == nil || *policy.MaxCost <= *l.cost) {
		l.cost = policy.MaxCost
		l.costHint = "the limit is set by " + policy.CostRule
	}
	endpoint := r.options.Endpoint
	costIsKnown := endpoint.Price != nil || endpoint.ReportsCost
	if l.cost != nil && !costIsKnown && !r.options.Preview {
		return l, fault.New(fault.Usage, "a cost budget of %s can't be kept: the price of %s isn't known", dollars(*l.cost), cmp.Or(endpoint.Model, endpoint.Name)).
			WithHint("add \"price: {input: USD, output: USD}\", per million tokens, to the provider %s in your config.yaml; it holds only for the model named there", endpoint.Name).AsFatal()
	}
	return l, nil
}

// checkCallBudget refuses an each that is sure to need more calls than are left.
// A resumed run is let through: it may have most of the answers already.
func (r *run) checkCallBudget(items, callsEach int) error {
	if items*callsEach == 0 || r.options.Resume != "" || r.options.Preview {
		return nil
	}
	l, err := r.limits()
	if err != nil {
		return err
	}
	r.ledger.mu.Lock()
	defer r.ledger.mu.Unlock()
	if left := l.calls - r.ledger.calls; items*callsEach > left {
		return fault.New(fault.Failed, "%s would need at least %s, and the budget leaves %d", amount.Count(items, "item"), amount.Count(items*callsEach, "call"), left).
			WithHint("%s", l.callsHint).AsFatal()
	}
	return nil
}

// admit takes a call and its estimated cost from the budget, or refuses it.
func (s *ledger) admit(l limits, estimate float64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if refusal := s.refusal(l, estimate); refusal != nil {
		refusal.Cause = fault.ErrBudget
		return refusal
	}
	s.calls++
	s.reserved += estimate
	return nil
}

func (s *ledger) refusal(l limits, estimate float64) *fault.Error {
	const then = "; b3ubot resume goes on from here without paying again"
	switch {
	case s.calls >= l.calls:
		return fault.New(fault.Failed, "the budget of %s is spent", amount.Count(l.calls, "call")).WithHint("%s%s", l.callsHint, then).AsFatal()
	case l.cost != nil && s.noCost:
		return fault.New(fault.Failed, "the cost budget can't be kept: the provider didn't say how many tokens it used").
			WithHint("use --max-calls instead%s", then).AsFatal()
	case l.cost != nil && s.cost+s.reserved+estimate > *l.cost:
		return fault.New(fault.Failed, "the next call would pass the budget of %s, of which %s is spent", dollars(*l.cost), dollars(s.cost)).
			WithHint("%s%s", l.costHint, then).AsFatal()
	}
	return nil
}

// settle replaces an admitted call's estimate by what it used. A call that got no answer has no usage to miss.
func (s *ledger) settle(estimate float64, usage *pal.Usage, answered bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reserved -= estimate
	if usage == nil {
		s.noUsage = s.noUsage || answered
		s.noCost = s.noCost || answered
		return
	}
	s.usage = s.usage.Plus(*usage)
	s.usage.CostUSD = nil
	if usage.CostUSD == nil {
		s.noCost = true
		return
	}
	s.cost += *usage.CostUSD
}

func (s *ledger) reuse() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reused++
}

func (s *ledger) spent() spending {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.spending
}

// total is nil if some reply came without token counts: unknown is not zero.
func (s *ledger) total() *pal.Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.noUsage {
		return nil
	}
	usage := new(s.usage)
	if !s.noCost && s.tokens() > 0 {
		usage.CostUSD = new(s.cost)
	}
	return usage
}

// estimate is about what sending a request costs, before any reply.
func estimate(request pal.Request, price *pal.Price) float64 {
	if price == nil {
		return 0
	}
	size := len(request.System)
	for _, entry := range request.Context {
		size += len(entry.Content)
	}
	return float64(size) / amount.BytesPerToken * price.Input / 1e6
}

// dollars keeps the digits of a budget, however small.
func dollars(usd float64) string {
	if usd > 0 && usd < 0.01 {
		return fmt.Sprintf("$%.2g", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}
