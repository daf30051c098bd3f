package adapt

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// Failure is an error that a server reported.
type Failure struct {
	Status  int // zero for an error inside a successful response that names none
	Message string
	header  http.Header
	words   string         // the message, type, code and parameter, in lower case
	details []gjson.Result // as Google's APIs give them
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
		f.Message += upstream(root)
		f.details = root.Get("error.details").Array()
		for _, path := range []string{"error.type", "error.code", "error.param", "error.details.error_code", "code"} {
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

// upstream gives the cause that a gateway such as OpenRouter passes on from the service behind it.
func upstream(root gjson.Result) string {
	raw := root.Get("error.metadata.raw").String()
	if raw == "" {
		return ""
	}
	return ": " + NewFailure(0, []byte(raw), nil).Message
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

// Shorten cuts a long message between words, so that a secret in it is whole or absent.
func Shorten(message string) string {
	const most = 600
	if len(message) <= most {
		return message
	}
	return message[:strings.LastIndexAny(message[:most], " \n")+1] + "..."
}
