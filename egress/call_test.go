package egress_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
)

func busy(w http.ResponseWriter, wait string) {
	w.Header().Set("Wait", wait)
	http.Error(w, "slow down", http.StatusTooManyRequests)
}

func TestRetriesAreBoundedAndEachIsRecorded(t *testing.T) {
	s := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) { busy(w, "1ms") })
	r := start(t, egress.Options{Endpoint: endpointAt(s.URL)})
	admitted := 0
	c := call("hi")
	c.Admit = func() error { admitted++; return nil }

	_, err := r.Call(t.Context(), c)

	failed(t, err, "tried 6 times")
	recorded := r.end().Calls[0]
	assert.Len(t, s.got(), 6)
	require.Len(t, recorded.Attempts, 6)
	assert.Equal(t, 429, recorded.Attempts[5].Status)
	assert.Contains(t, recorded.Attempts[5].Error, "slow down")
	assert.Nil(t, recorded.Response)
	assert.Equal(t, 1, admitted)
}

func TestOneBackOffHoldsTheOtherCalls(t *testing.T) {
	var arrived sync.Map
	s := serve(t, func(n int, w http.ResponseWriter, _ *http.Request) {
		if arrived.Store(n, time.Now()); n == 1 {
			busy(w, "200ms")
		}
	})
	waits := make(chan egress.Activity, 1)
	r := start(t, egress.Options{Endpoint: endpointAt(s.URL), Watch: func(a egress.Activity) {
		if !a.RetryAt.IsZero() {
			waits <- a
		}
	}})
	first := make(chan error)
	go func() { _, err := r.ask("first"); first <- err }()
	wait := <-waits

	r.must("second")
	require.NoError(t, <-first)

	assert.Contains(t, wait.Text, "slow down")
	for _, n := range []int{2, 3} {
		at, _ := arrived.Load(n)
		assert.False(t, at.(time.Time).Before(wait.RetryAt))
	}
}

func TestALongWaitFailsAtOnceForEveryCall(t *testing.T) {
	s := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) { busy(w, "24h") })
	r := start(t, egress.Options{Endpoint: endpointAt(s.URL)})
	for range 3 {
		_, err := r.ask("hi")
		assert.Contains(t, failed(t, err, "24h").Hint, "come back after")
	}
	assert.Len(t, s.got(), 1)
}

func TestADroppedConnectionIsNeverResentUnrecorded(t *testing.T) {
	t.Parallel()
	for _, prompt := range []string{"a body", ""} {
		s := serve(t, func(n int, _ http.ResponseWriter, _ *http.Request) {
			if n == 2 { // on the kept connection, where net/http would try again by itself
				panic(http.ErrAbortHandler)
			}
		})
		r := start(t, egress.Options{Endpoint: endpointAt(s.URL)})
		r.must(prompt)
		r.must(prompt)

		attempts := r.end().Calls[1].Attempts
		assert.Len(t, s.got(), 3)
		require.Len(t, attempts, 2)
		assert.NotEmpty(t, attempts[0].Error)
	}
}

func TestSilence(t *testing.T) {
	for name, before := range map[string]string{"before the reply": "", "during it": "one chunk"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serve(t, func(_ int, w http.ResponseWriter, r *http.Request) {
				if before != "" {
					fmt.Fprint(w, before)
					w.(http.Flusher).Flush()
				}
				<-r.Context().Done()
			})
			endpoint := endpointAt(s.URL)
			endpoint.IdleTimeout = 100 * time.Millisecond
			r := start(t, egress.Options{Endpoint: endpoint})

			reply, err := r.ask("hi")

			assert.Contains(t, failed(t, err, "timed out: nothing came for 100ms").Hint, "idle_timeout")
			assert.Empty(t, reply.Text)
			assert.Len(t, r.end().Calls[0].Attempts, 2)
		})
	}
}

