// Package scrub keeps secrets out of what is sent, stored and shown.
//
//	s := scrub.New(endpoint, redact)
//	req, err := s.Request(req) // before it is sent
//	message := s.Message(err.Error())
package scrub

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/lazy"
	"github.com/b3ubot/b3ubot/pal"
)

const hidden = "REDACTED"

// A shorter key is a stand-in such as "none" or "ollama", which ordinary text may hold.
const shortestKey = 8

// Scrubber is safe for goroutines if its redact function is.
type Scrubber struct {
	key     string
	secrets func() []string // guarded like the key; nil if there are none
	inURL   []string        // the credentials and query values of the endpoint's address
	redact  func(string) (string, error)
}

// New makes a scrubber. With a nil redact it knows only the endpoint's own secrets.
func New(endpoint pal.Endpoint, redact func(string) (string, error)) *Scrubber {
	if redact == nil {
		redact = func(text string) (string, error) { return text, nil }
	}
	return &Scrubber{key: endpoint.Key, secrets: endpoint.Secrets, inURL: urlSecrets(endpoint.URL), redact: redact}
}

// Text scans text. The result is clean even when the error refuses it.
func (s *Scrubber) Text(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	text, err := s.redact(text)
	return s.Key(text), err
}

// Stored scans text that stays on this machine, and so is never refused.
func (s *Scrubber) Stored(text string) string {
	text, _ = s.Text(text)
	return text
}

// Keys lists the provider's key and its other secrets.
func (s *Scrubber) Keys() []string {
	if s.secrets == nil {
		return []string{s.key}
	}
	return append([]string{s.key}, s.secrets()...)
}

// Key hides the provider's keys alone, each by its placeholder if it has one.
func (s *Scrubber) Key(text string) string {
	for _, key := range s.Keys() {
		if len(key) < shortestKey || !strings.Contains(text, key) {
			continue
		}
		mask, _ := s.redact(key)
		if strings.Contains(mask, key) {
			mask = hidden
		}
		text = strings.ReplaceAll(text, key, mask)
	}
	return text
}

// Message cleans an error or a command line, which may quote an address or
// echo a key of any length.
func (s *Scrubber) Message(text string) string {
	text = URLs(text)
	for _, secret := range s.inURL {
		text = strings.ReplaceAll(text, secret, hidden)
	}
	for _, key := range s.Keys() {
		if len(key) >= shortestKey {
			text = strings.ReplaceAll(text, url.QueryEscape(key), key)
		} else if key != "" && strings.Contains(text, key) {
			// Only where it stands as a key would, so that "ollama serve" stays readable.
			quoted := regexp.MustCompile(`((?i:key|bearer|token|provided)[\s:="']+)` + regexp.QuoteMeta(key) + `\b`)
			text = quoted.ReplaceAllString(text, "${1}"+hidden)
		}
	}
	return s.Stored(text)
}

// Messages is [Scrubber.Message] for each text.
func (s *Scrubber) Messages(texts []string) []string {
	clean := slices.Clone(texts)
	for i, text := range clean {
		clean[i] = s.Message(text)
	}
	return clean
}

var jsonScalar = lazy.Regexp(`"(?:[^"\\]|\\.)*"|[-\d][-+.\deE]*`)

// JSON scans a JSON value and keeps it valid. What isn't JSON becomes a string.
func (s *Scrubber) JSON(raw json.RawMessage) (json.RawMessage, error) {
	if len(raw) == 0 {
		return nil, nil
	}
	if !json.Valid(raw) {
		text, err := s.Text(string(raw))
		return quote(text), err
	}
	// The whole shows a secret beside its name; its strings show one that escapes hide.
	whole, refusal := s.Text(string(raw))
	clean := json.RawMessage(whole)
	if !json.Valid(clean) {
		clean = raw
	} else if !strings.Contains(whole, `\`) {
		return clean, refusal
	}
	clean = jsonScalar().ReplaceAllFunc(clean, func(literal []byte) []byte {
		text := string(literal)
		_ = json.Unmarshal(literal, &text) // a string loses its quotes; a number stays as it is
		scanned, err := s.Text(text)
		refusal = cmp.Or(refusal, err)
		if scanned == text {
			return literal
		}
		return quote(scanned)
	})
	return clean, refusal
}

// Values scans named values that stay on this machine. The result is never nil.
func (s *Scrubber) Values(values map[string]json.RawMessage) map[string]json.RawMessage {
	clean := make(map[string]json.RawMessage, len(values))
	for name, value := range values {
		clean[name], _ = s.JSON(value)
	}
	return clean
}

func quote(text string) []byte {
	literal, _ := json.Marshal(text) // a string always encodes
	return literal
}
