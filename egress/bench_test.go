package egress_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/egress"
)

// source is a file of about 200 lines.
func source(b *testing.B) string {
	data, err := os.ReadFile("door.go")
	require.NoError(b, err)
	return string(data)
}

// forgetful answers with a short edit, and keeps nothing.
func forgetful(b *testing.B) string {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, strings.Repeat("a line of the reply\n", 40))
	}))
	b.Cleanup(s.Close)
	return s.URL
}

func callWith(path, content string) egress.Call {
	c := call("Add a docstring", path)
	c.Request.System, c.Request.Context[1].Content = strings.Repeat("How to write a reply. ", 70), content
	return c
}

// BenchmarkOneCall is all that the door adds to a small run, with every sync.
func BenchmarkOneCall(b *testing.B) {
	options, c := egress.Options{Home: b.TempDir(), Endpoint: endpointAt(forgetful(b))}, callWith("a.go", source(b))
	b.ReportAllocs()
	for b.Loop() {
		door, err := egress.Open(options)
		require.NoError(b, err)
		_, err = door.Call(b.Context(), c)
		require.NoError(b, err)
		require.NoError(b, door.Close(egress.End{Outcome: "no_change"}))
	}
}

// BenchmarkManyCalls makes fifty calls at a time. It reports the time that
// Close takes, and the most memory that the process has held.
func BenchmarkManyCalls(b *testing.B) {
	for _, calls := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(calls), func(b *testing.B) {
			url, content := forgetful(b), source(b)
			var closing time.Duration
			for b.Loop() {
				r := start(b, egress.Options{Endpoint: endpointAt(url)})
				var workers sync.WaitGroup
				for worker := range 50 {
					workers.Go(func() {
						for i := worker; i < calls; i += 50 {
							_, err := r.Call(b.Context(), callWith(fmt.Sprint(i, ".go"), content))
							assert.NoError(b, err)
						}
					})
				}
				workers.Wait()
				began := time.Now()
				require.NoError(b, r.Close(egress.End{Outcome: "applied"}))
				closing += time.Since(began)
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(closing.Seconds()*1000/float64(b.N), "close-ms")
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
		})
	}
}

// fillTrail copies real records, each with its own id, workspace and files. A
// run sends a 200-line file and reads three more; one in twenty runs a command first.
func fillTrail(b *testing.B, home string, records int) {
	url := forgetful(b)
	template := func(commands ...egress.Command) string {
		r := start(b, egress.Options{Endpoint: endpointAt(url), Workspace: "WORKSPACE"})
		r.Add(egress.Facts{Commands: commands, FilesRead: []egress.FileRead{{Path: "FILE0"}, {Path: "FILE1"}, {Path: "FILE2"}, {Path: "FILE3"}}})
		_, err := r.Call(b.Context(), callWith("FILE0", source(b)))
		require.NoError(b, err)
		r.end()
		return strings.ReplaceAll(everything(b, r.Path()), r.id, "RUNID")
	}
	plain, checked := template(), template(egress.Command{Argv: []string{"go", "test"}})
	random := rand.New(rand.NewPCG(1, 2))
	file := func() string { return fmt.Sprintf("src/pkg%d/file%d.go", random.IntN(50), random.IntN(20)) }
	require.NoError(b, os.Mkdir(filepath.Join(home, "runs"), 0o700))
	for i := range records {
		id, text := egress.NewID(), plain
		if i%20 == 0 {
			text = checked
		}
		text = strings.NewReplacer("RUNID", id, "WORKSPACE", fmt.Sprint("/home/me/app", i%7),
			"FILE0", file(), "FILE1", file(), "FILE2", file(), "FILE3", file()).Replace(text)
		require.NoError(b, os.WriteFile(filepath.Join(home, "runs", id+".json"), []byte(text), 0o600))
	}
}

// BenchmarkLogFile runs the real `b3ubot log --file` and `grep -rl` in turn, and
// reports how many times quicker the first is. Its first run builds the index.
func BenchmarkLogFile(b *testing.B) {
	if _, err := exec.LookPath("grep"); err != nil {
		b.Skip("needs grep")
	}
	program := filepath.Join(b.TempDir(), "b3ubot.exe")
	output, err := exec.Command("go", "build", "-o", program, "..").CombinedOutput()
	require.NoError(b, err, string(output))
	for _, records := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(records), func(b *testing.B) {
			const file = "src/pkg7/file3.go"
			home := b.TempDir()
			fillTrail(b, home, records)
			var building, logging, grepping spent
			building.run(b, home, program, "log", "--file", file)
			for b.Loop() {
				logging.run(b, home, program, "log", "--file", file)
				b.StopTimer()
				grepping.run(b, home, "grep", "-rl", file, filepath.Join(home, "runs"))
				b.StartTimer()
			}
			b.ReportMetric(building.wall.Seconds()*1000, "first-ms")
			b.ReportMetric(logging.cpu.Seconds()*1000/float64(b.N), "cpu-ms")
			b.ReportMetric(grepping.wall.Seconds()/logging.wall.Seconds(), "x-grep")
			b.ReportMetric(grepping.cpu.Seconds()/logging.cpu.Seconds(), "x-grep-cpu")
		})
	}
}

type spent struct{ wall, cpu time.Duration }

func (s *spent) run(b *testing.B, home string, argv ...string) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = home, []string{"B3UBOT_HOME=" + home}
	began := time.Now()
	output, err := cmd.Output()
	s.wall += time.Since(began)
	require.NoError(b, err)
	require.Greater(b, strings.Count(string(output), "\n"), 1, "it found nothing")
	s.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}
