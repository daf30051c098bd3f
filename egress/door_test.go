package egress_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
)

func TestBodyIsExactlyWhatTheServerGot(t *testing.T) {
	prompts := []string{"", "plain", "<a>&\"\\\n\r\x00\u2028\ufffd😀", "Gr\xf6\xdfe\xff", strings.Repeat("long ", 40_000)}
	random := rand.NewChaCha8([32]byte{1})
	for size := range 30 {
		noise := make([]byte, size)
		_, _ = random.Read(noise)
		prompts = append(prompts, string(noise))
	}
	s := serve(t, nil)
	r := start(t, egress.Options{Endpoint: endpointAt(s.URL)})
	for _, prompt := range prompts {
		r.must(prompt)
	}

	calls := r.end().Calls
	require.Equal(t, prompts, s.got())
	for i, got := range s.got() {
		require.Len(t, calls[i].Attempts, 1)
		assert.Equal(t, got, string(calls[i].Attempts[0].Bytes()))
		assert.Equal(t, 200, calls[i].Attempts[0].Status)
	}
}

func TestBodyIsOnDiskBeforeItArrives(t *testing.T) {
	home := t.TempDir()
	s := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, strings.Contains(everything(t, home), `"body":"the prompt"`))
	})
	assert.Equal(t, "true", start(t, egress.Options{Home: home, Endpoint: endpointAt(s.URL)}).must("the prompt").Text)
}

func TestUnwritableTrailOpensNoDoor(t *testing.T) {
	// A file in a folder's place stops root too.
	for name, spoil := range map[string]func(home string) error{
		"runs":  func(home string) error { return os.WriteFile(filepath.Join(home, "runs"), nil, 0o600) },
		"trail": func(home string) error { return os.WriteFile(filepath.Join(home, "trail"), nil, 0o600) },
		"chain": func(home string) error { return os.MkdirAll(chainPath(home), 0o700) },
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			require.NoError(t, spoil(home))
			_, err := egress.Open(egress.Options{Home: home})
			assert.True(t, failed(t, err, "can't write the trail").Fatal)
		})
	}
}

func TestNothingIsSentOnceTheJournalIsLost(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file can't be removed")
	}
	s := serve(t, nil)
	r := start(t, egress.Options{Endpoint: endpointAt(s.URL)})
	r.must("first")
	require.NoError(t, os.Remove(journalPath(r.home, r.id)))

	for range 2 {
		_, err := r.ask("second")
		assert.True(t, failed(t, err, "can't write the trail").Fatal)
	}
	assert.Equal(t, []string{"first"}, s.got())
	assert.Error(t, r.Close(egress.End{Outcome: "failed"}))
}

func TestClosedDoorSendsNothing(t *testing.T) {
	s := serve(t, nil)
	r := start(t, egress.Options{Endpoint: endpointAt(s.URL)})
	r.end()
	_, err := r.ask("late")
	failed(t, err, "can't write the trail")
	assert.Empty(t, s.got())
}

func TestNoSecretIsStoredOrShown(t *testing.T) {
	password, token := "pass"+"word-in-url", "token"+"-in-query"
	s := serve(t, func(n int, w http.ResponseWriter, _ *http.Request) {
		if n > 1 {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, "you sent ", key)
	})
	url := strings.Replace(s.URL, "://", "://me:"+password+"@", 1) + "/v1?sig=" + token
	quoted := json.RawMessage(`"` + key + `"`)
	r := start(t, egress.Options{Endpoint: endpointAt(url), Inputs: map[string]json.RawMessage{"intent": quoted}})

	reply := r.must("my key is " + key)
	_, err := r.ask("again")
	r.Add(egress.Facts{Commands: []egress.Command{{Argv: []string{"curl", url, key}}}, Notes: map[string]json.RawMessage{"n": quoted}})
	require.NoError(t, r.Close(egress.End{Outcome: "failed", Error: url + " " + key}))

	f := failed(t, err, "you sent")
	seen := fmt.Sprint(everything(t, r.home), reply.Text, f.Message, f.Hint, f.Cause, s.got())
	for _, secret := range []string{key, password, token, "Bearer", "Idempotency"} {
		assert.NotContains(t, seen, secret)
	}
	assert.Equal(t, s.URL+"/v1?sig=REDACTED", r.end().Calls[0].Attempts[0].Destination)
}

func TestScanAtTheDoor(t *testing.T) {
	s := serve(t, nil)
	refusal := fault.New(fault.Refused, "a secret").WithHint("remove it")
	redact := func(text string) (string, error) {
		clean := strings.ReplaceAll(text, "ACME-1", "[hidden]")
		if strings.Contains(text, "ACME-2") {
			return strings.ReplaceAll(clean, "ACME-2", "[hidden]"), refusal
		}
		return clean, nil
	}
	r := start(t, egress.Options{Endpoint: endpointAt(s.URL), Redact: redact, Inputs: map[string]json.RawMessage{"a": []byte(`"ACME-2"`)}})
	c := call("use ACME-1")
	c.Request.System = "ACME-1: "
	c.Request.Context[0].ToolCalls = []pal.ToolCall{{Name: "write_file", Arguments: []byte(`{"content":"\u0041CME-1"}`)}}

	_, err := r.Call(t.Context(), c)
	require.NoError(t, err)
	_, err = r.ask("use ACME-2")

	assert.Equal(t, refusal, err)
	assert.Equal(t, []string{"[hidden]: use [hidden]"}, s.got())
	assert.Equal(t, "use ACME-1", c.Request.Context[0].Content, "the caller's request is left alone")
	assert.Len(t, r.end().Calls, 1)
	assert.NotContains(t, everything(t, r.home), "CME-")
}

