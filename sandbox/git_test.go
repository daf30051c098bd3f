package sandbox

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// gitFixture is a repository of the test's own, and what a view of it reported.
type gitFixture struct {
	*testing.T
	dir    string
	events []Event
}

func newGitFixture(t *testing.T, files map[string]string) *gitFixture {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	f := &gitFixture{T: t, dir: t.TempDir()}
	f.git("init", "-q", "-b", "main")
	if files != nil {
		f.commit("first", files)
	}
	return f
}

func (f *gitFixture) git(args ...string) string {
	f.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=T", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Dir, cmd.Env = f.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	require.NoError(f, err, "%s", out)
	return string(out)
}

func (f *gitFixture) write(files map[string]string) {
	for name, content := range files {
		require.NoError(f, os.MkdirAll(filepath.Dir(filepath.Join(f.dir, name)), 0o755))
		require.NoError(f, os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o644))
	}
}

func (f *gitFixture) commit(message string, files map[string]string) {
	f.write(files)
	f.git("add", "-A")
	f.git("commit", "-q", "--allow-empty", "-m", message)
}

func (f *gitFixture) view(sub string) *View {
	w, err := Open(Options{Root: filepath.Join(f.dir, sub), Home: f.TempDir(), Report: func(e Event) { f.events = append(f.events, e) }})
	require.NoError(f, err)
	f.Cleanup(func() { _ = w.Close() })
	return w.View()
}

func (f *gitFixture) diff(v *View, args GitDiffArgs) GitDiffResult {
	f.Helper()
	result, err := v.GitDiff(f.Context(), args)
	require.NoError(f, err)
	return result
}

func (f *gitFixture) reported(kind EventKind) (paths []string) {
	for _, event := range f.events {
		if event.Kind == kind {
			paths = append(paths, event.Path)
		}
	}
	return paths
}

// gitLines is text that resembles no other word's.
func gitLines(word string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "%s line %d\n", word, i)
	}
	return text.String()
}

func TestGitDiffStartsAtTheMergeBaseAndApplies(t *testing.T) {
	f := newGitFixture(t, map[string]string{"a.txt": gitLines("a", 9), "gone.txt": gitLines("gone", 3), "old é.txt": gitLines("moved", 9)})
	f.git("branch", "start")
	f.commit("only on main", map[string]string{"main.txt": "main\n"})
	f.git("checkout", "-q", "-b", "topic", "start")
	f.git("mv", "old é.txt", "new é.txt")
	f.git("rm", "-q", "gone.txt")
	f.commit("topic", map[string]string{"new.txt": "no newline", "empty.txt": ""})
	f.write(map[string]string{"a.txt": gitLines("a", 10), "untracked.txt": "x\n"})

	assert.Equal(t, []string{"a.txt"}, f.diff(f.view(""), GitDiffArgs{}).Paths)
	assert.Equal(t, GitDiffResult{Paths: []string{}}, f.diff(f.view(""), GitDiffArgs{Cached: true}))
	f.events = nil
	got := f.diff(f.view(""), GitDiffArgs{Base: "main"})
	assert.Equal(t, []string{"a.txt", "empty.txt", "gone.txt", "new é.txt", "new.txt"}, got.Paths)
	assert.Equal(t, []string{"a.txt", "gone.txt", "new.txt"}, f.reported(Read))

	patch := filepath.Join(t.TempDir(), "patch")
	require.NoError(t, os.WriteFile(patch, []byte(got.Text), 0o600))
	f.git("add", "a.txt")
	f.git("apply", "--index", "--reverse", patch)
	assert.Empty(t, f.git("diff", "start"))
}

