//go:build unix

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/b3ubot/b3ubot/internal/dev/testserver"
)

var renewed = reply{Text: writeBlock("a.txt", "new\n")}

func TestTheCloudsWorkByConfig(t *testing.T) {
	const project = "/v1/projects/p/locations/global"
	for name, c := range map[string]struct{ settings, path, header, value string }{
		"azure":         {"type: openai, base_url: 'URL/openai/v1/'", "/openai/v1/responses", "Authorization", "Bearer the-cloud-key"},
		"azure, older":  {"type: openai, base_url: 'URL/openai/deployments/d?api-version=1', key_header: Api-Key", "/openai/deployments/d/chat/completions", "Api-Key", "the-cloud-key"},
		"bedrock":       {"type: anthropic, base_url: 'URL/anthropic'", "/anthropic/v1/messages", "Authorization", "Bearer the-cloud-key"},
		"vertex":        {"type: anthropic, base_url: 'URL" + project + "'", project + "/publishers/anthropic/models/test-model:streamRawPredict", "Authorization", "Bearer the-cloud-key"},
		"ollama's type": {"type: ollama, base_url: 'URL/v1', headers: {X-Team: blue}", "/api/chat", "X-Team", "blue"},
	} {
		parallel(t, name, func(t *testing.T) {
			u := newUser(t, files{"a.txt": "old\n"})
			u.env = append(u.env, "CLOUD_KEY=the-cloud-key")
			server := u.entry(testserver.Start(renewed), "api_key_env: CLOUD_KEY, "+c.settings)
			u.run(0, "ask", "a.txt", "Renew it", "--yes")
			request := server.Requests()[0]
			assert.Equal(t, c.path, request.Path)
			assert.Equal(t, c.value, request.Header.Get(c.header))
			assert.Equal(t, c.header == "Api-Key", request.Header.Get("Authorization") == "")
			assert.Equal(t, name == "vertex", gjson.GetBytes(request.Body, "anthropic_version").Str != "")
			assert.Equal(t, name != "vertex", gjson.GetBytes(request.Body, "model").Exists())
			assert.Equal(t, receivedBodies(server), u.recordedBodies())
		})
	}
}

func TestATokenIsRenewedAndNoSecretIsKept(t *testing.T) {
	eachProvider(t, "", func(t *testing.T, kind string) {
		u := newUser(t, files{"a.txt": "old, with quiet-header-value\n"})
		u.env = append(u.env, "GATE=Bearer quiet-header-value")
		server := u.entry(testserver.StartFunc(func(r testserver.Request) reply {
			if key := r.Header.Get("Authorization"); key != "Bearer short-lived-2" {
				return reply{Status: 401, Message: "expired: " + key}
			}
			return reply{Status: 400, Message: fmt.Sprint("no luck with ", r.Header)}
		}), "type: "+kind+", base_url: 'URL/v1', headers_env: {X-Gate: GATE}, headers: {X-Gate-Key: written-in-config},"+
			`api_key_command: [sh, -c, 'echo >> count; echo short-lived-$(($(wc -l < count)))']`)

		out := u.run(1, "ask", "a.txt", "Renew it")

		assert.Contains(t, out.stderr, "no luck with")
		require.Len(t, server.Requests(), 2)
		assert.Equal(t, "Bearer quiet-header-value", server.Requests()[1].Header.Get("X-Gate"))
		assert.Equal(t, receivedBodies(server), u.recordedBodies())
		assert.NotContains(t, u.tree(), "count", "the command runs outside the workspace")
		u.configure("")
		for _, secret := range []string{"short-lived-1", "short-lived-2", "quiet-header-value", "written-in-config"} {
			assert.NotContains(t, out.stderr+received(server), secret)
			u.assertNotUnderHome(secret)
		}
	})
}

func TestBadSettingsAreNamedBeforeAnythingIsSent(t *testing.T) {
	for settings, want := range map[string]string{
		"api_key_command: gcloud auth token":                   "list of words",
		"api_key_command: [sh, -c, 'echo log in >&2; exit 3']": "exit status 3: log in",
		"api_key_command: [no-such-program]":                   "not found",
		"api_key_command: [echo]":                              "one line",
		"api_key_command: [echo, a], api_key_env: KEY":         "keep one",
		"headers_env: {X-Gate: UNSET}":                         "UNSET is not set",
		"headers_env: {X-Gate: 'Bearer abc'}":                  "names of environment variables",
		"headers: {'X Gate': a}":                               "name of a header",
		"effort: hihg":                                         `"high"`,
		"max_tokens: -1":                                       "negative",
		"price: {input: 1, output: 1, cache_read: -1}":         "negative",
		"api: responses":                                       "no use for api",
	} {
		parallel(t, want, func(t *testing.T) {
			u := newUser(t, files{"a.txt": "old\n"})
			server := u.entry(testserver.Start(renewed), "type: anthropic, base_url: 'URL', "+settings)
			assert.Contains(t, u.run(2, "ask", "a.txt", "Renew it").stderr, want)
			assert.Empty(t, server.Requests())
		})
	}
}

