package retry

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// Gate makes all of a run's calls heed what one of them was told. The zero Gate is open.
type Gate struct {
	mu      sync.Mutex
	until   time.Time
	refusal Verdict
}

// Hold keeps calls back until the time given, at least.
func (g *Gate) Hold(until time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if until.After(g.until) {
		g.until = until
	}
}

// Shut fails calls with v's fault until v.ComeBack.
func (g *Gate) Shut(v Verdict) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.refusal = Verdict{Fault: fault.From(v.Fault), ComeBack: v.ComeBack}
}

// Wait returns when the caller's own time has come and the gate is open.
func (g *Gate) Wait(ctx context.Context, own time.Time) error {
	for ctx.Err() == nil {
		g.mu.Lock()
		wait, refusal := max(time.Until(own), time.Until(g.until)), g.refusal
		g.mu.Unlock()
		if time.Now().Before(refusal.ComeBack) {
			return fault.From(refusal.Fault)
		}
		if wait <= 0 {
			return nil
		}
		// The calls held back don't all return in the same instant.
		select {
		case <-time.After(wait + rand.N(min(wait/20, time.Second)+1)):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