func TestGitDiffLeavesOutWhatMayNotBeRead(t *testing.T) {
	f := newGitFixture(t, map[string]string{
		"ws/.b3ubot/policy.yaml": "deny: [private/]", "ws/.env": gitLines("canary env", 9), "ws/private/a": gitLines("canary moved", 9),
		"ws/private/b": gitLines("canary copied", 9), "ws/private/c": "canary\n", "ws/private/empty": "", "ws/soon": gitLines("canary hidden", 9),
		"out": gitLines("canary outside", 9), "ws2/a": "canary\n", "ws/docs/a": "canary\n", "ws/ok": "1\n",
	})
	f.git("mv", "ws/private/a", "ws/moved")
	f.git("mv", "ws/soon", "ws/private/soon")
	f.git("mv", "out", "ws/in")
	f.write(map[string]string{
		"ws/copy": gitLines("canary copied", 10), "ws/notes": gitLines("canary env", 9), "ws/private/c": "canary 2\n",
		"ws2/a": "canary 2\n", "ws/docs/a": "canary 2\n", "ws/ok": "2\n", "ws/empty": "",
	})
	f.git("add", "-A")
	for _, cached := range []bool{false, true} {
		got := f.diff(f.view("ws").Narrow(Permissions{Read: []string{"**", "!docs/**"}}), GitDiffArgs{Cached: cached})
		assert.Equal(t, []string{"empty", "ok"}, got.Paths)
		assert.NotContains(t, got.Text, "canary")
		assert.Contains(t, got.Text, "--- a/ok\n+++ b/ok\n")
	}
	assert.Contains(t, f.events[0].Text, "left out 7 ")
}

func TestGitDiffShowsNoPartOfASecret(t *testing.T) {
	var body []string
	for i := range 20 {
		sum := sha256.Sum256([]byte{byte(i)})
		body = append(body, base64.RawStdEncoding.EncodeToString(sum[:]))
	}
	file := func(last string) string {
		return "-----BEGIN RSA PRIVATE" + " KEY-----\n" + strings.Join(body, "\n") + "\n-----END RSA PRIVATE" + " KEY-----\n" + gitLines("x", 10) + last
	}
	f := newGitFixture(t, map[string]string{"a.txt": file("1\n")})
	f.write(map[string]string{"a.txt": file("2\n")})
	assert.Contains(t, f.diff(f.view(""), GitDiffArgs{}).Text, "@@ -30,4 +30,4 @@", "line numbers are the file's")
	assert.Empty(t, f.reported(Redacted), "a secret far from any hunk didn't enter the run")

	body[10] = strings.ToUpper(body[10])
	f.write(map[string]string{"a.txt": file("1\n")})
	got := f.diff(f.view(""), GitDiffArgs{})
	assert.Contains(t, got.Text, "+[REDACTED-")
	for _, line := range body {
		assert.NotContains(t, got.Text, line)
	}
	assert.Equal(t, []string{"a.txt"}, f.reported(Redacted))
}

func gitSnapshot(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			files[path] = fmt.Sprint(info.ModTime(), info.Size())
		}
		return err
	}))
	return files
}

func TestGitRunsNothingAndWritesNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the planted program is a shell script")
	}
	f := newGitFixture(t, map[string]string{".gitattributes": "a filter=one diff=x\nb filter=t.w.o\ntouched filter=one\n", "a": "1\n", "b": "1\n", "touched": "same\n"})
	signed := strings.Replace(f.git("cat-file", "commit", "HEAD"), "\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----\n\n", 1)
	f.write(map[string]string{".git/signed": signed, "a": "2\n", "b": "2\n", "new": "new\n"})
	f.git("update-ref", "HEAD", strings.TrimSpace(f.git("hash-object", "-t", "commit", "-w", ".git/signed")))
	f.git("add", "-N", "new")
	require.NoError(t, os.Chtimes(filepath.Join(f.dir, "touched"), time.Time{}, time.Now().Add(-time.Hour)))
	program, ran := filepath.Join(f.dir, ".git/hooks/post-index-change"), filepath.Join(f.dir, "ran")
	require.NoError(t, os.MkdirAll(filepath.Dir(program), 0o755))
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\ntouch '"+ran+"'\n"), 0o755))
	for _, setting := range []string{
		"filter.one.required=true", "log.showSignature=true", "filter.one.clean=" + program, "filter.t.w.o.process=" + program, "diff.x.textconv=" + program,
		"diff.external=" + program, "core.pager=" + program, "gpg.program=" + program, "core.fsmonitor=" + program,
	} {
		key, value, _ := strings.Cut(setting, "=")
		f.git("config", key, value)
	}
	t.Setenv("GIT_EXTERNAL_DIFF", program)
	t.Setenv("GIT_TRACE", filepath.Join(f.dir, "trace"))
	view, before := f.view(""), gitSnapshot(t, f.dir)

	assert.Equal(t, []string{"a", "b", "new"}, f.diff(view, GitDiffArgs{}).Paths)
	assert.Empty(t, f.diff(view, GitDiffArgs{Cached: true}).Paths)
	_, err := view.GitLog(t.Context(), GitLogArgs{})
	require.NoError(t, err)
	assert.Equal(t, before, gitSnapshot(t, f.dir))

	f.git("log")
	assert.FileExists(t, ran, "plain git does run the program")
}

