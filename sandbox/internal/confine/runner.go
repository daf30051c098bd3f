//go:build linux || darwin

package confine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/semaphore"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/stopwatch"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/jail"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/mirror"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/toolchain"
)

// Runner runs a workspace's commands, as many at once as there are cores. It is safe for goroutines.
type Runner struct {
	opts       Options
	kind       jail.Kind
	scratch    string
	copied     atomic.Bool // no overlay can be had
	passedOver []string    // why each stronger kind failed its self-check

	turns    *semaphore.Weighted // for running programs
	overlays *semaphore.Weighted // for commands that have a scratch folder with an overlay
	copies   *semaphore.Weighted // or with a copy

	mu    sync.Mutex
	idle  []*scratchDir
	tools *toolchain.Set
}

// Open picks the best confinement that passes a self-check, and clears what killed runs left behind.
func Open(ctx context.Context, opts Options) (*Runner, error) {
	if opts.Root == "/" {
		return nil, fault.New(fault.Refused, "can't run commands when the workspace is the whole file system").
			WithHint("name a project's folder with --workspace").AsFatal()
	}
	cores := int64(runtime.GOMAXPROCS(0))
	r := &Runner{opts: opts, turns: semaphore.NewWeighted(cores), overlays: semaphore.NewWeighted(2 * cores), copies: semaphore.NewWeighted(cores)}
	for _, dir := range scratchFolders(opts) {
		sweep(dir)
	}
	dropOldCaches(opts.Home)
	if err := r.choose(ctx); err != nil {
		return nil, err
	}
	return r, nil
}

// Kind names the confinement in force.
func (r *Runner) Kind() string {
	if r.kind == jail.Namespaces && r.copied.Load() {
		return string(r.kind) + ", on a copy"
	}
	return string(r.kind)
}

// Close removes the scratch space. No command may be running.
func (r *Runner) Close() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.idle {
		err = errors.Join(err, s.close())
	}
	r.idle = nil
	return err
}

// Run waits for a turn, and runs the job until it or ctx ends. A non-zero exit
// is no error. With an error from ctx, the result's ViewDir is still set.
func (r *Runner) Run(ctx context.Context, job Job) (Result, error) {
	if _, limited := ctx.Deadline(); !limited {
		var cancel context.CancelFunc
		ctx, cancel = stopwatch.WithLimit(ctx, DefaultTimeout)
		defer cancel()
	}
	defer stopwatch.Waiting(ctx)() // only the program's own time counts
	// Building a jail takes about as long as a quick check, so the next ones are built
	// meanwhile. Not so with copies, where each of them would cost the whole workspace again.
	queue := r.copies
	if r.Overlays() && job.Tree.OtherOwner == "" {
		queue = r.overlays
	}
	if err := queue.Acquire(ctx, 1); err != nil {
		return Result{}, err
	}
	defer queue.Release(1)
	if other := job.Tree.OtherOwner; other != "" && r.Overlays() {
		r.useCopies(fmt.Sprintf("%s belongs to another user or group; chown -R the workspace to spare that", filepath.Join(job.Tree.Root, other)))
	}
	result, err := r.runInScratchDir(ctx, job)
	if failedAt(err, jail.Overlaying) {
		r.useCopies("a mount lies inside it, or its file system can't be a layer of an overlay")
		result, err = r.runInScratchDir(ctx, job)
	}
	return result, explain(err, job.Argv[0])
}

// Overlays reports whether commands see the workspace's own files, and not copies.
func (r *Runner) Overlays() bool { return r.kind == jail.Namespaces && !r.copied.Load() }

func (r *Runner) useCopies(why string) {
	if !r.copied.Swap(true) && r.opts.Notice != nil {
		r.opts.Notice("note: the workspace is copied for commands, which slows the first, because " + why)
	}
}

func (r *Runner) runInScratchDir(ctx context.Context, job Job) (Result, error) {
	cache, err := cacheFolder(r.opts, job.Tree.ID)
	if err != nil {
		return Result{}, err
	}
	tools := r.toolchains(job.Tree)
	s, err := r.takeScratchDir()
	if err != nil {
		return Result{}, err
	}
	c := &command{Job: job, opts: r.opts, kind: r.kind, copied: r.copied.Load(), scratch: s, tools: tools, cache: cache, turns: r.turns}
	result, err := c.run(ctx)
	if s.damaged {
		return result, errors.Join(err, s.close())
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, s)
	return result, err
}

// takeScratchDir prefers the one that was used last, whose mirror is the most likely to be up to date.
func (r *Runner) takeScratchDir() (*scratchDir, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := len(r.idle) - 1
	if last < 0 {
		return claimScratchDir(r.scratch, r.opts.Root)
	}
	s := r.idle[last]
	r.idle = r.idle[:last]
	return s, nil
}

// toolchains looks once a run.
func (r *Runner) toolchains(tree *mirror.Tree) *toolchain.Set {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tools == nil {
		opts := r.toolchainOptions()
		opts.Projects = tree.Projects
		for _, venv := range tree.Venvs {
			opts.Venvs = append(opts.Venvs, filepath.Join(tree.Root, venv))
		}
		r.tools = toolchain.Discover(opts)
	}
	return r.tools
}

func (r *Runner) toolchainOptions() toolchain.Options {
	return toolchain.Options{
		Workspace: r.opts.Root, Private: append(scratchFolders(r.opts), r.opts.Home),
		Read: r.opts.Read, Getenv: r.opts.Getenv, IsSecret: r.opts.IsSecret,
	}
}

func failedAt(err error, stage jail.Stage) bool {
	failure, ok := errors.AsType[*jail.Error](err)
	return ok && failure.Stage == stage
}

// explain gives an error its next action. Those of the context are left for the caller to word.
func explain(err error, program string) error {
	_, isFault := errors.AsType[*fault.Error](err)
	_, isFile := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil || isFault || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
		return err
	case failedAt(err, jail.Starting) && err.Error() == syscall.E2BIG.Error():
		return fault.New(fault.Failed, "can't start %s: its arguments are too long", program).
			WithHint("give the command as a list instead of a line, or run it for each item")
	case failedAt(err, jail.Starting):
		return fault.New(fault.Failed, "can't start %s: %w", program, err).
			WithHint("check its name and mode; if it or its interpreter lies outside the workspace, add that folder to commands.read in your config")
	case errors.Is(err, mirror.ErrTooLarge):
		return fault.New(fault.Failed, "can't keep a command's change: %w", err).WithHint("narrow the step's keep patterns")
	case isFile:
		return fault.New(fault.Failed, "can't use the scratch space for %s: %w", program, err).
			WithHint("check that the disk with $B3UBOT_HOME has room and can be written")
	}
	return fault.New(fault.Failed, "can't run %s: %w", program, err).WithHint("check confinement with: b3ubot doctor")
}
