//go:build linux || darwin

package confine

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/b3ubot/b3ubot/internal/stopwatch"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/jail"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/mirror"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/toolchain"
)

// command is a job, with the scratch space to run it in.
type command struct {
	Job
	opts    Options
	kind    jail.Kind
	copied  bool
	scratch *scratchDir
	tools   *toolchain.Set
	cache   string
	turns   *semaphore.Weighted
	self    bool // it is the self-check's probe
}

func (c *command) run(ctx context.Context) (Result, error) {
	if err := c.checkProgram(); err != nil {
		return Result{}, err
	}
	workspace, err := c.prepare(ctx)
	if err != nil {
		c.scratch.damaged = true
		return Result{}, err
	}
	spec, viewDir := c.spec(workspace)
	if err := c.fillHome(viewDir); err != nil {
		return Result{}, err
	}
	exit, err := jail.Run(ctx, spec, c.awaitTurn, c.Stdout, c.Stderr)
	result := Result{
		ExitCode: exit.Code,
		ViewDir:  viewDir,
		Home:     c.home().At,
		Refused:  exit.Refused,
		Noise:    "Picked up JAVA_TOOL_OPTIONS: " + javaOptions(c.home().At, c.temp().At) + "\n",
	}
	if copied, ok := workspace.(*mirror.Copy); ok && !exit.NoHardLinks {
		copied.ForceScan()
	}
	if err = errors.Join(err, c.calledHidden()); err != nil {
		c.Keep = nil // nothing is kept, but the mirror must still be cleaned
	}
	kept, collectErr := workspace.Collect(c.Keep)
	result.Kept = kept
	c.scratch.damaged = collectErr != nil
	return result, errors.Join(err, collectErr)
}

// awaitTurn is a [jail.Turn]. The step's time runs only from then on.
func (c *command) awaitTurn(ctx context.Context) (done func(), err error) {
	if err := c.turns.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	if c.self { // that is set-up, and has a limit of its own
		return func() { c.turns.Release(1) }, nil
	}
	stop := stopwatch.Working(ctx)
	return func() {
		stop()
		c.turns.Release(1)
	}, nil
}

func (c *command) prepare(ctx context.Context) (mirror.Mirror, error) {
	if err := c.scratch.reset(); err != nil {
		return nil, err
	}
	if err := c.placeStubs(); err != nil {
		return nil, err
	}
	workspace, err := c.scratch.mirror(c.Tree, c.copied, c.kind != jail.Namespaces)
	if err != nil {
		return nil, err
	}
	return workspace, workspace.Show(ctx, c.Staged)
}

// mount pairs a folder with the path that the command knows it by. Only namespaces can move one.
func (c *command) mount(from, at string) jail.Mount {
	if c.kind != jail.Namespaces {
		at = from
	}
	return jail.Mount{From: from, At: at, System: true}
}

func (c *command) home() jail.Mount  { return c.mount(c.scratch.path(homeFolder), "/b3ubot/home") }
func (c *command) temp() jail.Mount  { return c.mount(c.scratch.path(tempFolder), "/b3ubot/tmp") }
func (c *command) stubs() jail.Mount { return c.mount(c.scratch.path(stubFolder), "/b3ubot/stubs") }

func (c *command) spec(workspace mirror.Mirror) (spec *jail.Spec, viewDir string) {
	home := c.home()
	cache := c.mount(c.cache, "/b3ubot/cache")
	spec = &jail.Spec{
		Kind:     c.kind,
		Self:     c.self,
		Loopback: c.opts.Loopback && !c.self, // the self-check tries a listener
		MaxABI:   c.opts.MaxABI,
		Empty:    [2]string{c.scratch.path("root"), c.scratch.path("empty")},
		User:     os.Geteuid(),
		Group:    os.Getegid(),
		Read:     []jail.Mount{c.stubs()},
		Write:    []jail.Mount{c.temp(), c.mount(c.temp().From, "/tmp"), home, cache},
	}
	viewDir = c.Tree.Root
	switch workspace := workspace.(type) {
	case *mirror.Layers:
		spec.Overlay = jail.Overlay{Lower: workspace.Lower(), Upper: c.scratch.path(upperFolder), Work: c.scratch.path(workFolder), At: viewDir}
	case *mirror.Copy:
		copied := c.mount(workspace.Dir(), viewDir)
		spec.Write = append(spec.Write, copied)
		viewDir = copied.At
	}
	for _, path := range c.tools.Paths {
		spec.Read = append(spec.Read, jail.Mount{From: path.Name, At: path.Name, System: path.System})
	}
	for _, link := range c.tools.Links {
		spec.Links = append(spec.Links, jail.Link(link))
	}
	spec.Dir = filepath.Join(viewDir, c.Dir)
	for _, arg := range c.Argv {
		spec.Argv = append(spec.Argv, mirror.Relocate(arg, c.Tree.Root, viewDir))
	}
	spec.Env = c.environment(viewDir, home.At, cache.At)
	return spec, viewDir
}

// environment lets the toolchains, then commands.env, then the step override b3ubot's own values.
func (c *command) environment(viewDir, home, cache string) []string {
	env := map[string]string{
		"HOME": home, "TMPDIR": c.temp().At, "PWD": filepath.Join(viewDir, c.Dir), "TERM": "dumb", "NO_COLOR": "1",
		"XDG_CACHE_HOME": cache, "GOCACHE": cache + "/go-build", "npm_config_cache": cache + "/npm",
		"GOPROXY": "off", "CARGO_NET_OFFLINE": "true", "npm_config_update_notifier": "false", "GIT_CONFIG_NOSYSTEM": "1",
	}
	if len(c.tools.Poetry.Envs) > 0 {
		env["POETRY_VIRTUALENVS_PATH"] = filepath.Join(home, toolchain.PoetryFolder)
	}
	given := maps.Clone(c.tools.Env)
	for _, name := range c.opts.Env {
		if value := c.opts.Getenv(name); value != "" && name != "PATH" {
			given[name] = value
		}
	}
	maps.Copy(given, c.Env)
	env["PATH"] = c.searchPath(viewDir)
	for name, value := range given {
		env[name] = mirror.Relocate(value, c.Tree.Root, viewDir)
	}
	// These two add to what is given.
	env["JAVA_TOOL_OPTIONS"] = strings.TrimSpace(javaOptions(home, c.temp().At) + " " + env["JAVA_TOOL_OPTIONS"])
	if viewDir != c.Tree.Root {
		for _, dir := range c.tools.Editable {
			env["PYTHONPATH"] = strings.TrimPrefix(env["PYTHONPATH"]+":"+mirror.Relocate(dir, c.Tree.Root, viewDir), ":")
		}
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		pairs = append(pairs, name+"="+env[name])
	}
	return pairs
}

func (c *command) searchPath(viewDir string) string {
	var dirs []string
	for _, dir := range c.tools.Search {
		dirs = append(dirs, mirror.Relocate(dir, c.Tree.Root, viewDir))
	}
	if len(c.tools.Hidden) > 0 {
		dirs = slices.Insert(dirs, c.tools.HiddenAt, c.stubs().At)
	}
	if len(dirs) == 0 {
		return "/usr/local/bin:/usr/bin:/bin"
	}
	return strings.Join(dirs, ":")
}
