package share

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/cli/catalog"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps"
)

const tidy = `description: Tidy.
permissions: {read: ["docs/**", "!docs/private/**"], write: ["docs/**"]}
steps:
  - call: {prompt_file: prompts/tidy.md, edit: docs/a.md}
  - use: lib/part.yaml
`

// fixture is a workspace, and a repository called team to take recipes from.
type fixture struct {
	*testing.T
	Options
	repo    string
	notices []string
}

func newFixture(t *testing.T) *fixture {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	f := &fixture{T: t, repo: filepath.Join(t.TempDir(), "team")}
	workspace := t.TempDir()
	f.Options = Options{
		Catalog: catalog.Catalog{Workspace: workspace, Home: t.TempDir(), Dir: workspace}, Actions: steps.All(),
		Environ: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"},
		Notice:  func(line string) { f.notices = append(f.notices, line) },
		Show:    func([]Source, *sandbox.Plan) {},
		Approve: func(context.Context) (bool, error) { return true, nil },
	}
	require.NoError(t, os.Mkdir(f.repo, 0o755))
	f.git("init", "-q", "-b", "main")
	f.publish(map[string]string{
		"recipes/tidy.yaml": tidy, "recipes/tidy.test.yaml": "tests: []\n", "recipes/prompts/tidy.md": "Tidy it.\r\n", "recipes/lib/part.yaml": "steps: [diff]\n",
		"recipes/AGENTS.md": "no", "recipes/conftest.py": "no", "recipes/mkdocs.yml": "site_name: no", "other.yaml": "steps: [diff]", "LICENSE": "MIT\n",
	})
	return f
}

func (f *fixture) git(args ...string) string {
	f.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=T", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Dir, cmd.Env = f.repo, f.Environ
	out, err := cmd.CombinedOutput()
	require.NoError(f, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func (f *fixture) put(dir string, files map[string]string) {
	for name, content := range files {
		require.NoError(f, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(f, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755))
	}
}

func (f *fixture) publish(files map[string]string) {
	f.put(f.repo, files)
	f.git("add", "-A")
	f.git("commit", "-q", "-m", "Change")
}

func (f *fixture) contents(dir string) map[string]string {
	found := map[string]string{}
	require.NoError(f, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, name))
			found[name] = string(data)
		}
		return err
	}))
	return found
}

func (f *fixture) add(address string) Result {
	f.Helper()
	result, err := Add(f.Context(), f.Options, address, "")
	require.NoError(f, err)
	return result
}

func (f *fixture) update(names ...string) Result {
	f.Helper()
	result, err := Update(f.Context(), f.Options, names)
	require.NoError(f, err)
	return result
}

func TestAddTakesOnlyRecipesAndWhatTheyNeed(t *testing.T) {
	f := newFixture(t)
	result := f.add(f.repo)
	assert.Equal(t, "applied", result.Outcome)
	assert.Equal(t, f.git("rev-parse", "HEAD"), result.Sources[0].Commit)
	assert.Equal(t, map[string]string{
		"team/tidy.yaml": tidy, "team/tidy.test.yaml": "tests: []\n", "team/prompts/tidy.md": "Tidy it.\n", "team/lib/part.yaml": "steps: [diff]\n", "team/LICENSE": "MIT\n",
	}, f.contents(filepath.Join(f.Catalog.Workspace, catalog.Folder)))
	_, err := f.Catalog.Find("team/tidy")
	require.NoError(t, err)
	assert.Equal(t, "no_change", f.update().Outcome)

	_, err = Add(t.Context(), f.Options, f.repo, "")
	assert.ErrorContains(t, err, "already been added")
	_, err = Remove(t.Context(), f.Options, "taem")
	assert.Equal(t, `did you mean "team"?`, fault.From(err).Hint)
	_, err = Remove(t.Context(), f.Options, "team")
	require.NoError(t, err)
	assert.Empty(t, f.contents(f.Catalog.Workspace))
}