func TestASlowStreamIsNotSilence(t *testing.T) {
	t.Parallel()
	s := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) {
		for range 30 {
			fmt.Fprint(w, "é")
			w.(http.Flusher).Flush()
			time.Sleep(50 * time.Millisecond)
		}
	})
	endpoint, streamed := endpointAt(s.URL), 0
	endpoint.IdleTimeout = time.Second
	r := start(t, egress.Options{Endpoint: endpoint, Watch: func(a egress.Activity) { streamed += a.Streamed }})
	assert.Equal(t, strings.Repeat("é", 30), r.must("hi").Text)
	assert.Equal(t, 30, streamed)
}

func TestUnreachableServers(t *testing.T) {
	gone := serve(t, nil)
	gone.Close()
	_, err := start(t, egress.Options{Endpoint: endpointAt(gone.URL)}).ask("hi")
	assert.Contains(t, failed(t, err, "can't reach work at 127.0.0.1").Hint, "server is running")

	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	r := start(t, egress.Options{Endpoint: endpointAt(untrusted.URL)})
	_, err = r.ask("hi")
	assert.Contains(t, failed(t, err, "certificate").Hint, "SSL_CERT_FILE")
	assert.Len(t, r.end().Calls[0].Attempts, 1)

	_, err = start(t, egress.Options{Endpoint: endpointAt(strings.Replace(serve(t, nil).URL, "http", "https", 1))}).ask("hi")
	assert.Contains(t, failed(t, err, "can't reach").Hint, "http://")
}

func TestOnlyTheChosenServerIsReached(t *testing.T) {
	other := serve(t, nil)
	chosen := serve(t, func(_ int, w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
	})
	for words, endpoint := range map[string]pal.Endpoint{
		"refused a redirect (307)": endpointAt(chosen.URL),
		"another address":          {URL: chosen.URL, Provider: plain(other.URL)},
		"send to another":          {Provider: plain(other.URL)},
		"offline":                  {URL: other.URL, Offline: true, Provider: plain(other.URL)},
	} {
		_, err := start(t, egress.Options{Endpoint: endpoint}).ask("hi")
		failed(t, err, words)
	}
	assert.Len(t, chosen.got(), 1)
	assert.Empty(t, other.got())
}

func TestLimits(t *testing.T) {
	huge := strings.Repeat("x", 32<<20+1)
	s := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, huge) })
	r := start(t, egress.Options{Endpoint: endpointAt(s.URL)})

	_, err := r.ask(huge)
	failed(t, err, "request is over the limit of 32 MiB")
	_, err = r.ask("small", key)
	failed(t, err, "holds a secret, so the file isn't sent")
	careless := endpointAt(s.URL)
	careless.Provider = providerFunc(func(ctx context.Context, _ pal.Request, wire pal.Wire) (pal.Response, error) {
		return plain(s.URL).Call(ctx, pal.Request{System: key}, wire)
	})
	_, err = start(t, egress.Options{Endpoint: careless}).ask("small")
	failed(t, err, "holds the provider's key")
	require.Empty(t, s.got())
	_, err = r.ask("small")
	failed(t, err, "reply is over the limit of 32 MiB")
	assert.Len(t, s.got(), 1)
}

func TestCancelAndDeadline(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := serve(t, func(_ int, _ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() })
	r := start(t, egress.Options{Endpoint: endpointAt(s.URL)})

	_, err := r.Call(ctx, call("hi"))
	assert.Equal(t, fault.Interrupted, failed(t, err, "interrupted").Kind)
	_, err = r.Call(ctx, call("too late"))
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, []string{"hi"}, s.got())

	ctx, stop := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer stop()
	_, err = r.Call(ctx, call("hi"))
	assert.Equal(t, fault.Failed, failed(t, err, "timed out").Kind)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestIncompleteRepliesFailAndKeepTheirUsage(t *testing.T) {
	for stop, words := range map[string]string{"length": "cut off", "refusal": "refused the request: partial", "abort": `"abort"`, "": "cut off"} {
		endpoint := offline(pal.Response{Kind: pal.Text, Text: "partial", Stop: stop, Usage: &pal.Usage{InputTokens: 1000, OutputTokens: 100}})
		endpoint.Price = &pal.Price{Input: 3, Output: 15}
		r := start(t, egress.Options{Endpoint: endpoint})

		reply, err := r.ask("hi")

		failed(t, err, words)
		assert.Empty(t, reply.Text)
		assert.InDelta(t, 0.0045, *reply.Usage.CostUSD, 1e-12)
		recorded := r.end().Calls[0]
		assert.Equal(t, "partial", recorded.Response.Text)
		assert.Equal(t, reply.Usage, recorded.Usage)
	}
}

