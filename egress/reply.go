package egress

import (
	"fmt"

	"github.com/b3ubot/b3ubot/egress/internal/trim"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
)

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
