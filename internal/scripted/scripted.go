// Package scripted holds the wording and the matching of prompts that the
// mock's three forms share: a user's script, the demo and a replayed record.
//
//	replies := byPrompt[scripted.Key(prompt)]
package scripted

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/b3ubot/b3ubot/internal/text"
)

// RealProvider is the hint for someone who wanted a model.
const RealProvider = "pick a real model with --provider anthropic, openai, ollama or claude-code (b3ubot doctor shows which are ready)"

// NoReply begins the error for a request that a script lacks.
const NoReply = "the mock provider is scripted, not a model, and has no reply for "

// Describe names a request by the start of its prompt, and its first file if it has one.
func Describe(prompt, file string) string {
	prompt = text.Clip(prompt, 80)
	if file == "" {
		return fmt.Sprintf("%q", prompt)
	}
	return fmt.Sprintf("%q on %s", prompt, file)
}

// Key leaves out the final newline that YAML's block style and standard input
// add, and spells accents in one way.
func Key(prompt string) string { return norm.NFC.String(strings.TrimRight(prompt, "\r\n")) }