func TestCallsAtOnceShareConnections(t *testing.T) {
	const workers, each = 50, 6
	var round sync.WaitGroup
	round.Add(workers)
	s := serve(t, func(n int, w http.ResponseWriter, _ *http.Request) {
		if n <= workers {
			round.Done()
			round.Wait()
		}
		fmt.Fprint(w, "ok")
	})
	r := start(t, egress.Options{Endpoint: endpointAt(s.URL)})
	var all sync.WaitGroup
	for worker := range workers {
		all.Go(func() {
			for i := range each {
				_, err := r.ask(fmt.Sprint(worker, "/", i))
				assert.NoError(t, err)
			}
		})
	}
	all.Wait()

	var recorded []string
	for _, call := range r.end().Calls {
		assert.Equal(t, call.SentContext[0].Content, call.Attempts[0].Body)
		recorded = append(recorded, call.Attempts[0].Body)
	}
	assert.ElementsMatch(t, s.got(), recorded)
	assert.Len(t, recorded, workers*each)
	assert.LessOrEqual(t, s.connections.Load(), int64(2*workers))
}

func TestRecordOfARunWithNoCalls(t *testing.T) {
	r := start(t, egress.Options{})
	r.Add(egress.Facts{Notes: map[string]json.RawMessage{"a": []byte("1"), "b": []byte("{\n}")}})
	r.Add(egress.Facts{Notes: map[string]json.RawMessage{"a": []byte("not JSON")}})
	r.end()

	data, err := os.ReadFile(r.Path())
	require.NoError(t, err)
	var fields map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(data, &fields))
	for name, want := range map[string]string{
		"version": "1", "parent": "null", "inputs": "{}", "calls": "[]", "files_read": "[]", "redactions": "[]",
		"commands": "[]", "changes": "[]", "notes": `{"a":"not JSON","b":{}}`, "outcome": `"no_change"`,
	} {
		assert.Equal(t, want, string(fields[name]), name)
	}
}

func TestAllThatIsCreatedIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no modes")
	}
	home := filepath.Join(t.TempDir(), "home")
	ran(t, home, serve(t, nil), "a.py")
	start(t, egress.Options{Home: home})
	require.Len(t, query(t, home, egress.Query{}), 2)
	require.FileExists(t, indexPath(home))

	require.NoError(t, filepath.Walk(home, func(path string, info fs.FileInfo, err error) error {
		assert.Zero(t, info.Mode().Perm()&0o077, path)
		return err
	}))
}

func TestPreviewShowsTheBodyAndSendsNothing(t *testing.T) {
	s := serve(t, nil)
	req := call("my key is "+key, "a.py").Request
	destination, body, err := egress.Preview(t.Context(), endpointAt(s.URL+"/v1"), req, nil)
	require.NoError(t, err)
	require.Empty(t, s.got())

	start(t, egress.Options{Endpoint: endpointAt(s.URL + "/v1")}).must("my key is "+key, "a.py")
	assert.Equal(t, s.got(), []string{string(body)})
	assert.Equal(t, s.URL+"/v1", destination)

	destination, body, err = egress.Preview(t.Context(), offline(pal.Response{}), req, nil)
	require.NoError(t, err)
	assert.Contains(t, destination, "nowhere")
	assert.Contains(t, string(body), `"path": "a.py"`)

	var files map[string]string
	program := pal.Endpoint{Name: "p", Provider: providerFunc(func(ctx context.Context, _ pal.Request, wire pal.Wire) (pal.Response, error) {
		_, err := wire.Run(ctx, pal.Process{Argv: []string{filepath.Join(t.TempDir(), "absent")}, Stdin: []byte("input"), Files: files})
		return pal.Response{}, err
	})}
	destination, body, err = egress.Preview(t.Context(), program, req, nil)
	require.NoError(t, err)
	assert.Equal(t, "absent input", destination+" "+string(body))

	files = map[string]string{"system.txt": "Be brief."}
	_, body, err = egress.Preview(t.Context(), program, req, nil)
	require.NoError(t, err)
	assert.Equal(t, "==> system.txt <==\nBe brief.\n==> standard input <==\ninput", string(body))
}

func TestLocal(t *testing.T) {
	for url, want := range map[string]bool{
		"http://localhost:11434": true, "http://LOCALHOST": true, "http://127.8.0.1/v1": true, "http://[::1]:80": true,
		"http://0.0.0.0:1": true, "": false, "https://api.example.com": false, "http://localhost.example.com": false,
		"http://127.0.0.1@example.com": false, "http://192.0.2.1": false,
	} {
		assert.Equal(t, want, egress.Local(pal.Endpoint{URL: url}), url)
	}
	assert.True(t, egress.Local(pal.Endpoint{Offline: true}))
}

func TestIDsSortByTime(t *testing.T) {
	var made []string
	for range 200 {
		made = append(made, egress.NewID())
	}
	assert.True(t, slices.IsSorted(made))
	assert.Len(t, slices.Compact(made), 200)

	_, err := egress.Open(egress.Options{Home: t.TempDir(), ID: "../outside"})
	failed(t, err, "../outside")
	r := start(t, egress.Options{})
	_, err = egress.Open(egress.Options{Home: r.home, ID: r.id})
	failed(t, err, "under way already")
	r.end()
	_, err = egress.Open(egress.Options{Home: r.home, ID: r.id})
	failed(t, err, "has a record already")
}
