package egress

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/egress/internal/retry"
	"github.com/b3ubot/b3ubot/egress/internal/trim"
	"github.com/b3ubot/b3ubot/egress/internal/wire"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
)

// Call is a request, and its place in a run.
type Call struct {
	Step    string // such as steps[2]/item:greet.py/round:2
	Turn    int
	Request pal.Request
	// Admit may refuse the call, as a budget does. It runs once, before the first
	// attempt, and not for a reused answer. It may be nil.
	Admit func() error
}

// Reply is a model's whole answer.
type Reply struct {
	pal.Response
	Reused bool // it comes from a resumed run, as does its Usage; nothing was sent
}

// Call scans a request for secrets, records it, sends it and retries as needed.
// A reply that was cut off or refused is an error, and then only Usage and Stop are set.
func (d *Door) Call(ctx context.Context, call Call) (Reply, error) {
	req, err := d.scrub.Request(call.Request)
	if err != nil {
		return Reply{}, err
	}
	if err := d.check(req); err != nil {
		return Reply{}, err
	}
	head := RecordedCall{
		Step: d.scrub.Stored(call.Step), Turn: call.Turn, Model: d.scrub.Key(req.Model), System: req.System,
		SentContext: req.Context, Key: callKey(d.endpoint.Name, call, req),
	}
	if resp, ok := d.answers.find(head.Key); ok && ctx.Err() == nil {
		head.Reused = true
		return Reply{resp, true}, d.newCall(head).end(&resp, nil, nil)
	}
	if err := d.gate.Wait(ctx, time.Time{}); err != nil {
		return Reply{}, stopped(ctx, err)
	}
	if call.Admit != nil {
		if err := call.Admit(); err != nil {
			return Reply{}, err
		}
	}
	return d.send(ctx, d.newCall(head), req)
}

// check refuses what no attempt could carry, before any of it is stored.
func (d *Door) check(req pal.Request) error {
	if d.endpoint.Provider == nil {
		return fault.New(fault.Usage, "this run has no provider").WithHint("pick one with --provider")
	}
	size := len(req.System) + len(req.Schema)
	for _, entry := range req.Context {
		size += len(entry.Content)
	}
	if size > wire.Limit {
		return d.judge(retry.Failure{Wire: wire.ErrRequestLimit}).Fault
	}
	return nil
}

