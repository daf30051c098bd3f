package engine_test

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/steps"
)

// bench is a temporary workspace and home to run recipes in.
type bench struct {
	t       testing.TB
	ctx     context.Context
	options engine.Options
	actions []engine.Action
	recipes map[string]string // that use can name

	mu      sync.Mutex
	printed []string
	diffs   int
}

func newBench(t testing.TB, files map[string]string) *bench {
	t.Helper()
	b := &bench{t: t, ctx: t.Context(), actions: steps.All()}
	b.options = engine.Options{Home: t.TempDir(), Workspace: t.TempDir(), Yes: true, Report: b.hear}
	for name, content := range files {
		path := filepath.Join(b.options.Workspace, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	}
	return b
}

func (b *bench) hear(event engine.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch event.Kind {
	case engine.Printed:
		b.printed = append(b.printed, event.Text)
	case engine.Changed:
		b.diffs++
	}
}

func (b *bench) load(yaml string) (*engine.Recipe, error) {
	source := engine.Source{Name: "r", Origin: "r.yaml", Path: filepath.Join(b.options.Workspace, "r.yaml"), Data: []byte(yaml)}
	return engine.Load(source, engine.LoadOptions{Actions: b.actions, Use: func(_ engine.Source, ref string) (engine.Source, error) {
		text, ok := b.recipes[ref]
		if !ok {
			return engine.Source{}, fault.New(fault.Usage, "there is no recipe %s", ref).WithHint("name another")
		}
		return engine.Source{Name: ref, Data: []byte(text)}, nil
	}})
}

func (b *bench) try(yaml string) (engine.Result, error) {
	b.t.Helper()
	recipe, err := b.load(yaml)
	require.NoError(b.t, err)
	b.printed = nil
	return engine.Run(b.ctx, recipe, b.options)
}

func (b *bench) run(yaml string) engine.Result {
	b.t.Helper()
	result, err := b.try(yaml)
	require.NoError(b.t, err)
	return result
}

// file gives "" for a file that doesn't exist.
func (b *bench) file(name string) string {
	data, _ := os.ReadFile(filepath.Join(b.options.Workspace, name))
	return string(data)
}

// model is a provider made of a function from the prompt to the reply.
type model func(ctx context.Context, prompt string) (string, error)

func (m model) Call(ctx context.Context, request pal.Request, _ pal.Wire) (pal.Response, error) {
	text, err := m(ctx, request.Context[0].Content)
	return pal.Response{Kind: pal.Text, Text: text, Stop: pal.StopEnd, Usage: &pal.Usage{InputTokens: 1000, OutputTokens: 100}}, err
}

func (b *bench) answer(m model) {
	b.options.Endpoint = pal.Endpoint{Name: "fake", Provider: m, Offline: true}
}

func echo(_ context.Context, prompt string) (string, error) { return "re: " + prompt, nil }