func TestGitNeverFetchesForAPartialClone(t *testing.T) {
	f := newGitFixture(t, map[string]string{"a": "1\n"})
	f.commit("second", map[string]string{"a": "2\n"})
	f.git("config", "uploadpack.allowFilter", "true")
	f.git("clone", "-q", "--filter=blob:none", "file://"+filepath.ToSlash(f.dir), "clone")
	view, before := f.view("clone"), gitSnapshot(t, f.dir)
	_, err := view.GitDiff(t.Context(), GitDiffArgs{Base: "HEAD~1"})
	require.Error(t, err)
	assert.Contains(t, fault.From(err).Hint, "never fetches")
	assert.Equal(t, before, gitSnapshot(t, f.dir))
}

func TestGitBaseMustBeACommit(t *testing.T) {
	f := newGitFixture(t, map[string]string{".env": "canary\n"})
	view := f.view("")
	for _, base := range []string{"--output=x", "-p", "HEAD:.env", "HEAD^{tree}", "HEAD..HEAD", "^HEAD", ".env", "main@{9}", "a\x00b"} {
		_, diffErr := view.GitDiff(t.Context(), GitDiffArgs{Base: base})
		_, logErr := view.GitLog(t.Context(), GitLogArgs{Base: base})
		assert.ErrorContains(t, diffErr, "is not a commit", base)
		assert.ErrorContains(t, logErr, "is not a commit", base)
	}
	_, err := view.GitDiff(t.Context(), GitDiffArgs{Base: "master"})
	assert.Equal(t, `did you mean "main"?`, fault.From(err).Hint)
}

func TestGitBeforeTheFirstCommitAndOutsideARepository(t *testing.T) {
	f := newGitFixture(t, nil)
	f.write(map[string]string{"a": "1\n"})
	f.git("add", "a")
	assert.Contains(t, f.diff(f.view(""), GitDiffArgs{Base: "HEAD", Cached: true}).Text, "+1\n")
	log, err := f.view("").GitLog(t.Context(), GitLogArgs{})
	require.NoError(t, err)
	assert.Equal(t, GitLogResult{Commits: []GitCommit{}}, log)

	f.dir = t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(f.dir))
	_, err = f.view("").GitDiff(t.Context(), GitDiffArgs{})
	assert.ErrorContains(t, err, "not in a git work tree")
}

func TestGitInALinkedWorkTreeAndAHook(t *testing.T) {
	f := newGitFixture(t, map[string]string{"a": "1\n"})
	f.git("worktree", "add", "-q", "linked")
	f.write(map[string]string{"linked/a": "linked\n"})
	assert.Contains(t, f.diff(f.view("linked"), GitDiffArgs{}).Text, "+linked\n")

	f.write(map[string]string{"a": "2\n"})
	f.git("add", "a")
	require.NoError(t, os.Rename(filepath.Join(f.dir, ".git/index"), filepath.Join(f.dir, ".git/next")))
	t.Setenv("GIT_INDEX_FILE", ".git/next")
	assert.Contains(t, f.diff(f.view(""), GitDiffArgs{Cached: true}).Text, "+2\n")
}

func TestGitDiffOfFilesAsPeopleSaveThem(t *testing.T) {
	f := newGitFixture(t, map[string]string{
		".gitattributes": "auto* text eol=crlf\n", "auto1": "a\n", "auto2": "a\nb\n", "endings": "a\n", "image": "\x00\x01", "wide": "\xff\xfea\x00\n\x00",
	})
	f.write(map[string]string{"auto1": "a\r\n", "auto2": "a\r\nc\r\n", "endings": "a\r\n", "image": "\x00\x02", "wide": "\xff\xfe\xe9\x00\n\x00"})
	got := f.diff(f.view(""), GitDiffArgs{})
	assert.Equal(t, []string{"auto2", "endings", "image", "wide"}, got.Paths)
	for _, part := range []string{" a\n-b\n+c\n", "b/endings\nOnly the line endings", "b/image\nBinary files differ", "-a\n+é\n"} {
		assert.Contains(t, got.Text, part)
	}
}

