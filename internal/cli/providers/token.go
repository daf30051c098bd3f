package providers

import (
	"bytes"
	"context"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/text"
)

// token is a key that api_key_command prints. It is safe for goroutines, and a nil one has nothing to tell.
type token struct {
	argv []string
	dir  string // the config's folder: in the workspace, a repository could supply the program or its settings

	running sync.Mutex // so that calls that are refused together run the command once
	mu      sync.Mutex
	all     []string // every token so far, the current one last
	err     *fault.Error
}

func (t *token) issued() []string {
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.all)
}

func (t *token) current() string {
	if all := t.issued(); len(all) > 0 {
		return all[len(all)-1]
	}
	return ""
}

// failure is why the command's last run gave no token.
func (t *token) failure() *fault.Error {
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err
}

// renew runs the command, unless another call has already replaced the stale token. It gives the current one.
func (t *token) renew(ctx context.Context, stale string) string {
	t.running.Lock()
	defer t.running.Unlock()
	if current := t.current(); current != stale {
		return current
	}
	fresh, err := t.run(ctx)
	if ctx.Err() != nil { // one call's end says nothing of the command
		return stale
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.err = err
	if err != nil || fresh == stale {
		return stale
	}
	t.all = append(t.all, fresh)
	return fresh
}

func (t *token) run(ctx context.Context) (string, *fault.Error) {
	limited, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var complaints bytes.Buffer
	cmd := exec.CommandContext(limited, t.argv[0], t.argv[1:]...)
	cmd.Dir = t.dir
	cmd.Stderr = &complaints
	cmd.WaitDelay = time.Second
	printed, err := cmd.Output()
	fresh := strings.TrimSpace(string(printed))
	const hint = "run it by hand: it must print the token alone, on one line, and may need you to log in first"
	switch {
	case limited.Err() != nil:
		return "", fault.New(fault.Usage, "api_key_command (%s) did not end within a minute", t.argv[0]).WithHint(hint)
	case err != nil:
		return "", fault.New(fault.Usage, "api_key_command (%s) failed: %v%s", t.argv[0], err, complaint(complaints.String(), fresh)).WithHint(hint)
	case fresh == "" || !isPlainLine(fresh):
		return "", fault.New(fault.Usage, "api_key_command (%s) did not print one line of plain text", t.argv[0]).WithHint(hint)
	}
	return fresh, nil
}

// complaint quotes the first line of a failed command's errors, less whatever it printed as a token.
func complaint(stderr, printed string) string {
	line := text.FirstLine(stderr)
	if line == "" {
		return ""
	}
	if printed != "" {
		line = strings.ReplaceAll(line, printed, "REDACTED")
	}
	return ": " + line
}
