package egress_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/pal"
)

var roles = map[string]func(args []string) error{"run": playRun, "program": playProgram, "parent": playParent, "child": playChild}

// TestMain lets the test binary play other processes, named by its first argument.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || roles[os.Args[1]] == nil {
		os.Exit(m.Run())
	}
	if err := roles[os.Args[1]](os.Args[2:]); err != nil {
		fmt.Fprint(os.Stderr, err)
		os.Exit(3)
	}
}

func self(args ...string) []string {
	path, _ := os.Executable()
	return append([]string{path}, args...)
}

func command(args ...string) *exec.Cmd {
	cmd := exec.Command(self()[0], args...)
	cmd.Env = []string{}
	return cmd
}

// playRun takes a home, a URL and prompts.
func playRun(args []string) error {
	door, err := egress.Open(egress.Options{Home: args[0], Workspace: workspace, Endpoint: endpointAt(args[1])})
	if err != nil {
		return err
	}
	for _, prompt := range args[2:] {
		if _, err := door.Call(context.Background(), call(prompt, "a.py")); err != nil {
			return err
		}
	}
	return door.Close(egress.End{Outcome: "no_change"})
}

func playProgram([]string) error {
	input, _ := io.ReadAll(os.Stdin)
	system, _ := os.ReadFile("system.txt")
	entries, _ := os.ReadDir(".")
	fmt.Printf("%s|%s|%d|%s|%s", input, system, len(entries), os.Getenv("GIVEN"), os.Getenv("INHERITED"))
	_ = os.WriteFile(filepath.Join("dumps", "1.json"), []byte("dump "+key), 0o600)
	return fmt.Errorf("a complaint")
}

func playParent(args []string) error { return command("child", args[0]).Run() }

// playChild holds a connection open for as long as it lives.
func playChild(args []string) error {
	conn, err := net.Dial("tcp", args[0])
	if err != nil {
		return err
	}
	fmt.Fprintln(conn, "alive")
	_, err = io.ReadAll(conn)
	return err
}

func TestProgramIsRecordedAndGetsOnlyWhatItIsGiven(t *testing.T) {
	t.Setenv("INHERITED", "leak")
	r := start(t, egress.Options{Endpoint: pal.Endpoint{Key: key}})
	var streamed strings.Builder

	exit, err := r.Fetch(t.Context(), pal.Process{
		Argv: self("program", "https://me:hunter2@example.com/r.git"), Env: []string{"GIVEN=value-of-a-variable"},
		Stdin: []byte("input"), Files: map[string]string{"system.txt": "system"}, Collect: "dumps",
		Destination: "https://me:hunter2@example.com/r.git", Note: "it adds text", Stdout: &streamed,
	})

	require.NoError(t, err)
	assert.Equal(t, pal.Exit{Code: 3, Stdout: []byte("input|system|2|value-of-a-variable|"), Stderr: []byte("a complaint")}, exit)
	assert.Equal(t, string(exit.Stdout), streamed.String())
	attempt := r.end().Calls[0].Attempts[0]
	assert.Equal(t, egress.Attempt{
		At: attempt.At, Destination: "https://example.com/r.git", Body: "input", Argv: self("program", "https://example.com/r.git"),
		Files: map[string]string{"system.txt": "system"}, Note: "it adds text", ExitCode: &exit.Code,
		Collected: map[string]string{"dumps/1.json": "dump REDACTED"},
	}, attempt)
	assert.NotContains(t, everything(t, r.home), "value-of-a-variable")
	assert.Equal(t, []string{"https://example.com/r.git"}, query(t, r.home, egress.Query{})[0].Traffic.Destinations)
}

func TestProgramsThatCannotStart(t *testing.T) {
	r := start(t, egress.Options{})
	for _, p := range []pal.Process{
		{}, {Argv: []string{filepath.Join(t.TempDir(), "absent")}},
		{Argv: self("program"), Files: map[string]string{"../beside": ""}},
	} {
		_, err := r.Fetch(t.Context(), p)
		failed(t, err, "can't run")
	}
}

