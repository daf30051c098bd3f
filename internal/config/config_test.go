package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/config"
	"github.com/b3ubot/b3ubot/internal/fault"
)

func load(t *testing.T, name, content string) (*config.Config, error) {
	t.Helper()
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(content), 0o600))
	return config.Load(home)
}

func TestStoredSample(t *testing.T) {
	got, err := config.Load("../../testdata/formats/config/v1")
	require.NoError(t, err)
	assert.Equal(t, "work", got.Provider)
	assert.Equal(t, config.Provider{
		Type: "openai", BaseURL: "https://llm.example.com/v1", APIKeyEnv: "WORK_LLM_KEY", Model: "big-coder",
		Models: map[string]string{"fast": "small-coder"}, Price: &config.Price{Input: 3, Output: 15}, IdleTimeout: 90 * time.Second,
	}, got.Providers["work"])
	assert.Equal(t, config.Commands{Read: []string{"~/go/pkg/mod"}, Env: []string{"GOFLAGS"}}, got.Commands)
	assert.Equal(t, []string{"EXAMPLE", "*.csv"}, []string{got.NotSecret[0].Text, got.Policy.Deny[0].Text})
}

func TestNoFileIsAnEmptyConfig(t *testing.T) {
	got, err := config.Load(filepath.Join(t.TempDir(), "none"))
	require.NoError(t, err)
	assert.Equal(t, &config.Config{}, got)
	_, err = load(t, "config.yml", "policy: {deny: [a]}")
	assert.ErrorContains(t, err, "only config.yaml is read")
	_, err = load(t, "policy.yaml", "deny: [a]")
	assert.ErrorContains(t, err, "not read from here")
}

func TestMistakes(t *testing.T) {
	for content, message := range map[string]string{
		"providers: {w: {type: opnai}}":                        `1:23: type can't be "opnai"`,
		"providers: {w: {model: m}}":                           `1:13: the provider "w" has no type`,
		"providers: {mock: {model: m}}":                        "no settings",
		"providers: {openai: {base_url: \"localhost:80/v1\"}}": "1:32: base_url is not",
		"providers: {openai: {api_key_env: $KEY}}":             "name of an environment variable",
		"providers: {openai: {price: {input: -1, output: 1}}}": "negative",
		"providers: {openai: {price: {input: 1}}}":             `"output" is missing`,
		"providers: {openai: {idle_timeout: -5s}}":             "length of time",
		"provider: olama":                                      `1:11: unknown provider "olama"`,
		"not_secret: ['(']":                                    "1:14: a pattern in not_secret",
		"not_secret: ['.*']":                                   "empty text",
		"commands: {read: [go/pkg]}":                           "1:19: commands.read needs an absolute path",
		"commands: {env: A=b}":                                 "1:17: commands.env takes",
		"policy: {max_cost: -1}":                               "1:20: max_cost can't be negative",
		"version: 2\nnovel: 1":                                 "version 2",
	} {
		_, err := load(t, "config.yaml", content)
		require.ErrorContains(t, err, message, content)
		assert.Len(t, fault.All(err), 1, content)
		assert.NotEmpty(t, fault.From(err).Hint, content)
	}
}

func TestAPastedKeyIsNeverEchoed(t *testing.T) {
	body := strings.Repeat("aB3x", 8)
	for _, key := range []string{"sk-" + body, "gsk_" + body, body} {
		for _, form := range []string{
			"api_key_env: %s", "api_key: %s", "token: Bearer: %s", "base_url: htp://me:%s@host", "api_key_env: !%s", "api_key_env: *%s", "%s", "idle_timeout: %s",
		} {
			_, err := load(t, "config.yaml", "providers:\n  openai:\n    "+fmt.Sprintf(form, key)+"\n")
			require.Error(t, err, form)
			for _, mistake := range fault.All(err) {
				assert.NotContains(t, fmt.Sprintf("%#v", *mistake), body[:12], form)
			}
		}
	}
}

func TestHome(t *testing.T) {
	user := t.TempDir()
	for value, want := range map[string]string{"": filepath.Join(user, ".b3ubot"), "~/own": filepath.Join(user, "own"), user: user} {
		got, err := config.Home(func(name string) string { return map[string]string{"HOME": user, "B3UBOT_HOME": value}[name] })
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := config.Home(func(string) string { return "" })
	assert.Contains(t, fault.From(err).Hint, "B3UBOT_HOME")
}
