// Package openai is the provider for OpenAI's Responses and Chat Completions APIs,
// and for the servers that speak one of them, such as llama.cpp, vLLM and OpenRouter.
//
//	provider := openai.New(openai.Options{BaseURL: "http://127.0.0.1:8080/v1"})
package openai

import (
	"cmp"
	"context"
	"net/http"
	"sync"

	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/b3ubot/b3ubot/internal/known"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/internal/adapt"
)

// Options is all that the provider knows: it reads no variable and no file.
type Options struct {
	BaseURL string // empty means OpenAI's own address
	Key     string // empty sends none
	KeyEnv  string // the variable to name when the key is rejected
	// API is "responses" or "chat". Empty means Responses at OpenAI and under
	// Azure's /openai/v1, and elsewhere chat until the server asks for Responses.
	API         string
	ServiceTier string // such as "flex"; empty leaves it to the service
}

// New makes a provider.
func New(options Options) pal.Provider {
	p := &provider{options: options}
	p.options.BaseURL, p.query = adapt.SplitQuery(cmp.Or(options.BaseURL, known.OpenAIURL), option.WithQueryAdd)
	return p
}

type provider struct {
	options  Options
	query    []option.RequestOption
	dialects sync.Map // by model, the dialect that last worked
}

func (p *provider) Call(ctx context.Context, req pal.Request, wire pal.Wire) (pal.Response, error) {
	first := p.dialect(req.Model)
	fitted := false
	for d := first; ; {
		resp, err := p.try(ctx, req, wire, d)
		if err == nil {
			if d != first {
				p.dialects.Store(req.Model, d)
			}
			return resp, nil
		}
		if room := adapt.CapThatFits(err, req.MaxTokens); room > 0 && !fitted {
			req.MaxTokens = room
			fitted = true
		} else if !d.adjust(first, req, err) {
			return pal.Response{}, adapt.Explain(err, req.Model, p.options.KeyEnv)
		}
	}
}

func (p *provider) try(ctx context.Context, req pal.Request, wire pal.Wire, d dialect) (pal.Response, error) {
	var raw *http.Response
	short, restoreFiles := adapt.HoldLongFiles(req)
	// A service's own constructor, unlike NewClient, takes nothing from the environment.
	options := []option.RequestOption{
		option.WithBaseURL(p.options.BaseURL), option.WithAPIKey(p.options.Key),
		option.WithHTTPClient(wire.HTTP), option.WithMaxRetries(0), option.WithResponseInto(&raw),
		option.WithMiddleware(restoreFiles),
	}
	if d.responses {
		service := responses.NewResponseService(options...)
		stream := service.NewStreaming(ctx, p.responseParams(short, d), p.query...)
		defer stream.Close()
		return readResponse(req, raw, stream.Err(), wire)
	}
	service := responses.NewResponseService(append(options, option.WithMiddleware(toChat))...)
	stream := service.NewStreaming(ctx, p.chatParams(short, d), p.query...)
	defer stream.Close()
	return readChat(req, raw, stream.Err(), wire)
}