func TestCancelEndsAProgramsChildren(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	r := start(t, egress.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		_, err := r.Fetch(ctx, pal.Process{Argv: self("parent", listener.Addr().String())})
		ended <- err
	}()
	conn, err := listener.Accept()
	require.NoError(t, err)
	defer conn.Close()
	_, err = bufio.NewReader(conn).ReadString('\n')
	require.NoError(t, err)

	cancel()

	assert.ErrorIs(t, <-ended, context.Canceled)
	require.NoError(t, conn.SetDeadline(time.Now().Add(10*time.Second)))
	_, err = io.ReadAll(conn)
	assert.NotErrorIs(t, err, os.ErrDeadlineExceeded, "the child lives on")
}

func TestProxyIsUsedExceptForLoopback(t *testing.T) {
	proxy, direct := serve(t, nil), serve(t, nil)
	// The reserved name is never looked up: only the proxy is dialled.
	for url, prompt := range map[string]string{"http://model.invalid/v1": "far", direct.URL: "near"} {
		cmd := command("run", t.TempDir(), url, prompt)
		cmd.Env = []string{"HTTP_PROXY=" + proxy.URL}
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, string(output))
	}
	require.Len(t, proxy.got(), 1)
	assert.Contains(t, proxy.got()[0], "far")
	assert.Len(t, direct.got(), 1)
}

func TestAProxyThatRefusesIsNamed(t *testing.T) {
	proxy := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusProxyAuthRequired) })
	cmd := command("run", t.TempDir(), "https://model.invalid/v1", "far")
	cmd.Env = []string{"HTTPS_PROXY=" + proxy.URL}
	output, err := cmd.CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "the proxy answered 407")
}

func TestKilledRunIsRecoveredAndLiveRunIsLeftAlone(t *testing.T) {
	home, waiting := t.TempDir(), make(chan bool)
	s := serve(t, func(n int, w http.ResponseWriter, r *http.Request) {
		if n == 2 {
			close(waiting)
			<-r.Context().Done()
		}
		fmt.Fprint(w, "ok")
	})
	cmd := command("run", home, s.URL, "answered", "in flight")
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	<-waiting

	live := query(t, home, egress.Query{File: "a.py"})
	require.Len(t, live, 1)
	id := live[0].ID
	assert.Equal(t, "running", live[0].Outcome)
	assert.EqualValues(t, len(strings.Join(s.got(), "")), live[0].Traffic.Bytes)
	assert.NoFileExists(t, filepath.Join(home, "runs", id+".json"))
	assert.Empty(t, verify(t, home, "").Problems)

	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())
	edit(t, journalPath(home, id), func(text string) string { return text + `0badc0de answer 2 0 {"response":{"te` })

	resumed := start(t, egress.Options{Home: home, Endpoint: endpointAt(s.URL), Resumes: []string{id}})
	record, err := trail(t, home).Read(id)
	require.NoError(t, err)
	assert.Equal(t, "interrupted", record.Outcome)
	require.Len(t, record.Calls, 2)
	assert.Equal(t, s.got()[1], record.Calls[1].Attempts[0].Body)
	assert.Nil(t, record.Calls[1].Response)
	assert.True(t, resumed.must("answered", "a.py").Reused)
	assert.False(t, resumed.must("in flight", "a.py").Reused)
	resumed.end()
	assert.Equal(t, 2, verify(t, home, "").Records)
}

func TestFiftyProcessesLeaveFiftyRecordsThatVerify(t *testing.T) {
	const runs = 50
	home := filepath.Join(t.TempDir(), "home")
	var arrived, ended sync.WaitGroup
	arrived.Add(runs)
	s := serve(t, func(int, http.ResponseWriter, *http.Request) {
		arrived.Done()
		arrived.Wait() // so that all end together
	})
	for i := range runs {
		ended.Go(func() {
			output, err := command("run", home, s.URL, fmt.Sprint(i)).CombinedOutput()
			if !assert.NoError(t, err, string(output)) {
				arrived.Done()
			}
		})
	}
	arrived.Wait()
	assert.Empty(t, verify(t, home, "").Problems, "while they end")
	assert.Len(t, query(t, home, egress.Query{}), runs, "while they end")
	ended.Wait()

	result := verify(t, home, "")
	assert.Empty(t, result.Problems)
	assert.Equal(t, runs, result.Records)
	for _, run := range query(t, home, egress.Query{}) {
		assert.Equal(t, "no_change", run.Outcome)
	}
	left, err := os.ReadDir(filepath.Join(home, "trail", "live"))
	require.NoError(t, err)
	assert.Empty(t, left)
}
