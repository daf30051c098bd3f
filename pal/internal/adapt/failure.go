package adapt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/b3ubot/b3ubot/pal"
	"github.com/tidwall/gjson"
)

// Failure is an error that a server reported.
type Failure struct {
	Status  int // zero for an error inside a successful response that names none
	Message string
	header  http.Header
	words   string // the message, type, code and parameter, in lower case
	cause   error
}

func (f *Failure) Error() string { return f.Message }

func (f *Failure) Unwrap() error { return f.cause }

// NewFailure reads an error's body, in any of the shapes that servers use.
func NewFailure(status int, body []byte, cause error) *Failure {
	f := &Failure{Status: status, Message: string(body), cause: cause}
	var labels []string
	if gjson.ValidBytes(body) {
		root := gjson.ParseBytes(body)
		if root.IsArray() {
			root = root.Get("0")
		}
		f.Message = cmp.Or(root.Get("error.message").Str, root.Get("error").Str, root.Get("message").Str, root.Get("detail").String(), f.Message)
		for _, path := range []string{"error.type", "error.code", "error.param", "error.details.error_code"} {
			labels = append(labels, root.Get(path).String())
		}
		if code := int(root.Get("error.code").Int()); status == 0 && code >= 400 && code < 600 {
			f.Status = code
		}
	}
	f.Message = strings.Join(strings.Fields(f.Message), " ")
	f.words = strings.ToLower(f.Message + " " + strings.Join(labels, " "))
	return f
}

// Stream gives nothing if resp, which came with err, is a stream of events. If not, it
// closes the body. A server that doesn't stream answers with one JSON value, which is
// given as whole if it has a list under key. All else is an error: a [*Failure] if the
// server reported one.
func Stream(resp *http.Response, err error, key string) (whole []byte, _ error) {
	if resp == nil || (err != nil && resp.StatusCode < 300) {
		return nil, err
	}
	kind := strings.ToLower(resp.Header.Get("Content-Type"))
	if resp.StatusCode < 300 && !Mentions(kind, "application/json", "text/html") {
		return nil, nil
	}
	defer resp.Body.Close()
	if resp.StatusCode < 300 {
		return readWhole(resp, kind, key)
	}
	var body []byte
	if !strings.Contains(kind, "text/html") {
		body, _ = io.ReadAll(io.LimitReader(resp.Body, 1<<20)) // the status says enough without it
	}
	f := NewFailure(resp.StatusCode, body, err)
	f.header = resp.Header
	return nil, f
}

func readWhole(resp *http.Response, kind, key string) ([]byte, error) {
	body, err := io.ReadAll(resp.Body) // the wire limits its size
	switch {
	case err != nil:
		return nil, err
	case gjson.GetBytes(body, "error").String() != "":
		f := NewFailure(0, body, nil)
		f.header = resp.Header
		return nil, f
	case !gjson.GetBytes(body, key).IsArray():
		return nil, &pal.Error{Message: "the server answered with " + kind + ", not with a stream of events", Hint: addressHint}
	case !gjson.ValidBytes(body):
		return nil, EndedEarly()
	}
	return body, nil
}

// Rejects tells whether err is a server turning down a request for a reason that holds one of the words.
func Rejects(err error, words ...string) bool {
	f, ok := errors.AsType[*Failure](err)
	return ok && (f.Status == 400 || f.Status == 422 || f.Status == 500 || f.Status == 501) && !f.overflow() && Mentions(f.words, words...)
}