func TestCostIsUnknownWithoutAPrice(t *testing.T) {
	assert.Nil(t, start(t, egress.Options{Endpoint: endpointAt(serve(t, nil).URL)}).must("hi").Usage.CostUSD)
}

func TestAdmitCanRefuse(t *testing.T) {
	s, spent := serve(t, nil), errors.New("spent")
	c := call("hi")
	c.Admit = func() error { return spent }
	_, err := start(t, egress.Options{Endpoint: endpointAt(s.URL)}).Call(t.Context(), c)
	assert.Equal(t, spent, err)
	assert.Empty(t, s.got())
}

func TestResumeReusesOnlyWholeAnswersToTheSameCall(t *testing.T) {
	s := serve(t, func(n int, w http.ResponseWriter, _ *http.Request) {
		if n == 2 {
			w.WriteHeader(http.StatusBadRequest)
		}
		fmt.Fprint(w, "reply ", n)
	})
	first := start(t, egress.Options{Endpoint: endpointAt(s.URL)})
	first.must("answered", "a.py")
	_, err := first.ask("failed")
	require.Error(t, err)
	_, err = egress.Open(egress.Options{Home: first.home, Resumes: []string{first.id}})
	failed(t, err, "still under way")
	first.end()

	second := start(t, egress.Options{Home: first.home, Endpoint: endpointAt(s.URL), Resumes: []string{first.id}})
	assert.Equal(t, "reply 3", second.must("failed").Text)
	second.end()

	third := start(t, egress.Options{Home: first.home, Endpoint: endpointAt(s.URL), Resumes: []string{first.id, second.id}})
	same := call("answered", "a.py")
	same.Admit = func() error { return errors.New("a reused answer costs nothing") }
	reply, err := third.Call(t.Context(), same)
	require.NoError(t, err)
	assert.True(t, reply.Reused)
	assert.Equal(t, "reply 1", reply.Text)
	assert.Equal(t, "reply 3", third.must("failed").Text)
	assert.True(t, third.end().Calls[0].Reused)
	assert.Zero(t, query(t, first.home, egress.Query{})[0].Traffic)

	fourth := start(t, egress.Options{Home: first.home, Endpoint: endpointAt(s.URL), Resumes: []string{third.id}})
	assert.True(t, fourth.must("failed").Reused, "a reused answer can be reused")
	for _, change := range []func(*egress.Call){
		func(c *egress.Call) { c.Step = "steps[2]" },
		func(c *egress.Call) { c.Turn = 2 },
		func(c *egress.Call) { c.Request.Model = "other" },
		func(c *egress.Call) { c.Request.Tools = []pal.Tool{{Name: "read_file"}} },
	} {
		c := call("failed")
		change(&c)
		reply, err := fourth.Call(t.Context(), c)
		require.NoError(t, err)
		assert.False(t, reply.Reused)
	}
}

func TestCutOffAndRedactedRepliesAreNotReused(t *testing.T) {
	redact := func(text string) (string, error) { return strings.ReplaceAll(text, "ACME-1", "[hidden]"), nil }
	for _, resp := range []pal.Response{{Text: "half", Stop: pal.StopLength}, {Text: "made up ACME-1", Stop: pal.StopEnd}} {
		first := start(t, egress.Options{Endpoint: offline(resp), Redact: redact})
		_, _ = first.ask("hi")
		first.end()
		second := start(t, egress.Options{Home: first.home, Resumes: []string{first.id}, Endpoint: offline(pal.Response{Text: "new", Stop: pal.StopEnd})})
		assert.Equal(t, "new", second.must("hi").Text)
	}
}
