package egress

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/b3ubot/b3ubot/egress/internal/retry"
	"github.com/b3ubot/b3ubot/egress/internal/wire"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
)

// outgoing gives a request as it may leave the machine.
func (d *Door) outgoing(req pal.Request) (pal.Request, error) {
	req, err := d.scrub.Request(req)
	if err != nil {
		return req, err
	}
	d.dropForeignState(req)
	digestAttachments(req)
	return req, d.check(req)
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
		return d.classify(retry.Failure{Wire: wire.ErrRequestLimit}).Fault
	}
	return nil
}

// withSettings applies what the person chose for the run. It is no part of a call's
// key, so resuming with a higher cap doesn't buy the answered calls again.
func (d *Door) withSettings(req pal.Request) pal.Request {
	req.Effort = cmp.Or(d.endpoint.Effort, req.Effort)
	req.MaxTokens = cmp.Or(d.endpoint.MaxTokens, req.MaxTokens)
	return req
}

// stampState notes who made the state on a reply's tool calls.
func (d *Door) stampState(calls []pal.ToolCall, model string) []pal.ToolCall {
	calls = slices.Clone(calls)
	for i, call := range calls {
		if call.State != nil {
			calls[i].State = &pal.State{Format: call.State.Format, Data: call.State.Data, Provider: d.endpoint.Name, Model: d.scrub.Key(model)}
		}
	}
	return calls
}

// dropForeignState takes out the state that another provider or model made.
// It changes req's tool calls in place, so req must be the scrubber's copy.
func (d *Door) dropForeignState(req pal.Request) {
	model := d.scrub.Key(req.Model)
	for _, entry := range req.Context {
		for i, call := range entry.ToolCalls {
			if call.State != nil && (call.State.Provider != d.endpoint.Name || call.State.Model != model) {
				entry.ToolCalls[i].State = nil
			}
		}
	}
}

// digestAttachments lets a call's key and its record stand for bytes that they don't hold.
func digestAttachments(req pal.Request) {
	for i, entry := range req.Context {
		if a := entry.Attachment; a != nil {
			sum := sha256.Sum256(a.Data)
			req.Context[i].Attachment = &pal.Attachment{MediaType: a.MediaType, Data: a.Data, SHA256: hex.EncodeToString(sum[:])}
		}
	}
}
