package suite

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/anthropic"
	"github.com/b3ubot/b3ubot/pal/openai"
)

func TestAGatewaysQuirks(t *testing.T) {
	for path, c := range map[string]struct {
		open        func(url string) pal.Provider
		piece, last string
	}{
		"/v1/chat/completions": {
			func(url string) pal.Provider { return openai.New(openai.Options{BaseURL: url}) },
			`{"error":"","choices":[{"delta":{"content":"hi"}}]}`, `{"choices":[{"finish_reason":"stop"}]}`,
		},
		"/v1/messages": {
			func(url string) pal.Provider { return anthropic.New(anthropic.Options{BaseURL: url}) },
			`{"type":"content_block_delta","delta":{"type":"text_delta","text":"hi"}}`, `{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`,
		},
	} {
		ask := func(last string) (pal.Response, error) {
			s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				assert.Equal(t, path+"?api-version=1&team=a%2Fb", r.RequestURI)
				fmt.Fprintf(w, "event: ping\ndata: ping\n\ndata: %s\n\ndata: %s", c.piece, last)
			}))
			defer s.Close()
			return c.open(s.URL+"/v1?api-version=1&team=a%2Fb").Call(t.Context(), request(), pal.Wire{HTTP: s.Client()})
		}
		resp, err := ask(c.last + "\n")
		require.NoError(t, err, path)
		assert.Equal(t, "hi end", resp.Text+" "+resp.Stop)
		_, err = ask(c.last[:len(c.last)-3])
		assert.ErrorContains(t, err, "broke off")
	}
}
