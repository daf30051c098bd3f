//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/dev/testserver"
)

// timedJob is a whole process to time.
type timedJob struct {
	name    string
	prepare func() // before each run, untimed
	command func() *exec.Cmd
	wants   string // in its output, to show that it did the work
}

func (u *user) timed(name, wants string, args ...string) timedJob {
	return timedJob{name: name, wants: wants, command: func() *exec.Cmd { return u.command(args...) }}
}

// peer is another program, run as the same user. The benchmark is skipped without it.
func (u *user) peer(name, wants string, args ...string) timedJob {
	path, err := exec.LookPath(name)
	if err != nil {
		u.t.Skipf("%s isn't on PATH; internal/dev/bench/run installs it", name)
	}
	return timedJob{name: name, wants: wants, command: func() *exec.Cmd {
		cmd := u.command(args...)
		cmd.Path, cmd.Args[0] = path, path
		return cmd
	}}
}

func (j timedJob) run(b *testing.B, wrap ...string) time.Duration {
	if j.prepare != nil {
		j.prepare()
	}
	cmd := j.command()
	if len(wrap) > 0 {
		cmd.Path, cmd.Args = wrap[0], append(wrap, cmd.Args...)
	}
	started := time.Now()
	output, err := cmd.CombinedOutput()
	took := time.Since(started)
	if err != nil || !strings.Contains(string(output), j.wants) {
		b.Fatalf("%s: %v, wanted %q in: %s", j.name, err, j.wants, output[max(0, len(output)-2000):])
	}
	return took
}

// measured runs the job under GNU time: a child of this process would count this one's memory as its own.
func (j timedJob) measured(b *testing.B) (took time.Duration, megabytes float64) {
	report := filepath.Join(b.TempDir(), "rss")
	took = j.run(b, "/usr/bin/time", "-f", "%M", "-o", report)
	data, err := os.ReadFile(report)
	require.NoError(b, err)
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(data)), 64)
	require.NoError(b, err)
	return took, kibibytes * 1024 / 1e6
}

// reload makes the kernel read a program from disk again, as it would an installed one. The linker
// leaves it cached in far larger pieces, and all of a piece counts as memory once one byte is used.
func reload(b *testing.B, program string) {
	syscall.Sync()
	require.NoError(b, exec.Command("dd", "if="+program, "iflag=nocache", "count=0").Run())
}