func TestNothingIsWrittenWithoutAYesOrWithAMistake(t *testing.T) {
	f := newFixture(t)
	f.Approve = func(context.Context) (bool, error) { return false, nil }
	result, err := Add(t.Context(), f.Options, f.repo, "")
	assert.Equal(t, fault.Declined, fault.From(err).Kind)
	assert.Equal(t, "declined", result.Outcome)
	f.DryRun = true
	assert.Equal(t, "dry_run", f.add(f.repo).Outcome)

	f.publish(map[string]string{"recipes/bad.yaml": "steps:\n  - prnit: a\n"})
	_, err = Add(t.Context(), f.Options, f.repo, "")
	assert.ErrorContains(t, err, "team/bad.yaml:2:5")
	_, err = Add(t.Context(), f.Options, f.repo+"@nope", "")
	assert.Contains(t, fault.From(err).Hint, "full hash")
	assert.Empty(t, f.contents(f.Catalog.Workspace))
}

func TestUpdateNamesWhatWidened(t *testing.T) {
	f := newFixture(t)
	f.git("tag", "-a", "-m", "One", "v1")
	first := f.add(f.repo + "@v1").Sources[0].Commit
	f.git("rm", "-q", "recipes/tidy.test.yaml")
	f.publish(map[string]string{
		"recipes/tidy.yaml":     strings.Replace(tidy, `"!docs/private/**"], write: ["docs/**"]`, `"src/**"]`, 1) + "  - write\n",
		"recipes/lib/part.yaml": "steps:\n  - run: make\n",
	})
	assert.Equal(t, "no_change", f.update().Outcome, "it follows the tag")

	result := f.update("team@main")
	assert.Equal(t, first, result.Sources[0].Previous)
	assert.Subset(t, result.Sources[0].Recipes[1].Widened, []string{
		"may also read src/**", "may also read docs/private/**", "may write any file; before, only [docs/**]",
		"writes its changes, once they are approved", "runs: run (command: make)",
	})
	assert.Contains(t, result.Changes, Change{Path: ".b3ubot/recipes/team/tidy.test.yaml", Op: "delete"})
	assert.Contains(t, result.Diff, "+  - run: make\n")

	back := f.update("team@" + first)
	assert.Equal(t, first, back.Sources[0].Commit)
	assert.Empty(t, back.Sources[0].Recipes[1].Widened, "narrowing is not widening")
}

func TestUpdateRestoresAnEditAndKeepsLineEndings(t *testing.T) {
	f := newFixture(t)
	f.put(f.Catalog.Workspace, map[string]string{".editorconfig": "[*]\nend_of_line = crlf\ncharset = utf-8-bom\n"})
	f.add(f.repo)
	assert.Equal(t, "no_change", f.update().Outcome)
	f.put(f.Catalog.Workspace, map[string]string{catalog.Folder + "/team/prompts/tidy.md": "Mine,\r\nedited"})
	_, err := f.Catalog.Find("team/tidy")
	require.ErrorContains(t, err, "not as it was pinned")

	assert.Len(t, f.update("team").Changes, 1)
	_, err = f.Catalog.Find("team/tidy")
	assert.NoError(t, err)
}

func TestAFetchRunsNothingAndFollowsNoLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs links and a shell script")
	}
	f := newFixture(t)
	outside := t.TempDir()
	script := "#!/bin/sh\ntouch '" + outside + "/ran'\n"
	f.put(outside, map[string]string{"private.yaml": "steps: [print: canary]", "post-checkout": script, "reference-transaction": script})
	require.NoError(t, os.Symlink(outside+"/private.yaml", f.repo+"/recipes/link.yaml"))
	require.NoError(t, os.Symlink(outside, f.repo+"/recipes/folder"))
	f.publish(map[string]string{".gitattributes": "* filter=x\n"})
	f.git("config", "--global", "core.hooksPath", outside)
	f.git("config", "--global", "filter.x.smudge", outside+"/post-checkout")

	assert.NotContains(t, f.add(f.repo).Diff, "canary")
	assert.Contains(t, f.notices, "left out recipes/link.yaml: it is a symbolic link")
	assert.NoFileExists(t, outside+"/ran")
}

