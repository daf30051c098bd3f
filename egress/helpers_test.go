package egress_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
)

const workspace = "/home/me/app"

var key = "dummy-" + strings.Repeat("k3y", 6)

type providerFunc func(context.Context, pal.Request, pal.Wire) (pal.Response, error)

func (f providerFunc) Call(ctx context.Context, req pal.Request, wire pal.Wire) (pal.Response, error) {
	return f(ctx, req, wire)
}

// plain posts the context as text and takes the body as the reply. It is as
// careless as an adapter can be: its errors quote everything and have no cause.
func plain(url string) pal.Provider {
	return providerFunc(func(ctx context.Context, req pal.Request, wire pal.Wire) (pal.Response, error) {
		body := req.System
		for _, entry := range req.Context {
			body += entry.Text()
		}
		post, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
		post.Header.Set("Authorization", "Bearer "+key)
		post.Header.Set("Idempotency-Key", "1") // which lets net/http repeat a request
		resp, err := wire.HTTP.Do(post)
		if err != nil {
			return pal.Response{}, errors.New(err.Error())
		}
		defer resp.Body.Close()
		text, err := io.ReadAll(resp.Body)
		if err != nil {
			return pal.Response{Text: string(text)}, errors.New(err.Error())
		}
		if resp.StatusCode != http.StatusOK {
			after, _ := time.ParseDuration(resp.Header.Get("Wait"))
			return pal.Response{}, &pal.Error{Message: fmt.Sprint(url, " said ", string(text)), Retry: resp.StatusCode >= 429, RetryAfter: after}
		}
		wire.Progress(string(text))
		return pal.Response{Kind: pal.Text, Text: string(text), Stop: pal.StopEnd, Usage: &pal.Usage{InputTokens: 100, OutputTokens: 10}}, nil
	})
}

// server keeps the bodies that it gets.
type server struct {
	*httptest.Server
	connections atomic.Int64
	mu          sync.Mutex
	bodies      []string
}

// serve answers request n, counted from 1, with handle; a nil handle says "ok".
func serve(t testing.TB, handle func(n int, w http.ResponseWriter, r *http.Request)) *server {
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.bodies = append(s.bodies, string(body))
		n := len(s.bodies)
		s.mu.Unlock()
		if handle == nil {
			fmt.Fprint(w, "ok")
			return
		}
		handle(n, w, r)
	}))
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.Start()
	t.Cleanup(s.Close)
	return s
}

func (s *server) got() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.bodies)
}

func endpointAt(url string) pal.Endpoint {
	return pal.Endpoint{Name: "work", URL: url, Key: key, Provider: plain(url)}
}

func offline(resp pal.Response) pal.Endpoint {
	return pal.Endpoint{Name: "mock", Offline: true, Provider: providerFunc(func(context.Context, pal.Request, pal.Wire) (pal.Response, error) {
		return resp, nil
	})}
}

// run is an open door, and what a test needs to read its record.
type run struct {
	*egress.Door
	t        testing.TB
	home, id string
}

func start(t testing.TB, o egress.Options) run {
	if o.Home == "" {
		o.Home = t.TempDir()
	}
	if o.Workspace == "" {
		o.Workspace = workspace
	}
	o.ID = egress.NewID()
	door, err := egress.Open(o)
	require.NoError(t, err)
	t.Cleanup(func() { _ = door.Close(egress.End{}) })
	return run{door, t, o.Home, o.ID}
}

func call(prompt string, files ...string) egress.Call {
	entries := []pal.Entry{{Role: pal.User, Content: prompt}}
	for _, path := range files {
		entries = append(entries, pal.Entry{Role: pal.User, Path: path, Content: "the text of a file\n"})
	}
	return egress.Call{Step: "steps[1]", Request: pal.Request{Model: "m", Context: entries}}
}

func (r run) ask(prompt string, files ...string) (egress.Reply, error) {
	return r.Call(r.t.Context(), call(prompt, files...))
}

func (r run) must(prompt string, files ...string) egress.Reply {
	reply, err := r.ask(prompt, files...)
	require.NoError(r.t, err)
	return reply
}

func (r run) end() *egress.Record {
	require.NoError(r.t, r.Close(egress.End{Outcome: "no_change"}))
	data, err := os.ReadFile(r.Path())
	require.NoError(r.t, err)
	var whole egress.Record
	require.NoError(r.t, json.Unmarshal(data, &whole))
	streamed, err := trail(r.t, r.home).Read(r.id)
	require.NoError(r.t, err)
	require.Equal(r.t, &whole, streamed)
	return streamed
}

// ran leaves a finished run that sent the files.
func ran(t testing.TB, home string, s *server, files ...string) run {
	r := start(t, egress.Options{Home: home, Endpoint: endpointAt(s.URL)})
	r.must("a private prompt", files...)
	r.end()
	return r
}

func trail(t testing.TB, home string) *egress.Trail {
	opened, err := egress.OpenTrail(home)
	require.NoError(t, err)
	return opened
}

func query(t testing.TB, home string, q egress.Query) []egress.Run {
	runs, skipped, err := trail(t, home).Query(q)
	require.NoError(t, err)
	require.Empty(t, skipped)
	return runs
}

func ids(runs []egress.Run) (list []string) {
	for _, run := range runs {
		list = append(list, run.ID)
	}
	return list
}

func verify(t testing.TB, home, head string) egress.Verification {
	result, err := trail(t, home).Verify(head)
	require.NoError(t, err)
	return result
}

// failed checks that err is a fault that says the given words and has a hint.
func failed(t testing.TB, err error, words string) fault.Error {
	t.Helper()
	var f *fault.Error
	require.ErrorAs(t, err, &f)
	require.Contains(t, f.Message, words)
	require.NotEmpty(t, f.Hint)
	return *f
}

// everything is the text of all the files under dir.
func everything(t testing.TB, dir string) string {
	var all strings.Builder
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(path, ".lock") {
			data, err := os.ReadFile(path)
			all.Write(data)
			return err
		}
		return err
	}))
	return all.String()
}

func edit(t testing.TB, path string, change func(string) string) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NotEqual(t, string(data), change(string(data)))
	require.NoError(t, os.WriteFile(path, []byte(change(string(data))), 0o600))
}

func replace(old, with string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, old, with) }
}

func chainPath(home string) string { return filepath.Join(home, "trail", "chain.jsonl") }
func indexPath(home string) string { return filepath.Join(home, "trail", "index.db") }
func journalPath(home, id string) string {
	return filepath.Join(home, "trail", "live", id+".journal")
}
