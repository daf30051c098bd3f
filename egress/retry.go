package egress

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/egress/internal/retry"
	"github.com/b3ubot/b3ubot/egress/internal/wire"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
)

// sending is one call on its way out.
type sending struct {
	log     *callLog
	tries   *retry.Tries
	started func() // the reply has begun to arrive
}

// sendWithRetry tries until there is a reply, or no reason to expect one. The first try has had its wait.
func (d *Door) sendWithRetry(ctx context.Context, s sending, req pal.Request) (pal.Response, error) {
	progress := func(text string) {
		s.started()
		d.watch(Activity{Streamed: utf8.RuneCountInString(text)})
	}
	for {
		line := d.newWire(s)
		resp, err := d.endpoint.Provider.Call(ctx, req, line.Pal(progress))
		s.log.spend(resp.Usage)
		if err == nil {
			return resp, nil
		}
		if ctx.Err() != nil {
			return pal.Response{}, stopped(ctx, err)
		}
		if err := d.backOff(ctx, s.tries, d.classify(failure(line, err))); err != nil {
			return pal.Response{}, err
		}
	}
}

func (d *Door) newWire(s sending) *wire.Wire {
	return &wire.Wire{
		Origin: origin(d.endpoint), Offline: d.endpoint.Offline, Keys: d.scrub.Keys(),
		Idle: d.endpoint.IdleTimeout, Transport: d.transport, Record: s.log.record,
		Heard: func(resp *http.Response, sent int) {
			s.tries.Heard(resp.StatusCode, resp.Header, sent/amount.BytesPerToken)
		},
	}
}

// failure gathers what is known of a failed try, and notes it in the last attempt.
func failure(line *wire.Wire, err error) retry.Failure {
	last, trouble := line.Last()
	f := retry.Failure{Err: err, Wire: trouble}
	if attempt, ok := last.(*attemptLog); ok {
		attempt.Failed(err)
		f.Status = int(attempt.status.Load())
	}
	return f
}

// classify says what to do about a failure. Its fault keeps no cause whose text could hold a key.
func (d *Door) classify(f retry.Failure) retry.Verdict {
	f.Provider = cmp.Or(f.Provider, d.endpoint.Name)
	f.Reached = d.reached.Load()
	f.Local = Local(d.endpoint)
	if address := origin(d.endpoint); address != nil {
		f.Host = address.Host
	}
	v := retry.Classify(f)
	v.Fault.Message = d.scrub.Message(v.Fault.Message)
	v.Fault.Hint = d.scrub.Message(v.Fault.Hint)
	v.Fault.Cause = nil
	if full, ok := errors.AsType[*pal.OverflowError](f.Err); ok {
		v.Fault.Cause = full
	}
	return v
}

// backOff waits for the next try, or returns the error that ends the call.
func (d *Door) backOff(ctx context.Context, tries *retry.Tries, v retry.Verdict) error {
	at, err := tries.Failed(v)
	if err != nil {
		return err
	}
	_ = d.journal.Flush() // a failure stops the next attempt
	d.watch(Activity{RetryAt: at, Text: d.notice(v.Fault.Message)})
	return stopped(ctx, tries.Wait(ctx))
}

// notice keeps a fan-out, whose calls all meet the same trouble, from saying so hundreds of times.
func (d *Door) notice(text string) string {
	const pause = 15 * time.Second
	last := d.lastNotice.Load()
	if last != nil && time.Since(*last) < pause || !d.lastNotice.CompareAndSwap(last, new(time.Now())) {
		return ""
	}
	return text
}

// stopped puts the end of ctx in place of the error that it caused.
func stopped(ctx context.Context, err error) error {
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fault.New(fault.Failed, "the call timed out: %w", ctx.Err()).WithHint("raise the step's timeout, or ask for less")
	}
	return fault.From(ctx.Err()).WithHint("finish the run with `b3ubot resume`")
}
