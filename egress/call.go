package egress

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/b3ubot/b3ubot/egress/internal/retry"
	"github.com/b3ubot/b3ubot/egress/internal/wire"
	"github.com/b3ubot/b3ubot/internal/longtext"
	"github.com/b3ubot/b3ubot/pal"
)

// Call is a request, and its place in a run.
type Call struct {
	Step string // such as steps[2]/item:greet.py/round:2
	Turn int
	// Item names the call's item, if it is one of many. What items share is then
	// marked for the provider's cache, and a fault that all would meet ends the run.
	Item    string
	Request pal.Request
	Afresh  bool // send it even if a resumed run has its answer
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
	req, err := d.outgoing(call.Request)
	if err != nil {
		return Reply{}, err
	}
	head := RecordedCall{
		Step: d.scrub.Stored(call.Step), Turn: call.Turn, Model: d.scrub.Key(req.Model), System: req.System,
		SentContext: req.Context, Key: callKey(d.endpoint.Name, call, req),
	}
	if resp, ok := d.earlierAnswer(head.Key, call, req); ok && !call.Afresh && ctx.Err() == nil {
		head.Reused = true
		if resp.Usage != nil {
			d.growth.Stalled(call.Step, req, resp.Usage.InputTokens) // only so that the next turn has one to compare with
		}
		return Reply{resp, true}, d.newCall(head).end(&resp, nil, nil)
	}
	return d.send(ctx, call, head, d.withSettings(req))
}

func callKey(provider string, call Call, req pal.Request) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %d %q\n", call.Step, call.Turn, provider)
	var long longtext.Texts
	req.Context = holdLong(&long, req.Context)
	data, err := json.Marshal(req)
	if err != nil || long.Expand(hash, append(data, '\n')) != nil {
		return "" // a tool's schema isn't JSON, as the adapter will say
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// holdLong copies entries, with a stand-in for each very long text. A nil list stays nil.
func holdLong(long *longtext.Texts, entries []pal.Entry) []pal.Entry {
	entries = slices.Clone(entries)
	for i := range entries {
		entries[i].Content = long.Hold(entries[i].Content)
	}
	return entries
}

func (d *Door) send(ctx context.Context, call Call, head RecordedCall, req pal.Request) (Reply, error) {
	s := sending{tries: d.throttle.Begin(call.Item != ""), started: func() {}}
	s.tries.FailedBefore = d.answers.failed[head.Key]
	if call.Item != "" && !d.endpoint.Offline {
		s.started = d.prefixes.Join(ctx, call.Item, req)
		defer s.started()
	}
	err := stopped(ctx, s.tries.Wait(ctx))
	if err == nil && call.Admit != nil {
		err = call.Admit()
	}
	if err != nil {
		s.tries.End(false)
		return Reply{}, err
	}
	s.log = d.newCall(head)
	resp, err := d.sendWithRetry(ctx, s, req)
	s.tries.End(err == nil)
	usage := priced(s.log.usage, d.endpoint.Facts(req.Model).Price)
	if err != nil {
		return Reply{Response: pal.Response{Usage: usage}}, s.log.end(nil, usage, err)
	}
	err = d.complete(call.Step, req, resp)
	resp.Usage = usage
	resp.ToolCalls = d.stampState(resp.ToolCalls, req.Model)
	if err := s.log.end(&resp, usage, err); err != nil {
		return Reply{Response: pal.Response{Stop: resp.Stop, Usage: usage}}, err
	}
	return Reply{Response: d.scrub.Answer(resp)}, nil
}

// Fetch runs a program that reaches outside but is no model call, such as git.
// It is recorded like one, whatever the run's endpoint.
func (d *Door) Fetch(ctx context.Context, p pal.Process) (pal.Exit, error) {
	log := d.newCall(RecordedCall{Step: "fetch"})
	line := &wire.Wire{Keys: d.scrub.Keys(), Record: log.record}
	exit, err := line.Run(ctx, p)
	if err != nil {
		err = stopped(ctx, d.classify(retry.Failure{Provider: "fetch", Wire: err}).Fault)
	}
	return exit, log.end(nil, nil, err)
}
