//go:build linux

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/dev/testserver"
)

func TestARunThatKeepsTooMuchIsRefused(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"r.yaml": "steps: [{id: all, each: '${{ 1..1000 }}', read: big.txt}]"})
	u.write("big.txt", strings.Repeat("0 1 2 3 4 5 67\r\n", 1<<19)) // with CRLF, each read is a copy
	code, out := u.capped(capKiB/2, "run", "r.yaml")
	require.Equal(t, 1, code, "%.2000s", out)
	assert.Contains(t, out, "would pass its limit of 171 MiB of memory")

	u.env = append(u.env, "GOMEMLIMIT=100MiB")
	assert.Regexp(t, `(?s)limit of 100 MiB of memory.*hint: .*GOMEMLIMIT`, u.run(1, "run", "r.yaml").stderr)
}

func TestFewOpenFilesSlowARunDown(t *testing.T) {
	t.Parallel()
	u := newUser(t, nil)
	for i := range 150 {
		u.write(fmt.Sprintf("d%d/e/f%d.py", i%40, i), "LIMIT = 1\n")
	}
	u.use("openai", testserver.StartFunc(func(request testserver.Request) reply {
		var number int
		_, _ = fmt.Sscanf(string(fileInRequest.Find(request.Body)), "f%d", &number)
		return reply{Text: writeBlock(fmt.Sprintf("d%d/e/f%d.py", number%40, number), "LIMIT = 2\n"), Latency: 20 * time.Millisecond}
	}))
	cmd := u.command()
	cmd.Path = "/bin/sh"
	cmd.Args = []string{"sh", "-c", `ulimit -n 64 && exec "$0" "$@"`, binary, "run", "migrate", "--file", ".", "--intent", "Raise it", "--parallel", "50", "--yes"}
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Equal(t, 1, strings.Count(string(out), "only 64 files may be open"), "a loop with few items isn't slowed")
	assert.Contains(t, string(out), "150 files written")
}

func TestSpilledContentsAreWrittenAndUndoneExactly(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"../r.yaml": `inputs: {file: {type: paths}}
steps:
  - {each: '${{ inputs.file }}', edit_file: {path: '${{ item }}', old_string: first, new_string: last}}
  - write
`})
	for i := range 12 {
		u.write(fmt.Sprint(i, ".txt"), "first\n"+strings.Repeat(fmt.Sprintf("%01023d\n", i), 1<<10))
	}
	before := u.tree()
	u.run(0, "run", "../r.yaml", "--file", ".", "--yes")
	for name, content := range before {
		require.True(t, u.read(name) == strings.Replace(content, "first", "last", 1), name)
	}
	u.run(0, "undo", "--yes")
	for name, content := range before {
		require.True(t, u.read(name) == content, name)
	}
}