func TestTheFlagSetsTheCapAndARecipeOnlyLowersTheEntrys(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"caps.yaml": "steps:\n  - call: a\n  - call: {prompt: b, max_tokens: 50}\n  - call: {prompt: c, max_tokens: 5000}\n"})
	cut := reply{Text: "o", Stop: "length"}
	server := u.entry(testserver.Start(reply{Text: "ok"}, reply{Text: "ok"}, cut, reply{Text: "ok"}),
		"type: openai, base_url: 'URL/v1', max_tokens: 900, effort: high, service_tier: flex")
	assert.Contains(t, u.run(1, "run", "caps.yaml").stderr, "--max-tokens")
	u.run(0, "resume", "--max-tokens", "8000", "--effort", "low")

	var sent []string
	for _, body := range receivedBodies(server) {
		sent = append(sent, gjson.Get(body, "[max_tokens,reasoning_effort,service_tier]").Raw)
	}
	assert.Equal(t, []string{`[900,"high","flex"]`, `[50,"high","flex"]`, `[900,"high","flex"]`, `[8000,"low","flex"]`}, sent)
}

func TestARecipesInputKeepsTheNameOfAFlag(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"own.yaml": "inputs: {effort: , max_tokens: {type: int}}\nsteps:\n  - print: ${{ inputs.effort }} ${{ inputs.max_tokens }}\n"})
	assert.Equal(t, "huge 7\n", u.run(0, "run", "own.yaml", "--effort", "huge", "--max-tokens", "7").stdout)
}

func TestACachedCallCostsItsListPriceWithNoConfig(t *testing.T) {
	for name, config := range map[string]string{"no config": "", "a price with none for the cache": "providers: {anthropic: {price: {input: 2, output: 10}}}"} {
		parallel(t, name, func(t *testing.T) {
			u := newUser(t, files{"a.txt": "old\n"})
			u.configure(config)
			u.use("anthropic", testserver.Start(reply{Text: renewed.Text, InputTokens: 100_000, Cache: &testserver.Cache{Read: 99_000}}))
			usage := u.report(0, "ask", "a.txt", "Renew it", "--yes", "--model", "claude-sonnet-5-5", "--max-cost", "1").Usage
			assert.InDelta(t, 0.0119+float64(usage.OutputTokens)*10/1e6, *usage.CostUSD, 1e-9)
			assert.Equal(t, 99_000, usage.CacheReadTokens)
		})
	}
}

func TestDoctorLive(t *testing.T) {
	word := regexp.MustCompile(`The word is \w+`)
	model := func(r testserver.Request) reply {
		switch {
		case strings.Contains(string(r.Body), "LIMIT"):
			return reply{Text: writeBlock("settings.py", "LIMIT = 2\n")}
		case word.Match(r.Body):
			return reply{Text: string(word.Find(r.Body))}
		}
		return toolCall("read_file", `{"path":"note.txt"}`)
	}
	eachProvider(t, "", func(t *testing.T, provider string) {
		u := newUser(t, files{"note.txt": "PRIVATE\n", "AGENTS.md": "PRIVATE\n"})
		server := u.use(provider, testserver.StartFunc(model))
		out := u.run(0, "doctor", "--provider", provider, "--model", "gpt-5.5", "--live")
		assert.Regexp(t, `ok +tools .*2 calls.*\nok +edit .*\nok +cost .*tokens in.*\$0\.0`, out.stdout)
		assert.NotContains(t, received(server), "PRIVATE")
		assert.ElementsMatch(t, receivedBodies(server), u.recordedBodies())
		u.run(2, "resume")

		u.says(provider, "I would rather not.")
		assert.Regexp(t, `(?s)problem +tools .*problem +edit `, u.run(1, "doctor", "--live").stdout)

		server = u.use(provider, testserver.Start(reply{Status: 401}))
		assert.Contains(t, u.run(1, "doctor", "--live").stdout, "did not accept the key")
		u.write(".b3ubot/policy.yaml", "providers: [ollama]\n")
		u.run(1, "doctor", "--live")
		assert.Len(t, server.Requests(), 1)
	})
}
