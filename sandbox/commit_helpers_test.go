package sandbox

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// project is a workspace and a home in which a test opens one run after another.
type project struct {
	t          testing.TB
	root, home string
}

func newProject(t testing.TB, files map[string]string) *project {
	if runtime.GOOS == "windows" {
		t.Skip("uses Unix modes and symlinks")
	}
	p := &project{t, t.TempDir(), filepath.Join(t.TempDir(), "home")}
	for name, content := range files {
		p.put(name, content, 0o644)
	}
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.root, name) }

func (p *project) put(name, content string, mode fs.FileMode) {
	require.NoError(p.t, os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	require.NoError(p.t, os.WriteFile(p.path(name), []byte(content), 0o600))
	require.NoError(p.t, os.Chmod(p.path(name), mode))
}

func (p *project) get(name string) string {
	data, err := os.ReadFile(p.path(name))
	require.NoError(p.t, err)
	return string(data)
}

// run opens a run and stages a write for each pair of path and content.
func (p *project) run(id string, pairs ...string) *Workspace {
	return p.resume(id, nil, pairs...)
}

func (p *project) resume(id string, resumes []string, pairs ...string) *Workspace {
	w, err := Open(Options{Root: p.root, Home: p.home, RunID: id, Resumes: resumes})
	require.NoError(p.t, err)
	p.t.Cleanup(func() { w.Close() })
	p.stage(w, pairs...)
	return w
}

func (p *project) stage(w *Workspace, pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		_, err := w.View().WriteFile(p.t.Context(), WriteFileArgs{Path: pairs[i], Content: pairs[i+1]})
		require.NoError(p.t, err)
	}
}

func (p *project) plan(w *Workspace) *Plan {
	plan, err := w.View().Plan()
	require.NoError(p.t, err)
	return plan
}

func approveEverything(_ context.Context, plan *Plan) ([]Choice, error) {
	var choices []Choice
	for _, c := range plan.Changes {
		choices = append(choices, Choice{Path: c.Path, Confirmed: true})
	}
	return choices, nil
}

// commit writes the choices, or with none everything.
func (p *project) commit(w *Workspace, choices ...Choice) []Change {
	changes, err := p.tryCommit(w, choices...)
	require.NoError(p.t, err)
	return changes
}

func (p *project) tryCommit(w *Workspace, choices ...Choice) ([]Change, error) {
	if choices == nil {
		return w.Commit(p.t.Context(), w.View(), approveEverything)
	}
	return w.Commit(p.t.Context(), w.View(), func(context.Context, *Plan) ([]Choice, error) { return choices, nil })
}

func (p *project) restage(id, source string, undo bool, choices ...Choice) []Change {
	w := p.run(id)
	require.NoError(p.t, w.Restage(source, undo))
	return p.commit(w, choices...)
}

func (p *project) saved() []SavedRun {
	runs, err := p.run("list").Saved()
	require.NoError(p.t, err)
	return runs
}

func (p *project) fails(err error, kind fault.Kind, message string) {
	p.t.Helper()
	require.ErrorContains(p.t, err, message)
	require.Equal(p.t, kind, fault.From(err).Kind)
	require.NotEmpty(p.t, fault.From(err).Hint)
}

// tree gives the mode and content of everything in the workspace.
func (p *project) tree() map[string]string {
	tree := map[string]string{}
	require.NoError(p.t, filepath.Walk(p.root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		var content []byte
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		} else if target, linkErr := os.Readlink(path); linkErr == nil {
			content = []byte(target)
		}
		tree[path[len(p.root):]] = fmt.Sprintf("%v %s", info.Mode(), content)
		return err
	}))
	return tree
}
