//go:build unix

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/dev/testserver"
)

// priced makes a server the provider "work", at a dollar for each 1,000 tokens in and nothing for those out.
func (u *user) priced(kind string, server *testserver.Server) *testserver.Server {
	url := "URL" + map[string]string{"openai": "/v1"}[kind]
	return u.entry(server, fmt.Sprintf("type: %s, base_url: '%s', price: {input: 1000, output: 0}", kind, url))
}

func TestTokensAndCostAreReported(t *testing.T) {
	t.Parallel()
	eachProvider(t, "", func(t *testing.T, provider string) {
		u, text := newUser(t, files{"a.txt": "old\n"}), writeBlock("a.txt", "new\n")
		server := u.priced(provider, testserver.Start(reply{Text: text, InputTokens: 1500}))
		out := u.run(0, "ask", "a.txt", "Change it", "--dry-run")
		assert.Contains(t, lastLine(out.stderr), fmt.Sprintf("1,500 tokens in, %d out, $1.50", 1+len(text)/4))

		report := u.report(0, "ask", "a.txt", "Change it", "--yes")
		require.NotNil(t, report.Usage.CostUSD)
		assert.InDelta(t, 1.5, *report.Usage.CostUSD, 1e-9)
		assert.Equal(t, report.Usage, u.lastRecord().Calls[0].Usage)
		assert.NotContains(t, fmt.Sprint(server.Requests()[0].Header), testserver.Key, "a custom entry gets no other provider's key")
	})
}

func TestUnknownIsNotZero(t *testing.T) {
	t.Parallel()
	eachProvider(t, "", func(t *testing.T, provider string) {
		u := newUser(t, files{"a.txt": "old\n"})
		server := u.use(provider, testserver.Start(reply{Text: "An answer."}, reply{Text: "An answer.", NoUsage: true}))
		assert.Contains(t, u.report(2, "ask", "a.txt", "Why?", "--max-cost", "5").Error.Hint, "price")
		assert.Empty(t, server.Requests())
		assert.NotContains(t, lastLine(u.run(0, "ask", "a.txt", "Why?").stderr), "$")
		assert.Nil(t, u.lastRecord().Calls[0].Usage.CostUSD)
		assert.Contains(t, lastLine(u.run(0, "ask", "a.txt", "Why?").stderr), "tokens unknown")
	})
}

func TestBudgetsStopAnEndlessModel(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		flags  []string
		policy string
		calls  int
		hint   string
	}{
		"calls":                   {flags: []string{"--max-calls", "3"}, calls: 3, hint: "--max-calls"},
		"cost":                    {flags: []string{"--max-cost", "20.1"}, calls: 2, hint: "--max-cost"},
		"no money":                {flags: []string{"--max-cost", "0"}, hint: "--max-cost"},
		"policy caps the calls":   {flags: []string{"--max-calls", "9"}, policy: "max_calls: 2", calls: 2, hint: "policy.yaml:1"},
		"policy caps the cost":    {flags: []string{"--max-cost", "99"}, policy: "max_cost: 10.1", calls: 1, hint: "policy.yaml:1"},
		"a flag may ask for less": {flags: []string{"--max-calls", "1"}, policy: "max_calls: 5", calls: 1, hint: "--max-calls"},
	} {
		eachProvider(t, name, func(t *testing.T, provider string) {
			u := newUser(t, files{".b3ubot/policy.yaml": test.policy + "\n"})
			endless := toolCall("write_file", `{"path": "a.txt", "content": "a"}`)
			endless.InputTokens = 10_000
			server := u.priced(provider, testserver.Start(endless))
			report := u.report(1, append([]string{"ask", "Go on", "--yes"}, test.flags...)...)
			assert.Contains(t, report.Error.Hint, test.hint)
			assert.Len(t, server.Requests(), test.calls)
			assert.NoFileExists(t, u.dir+"/a.txt")
		})
	}
}

func TestEachThatMustExceedTheBudgetSendsNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"a.txt": "a\n", "b.txt": "b\n", "c.txt": "c\n"})
	server := u.says("openai", "unused")
	assert.Contains(t, u.report(1, "run", "migrate", "--file", ".", "--intent", "Go", "--max-calls", "2").Error.Message, "3 calls")
	assert.Empty(t, server.Requests())
}