// compare runs two jobs by turns, and reports their median times, their peak memory, and the first's over the second's.
func compare(b *testing.B, first, second timedJob) {
	var times [2][]time.Duration
	var memory [2]float64
	jobs := [2]timedJob{first, second}
	reload(b, binary)
	for i, j := range jobs {
		j.run(b) // fills the caches
		_, memory[i] = j.measured(b)
	}
	for b.Loop() {
		for i, j := range jobs {
			times[i] = append(times[i], j.run(b))
		}
	}
	for i, j := range jobs {
		b.ReportMetric(median(times[i]).Seconds()*1000, j.name+"-ms")
		b.ReportMetric(memory[i], j.name+"-MB")
	}
	b.ReportMetric(median(times[0]).Seconds()/median(times[1]).Seconds(), "x-time")
	b.ReportMetric(memory[0]/memory[1], "x-memory")
	b.ReportMetric(0, "ns/op")
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// source is Python of about that many lines, which starts with the line that [editReply] changes.
func source(lines int) string {
	var text strings.Builder
	text.WriteString("LIMIT = 1\n")
	for i := range lines / 5 {
		fmt.Fprintf(&text, "\ndef load_%d(account, options):\n    \"\"\"Return the records of batch %[1]d.\"\"\"\n    records = account.fetch(batch=%[1]d, **options)\n    return [r for r in records if r.active][:LIMIT]\n", i)
	}
	return text.String()
}

var fileInRequest = regexp.MustCompile(`f\d+\.py`)

// editReply changes one line of the file in a request.
func editReply(latency time.Duration) func(testserver.Request) testserver.Reply {
	return func(request testserver.Request) testserver.Reply {
		const block = "<edit_file path=%q>\n<old_string>\nLIMIT = 1\n</old_string>\n<new_string>\nLIMIT = 2\n</new_string>\n</edit_file>\n"
		return testserver.Reply{Text: fmt.Sprintf(block, fileInRequest.Find(request.Body)), Latency: latency}
	}
}

func askJob(b *testing.B, name string, lines int) (*user, *testserver.Server, timedJob) {
	u, text := newUser(b, nil), source(lines)
	server := u.use("openai", testserver.StartFunc(editReply(0)))
	ask := u.timed(name, "1 file written", "ask", "f0.py", "Raise the limit", "--yes")
	ask.prepare = func() { u.write("f0.py", text) }
	return u, server, ask
}

func BenchmarkAsk(b *testing.B) {
	u, server, ask := askJob(b, "b3ubot", 200)
	u.write("../aichat/config.yaml", "model: local:test-model\nclients:\n- {type: openai-compatible, name: local, api_base: "+server.URL+"/v1}\n")
	u.env = append(u.env, "AICHAT_CONFIG_DIR="+filepath.Join(u.root, "aichat"))
	compare(b, ask, u.peer("aichat", "LIMIT = 2", "Raise the limit"))
}

func BenchmarkAskBesideLLM(b *testing.B) {
	u, server, ask := askJob(b, "b3ubot", 200)
	u.write("../llm/extra-openai-models.yaml", "- {model_id: local, model_name: test-model, api_base: "+server.URL+"/v1}\n")
	u.env = append(u.env, "LLM_USER_PATH="+filepath.Join(u.root, "llm"))
	compare(b, ask, u.peer("llm", "LIMIT = 2", "-m", "local", "Raise the limit"))
}

// stepsJobs print that many templated lines. go-task's echo is built into its shell, so it too starts no process.
func stepsJobs(b *testing.B, count int) (*user, timedJob) {
	recipe, tasks := "inputs: {who: {default: world}}\nsteps:\n", "version: '3'\nsilent: true\nvars: {WHO: world}\ntasks:\n  default:\n    cmds:\n"
	for i := range count {
		recipe += fmt.Sprintf("  - print: ${{ upper(inputs.who) }} ${{ %d + 1 }}\n", i)
		tasks += fmt.Sprintf("      - echo {{upper .WHO}} {{add %d 1}}\n", i)
	}
	u := newUser(b, map[string]string{"steps.yaml": recipe, "Taskfile.yml": tasks})
	return u, u.timed(fmt.Sprint("b3ubot", count), fmt.Sprint("WORLD ", count), "run", "steps.yaml")
}

func BenchmarkOneStep(b *testing.B) {
	u, one := stepsJobs(b, 1)
	u.write("Taskfile.yml", "version: '3'\ntasks:\n  default:\n    cmds: ['true']\n")
	compare(b, one, u.peer("task", "true"))
}

func BenchmarkSteps(b *testing.B) {
	u, thousand := stepsJobs(b, 1000)
	compare(b, thousand, u.peer("task", "WORLD 1000"))
}

func BenchmarkSearch(b *testing.B) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(b, err)
	for _, search := range [][2]string{
		{"literal", "ErrShortWrite"}, {"regex", `func \(\w+ \*\w+\) ReadFrom\(`}, {"common-literal", "sync.Mutex"},
	} {
		b.Run(search[0], func(b *testing.B) {
			u := newUser(b, map[string]string{"search.yaml": "inputs: {pattern: }\nsteps:\n  - {id: s, search_files: '${{ inputs.pattern }}'}\n" +
				"  - print: ${{ join(map(steps.s.matches, .path + ':' + string(.line) + ':' + .text), '\\n') }}"})
			recipe := filepath.Join(u.dir, "search.yaml")
			u.dir = filepath.Join(strings.TrimSpace(string(goroot)), "src")
			compare(b, u.timed("b3ubot", "net/", "run", recipe, "--pattern", search[1]), u.peer("rg", "net/", "-n", search[1], "."))
		})
	}
}

// fanOutWidth is how many files a timed migration has in hand at once.
const fanOutWidth = 50

func migrateJob(b *testing.B, files int, latency time.Duration) timedJob {
	u, text := newUser(b, nil), source(50)
	u.use("openai", testserver.StartFunc(editReply(latency)))
	migrate := u.timed(fmt.Sprint("files", files), amount.Count(files, "file")+" written",
		raiseLimits("--parallel", strconv.Itoa(fanOutWidth), "--max-calls", "10000")...)
	migrate.prepare = func() {
		for i := range files {
			u.write(fmt.Sprintf("f%d.py", i), text)
		}
		syscall.Sync()
	}
	return migrate
}

func BenchmarkTenfold(b *testing.B) {
	b.Run("size", func(b *testing.B) {
		_, _, large := askJob(b, "lines200000", 200_000)
		_, _, small := askJob(b, "lines20000", 20_000)
		compare(b, large, small)
	})
	b.Run("files", func(b *testing.B) { compare(b, migrateJob(b, 5000, 0), migrateJob(b, 500, 0)) })
	b.Run("steps", func(b *testing.B) {
		_, large := stepsJobs(b, 10_000)
		_, small := stepsJobs(b, 1000)
		compare(b, large, small)
	})
	large, small := withTrail(b, 3000), withTrail(b, 300)
	b.Run("log", func(b *testing.B) {
		compare(b, large.timed("runs3000", "3,000 runs", "log"), small.timed("runs300", "300 runs", "log"))
	})
	b.Run("verify", func(b *testing.B) {
		compare(b, large.timed("runs3000", "", "log", "verify"), small.timed("runs300", "", "log", "verify"))
	})
}

// withTrail is a user who has really run ask that often.
func withTrail(b *testing.B, runs int) *user {
	u, _, ask := askJob(b, "ask", 200)
	for range runs {
		ask.run(b)
	}
	return u
}
