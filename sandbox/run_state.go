package sandbox

import (
	"context"
	"crypto/sha256"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/results"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
)

// commandState is what a run's commands share. Each part is made when it is first needed.
type commandState struct {
	choice confine.Options // only for a test to pick a kind

	mu      sync.Mutex
	runner  *confine.Runner
	refusal error
	log     *results.Log
	views   map[string]*commandView // by the permissions to read
	exposure
	failures table[[sha256.Size]byte, bool] // those with an obstacle, by a hash of their errors
}

// exposure is what the last walk of the workspace kept from commands, and let them see.
type exposure struct {
	hidden         []string
	revealed       []string          // the entries of commands.reveal that apply, relative to the workspace
	revealedValues *strings.Replacer // of those files' values that the redactor doesn't watch
}

// Confinement names the kind of confinement that commands get here, once a
// self-check has shown that it holds. Otherwise the error says why, and what to do.
func (w *Workspace) Confinement(ctx context.Context) (kind string, err error) {
	runner, err := w.runner(ctx)
	if err != nil {
		return "", err
	}
	return runner.Kind(), nil
}

// WeakerConfinement says why commands get a weaker kind than this system could
// offer, and how to get the stronger one. Both are "" if they get the best, or none.
func (w *Workspace) WeakerConfinement(ctx context.Context) (reason, remedy string) {
	runner, err := w.runner(ctx)
	if err != nil {
		return "", ""
	}
	return runner.Weaker()
}

func (w *Workspace) runner(ctx context.Context) (*confine.Runner, error) {
	s := &w.commands
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.runner != nil || s.refusal != nil {
		return s.runner, s.refusal
	}
	if err := w.checkPassedVariables(); err != nil {
		return nil, err
	}
	opts := s.choice
	opts.Root = w.opts.Root
	opts.Home = w.opts.Home
	opts.BuildCache = w.opts.BuildCache
	opts.Getenv = os.Getenv
	opts.IsSecret = gate.IsSecretName
	opts.Read = w.config.Commands.Read
	opts.Env = w.config.Commands.Env
	opts.Loopback = w.config.Commands.Loopback
	opts.Notice = func(text string) { w.notice("%s", text) }
	runner, err := confine.Open(ctx, opts)
	if err != nil && ctx.Err() != nil {
		return nil, explainTimeout(Command{Argv: []string{"self-check"}}, ctx.Err())
	}
	s.runner, s.refusal = runner, err
	s.log = results.Open(w.opts.Home, w.opts.RunID, w.opts.Resumes)
	return runner, err
}

func (w *Workspace) checkPassedVariables() error {
	for _, name := range w.config.Commands.Env {
		value := os.Getenv(name)
		if value != "" && slices.Contains(w.opts.Secrets, value) {
			return fault.New(fault.Usage, "commands.env lists %s, which holds the provider's key", name).
				WithHint("remove it from commands.env in %s; a command has no network to use it on", w.config.Path).AsFatal()
		}
	}
	return nil
}

func (s *commandState) exposed() exposure {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.exposure
}

// forgetDisk makes the next command walk the workspace again, after a commit changed it.
func (s *commandState) forgetDisk() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.views = nil
}

func (s *commandState) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	runner := s.runner
	s.runner, s.refusal = nil, nil
	if runner == nil {
		return nil
	}
	if err := runner.Close(); err != nil {
		return fault.New(fault.Failed, "can't remove the commands' scratch space: %w", err).WithHint("remove it by hand; the next run tries again too")
	}
	return nil
}
