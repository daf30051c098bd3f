package providers

import (
	"cmp"
	"net/url"
	"path/filepath"

	sdkanthropic "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/openai/openai-go/v3/shared"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/config"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/known"
	"github.com/b3ubot/b3ubot/pal"
)

// entry is a provider's config with the defaults and the environment filled in.
type entry struct {
	config.Provider
	name   string
	key    string
	token  *token // nil without api_key_command
	stock  bool   // a built-in that the config hasn't pointed elsewhere: it alone uses the usual variables
	getenv func(string) string

	atListPrices bool

	program, version string // Claude Code's
}

// builtIn is what a provider that needs no config consists of.
type builtIn struct{ kind, urlEnv, keyEnv, url, model string }

var builtIns = map[string]builtIn{
	known.Anthropic:  {known.Anthropic, "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", known.AnthropicURL, sdkanthropic.ModelClaudeSonnet5_5},
	known.OpenAI:     {known.OpenAI, "OPENAI_BASE_URL", "OPENAI_API_KEY", known.OpenAIURL, shared.ChatModelGPT5_5},
	known.Gemini:     {known.OpenAI, "GEMINI_BASE_URL", "GEMINI_API_KEY", "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-4-argon"},
	known.OpenRouter: {known.OpenAI, "OPENROUTER_BASE_URL", "OPENROUTER_API_KEY", "https://openrouter.ai/api/v1", "anthropic/claude-sonnet-5.5"},
	known.DeepSeek:   {known.OpenAI, "DEEPSEEK_BASE_URL", "DEEPSEEK_API_KEY", "https://api.deepseek.com/v1", "deepseek-v4-pro"},
	known.Ollama:     {kind: known.Ollama, urlEnv: "OLLAMA_HOST"},
	known.ClaudeCode: {kind: known.ClaudeCode, urlEnv: "ANTHROPIC_BASE_URL", keyEnv: "ANTHROPIC_API_KEY"},
}

// builtInFor gives the built-in that an entry adjusts, if it does. One with a
// type of its own is the user's, even under a name such as gemini.
func builtInFor(name string, own config.Provider) (builtIn, bool) {
	usual, ok := builtIns[name]
	ollamaV1 := name == known.Ollama && own.Type == known.OpenAI
	return usual, ok && (own.Type == "" || own.Type == name || ollamaV1)
}

func resolve(cfg *config.Config, name string, getenv func(string) string) (*entry, error) {
	e := &entry{Provider: cfg.Providers[name], name: name, getenv: getenv}
	usual, isBuiltIn := builtInFor(name, e.Provider)
	e.Type = cmp.Or(e.Type, usual.kind)
	service := builtIns[e.Type]
	if service.kind == "" || service.kind != e.Type {
		return nil, fault.New(fault.Usage, "provider %q has no known type", name).WithHint("set its type to openai, anthropic, ollama or claude-code in config.yaml")
	}
	source := "its base_url in config.yaml"
	if e.BaseURL == "" {
		e.stock = isBuiltIn
		if e.stock {
			service = usual
			source = usual.urlEnv
			e.BaseURL = e.variable(usual.urlEnv)
			e.APIKeyEnv = cmp.Or(e.APIKeyEnv, usual.keyEnv)
		}
		e.BaseURL = cmp.Or(e.BaseURL, service.url)
		e.Model = cmp.Or(e.Model, service.model)
		e.atListPrices = service.url != ""
	}
	e.findKey(cfg)
	switch {
	case e.Type == known.ClaudeCode:
		e.program = findProgram(getenv)
	case e.isOllama():
		e.locateOllama()
	}
	if e.BaseURL != "" && !config.IsHTTP(e.BaseURL) {
		return nil, fault.New(fault.Usage, "the address of provider %q is not an http or https URL", name).
			WithHint("set %s to one such as http://127.0.0.1:8080/v1", source)
	}
	return e, nil
}

func (e *entry) findKey(cfg *config.Config) {
	switch {
	case len(e.APIKeyCommand) > 0:
		e.APIKeyEnv = ""
		e.token = &token{argv: e.APIKeyCommand, dir: filepath.Dir(cfg.Path)}
	case e.APIKeyEnv != "":
		e.key = e.variable(e.APIKeyEnv)
	}
}

// keySource is what to name when the key is rejected.
func (e *entry) keySource() string {
	if e.token != nil {
		return "the output of api_key_command"
	}
	return e.APIKeyEnv
}

func (e *entry) isOllama() bool {
	return e.Type == known.Ollama || e.name == known.Ollama && e.Type == known.OpenAI
}

// missing names the first thing that a call would lack.
func (e *entry) missing() error {
	if e.Type == known.ClaudeCode && e.program == "" {
		return fault.New(fault.Usage, "claude is not on PATH").WithHint("install Claude Code and log in, or pick another provider with --provider")
	}
	if err := cmp.Or(e.missingKey(), e.missingHeader()); err != nil {
		return err
	}
	if e.Model == "" && e.Type != known.ClaudeCode && !e.isOllama() {
		return fault.New(fault.Usage, "provider %q has no model", e.name).WithHint("pass --model NAME, or set its model in config.yaml")
	}
	return nil
}

func (e *entry) missingKey() error {
	isClaude := e.Type == known.ClaudeCode
	switch {
	case e.token != nil:
		return nil // known only once the command runs
	case !isPlainLine(e.key):
		return fault.New(fault.Usage, "%s holds a character that no key has", e.APIKeyEnv).WithHint("set it again, as one line of plain text")
	case e.key != "":
		return nil
	case isClaude && !e.stock && e.BaseURL != "":
		return fault.New(fault.Usage, "provider %q has no key, so claude would send its own login to %s", e.name, shown(e.BaseURL)).
			WithHint("set %s", cmp.Or(e.APIKeyEnv, "a variable to any key for it, and name that as api_key_env in config.yaml"))
	case isClaude && (e.APIKeyEnv == "" || e.APIKeyEnv == builtIns[known.ClaudeCode].keyEnv):
		return nil // it has a login of its own
	case e.APIKeyEnv != "" && !egress.Local(pal.Endpoint{URL: e.BaseURL}):
		return fault.New(fault.Usage, "%s is not set", e.APIKeyEnv).WithHint("set %s to your key for %s, or pick another provider with --provider", e.APIKeyEnv, e.name)
	case e.BaseURL != "" && e.BaseURL == builtIns[e.Type].url && len(e.HeadersEnv) == 0:
		return fault.New(fault.Usage, "provider %q has no key", e.name).WithHint("name the variable that holds it as api_key_env in config.yaml")
	}
	return nil
}

// shown leaves out the parts of an address that may hold credentials.
func shown(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}