func callKey(provider string, call Call, req pal.Request) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %d %q\n", call.Step, call.Turn, provider)
	if json.NewEncoder(hash).Encode(req) != nil {
		return "" // a tool's schema isn't JSON, as the adapter will say
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func (d *Door) send(ctx context.Context, log *callLog, req pal.Request) (Reply, error) {
	resp, err := d.persist(ctx, log, req)
	usage := priced(log.usage, d.endpoint.Price)
	if err != nil {
		return Reply{Response: pal.Response{Usage: usage}}, log.end(nil, usage, err)
	}
	err = d.complete(req, resp)
	resp.Usage = usage
	if err := log.end(&resp, usage, err); err != nil {
		return Reply{Response: pal.Response{Stop: resp.Stop, Usage: usage}}, err
	}
	return Reply{Response: d.scrub.Answer(resp)}, nil
}

// persist tries until there is a reply, or no reason to expect one.
func (d *Door) persist(ctx context.Context, log *callLog, req pal.Request) (pal.Response, error) {
	progress := func(text string) { d.watch(Activity{Streamed: utf8.RuneCountInString(text)}) }
	for tries := 1; ; tries++ {
		line := d.newWire(log)
		resp, err := d.endpoint.Provider.Call(ctx, req, line.Pal(progress))
		log.spend(resp.Usage)
		if err == nil {
			return resp, nil
		}
		if ctx.Err() != nil {
			return pal.Response{}, stopped(ctx, err)
		}
		if err := d.backOff(ctx, d.judge(failure(line, err)), tries); err != nil {
			return pal.Response{}, err
		}
	}
}

func (d *Door) newWire(log *callLog) *wire.Wire {
	return &wire.Wire{
		Origin: origin(d.endpoint), Offline: d.endpoint.Offline, Key: d.endpoint.Key,
		Idle: d.endpoint.IdleTimeout, Transport: d.transport, Record: log.record,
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

// judge classifies a failure. Its fault has no cause, whose text could hold a key.
func (d *Door) judge(f retry.Failure) retry.Verdict {
	f.Provider, f.Reached = cmp.Or(f.Provider, d.endpoint.Name), d.reached.Load()
	if address := origin(d.endpoint); address != nil {
		f.Host = address.Host
	}
	v := retry.Judge(f)
	v.Fault.Message, v.Fault.Hint, v.Fault.Cause = d.scrub.Message(v.Fault.Message), d.scrub.Message(v.Fault.Hint), nil
	return v
}

// backOff waits for the next try, or returns the error that ends the call.
func (d *Door) backOff(ctx context.Context, v retry.Verdict, tries int) error {
	if !v.ComeBack.IsZero() {
		d.gate.Shut(v)
	}
	wait, again := v.Next(tries)
	if !again {
		if tries > 1 {
			v.Fault.Message += fmt.Sprintf(" (tried %d times)", tries)
		}
		return v.Fault
	}
	at := time.Now().Add(wait)
	if v.Shared {
		d.gate.Hold(at)
	}
	_ = d.journal.Flush() // a failure stops the next attempt
	d.watch(Activity{RetryAt: at, Text: v.Fault.Message})
	return stopped(ctx, d.gate.Wait(ctx, at))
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

// complete fails a reply that isn't a whole answer to the whole request.
func (d *Door) complete(req pal.Request, resp pal.Response) error {
	name := d.endpoint.Name
	if resp.Usage != nil && !d.endpoint.Offline {
		if least, cut := trim.Detect(req, resp.Usage.InputTokens); cut {
			return fault.New(fault.Failed, "%s cut the prompt to its context size, about %d tokens; it was sent at least %d",
				name, resp.Usage.InputTokens, least).
				WithHint("raise the server's context size (for Ollama, OLLAMA_CONTEXT_LENGTH), or send fewer files")
		}
	}
	switch resp.Stop {
	case pal.StopEnd:
		return nil
	case pal.StopLength:
		return fault.New(fault.Failed, "the reply from %s was cut off at its length limit", name).
			WithHint("raise max_tokens or the server's context size, or ask for a smaller change, as --format edits does")
	case pal.StopRefusal:
		return fault.New(fault.Failed, "%s refused the request%s", name, reason(d.scrub.Message(resp.Text))).
			WithHint("reword the prompt, or pick another model with --model")
	}
	return fault.New(fault.Failed, "the reply from %s was cut off (stop reason %q)", name, d.scrub.Message(resp.Stop)).
		WithHint("see what came with `b3ubot log show`, and try again with `b3ubot resume`")
}

func reason(text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf(": %.300s", text)
}

// priced adds the cost, unless the provider has said what it is.
func priced(usage *pal.Usage, price *pal.Price) *pal.Usage {
	if usage == nil || usage.CostUSD != nil || price == nil {
		return usage
	}
	cost := (float64(usage.InputTokens)*price.Input + float64(usage.OutputTokens)*price.Output) / 1e6
	return &pal.Usage{InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens, CostUSD: &cost}
}

// Fetch runs a program that reaches outside but is no model call, such as git.
// It is recorded like one, whatever the run's endpoint.
func (d *Door) Fetch(ctx context.Context, p pal.Process) (pal.Exit, error) {
	log := d.newCall(RecordedCall{Step: "fetch"})
	line := &wire.Wire{Key: d.endpoint.Key, Record: log.record}
	exit, err := line.Run(ctx, p)
	if err != nil {
		err = stopped(ctx, d.judge(retry.Failure{Provider: "fetch", Wire: err}).Fault)
	}
	return exit, log.end(nil, nil, err)
}
