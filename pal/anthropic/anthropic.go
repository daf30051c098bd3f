// Package anthropic is the provider for Anthropic's messages API, also as Bedrock and Vertex AI serve it.
//
//	provider := anthropic.New(anthropic.Options{Key: key, KeyEnv: "ANTHROPIC_API_KEY"})
package anthropic

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/b3ubot/b3ubot/internal/known"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/internal/adapt"
)

// defaultMaxTokens leaves room for reasoning and several whole files. The API demands a cap.
const defaultMaxTokens = 32000

// Options is all that the provider knows: it reads no variable and no file.
type Options struct {
	BaseURL string // empty means Anthropic's own address
	Key     string // empty sends none
	KeyEnv  string // the variable to name when the key is rejected
	// ServiceTier is "auto" or "standard_only". Empty leaves it to the service.
	ServiceTier string
}

// New makes a provider.
func New(options Options) pal.Provider {
	base, query := adapt.SplitQuery(cmp.Or(options.BaseURL, known.AnthropicURL), option.WithQueryAdd)
	// The SDK adds /v1 itself, and people used to other APIs type it.
	options.BaseURL = strings.TrimSuffix(strings.TrimRight(base, "/"), "/v1")
	return &provider{options: options, query: query}
}

type provider struct {
	options  Options
	query    []option.RequestOption
	dialects sync.Map // by model, the dialect that last worked
}

// dialect is where models and gateways differ.
type dialect struct {
	maxTokens     int  // the cap for a request that sets none
	schemaInText  bool // output_config is rejected
	noThoughts    bool // returned reasoning is rejected
	staleThoughts bool // this request's reasoning is rejected, as after a change to what came before it
}

func (p *provider) Call(ctx context.Context, req pal.Request, wire pal.Wire) (pal.Response, error) {
	first := dialect{maxTokens: defaultMaxTokens}
	if last, ok := p.dialects.Load(req.Model); ok {
		first = last.(dialect)
	}
	fitted := false
	for d := first; ; {
		resp, err := p.try(ctx, req, wire, d)
		if err == nil {
			d.staleThoughts = false
			if d != first {
				p.dialects.Store(req.Model, d)
			}
			return resp, nil
		}
		// Each difference is tried once at most, so this ends.
		room := adapt.CapThatFits(err, cmp.Or(req.MaxTokens, d.maxTokens))
		switch limit := outputLimit(err); {
		case room > 0 && !fitted:
			req.MaxTokens = room
			fitted = true
		case req.MaxTokens == 0 && d.maxTokens == defaultMaxTokens && 0 < limit && limit < d.maxTokens:
			d.maxTokens = limit
		case d.nativeSchema(req) && rejectsSchema(err):
			d.schemaInText = true
		case !d.staleThoughts && len(req.Tools) > 0 && adapt.Rejects(err, "signature", "different conversation"):
			d.staleThoughts = true
		case !d.noThoughts && len(req.Tools) > 0 && adapt.Rejects(err, "thinking"):
			d.noThoughts = true
		default:
			return pal.Response{}, adapt.Explain(err, req.Model, p.options.KeyEnv)
		}
	}
}

// outputLimit reads a model's own limit from "max_tokens: 32000 > 8192, which is ...", or gives zero.
func outputLimit(err error) (limit int) {
	if adapt.Rejects(err, "max_tokens") {
		_, _ = fmt.Sscanf(err.Error(), "max_tokens: %d > %d", new(int), &limit)
	}
	return limit
}

// rejectsSchema tells the schema from the effort, which stands in output_config too.
func rejectsSchema(err error) bool {
	return adapt.Rejects(err, "output_config", "output format", "schema", "grammar", "structured output") && !adapt.Rejects(err, "effort")
}

func (d dialect) nativeSchema(req pal.Request) bool {
	return !d.schemaInText && adapt.ClosedSchema(req.Schema, false)
}

func (p *provider) try(ctx context.Context, req pal.Request, wire pal.Wire, d dialect) (pal.Response, error) {
	var raw *http.Response
	options := []option.RequestOption{
		option.WithBaseURL(p.options.BaseURL), option.WithHTTPClient(wire.HTTP),
		option.WithMaxRetries(0), option.WithoutOpenTelemetry(), option.WithResponseInto(&raw),
	}
	if p.options.Key != "" {
		options = append(options, option.WithAPIKey(p.options.Key))
	}
	if onVertex(p.options.BaseURL) {
		options = append(options, option.WithMiddleware(forVertex(req.Model)))
	}
	short, restoreFiles := adapt.HoldLongFiles(req)
	options = append(options, option.WithMiddleware(restoreFiles))
	// The service's own constructor, unlike NewClient, reads no variables and no profiles.
	service := sdk.NewMessageService(options...)
	stream := service.NewStreaming(ctx, p.params(short, d), p.query...)
	defer stream.Close()
	r := newReply()
	whole, err := adapt.Stream(raw, stream.Err(), "content")
	if whole != nil {
		r.readWhole(whole)
	} else if err == nil {
		err = r.read(raw, wire)
	}
	if err != nil {
		return pal.Response{}, err
	}
	if r.reason == "" {
		return pal.Response{}, adapt.EndedEarly()
	}
	return r.response(req), nil
}
