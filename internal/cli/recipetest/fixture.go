package recipetest

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/cli/catalog"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/git"
	"github.com/b3ubot/b3ubot/internal/yamlx"
	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps"
)

// fixture is the temporary workspace of one test.
type fixture struct {
	suite     *Suite
	workspace string // empty when the recipe is only being checked
	home      string
	remote    bool                     // the provider is, so local_only keeps a prompt file back
	originals map[string]catalog.Found // of the recipes loaded, by the path that they have here
}

// setUp makes the workspace as a test describes it, and gives the recipe as it stands there.
func (f *fixture) setUp(ctx context.Context, test Test) (*engine.Recipe, error) {
	if err := cmp.Or(os.Mkdir(f.workspace, 0o700), f.build(ctx, test.Git)); err != nil {
		return nil, err
	}
	recipe, err := f.load()
	return recipe, cmp.Or(err, f.write(test.Files))
}

func (f *fixture) write(files Files) error {
	for name, content := range files {
		path := filepath.Join(f.workspace, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			return fault.New(fault.Failed, "the test's file %s can't be made: %w", name, err).WithHint("check its path")
		}
	}
	return nil
}

func (f *fixture) load() (*engine.Recipe, error) {
	f.originals = map[string]catalog.Found{}
	source, err := f.placeRecipe(f.suite.recipe)
	if err != nil {
		return nil, err
	}
	return engine.Load(source, engine.LoadOptions{Actions: steps.All(), Use: func(caller engine.Source, ref string) (engine.Source, error) {
		found, err := f.suite.catalog.Use(f.originals[cmp.Or(caller.Path, caller.Name)], ref)
		if err != nil {
			return engine.Source{}, err
		}
		return f.placeRecipe(found)
	}})
}

// placeRecipe gives a recipe the place here that it has in its own workspace, and copies the prompt files that it names.
func (f *fixture) placeRecipe(found catalog.Found) (engine.Source, error) {
	source := found.ForEngine()
	var err error
	if found.Path != "" && f.workspace != "" {
		root := f.suite.catalog.Workspace
		rel, outside := filepath.Rel(root, found.Path)
		if outside != nil || !filepath.IsLocal(rel) {
			root, rel = filepath.Split(found.Path)
		}
		source.Path = filepath.Join(f.workspace, rel)
		err = f.copyPrompts(root, filepath.Dir(rel), found)
	}
	f.originals[cmp.Or(source.Path, source.Name)] = found
	return source, err
}

// copyPrompts reads through the gate, since the recipe may be a stranger's. A file that
// can't be read is left out, and the step that needs it says so.
func (f *fixture) copyPrompts(root, dir string, recipe catalog.Found) error {
	tree, _ := yamlx.Parse("", recipe.Data) // loading reports its mistakes
	names := catalog.PromptFiles(tree)
	if len(names) == 0 {
		return nil
	}
	if f.suite.catalog.InHome(recipe) {
		root = f.suite.catalog.Workspace // the home can't be a workspace, and a run reads its prompts from any
	}
	workspace, err := sandbox.Open(sandbox.Options{Root: root, Home: f.suite.catalog.Home, Remote: f.remote})
	if err != nil {
		return err
	}
	defer workspace.Close()
	files := Files{}
	for _, name := range names {
		rel := filepath.Join(dir, name)
		file, err := workspace.View().ReadPrompt(filepath.Dir(recipe.Path), name, true)
		if err == nil && filepath.IsLocal(rel) {
			files[rel] = file.Content
		}
	}
	return f.write(files)
}

// build makes the repository.
func (f *fixture) build(ctx context.Context, repository *Repository) error {
	if repository == nil {
		return nil
	}
	var err error
	run := func(args ...string) {
		if err == nil {
			_, err = f.git().Run(ctx, args...)
		}
	}
	run("init", "--quiet", "--template=", "--initial-branch=main")
	for _, commit := range repository.Commits {
		if commit.Branch != "" {
			run("switch", "--quiet", "--create="+commit.Branch)
		}
		err = cmp.Or(err, f.write(commit.Files))
		run("add", "--all")
		run("commit", "--quiet", "--allow-empty", "--message="+commit.Message)
		if commit.Tag != "" {
			run("tag", "--", commit.Tag)
		}
	}
	err = cmp.Or(err, f.write(repository.Staged))
	run("add", "--all")
	return err
}

// git runs with none of the person's own config, and at a fixed time, so that hashes repeat.
func (f *fixture) git() git.Runner {
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + f.home, "GIT_CONFIG_NOSYSTEM=1"}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env = append(env, role+"_NAME=b3ubot test", role+"_EMAIL=test@example.invalid", role+"_DATE=2026-01-01T12:00:00Z")
	}
	return git.Runner{Dir: f.workspace, Env: env, Hint: "check the test's git section"}
}