func TestYesReachesNoOtherFileThroughALink(t *testing.T) {
	f := newFixture(t)
	f.put(f.Catalog.Workspace, map[string]string{".b3ubot/x": "", ".github/workflows/x": ""})
	if err := os.Symlink("../.github/workflows", filepath.Join(f.Catalog.Workspace, catalog.Folder)); err != nil {
		t.Skip("this system makes no links:", err)
	}
	_, err := Add(t.Context(), f.Options, f.repo, "")
	assert.ErrorContains(t, err, "leads through a link")
}

func TestTheFetchIsRecordedAndItsPasswordIsNot(t *testing.T) {
	f := newFixture(t)
	git, _ := exec.LookPath("git")
	password := "plain" + "word"
	backend := &cgi.Handler{Stderr: io.Discard, Path: git, Args: []string{"http-backend"}, Env: append(f.Environ, "GIT_PROJECT_ROOT="+filepath.Dir(f.repo), "GIT_HTTP_EXPORT_ALL=1")}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()
	saved := filepath.Join(f.Catalog.Home, "saved-by-git")
	f.git("config", "--global", "credential.helper", "store --file "+filepath.ToSlash(saved))
	address := strings.Replace(server.URL, "://", "://me:"+password+"@", 1)

	_, err := Add(t.Context(), f.Options, address+"/missing", "")
	require.ErrorContains(t, err, "can't fetch "+server.URL+"/missing")
	result := f.add(address + "/team@main")
	assert.Contains(t, f.contents(f.Catalog.Home)["runs/"+result.RunID+".json"], server.URL+"/team")
	for _, dir := range []string{f.Catalog.Home, f.Catalog.Workspace} {
		for name, content := range f.contents(dir) {
			assert.NotContains(t, content, password, name)
		}
	}
	assert.NotContains(t, err.Error()+strings.Join(f.notices, ""), password)
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string][3]string{
		"https://example.com/a/b.git":              {"https://example.com/a/b.git", "", "b"},
		"https://tok@example.com/a/b/@rel/1.0":     {"https://example.com/a/b/@rel/1.0", "", "1.0"},
		"https://u:" + "p@example.com/a/b@rel/1.0": {"https://example.com/a/b", "rel/1.0", "b"},
		"git@example.com:a/b.git@v1":               {"git@example.com:a/b.git", "v1", "b"},
		"git@example.com:b":                        {"git@example.com:b", "", "b"},
		"ssh://git@example.com:22/a/.dots.git/":    {"ssh://git@example.com:22/a/.dots.git/", "", "dots"},
	} {
		got, err := parseRemote(address, t.TempDir())
		require.NoError(t, err, address)
		assert.Equal(t, want, [3]string{got.url, got.ref, got.name()})
	}
	for _, address := range []string{
		"", "--upload-pack=x", "ext::x", "ftp://example.com/a", "https://example.com/a?token=canary", "https://u:canary/x@example.com/a",
		"ssh://u:" + "canary@example.com/a", "me:canary@example.com:a", "me:canary@example.com/a", "https://example.com/a@--x", "https://example.com/a@a:b", "example.com/a/b",
	} {
		_, err := parseRemote(address, t.TempDir())
		require.Error(t, err, address)
		assert.NotContains(t, err.Error(), "canary")
	}
}

func TestNewNeverOverwrites(t *testing.T) {
	f := newFixture(t)
	result, err := New(t.Context(), f.Options, "größe")
	require.NoError(t, err)
	assert.Len(t, result.Changes, 2)
	for name, message := range map[string]string{"größe.yaml": "already exists", "../x": "can't be", "a: b": "can't be", "a.test": "can't be"} {
		_, err = New(t.Context(), f.Options, name)
		assert.ErrorContains(t, err, message)
	}
}

func TestAddTakesTestsUnderEitherExtension(t *testing.T) {
	f := newFixture(t)
	f.publish(map[string]string{"recipes/short.yml": "steps: [diff]\n", "recipes/short.test.yml": "tests: []\n"})
	f.add(f.repo)
	assert.Contains(t, f.contents(filepath.Join(f.Catalog.Workspace, catalog.Folder)), "team/short.test.yml")
}
