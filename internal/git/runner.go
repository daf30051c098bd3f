package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/text"
)

// maxOutput bounds what a command may print of a repository's history or contents.
const maxOutput = 32 << 20

const partialCloneHint = "b3ubot never fetches: in a partial clone, run `git fetch --refetch --no-filter` first"

// Runner starts git on this machine. It is the only code that does, but for a fetch, which goes through the trail.
type Runner struct {
	Dir   string
	Flags []string // git's own, before the command's name
	Env   []string // the whole environment
	Hint  string   // what to do when a command fails
}

// Run gives all that a command prints.
func (r Runner) Run(ctx context.Context, args ...string) (string, error) {
	return r.feed(ctx, "", args...)
}

// feed runs a command on some input. Its output is of a size with that input or with the files, so it has no bound.
func (r Runner) feed(ctx context.Context, input string, args ...string) (string, error) {
	return r.collect(ctx, input, math.MaxInt, args)
}

// output runs a command whose output the repository decides, and so has a bound.
func (r Runner) output(ctx context.Context, args ...string) (string, error) {
	return r.collect(ctx, "", maxOutput, args)
}

// line runs a command that prints one line. It is "" if git quietly says no.
func (r Runner) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.output(ctx, args...)
	if saidNo(err) {
		return "", nil
	}
	return strings.TrimSuffix(out, "\n"), err
}

// saidNo tells exit code 1, with which git answers a question, from a failure.
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

func (r Runner) collect(ctx context.Context, input string, limit int, args []string) (string, error) {
	stdout := boundedBuffer{limit: limit}
	stderr := boundedBuffer{limit: maxOutput}
	cmd := r.command(ctx, args...)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	if stdout.full {
		return "", fault.New(fault.Failed, "git %s printed more than the limit of 32 MiB", args[0]).WithHint("give a nearer base, or a max_count")
	}
	if err != nil {
		return "", r.failure(ctx, args[0], stderr.data.String(), err)
	}
	return stdout.data.String(), nil
}

func (r Runner) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(r.Flags, args)...)
	cmd.Dir = r.Dir
	cmd.Env = r.Env
	cmd.WaitDelay = time.Second
	return cmd
}

func (r Runner) failure(ctx context.Context, command, stderr string, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return fault.New(fault.Failed, "git is not installed").WithHint("install git, and put it on PATH")
	}
	_, fatal, _ := strings.Cut(stderr, "fatal: ")
	reason := cmp.Or(text.FirstLine(fatal), text.FirstLine(stderr), err.Error())
	failed := fault.New(fault.Failed, "git %s failed: %s", command, reason).WithHint("%s", r.Hint)
	if strings.Contains(stderr, "promisor") || strings.Contains(stderr, "lazy fetch") {
		failed.Hint = partialCloneHint
	}
	failed.Cause = err
	return failed
}

type boundedBuffer struct {
	data  bytes.Buffer
	limit int
	full  bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	b.full = b.full || len(p) > b.limit-b.data.Len()
	if b.full {
		return 0, bytes.ErrTooLarge
	}
	return b.data.Write(p)
}
