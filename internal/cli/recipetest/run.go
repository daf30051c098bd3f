package recipetest

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/mock"
	"github.com/b3ubot/b3ubot/sandbox"
)

// Result is how one test went.
type Result struct {
	File     string   `json:"file"`
	Name     string   `json:"name"`
	OK       bool     `json:"ok"`
	Problems []string `json:"problems"`
}

// Run runs the tests in order on their scripted replies, and reports each. It fails only if interrupted.
func (s *Suite) Run(ctx context.Context, report func(Result)) error {
	for _, test := range s.file.Tests {
		got, err := s.run(ctx, test, engine.Options{Endpoint: scriptedBy(test)})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		report(s.result(test, got, err))
	}
	return nil
}

func scriptedBy(test Test) pal.Endpoint {
	return pal.Endpoint{Name: "mock", Provider: mock.New(test.Replies), Offline: true, Price: &pal.Price{}}
}

func (s *Suite) result(test Test, got *observed, err error) Result {
	problems := []string{}
	if err != nil {
		problems = append(problems, fault.Explain(err))
	} else {
		problems = append(problems, got.problems...)
	}
	return Result{File: s.name, Name: test.Name, OK: len(problems) == 0, Problems: problems}
}

// run runs one test in a temporary workspace. Without a home in options, it gets a temporary one too.
// An error means that the test couldn't be set up; how the recipe ended is in the result.
func (s *Suite) run(ctx context.Context, test Test, options engine.Options) (*observed, error) {
	dir, err := os.MkdirTemp("", "b3ubot-test-")
	if err != nil {
		return nil, fault.New(fault.Failed, "no temporary folder can be made: %w", err).WithHint("check TMPDIR and the free space there")
	}
	defer os.RemoveAll(dir)
	f := &fixture{
		suite:     s,
		workspace: filepath.Join(dir, "recipe-test"),
		home:      filepath.Join(dir, "home"),
		remote:    !egress.Local(options.Endpoint),
	}
	recipe, err := f.setUp(ctx, test)
	if err != nil {
		return nil, err
	}
	got := &observed{workspace: f.workspace}
	commands := newCommandScript(test.Commands)
	options.Home = cmp.Or(options.Home, f.home)
	options.Workspace = f.workspace
	options.Inputs = test.Inputs
	options.Report = got.onEvent
	options.Ask = approveAll
	options.BuildCache = s.buildCache(recipe, test)
	options.StandIn = commands.answer

	started := time.Now()
	got.result, got.err = engine.Run(ctx, recipe, options)
	got.took = time.Since(started)
	if err := got.readRecord(options.Home); err != nil {
		return nil, err
	}
	got.problems = test.Expect.problems(got)
	if options.Endpoint.Offline { // a real model may need fewer rounds than were scripted
		got.problems = append(got.problems, commands.unused()...)
	}
	if test.Expect.Check != "" && len(got.problems) == 0 {
		got.problems = runCheck(ctx, test.Expect.Check, sandbox.Options{Root: f.workspace, Home: options.Home, BuildCache: options.BuildCache})
	}
	return got, nil
}

// buildCache is one folder for the commands of all tests, which hold nothing to hide from each
// other. Left to itself, each temporary workspace would compile a standard library anew.
func (s *Suite) buildCache(recipe *engine.Recipe, test Test) string {
	runsCommands := recipe.Effects&engine.Runs != 0 || test.Expect.Check != ""
	if !runsCommands || s.catalog.Home == "" {
		return ""
	}
	dir := filepath.Join(s.catalog.Home, "cache", "recipe-tests")
	if os.MkdirAll(dir, 0o700) != nil {
		return "" // tests need no home, and are only slower without one
	}
	return dir
}

func approveAll(_ context.Context, question engine.Question) (engine.Answer, error) {
	answer := engine.Answer{Yes: true}
	for _, change := range question.Changes {
		answer.Files = append(answer.Files, sandbox.Choice{Path: change.Path, Confirmed: true})
	}
	return answer, nil
}

// observed is what a test's run did.
type observed struct {
	workspace string
	result    engine.Result
	err       error
	took      time.Duration
	sent      []string
	repairs   int
	answered  bool // some call got a reply
	problems  []string

	mu      sync.Mutex
	printed string
}

func (o *observed) onEvent(event engine.Event) {
	if event.Kind == engine.Printed {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.printed += strings.TrimSuffix(event.Text, "\n") + "\n"
	}
}

// readRecord takes from the trail what the run's requests held.
func (o *observed) readRecord(home string) error {
	if o.result.RunID == "" {
		return nil
	}
	trail, err := egress.OpenTrail(home)
	if err != nil {
		return err
	}
	_, err = trail.Walk(o.result.RunID, func(call egress.RecordedCall) {
		o.sent = append(o.sent, filesIn(call.SentContext)...)
		o.answered = o.answered || call.Response != nil
		if isRepair(call.SentContext) {
			o.repairs++
		}
	})
	return err
}

func filesIn(entries []pal.Entry) (paths []string) {
	for _, entry := range entries {
		paths = append(paths, entry.Sources...)
		if entry.Path != "" {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

// isRepair tells whether a request goes back to the model because its last reply didn't do:
// a tool that it called failed, or it called none and its answer wasn't taken.
func isRepair(entries []pal.Entry) bool {
	toolFailed := false
	for i := len(entries) - 1; i >= 0; i-- {
		if entries[i].Role == pal.Assistant {
			return toolFailed || len(entries[i].ToolCalls) == 0
		}
		toolFailed = toolFailed || entries[i].IsError
	}
	return false
}