// Mentions tells whether text holds one of the words.
func Mentions(text string, words ...string) bool {
	for _, word := range words {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// EndedEarly is the error for a stream that closed before its stop reason.
func EndedEarly() error {
	return &pal.Error{Message: "the reply broke off before its end", Hint: "try again; if it keeps happening, look at the server's log and any proxy's time limit", Retry: true}
}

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
	what, hint, retry := f.classify(model, keyEnv)
	if f.Status != 0 {
		what += fmt.Sprintf(" (HTTP %d)", f.Status)
	}
	if f.Message != "" {
		what += ": " + Shorten(f.Message)
	}
	explained := &pal.Error{Message: what, Hint: hint, Retry: retry && f.header.Get("X-Should-Retry") != "false", Fatal: f.badKey() || f.noCredit(), Cause: err}
	if explained.Retry {
		explained.RetryAfter = retryAfter(f.header)
	}
	return explained
}

const addressHint = "check the provider's base URL (an OpenAI-compatible one usually ends in /v1): b3ubot doctor"

func (f *Failure) classify(model, keyEnv string) (what, hint string, retry bool) {
	switch {
	case f.badKey():
		if keyEnv == "" {
			return "the provider wants a key", "put it in a variable, and name that as the provider's api_key_env in config.yaml", false
		}
		return "the provider did not accept the key", "set " + keyEnv + " to a valid key", false
	case f.noCredit():
		return "the account is out of credit or quota", "add credit or raise the limit with the provider, or pick another with --provider", false
	case f.overflow():
		return "the request is too large for the model's context", "name fewer or smaller files, pick a model with a larger context, or raise the server's context size", false
	case f.Status == 403:
		return "the provider denied access", fmt.Sprintf("check that %s may use the model %q", cmp.Or(keyEnv, "the account"), model), false
	case Mentions(f.words, "model_not_found") || (f.Status == 404 && strings.Contains(f.words, "model")):
		return fmt.Sprintf("the provider has no model %q", model), "pick one that it has with --model", false
	case f.Status == 404 || f.Status == 405 || f.Status/100 == 3:
		return "no model API answers at this address", addressHint, false
	case f.Status == 429:
		return "the provider is limiting requests", "try again later, or with a lower --parallel", true
	case Mentions(f.words, "does not support tools", "tools param requires", "tool choice requires"):
		return "the model can't call tools", "name the files to work on, or pick a model that supports tools with --model", false
	case f.Status == 408 || f.Status == 409 || f.Status >= 500 || (f.Status == 0 && !strings.Contains(f.words, "invalid_request")):
		return "the provider failed", "try again later, or pick another with --provider", f.Status != 501
	}
	return "the provider rejected the request", "check the model's name and the recipe's call; b3ubot log show has the exact request", false
}

func (f *Failure) badKey() bool {
	return f.Status == 401 || Mentions(f.words, "authentication_error", "invalid_api_key")
}

func (f *Failure) noCredit() bool {
	return f.Status == 402 || Mentions(f.words, "insufficient_quota", "billing_error", "credit balance", "spend_limit", "billing_hard_limit", "usage limits")
}

func (f *Failure) overflow() bool {
	return f.Status == 413 || Mentions(f.words, "context_length", "context length", "context size", "context_size", "context window",
		"context limit", "prompt is too long", "input is too long", "request too large", "maximum model length")
}

// Shorten cuts a long message between words, so that a secret in it is whole or absent.
func Shorten(message string) string {
	const most = 600
	if len(message) <= most {
		return message
	}
	return message[:strings.LastIndexAny(message[:most], " \n")+1] + "..."
}

func retryAfter(header http.Header) time.Duration {
	if wait, ok := duration(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait
	}
	if wait, ok := duration(header.Get("Retry-After"), time.Second); ok {
		return wait
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(0, time.Until(date))
	}
	return 0
}

func duration(number string, unit time.Duration) (time.Duration, bool) {
	const longest = 365 * 24 * time.Hour // far from overflow
	n, err := strconv.ParseFloat(number, 64)
	if err != nil || n < 0 || math.IsNaN(n) {
		return 0, false
	}
	return time.Duration(min(n*float64(unit), float64(longest))), true
}

// Garbled is the error for an event that isn't JSON. Skipping it could drop part of a file.
func Garbled() error {
	return &pal.Error{Message: "the server sent an event that is not valid JSON", Hint: addressHint, Retry: true}
}
