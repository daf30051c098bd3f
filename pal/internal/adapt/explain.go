package adapt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/b3ubot/b3ubot/pal"
)

const addressHint = "check the provider's base URL (an OpenAI-compatible one usually ends in /v1): b3ubot doctor"

// Explain turns any error of a call into a [*pal.Error] that keeps it as the cause.
// keyEnv names the variable that the key came from, if there is one.
func Explain(err error, model, keyEnv string) error {
	if known, ok := errors.AsType[*pal.Error](err); ok {
		return known
	}
	f, ok := errors.AsType[*Failure](err)
	if !ok {
		return &pal.Error{
			Message: "the call failed: " + err.Error(),
			Hint:    "check that the server is running and that its address is right: b3ubot doctor",
			Retry:   !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded),
			Cause:   err,
		}
	}
	explained := f.classify(model, keyEnv)
	explained.Cause = errors.Join(explained.Cause, err)
	if f.Status != 0 {
		explained.Message += fmt.Sprintf(" (HTTP %d)", f.Status)
	}
	if f.Message != "" {
		explained.Message += ": " + Shorten(f.Message)
	}
	explained.Retry = explained.Retry && f.header.Get("X-Should-Retry") != "false"
	if explained.Retry {
		explained.RetryAfter = f.wait()
	}
	return explained
}

func (f *Failure) classify(model, keyEnv string) *pal.Error {
	const later = "try again later, or pick another with --provider"
	switch {
	case f.badKey() && keyEnv == "":
		return &pal.Error{Fatal: true, Message: "the provider wants a key", Hint: "put it in a variable, and name that as the provider's api_key_env in config.yaml"}
	case f.badKey():
		return &pal.Error{Fatal: true, Message: "the provider did not accept the key", Hint: "set " + keyEnv + " to a valid key"}
	case f.noCredit():
		return &pal.Error{Fatal: true, Message: "the account is out of credit or quota", Hint: "add credit or raise the limit with the provider, or pick another with --provider"}
	case f.dailyQuota():
		return &pal.Error{Fatal: true, Message: "the day's quota is used up", Hint: "go on tomorrow with b3ubot resume, or raise the quota with the provider"}
	case f.overflow():
		return &pal.Error{Cause: f.sizes(), Message: "the request is too large for the model's context",
			Hint: "name fewer or smaller files, pick a model with a larger context, or raise the server's context size"}
	case f.Status/100 == 4 && Mentions(f.words, "use /v1/responses", "only supported in v1/responses"):
		return &pal.Error{EveryCall: true, Message: "the model needs the Responses API", Hint: "set api: responses for this provider in config.yaml"}
	case Mentions(f.words, "does not support tools", "tools param requires", "tool choice requires", "that support tool use"):
		return &pal.Error{EveryCall: true, Message: "the model can't call tools", Hint: "name the files to work on, or pick a model that supports tools with --model"}
	case Mentions(f.words, "support image input"): // OpenRouter's 404
		return &pal.Error{Message: "the model takes no images", Hint: "leave out the image, or pick another model with --model"}
	case f.noModel():
		return &pal.Error{EveryCall: true, Message: fmt.Sprintf("the provider has no model %q", model), Hint: "pick one that it has with --model"}
	case f.Status == 403:
		return &pal.Error{Message: "the provider denied access", Hint: fmt.Sprintf("check that %s may use the model %q", cmp.Or(keyEnv, "the account"), model)}
	case f.Status == 404 || f.Status == 405 || f.Status/100 == 3:
		return &pal.Error{EveryCall: true, Message: "no model API answers at this address", Hint: addressHint}
	case f.Status == 429 || f.Status == 0 && strings.Contains(f.words, "rate_limit"):
		return &pal.Error{Retry: true, Load: pal.RateLimited, Message: "the provider is limiting requests", Hint: "try again later, or ask the provider for a higher limit"}
	case f.Status == 503 || f.Status == 529 || f.Status/100 != 4 && strings.Contains(f.words, "overloaded"):
		return &pal.Error{Retry: true, Load: pal.Overloaded, Message: "the provider failed", Hint: later}
	case f.Status == 408 || f.Status == 409 || f.Status >= 500 || f.Status == 0 && !f.blamesRequest():
		return &pal.Error{Retry: f.Status != 501, Message: "the provider failed", Hint: later}
	case Mentions(f.words, "effort", "service_tier", "does not support thinking"):
		return &pal.Error{EveryCall: true, Message: "the provider rejected a setting", Hint: "change --effort, or effort or service_tier in config.yaml"}
	}
	return &pal.Error{Message: "the provider rejected the request", Hint: "check the model's name and the recipe's call; b3ubot log show has the exact request"}
}

// badKey also knows Gemini's answer, which is a 400.
func (f *Failure) badKey() bool {
	return f.Status == 401 || Mentions(f.words, "authentication_error", "invalid_api_key", "api key not valid", "pass a valid api key", "incorrect api key")
}

func (f *Failure) noCredit() bool {
	return f.Status == 402 || Mentions(f.words, "insufficient_quota", "billing_error", "credit balance", "spend_limit", "billing_hard_limit", "usage limits",
		"insufficient balance", "exceeded_current_quota", // Kimi, with a 429 or a 403
		"all available credits", "out of credits") // xAI, likewise
}

// blamesRequest knows the codes of errors that come inside a stream, with no status, and that another try would meet again.
func (f *Failure) blamesRequest() bool {
	return Mentions(f.words, "invalid_", "_policy", "content_filter", "image_", "data_residency")
}

func (f *Failure) noModel() bool {
	if f.Status == 404 && strings.Contains(f.words, "model") {
		return true
	}
	return Mentions(f.words, "model_not_found", "deploymentnotfound", "not a valid model", "invalid model", "unknown model",
		"model not exist", "model not found", "model identifier is invalid", "supported api model names", "no endpoints found for")
}

// NoAPI tells whether err is a server that has nothing at the path asked for.
func NoAPI(err error) bool {
	f, ok := errors.AsType[*Failure](err)
	return ok && (f.Status == 404 || f.Status == 405) && !f.noModel()
}

// dailyQuota knows OpenRouter's, and Gemini's, which comes with a wait of seconds that won't help.
func (f *Failure) dailyQuota() bool {
	for _, detail := range f.details {
		if strings.Contains(detail.Get("violations.#.quotaId").Raw, "PerDay") {
			return true
		}
	}
	return strings.Contains(f.words, "free-models-per-day")
}
