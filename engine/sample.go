package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// Sample tells how an each with "sample" went, and what all its items would take at that rate.
type Sample struct {
	Items int `json:"items"` // that were tried
	Total int `json:"total"`

	Calls   int      `json:"projected_calls"`
	Tokens  int      `json:"projected_tokens"`   // zero if unknown
	CostUSD *float64 `json:"projected_cost_usd"` // nil if unknown
	Seconds float64  `json:"projected_seconds"`
}

// sampleNote is the name under which a record keeps its [sampleState].
const sampleNote = "each.sample"

// sampleState tells a resume whether to go on with a sample, or with all the items.
type sampleState struct {
	Size   int     `json:"size"`
	Result *Sample `json:"result,omitempty"` // once the sample has finished
	Passed bool    `json:"passed,omitempty"` // this run took all the items
}

// SampleLeftItems reports whether a record is that of a finished sample, from which a resume can go on.
func SampleLeftItems(record *egress.Record) bool { return sampleOf(record).Result != nil }

func sampleOf(record *egress.Record) (state sampleState) {
	_ = json.Unmarshal(record.Notes[sampleNote], &state) // most records have no such note
	return state
}

// sampling is a sample under way.
type sampling struct {
	state  sampleState
	total  int
	before spending
}

// takeSample cuts the loop down to its sample, if it has one, and makes the run a dry run.
func (l *loop) takeSample(ctx context.Context) error {
	r := l.frame.run
	size, err := setting(ctx, l.frame, l.step.Sample, 0)
	switch {
	case err != nil || size == 0:
		return err
	case size < 0:
		return fault.New(fault.Usage, "a sample can't have %d items", size).WithHint("give 1 or more, or 0 for all the items").AsFatal()
	case l.frame.inEach:
		return fault.New(fault.Usage, "a sample can't be taken inside an each").WithHint("move sample to the outermost each").AsFatal()
	}
	state := sampleState{Size: size, Passed: r.isPastSample(size)}
	r.note(sampleNote, state)
	if state.Passed {
		return nil
	}
	r.options.DryRun = true
	l.sampling = &sampling{state: state, total: len(l.items), before: r.ledger.spent()}
	return l.keepOnly(spread(size, len(l.items)))
}

// isPastSample is false for a resume that changes an input or the model: that is tuning, and is tried on the sample again.
func (r *run) isPastSample(size int) bool {
	earlier := r.earlier.sample
	if earlier.Size != size {
		return false
	}
	tuned := len(r.options.Inputs) > 0 || r.options.Endpoint.Model != r.earlier.model
	return earlier.Passed || earlier.Result != nil && !tuned
}

// spread picks the middle of each of size equal stretches of a list.
func spread(size, length int) []bool {
	picked := make([]bool, length)
	size = min(size, length)
	for i := range size {
		picked[(2*i+1)*length/(2*size)] = true
	}
	return picked
}

// finishSample projects the whole from the items that ran.
func (l *loop) finishSample(width int) {
	r, s := l.frame.run, l.sampling
	sample := &Sample{Items: len(l.items), Total: s.total}
	ran := 0 // an item that was taken from an earlier run shows no rate
	var busy time.Duration
	for _, end := range l.ends {
		busy += end.took
		if end.ran && !end.carried {
			ran++
		}
	}
	scale := float64(s.total) / float64(max(1, ran))
	now := r.ledger.spent()
	sent := now.calls - s.before.calls
	sample.Calls = int(math.Round(float64(sent+now.reused-s.before.reused) * scale))
	// A reused answer cost nothing and took no time, so only those that were sent show the rate.
	if sent > 0 {
		scale = float64(sample.Calls) / float64(sent)
	}
	sample.Seconds = busy.Seconds() * scale / float64(max(1, min(width, s.total)))
	if usage := r.ledger.total(); usage != nil {
		sample.Tokens = int(float64(now.tokens()-s.before.tokens()) * scale)
		if usage.CostUSD != nil {
			sample.CostUSD = new((now.cost - s.before.cost) * scale)
		}
	}
	s.state.Result = sample
	r.note(sampleNote, s.state)
	r.result.Sample = sample
}

// String is the projection as a person reads it.
func (s Sample) String() string {
	cost := "at a cost that isn't known"
	if s.CostUSD != nil {
		cost = "for " + amount.Cost(*s.CostUSD)
	}
	if s.Tokens > 0 {
		cost = "and " + amount.Count(s.Tokens, "token") + ", " + cost
	}
	took := max(time.Second, time.Duration(s.Seconds*float64(time.Second)).Round(time.Second))
	return fmt.Sprintf("sampled %d of %s; the whole is projected to take about %s, with %s %s",
		s.Items, amount.Count(s.Total, "item"), took, amount.Count(s.Calls, "call"), cost)
}