func TestGitDiffIsCutOnlyForAModel(t *testing.T) {
	f := newGitFixture(t, map[string]string{"a": "", "b": ""})
	f.write(map[string]string{"a": gitLines("a", 20_000), "b": "b\n"})
	cut := f.diff(f.view("").Capped(), GitDiffArgs{})
	assert.Equal(t, []string{"a"}, f.reported(Read))
	whole := f.diff(f.view(""), GitDiffArgs{})
	assert.Equal(t, []bool{true, false}, []bool{cut.Truncated, whole.Truncated})
	assert.Equal(t, whole.Paths, cut.Paths)
	assert.InDelta(t, modelDiffBytes-20, len(cut.Text), 20)
	assert.True(t, strings.HasPrefix(whole.Text, cut.Text) && strings.HasSuffix(cut.Text, "\n"))
}

func TestGitLog(t *testing.T) {
	f := newGitFixture(t, map[string]string{".b3ubot/policy.yaml": "redact: ['ACME-[0-9]+']", "sub/a": "1"})
	f.git("tag", "v1")
	f.commit("Größe\n\nUses ACME-12345678.\nMore.", map[string]string{"sub/a": "2"})
	f.commit("third", map[string]string{"b": "1"})
	log := func(sub string, args GitLogArgs) (subjects []string, result GitLogResult) {
		result, err := f.view(sub).GitLog(t.Context(), args)
		require.NoError(t, err)
		for _, commit := range result.Commits {
			subjects = append(subjects, commit.Subject)
		}
		return subjects, result
	}
	subjects, result := log("", GitLogArgs{Base: "v1"})
	assert.Equal(t, []string{"third", "Größe"}, subjects)
	assert.Equal(t, "v1", result.LastTag)
	assert.Regexp(t, `^Uses \[REDACTED-\w+\]\.\nMore\.$`, result.Commits[1].Body)
	assert.Equal(t, f.git("log", "-1", "--format=%H %aI"), result.Commits[0].Hash+" "+result.Commits[0].Date+"\n")
	subjects, result = log("", GitLogArgs{MaxCount: 1})
	assert.Equal(t, []string{"third"}, subjects)
	assert.True(t, result.Truncated)
	subjects, _ = log("sub", GitLogArgs{})
	assert.Equal(t, []string{"Größe", "first"}, subjects)
}

func TestGitDiffInAMergeConflict(t *testing.T) {
	f := newGitFixture(t, map[string]string{"a": "base\n"})
	f.git("checkout", "-q", "-b", "theirs")
	f.commit("theirs", map[string]string{"a": "theirs\n"})
	f.git("checkout", "-q", "main")
	f.commit("ours", map[string]string{"a": "ours\n"})
	f.git("read-tree", "-m", "main~", "main", "theirs")
	f.git("checkout", "--conflict=merge", "--", "a")

	assert.Contains(t, f.diff(f.view("."), GitDiffArgs{}).Text, "+<<<<<<< ours\n ours\n+=======\n+theirs\n")
	assert.Equal(t, "diff --git a/a b/a\nThe file has unresolved conflicts\n", f.diff(f.view("."), GitDiffArgs{Cached: true}).Text)
}

func TestGitDiffNamesASubmoduleAndShowsNothingInIt(t *testing.T) {
	f := newGitFixture(t, map[string]string{"a": "a\n"})
	sub := &gitFixture{T: t, dir: filepath.Join(f.dir, "sub")}
	f.git("init", "-q", "sub")
	says := func(want string) {
		t.Helper()
		assert.Equal(t, want, strings.TrimPrefix(f.diff(f.view("."), GitDiffArgs{}).Text, "diff --git a/sub b/sub\n"))
	}
	sub.commit("first", map[string]string{"s": "1\n"})
	f.git("add", "sub")
	says("The submodule was added\n")
	f.commit("second", nil)
	sub.write(map[string]string{"s": "2\n"})
	says("")
	sub.commit("second", nil)
	says("The submodule is at another commit\n")
	f.git("rm", "-q", "-f", "--cached", "sub")
	says("The submodule was removed\n")
}
