package git

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// Commit is one entry of the log.
type Commit struct{ Hash, Date, Subject, Body string }

// head is the current commit, or "" before the first.
func (r *Repo) head(ctx context.Context) (string, error) {
	return r.git.line(ctx, "rev-parse", "--verify", "--quiet", "HEAD^{commit}")
}

// resolve gives the commit that a user's or a model's text names. Only the hash goes on to other commands.
func (r *Repo) resolve(ctx context.Context, base string) (string, error) {
	if !strings.HasPrefix(base, "-") && !strings.ContainsAny(base, "\x00\n:") {
		hash, err := r.git.line(ctx, "rev-parse", "--verify", "--quiet", base+"^{commit}")
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
			return "", err
		}
		if hash != "" && strings.Trim(hash, "0123456789abcdef") == "" {
			return hash, nil
		}
	}
	return "", fault.New(fault.Usage, "base %q is not a commit in this repository", base).WithHint("%s", r.suggest(ctx, base))
}

func (r *Repo) suggest(ctx context.Context, base string) string {
	out, _ := r.git.output(ctx, "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes", "refs/tags") // the plain hint will do without
	names := strings.Fields(out)
	for _, likely := range append([]string{"origin/" + base, map[string]string{"main": "master", "master": "main"}[base]}, fault.Near(base, names)...) {
		if slices.Contains(names, likely) {
			return "did you mean " + strconv.Quote(likely) + "?"
		}
	}
	return "name one branch, tag or commit, such as main or HEAD~3; in a shallow clone, fetch it first"
}

// start is what a diff from base begins at: its merge base with HEAD, or the empty tree before the first commit.
func (r *Repo) start(ctx context.Context, base string) (string, error) {
	head, err := r.head(ctx)
	switch {
	case err != nil:
		return "", err
	case (base == "" || base == "HEAD") && head != "":
		return head, nil
	case base == "" || base == "HEAD":
		return r.git.line(ctx, "hash-object", "-t", "tree", "--stdin")
	}
	hash, err := r.resolve(ctx, base)
	if err != nil || head == "" {
		return hash, err
	}
	common, err := r.git.line(ctx, "merge-base", hash, head)
	if err == nil && common == "" {
		return "", fault.New(fault.Usage, "%s and HEAD have no commit in common", base).
			WithHint("name another base; in a shallow clone, run git fetch --unshallow first")
	}
	return common, err
}

// Log lists base..HEAD, newest first: all of HEAD if base is "", and no more
// than most if that is positive. Below the top, only commits that touch the workspace count.
func (r *Repo) Log(ctx context.Context, base string, most int) ([]Commit, error) {
	args := []string{"log", "-z", "--format=%H%x00%aI%x00%s%x00%b", "--encoding=UTF-8", "--no-show-signature", "--no-notes", "--no-follow", "--no-color"}
	if most > 0 {
		args = append(args, "--max-count="+strconv.Itoa(min(most, 1<<30)))
	}
	if base != "" {
		hash, err := r.resolve(ctx, base)
		if err != nil {
			return nil, err
		}
		args = append(args, "^"+hash)
	}
	head, err := r.head(ctx)
	if head == "" {
		return nil, err
	}
	args = append(args, head, "--")
	if r.prefix != "" {
		args = append(args, r.prefix)
	}
	out, err := r.git.output(ctx, args...)
	var commits []Commit
	for fields := strings.Split(strings.ToValidUTF8(out, "\ufffd"), "\x00"); len(fields) >= 4; fields = fields[4:] {
		commits = append(commits, Commit{fields[0], fields[1], fields[2], strings.TrimSpace(strings.ReplaceAll(fields[3], "\r\n", "\n"))})
	}
	return commits, err
}

// LastTag is the nearest tag that HEAD descends from, or "".
func (r *Repo) LastTag(ctx context.Context) (string, error) {
	tag, err := r.git.line(ctx, "describe", "--tags", "--abbrev=0")
	if _, none := errors.AsType[*exec.ExitError](err); none {
		return "", nil
	}
	return tag, err
}
