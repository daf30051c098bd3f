// Package sandbox is a run's only way to files: one gate for every path, and
// changes that stay in memory until their exact contents are approved.
//
//	w, err := sandbox.Open(sandbox.Options{Root: ".", Home: home, RunID: id})
//	defer w.Close()
//	view := w.View()
//	_, err = view.EditFile(ctx, sandbox.EditFileArgs{Path: "a.go", OldString: "Foo", NewString: "Bar"})
//	written, err := w.Commit(ctx, view, approve)
//
// Text that comes out of a [View] is UTF-8 with LF, its secrets replaced by
// placeholders. Staging puts back the encoding, the line endings and the secrets.
package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/b3ubot/b3ubot/internal/config"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/git"
	"github.com/b3ubot/b3ubot/internal/policy"
	"github.com/b3ubot/b3ubot/internal/redact"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// Options says which workspace to open, and for what run.
type Options struct {
	Root     string
	Home     string // b3ubot's own folder; "" means $B3UBOT_HOME, else ~/.b3ubot
	Encoding string // for files that are neither UTF-8 nor marked by a BOM or .editorconfig
	RunID    string
	Resumes  []string    // the runs that this one resumes, oldest first
	Provider string      // a real provider's name, for policy; "" for the mock or none
	Remote   bool        // the provider is neither the mock nor on loopback
	Secrets  []string    // always redacted, such as the provider's key
	Report   func(Event) // may be nil; called from any goroutine

	// BuildCache is a folder that commands use in place of the workspace's own cache. They can read all that others left in it.
	BuildCache string
}

// Workspace is a folder opened for one run. It is safe for goroutines.
type Workspace struct {
	opts     Options  // Root is absolute and free of links; Home is absolute
	root     *os.Root // every file is opened through it
	config   *config.Config
	policy   *policy.Set
	gate     *gate.Gate
	redactor *redact.Redactor
	top      *View

	seen     table[string, stage.State] // by key: the disk when the run first looked
	created  table[string, bool]        // keys of the files that this run's commits created
	reported table[Event, bool]         // events that are reported only once
	patterns table[string, bool]        // policy's redact patterns that the redactor has

	verified table[string, fs.FileInfo] // by key: a file in seen, when Refresh last found it unchanged

	texts         table[string, bool]      // by path: the files on disk that Expand found to be text
	editorConfigs table[string, []byte]    // by path
	paged         atomic.Pointer[document] // the last one, since its next page is likely to be asked for

	commits  commitState
	commands commandState
}

// Open loads the user's config and the policy, and finishes or rolls back a commit that was cut short.
func Open(opts Options) (*Workspace, error) {
	w := &Workspace{opts: opts}
	for _, step := range []func() error{w.locate, w.loadRules, w.openRedactor} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	var err error
	if w.root, err = os.OpenRoot(w.opts.Root); err != nil {
		return nil, noWorkspace(opts.Root, err)
	}
	w.top = &View{w: w, layer: stage.New(w.gate.Key)}
	if err := w.recover(); err != nil {
		w.root.Close()
		return nil, err
	}
	return w, nil
}

func (w *Workspace) locate() error {
	root, err := filepath.Abs(w.opts.Root)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return noWorkspace(w.opts.Root, err)
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return fault.New(fault.Usage, "the workspace %s is not a folder", root).WithHint("name a folder with --workspace")
	}
	w.opts.Root = root
	if w.opts.Home == "" {
		w.opts.Home, err = config.Home(os.Getenv)
	} else {
		w.opts.Home, err = filepath.Abs(w.opts.Home)
	}
	return err
}

func noWorkspace(root string, err error) error {
	return fault.New(fault.Usage, "can't open the workspace %s: %w", root, gate.Unreadable(root, err).Cause).
		WithHint("name an existing folder with --workspace")
}

func (w *Workspace) loadRules() (err error) {
	if w.opts.Encoding != "" {
		if err := text.CheckEncoding(w.opts.Encoding); err != nil {
			return err
		}
	}
	if w.config, err = config.Load(w.opts.Home); err != nil {
		return err
	}
	if w.policy, err = policy.Open(w.opts.Root, w.config.Policy); err != nil {
		return err
	}
	w.gate, err = gate.New(gate.Options{Root: w.opts.Root, Home: w.opts.Home, Policy: w.policy, Remote: w.opts.Remote})
	return err
}

// FindRoot gives the git work tree around dir, or else dir.
func FindRoot(dir string) string {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return dir
	}
	// Git looks upwards from where a folder really is, not from a link to it.
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		if top, found := git.WorkTree(context.Background(), resolved); found {
			return top
		}
	}
	return abs
}

// IsSecret reports whether a file is Secret by its path alone, in any workspace.
func IsSecret(path string) bool { return gate.IsSecret(path) }

// Close releases the folder. What is still staged is lost.
func (w *Workspace) Close() error { return errors.Join(w.commands.close(), w.root.Close()) }

// Root is the workspace's absolute path, free of links.
func (w *Workspace) Root() string { return w.opts.Root }

// View is the run's top view, the same each time.
func (w *Workspace) View() *View { return w.top }

// Budget is what policy lets a run spend. A zero or nil limit is none; a rule says where its limit is set.
type Budget struct {
	MaxCalls  int
	MaxCost   *float64
	CallsRule string
	CostRule  string
}

// MaySend applies the policy loaded so far: it refuses a forbidden provider, or gives the budget.
func (w *Workspace) MaySend() (Budget, error) {
	if w.opts.Provider != "" {
		if rule := w.policy.Provider(w.opts.Provider); rule != nil {
			return Budget{}, fault.New(fault.Refused, "policy forbids the provider %s: %s", w.opts.Provider, rule).
				WithHint("choose one that the rule lists, with --provider")
		}
	}
	limits := w.policy.Limits()
	budget := Budget{MaxCalls: limits.MaxCalls, MaxCost: limits.MaxCost}
	if limits.CallsRule != nil {
		budget.CallsRule = limits.CallsRule.String()
	}
	if limits.CostRule != nil {
		budget.CostRule = limits.CostRule.String()
	}
	return budget, nil
}
