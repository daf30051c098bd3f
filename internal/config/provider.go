package config

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/known"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

// Provider is one entry of `providers`.
type Provider struct {
	Type    string `json:"type" doc:"The API that it speaks. A ready provider's entry needs none." choices:"openai,anthropic,ollama,claude-code"`
	API     string `json:"api" doc:"Which of OpenAI's APIs. Left out, responses at OpenAI and Azure, and chat elsewhere." choices:"responses,chat"`
	BaseURL string `json:"base_url" doc:"The address of the API."`

	APIKeyEnv     string            `json:"api_key_env" doc:"The name of the environment variable that holds the key, never the key."`
	APIKeyCommand []string          `json:"api_key_command" doc:"A command, as a list of words, that prints the key. It runs again when the key is refused."`
	KeyHeader     string            `json:"key_header" doc:"The header that carries the key, in place of Authorization."`
	Headers       map[string]string `json:"headers" doc:"Further headers for each request."`
	HeadersEnv    map[string]string `json:"headers_env" doc:"Further headers, each with the name of the variable that holds its secret value."`

	Model         string            `json:"model" doc:"The model to use when none is named."`
	Models        map[string]string `json:"models" doc:"Aliases that a recipe's model may ask for."`
	Effort        string            `json:"effort" doc:"How hard the model should reason." choices:"none,minimal,low,medium,high,xhigh,max"`
	MaxTokens     int               `json:"max_tokens" doc:"The most tokens in a reply, reasoning included. A recipe may ask for fewer."`
	ContextWindow int               `json:"context_window" doc:"The tokens that the model's context holds."`
	ServiceTier   string            `json:"service_tier" doc:"The service's tier, such as flex."`
	Price         *Price            `json:"price" doc:"USD for a million tokens, in place of the list price."`
	IdleTimeout   time.Duration     `json:"idle_timeout" doc:"How long the provider may stay silent; 10m if left out."`
}

// Price is in USD for a million tokens.
type Price struct {
	Input      float64  `json:"input" doc:"For tokens sent." required:"true"`
	Output     float64  `json:"output" doc:"For tokens received." required:"true"`
	CacheRead  *float64 `json:"cache_read" doc:"For tokens that the prompt cache supplies."`
	CacheWrite *float64 `json:"cache_write" doc:"For tokens that are written to the prompt cache."`
}

// CheckYAML checks an entry's address, its key's source, its headers and its counts.
func (p *Provider) CheckYAML(n *yamlx.Node) fault.List {
	mistakes := slices.Concat(p.checkKey(n), p.checkHeaders(n))
	if p.BaseURL != "" && !IsHTTP(p.BaseURL) {
		mistakes = append(mistakes, fault.At(n.Get("base_url").Pos, "base_url is not an http or https address").
			WithHint("write it in full, as in http://localhost:8080/v1; variables are not expanded"))
	}
	if p.MaxTokens < 0 {
		mistakes = append(mistakes, fault.At(n.Get("max_tokens").Pos, "max_tokens can't be negative").WithHint("give a count of tokens, such as 16000"))
	}
	if p.ContextWindow < 0 {
		mistakes = append(mistakes, fault.At(n.Get("context_window").Pos, "context_window can't be negative").WithHint("give a count of tokens, such as 32768"))
	}
	return mistakes
}

// IsHTTP reports whether an address is a whole http or https URL.
func IsHTTP(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

func (p *Provider) checkKey(n *yamlx.Node) (mistakes fault.List) {
	if p.APIKeyEnv != "" && (!isVariable(p.APIKeyEnv) || looksLikeKey(p.APIKeyEnv)) {
		mistakes = append(mistakes, fault.At(n.Get("api_key_env").Pos, "api_key_env must be the name of an environment variable, not the key itself").
			WithHint("export the key as, say, WORK_LLM_KEY, and write api_key_env: WORK_LLM_KEY, with no $"))
	}
	switch command := n.Get("api_key_command"); {
	case len(p.APIKeyCommand) == 0:
	case p.APIKeyEnv != "":
		mistakes = append(mistakes, fault.At(command.Pos, "api_key_command and api_key_env can't both give the key").WithHint("keep one of them"))
	case p.APIKeyCommand[0] == "" || command.Kind != yamlx.List && strings.Contains(p.APIKeyCommand[0], " "):
		mistakes = append(mistakes, fault.At(command.Pos, "api_key_command must be a list of words, since no shell runs it").
			WithHint("write it as in [gcloud, auth, print-access-token]"))
	}
	return mistakes
}

// checkHeaders quotes no line, since a header's value may be a secret.
func (p *Provider) checkHeaders(n *yamlx.Node) (mistakes fault.List) {
	add := func(node *yamlx.Node, message, hint string) {
		pos := node.Pos
		pos.Source = ""
		mistakes = append(mistakes, fault.At(pos, "%s", message).WithHint("%s", hint))
	}
	const notAName, nameHint = "this can't be the name of a header", "use letters, digits and hyphens, as in X-Api-Key"
	if p.KeyHeader != "" && !isHeaderName(p.KeyHeader) {
		add(n.Get("key_header"), notAName, nameHint)
	}
	for _, pair := range slices.Concat(pairsOf(n, "headers"), pairsOf(n, "headers_env")) {
		if !isHeaderName(pair.Key.Text) {
			add(pair.Key, notAName, nameHint)
		}
	}
	for _, pair := range pairsOf(n, "headers") {
		if strings.ContainsFunc(p.Headers[pair.Key.Text], func(r rune) bool { return r < ' ' }) {
			add(pair.Value, "a header's value must be one line", "write it on the line of its name")
		}
	}
	for _, pair := range pairsOf(n, "headers_env") {
		if variable := p.HeadersEnv[pair.Key.Text]; !isVariable(variable) || looksLikeKey(variable) {
			add(pair.Value, "headers_env takes the names of environment variables", "export the value as, say, GATEWAY_TOKEN, and write that name here, with no $")
		}
	}
	return mistakes
}

func pairsOf(n *yamlx.Node, key string) []yamlx.Pair {
	if found := n.Get(key); found != nil {
		return found.Pairs
	}
	return nil
}

func isHeaderName(name string) bool {
	return name != "" && strings.Trim(name, upper+lower+digits+"-_.") == ""
}

// checkKeysOfType refuses the settings that an entry's type would ignore.
func checkKeysOfType(name string, p Provider, n *yamlx.Node) (mistakes fault.List) {
	kind := cmp.Or(p.Type, name) // the other built-in names are of type openai, which takes every key
	unused := map[string][]string{
		known.Anthropic:  {"api"},
		known.Ollama:     {"service_tier"},
		known.ClaudeCode: {"api", "service_tier", "key_header", "headers", "headers_env"},
	}
	for _, key := range unused[kind] {
		if value := n.Get(key); value != nil {
			pos := value.Pos
			pos.Source = ""
			mistakes = append(mistakes, fault.At(pos, "a provider of type %s has no use for %s", kind, key).WithHint("remove it"))
		}
	}
	return mistakes
}

// CheckYAML refuses a negative price, which would turn a budget off.
func (p *Price) CheckYAML(n *yamlx.Node) fault.List {
	negative := func(price *float64) bool { return price != nil && *price < 0 }
	if slices.ContainsFunc([]*float64{&p.Input, &p.Output, p.CacheRead, p.CacheWrite}, negative) {
		return fault.List{fault.At(n.Pos, "a price can't be negative").WithHint("give USD for a million tokens, or 0 for a free model")}
	}
	return nil
}
