package share

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/git"
	"github.com/b3ubot/b3ubot/pal"
)

// blob is a file in the fetched commit.
type blob struct {
	hash   string
	size   int
	isLink bool
}

// fetch gives the commit at a remote's ref, and the files to take from it.
func (j *job) fetch(ctx context.Context, from remote) (commit string, taken files, err error) {
	dir, err := os.MkdirTemp("", "b3ubot-recipes-")
	if err != nil {
		return "", nil, fault.New(fault.Failed, "can't make a temporary folder: %w", err).WithHint("check TMPDIR and the free space")
	}
	defer os.RemoveAll(dir)
	env := gitEnvironment(j.Environ)
	repo := bareRepository(dir, env)
	if _, err := repo.Run(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return "", nil, err
	}
	j.notice("fetching %s", strings.TrimSuffix(from.url+"@"+from.ref, "@"))
	args := []string{"fetch", "--depth=1", "--no-tags", "--no-recurse-submodules", "--progress", "--", from.url, cmp.Or(from.ref, "HEAD")}
	exit, err := j.session.Door().Fetch(ctx, pal.Process{
		Argv:        slices.Concat([]string{"git"}, repo.Flags, args),
		Env:         withCredentials(env, from),
		Destination: from.url,
		Note:        "git asks for this one ref, and sends nothing from the workspace",
	})
	if err != nil {
		return "", nil, err
	}
	if exit.Code != 0 {
		return "", nil, fetchFailed(from, string(exit.Stderr))
	}
	if commit, err = repo.Run(ctx, "rev-parse", "--verify", "FETCH_HEAD^{commit}"); err != nil {
		return "", nil, err
	}
	commit = strings.TrimSpace(commit)
	tree, err := listTree(ctx, repo, commit)
	if err != nil {
		return "", nil, err
	}
	taken, err = pick(tree, func(b blob) (string, error) { return repo.Run(ctx, "cat-file", "blob", b.hash) }, j.notice)
	return commit, taken, err
}

// bareRepository runs the commands that stay on this machine. Nothing is ever checked
// out, so no filter, hook, submodule or link of the fetched repository comes into play.
func bareRepository(dir string, env []string) git.Runner {
	return git.Runner{
		Dir:   dir,
		Flags: []string{"--git-dir=" + dir, "-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false"},
		Env:   append(slices.Clone(env), "GIT_ALLOW_PROTOCOL=none"),
		Hint:  "check that `git clone` works on the address",
	}
}

// gitEnvironment is the user's, less what would point git at the repository around us.
func gitEnvironment(environ []string) []string {
	kept := []string{"GIT_SSH", "GIT_SSL", "GIT_CONFIG_", "GIT_ASKPASS", "GIT_PROXY", "GIT_HTTP", "GIT_EXEC_PATH"}
	env := slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !slices.ContainsFunc(kept, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	return append(env, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL="+strings.Join(protocols, ":"))
}

// withCredentials hands them to git in its environment, which is not recorded,
// and keeps a credential helper from saving them.
func withCredentials(env []string, from remote) []string {
	if from.private == "" {
		return env
	}
	count := 0
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "GIT_CONFIG_COUNT="); ok {
			count, _ = strconv.Atoi(value) // git would refuse any other
		}
	}
	return append(slices.Clone(env),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=url.%s.insteadOf", count, from.private), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, from.url),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=credential.helper", count+1), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", count+1),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", count+2))
}

func fetchFailed(from remote, stderr string) error {
	hint := "check the address, and that `git ls-remote` reaches it without a prompt; for a private one, set up an SSH key or a credential helper"
	if strings.Contains(stderr, "couldn't find remote ref") || strings.Contains(stderr, "not our ref") {
		hint = "after the @, name a branch, a tag or a commit's full hash"
	}
	return fault.New(fault.Failed, "can't fetch %s: %s", from.url, from.scrub(gitMessage(stderr))).WithHint("%s", hint)
}

// gitMessage is what git said up to its first fatal line: ssh's reason comes before that.
func gitMessage(stderr string) string {
	before, fatal, _ := strings.Cut(stderr, "fatal: ")
	fatal, _, _ = strings.Cut(fatal, "\n")
	lines := strings.FieldsFunc(before, func(r rune) bool { return r == '\n' || r == '\r' })
	return strings.TrimSuffix(strings.Join(append(lines[max(0, len(lines)-1):], fatal), "; "), "; ")
}

// listTree gives a commit's files and links by path.
func listTree(ctx context.Context, repo git.Runner, commit string) (map[string]blob, error) {
	out, err := repo.Run(ctx, "ls-tree", "-r", "-z", "--long", commit)
	tree := map[string]blob{}
	for entry := range strings.SplitSeq(out, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		var mode string
		var b blob
		if _, err := fmt.Sscanf(about, "%s blob %s %d", &mode, &b.hash, &b.size); err == nil { // a submodule is no blob
			b.isLink = mode == "120000"
			tree[path] = b
		}
	}
	return tree, err
}
