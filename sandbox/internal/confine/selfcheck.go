//go:build linux || darwin

package confine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/internal/stopwatch"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/jail"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/mirror"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/toolchain"
)

// choose settles on the first kind, view and scratch folder with which the self-check passes.
func (r *Runner) choose(ctx context.Context) error {
	system := toolchain.System(r.toolchainOptions())
	for _, kind := range jail.Kinds() {
		if r.opts.Only != "" && kind != r.opts.Only {
			continue
		}
		r.kind = kind
		err := r.chooseView(ctx, system)
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		r.passedOver = append(r.passedOver, fmt.Sprintf("%s: %s", kind, text.FirstLine(err.Error())))
	}
	return unavailable(strings.Join(r.passedOver, "; "), remedyFor(runtime.GOOS))
}

func (r *Runner) chooseView(ctx context.Context, system *toolchain.Set) error {
	folders := scratchFolders(r.opts)
	if r.kind == jail.Namespaces && !r.opts.Copied {
		for _, dir := range folders {
			err := r.selfCheck(ctx, system, dir, false)
			if err == nil || failedAt(err, jail.Confining) {
				return err
			}
		}
	}
	return r.selfCheck(ctx, system, folders[0], true)
}

// selfCheck confines a probe just as it would a command, in a small workspace of its own.
func (r *Runner) selfCheck(ctx context.Context, system *toolchain.Set, scratch string, copied bool) (err error) {
	if !copied && glob.Inside(scratch, r.opts.Root) {
		return errors.New("an overlay's layers can't lie in the workspace")
	}
	r.copied.Store(copied)
	if r.scratch, err = openScratch(scratch); err != nil {
		return err
	}
	s, err := claimScratchDir(r.scratch, "self-check")
	if err != nil {
		return err
	}
	defer s.close()
	c := &command{opts: r.opts, kind: r.kind, copied: copied, scratch: s, tools: system, cache: s.path(tempFolder), turns: r.turns, self: true}
	probe := jail.Probe{Shown: "shown", Folder: "folder", Hidden: "hidden", Outside: s.path("outside")}
	if c.Tree, err = makeProbeFiles(ctx, s.path("workspace"), probe); err != nil {
		return err
	}
	defer listen(&probe, s.path("socket"))()
	return c.runProbe(ctx, probe)
}

func makeProbeFiles(ctx context.Context, root string, probe jail.Probe) (*mirror.Tree, error) {
	err := os.MkdirAll(filepath.Join(root, probe.Folder), 0o700)
	for _, file := range []string{filepath.Join(root, probe.Shown), filepath.Join(root, probe.Hidden), probe.Outside} {
		err = errors.Join(err, os.WriteFile(file, []byte("self-check"), 0o600))
	}
	if err != nil {
		return nil, err
	}
	return mirror.Walk(ctx, root, func(rel string, _ bool) (bool, error) { return rel == probe.Hidden, nil })
}

// listen opens the listeners that the probe must not reach. There may be no
// loopback, and a path may be too long for a socket; then that one is left out.
func listen(probe *jail.Probe, socket string) (stop func()) {
	var listeners []net.Listener
	if listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}); err == nil {
		listeners = append(listeners, listener)
		probe.Port = listener.Addr().(*net.TCPAddr).Port
	}
	if listener, err := net.Listen("unix", socket); err == nil {
		listeners = append(listeners, listener)
		probe.Socket = socket
	}
	return func() {
		for _, listener := range listeners {
			listener.Close()
		}
	}
}

func (c *command) runProbe(ctx context.Context, probe jail.Probe) error {
	ctx, cancel := stopwatch.WithLimit(ctx, time.Minute) // WithTimeout would yield to a step's nearer deadline, which stands still
	defer cancel()
	var stdout, stderr bytes.Buffer
	c.Argv = probe.Argv()
	c.Dir = "."
	c.Stdout, c.Stderr = &stdout, &stderr
	result, err := c.run(ctx)
	if err != nil || stdout.String() == jail.Held {
		return err
	}
	return fmt.Errorf("the self-check failed: %s", cmp.Or(stdout.String(), stderr.String(), fmt.Sprint("exit code ", result.ExitCode)))
}
