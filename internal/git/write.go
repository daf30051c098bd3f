package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// Writer makes commits on HEAD, and branches for them. It adds objects and new
// branches to the repository, and leaves HEAD, the index and the work tree alone.
// Only b3ubot split uses it.
type Writer struct {
	repo    *Repo
	head    string
	gitDir  string
	scratch string // holds an index, a work tree and objects of our own

	// Author is who the commits are by, as "Name <address>". It is b3ubot if git knows nobody.
	Author string
}

// Anonymous is the Author where git has no user.name and user.email.
const Anonymous = "b3ubot <b3ubot@localhost>"

// NewWriter starts a Writer, which the caller closes.
func (r *Repo) NewWriter(ctx context.Context) (*Writer, error) {
	// Each of these would keep a part of our index in the repository, or hide files from it.
	repo := r.withFlags("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false",
		"-c", "index.sparse=false", "-c", "core.untrackedCache=false", "-c", "i18n.commitEncoding=UTF-8")
	if err := repo.disableFilters(ctx); err != nil {
		return nil, err
	}
	w := &Writer{repo: repo}
	var err error
	if w.head, err = repo.head(ctx); err != nil {
		return nil, err
	}
	if w.head == "" {
		return nil, fault.New(fault.Usage, "the repository has no commit to build on").WithHint("commit the files as they were before the change")
	}
	if w.gitDir, err = repo.git.line(ctx, "rev-parse", "--absolute-git-dir"); err != nil {
		return nil, err
	}
	w.findAuthor(ctx)
	if err := w.makeScratch(ctx); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Writer) findAuthor(ctx context.Context) {
	for _, entry := range os.Environ() {
		if strings.HasPrefix(entry, "GIT_AUTHOR_") || strings.HasPrefix(entry, "GIT_COMMITTER_") || strings.HasPrefix(entry, "EMAIL=") {
			w.repo = w.repo.withEnv(entry)
		}
	}
	for _, role := range []string{"COMMITTER", "AUTHOR"} {
		ident, err := w.repo.git.output(ctx, "var", "GIT_"+role+"_IDENT")
		if err != nil {
			ident = Anonymous
			w.repo = w.repo.withEnv("GIT_"+role+"_NAME=b3ubot", "GIT_"+role+"_EMAIL=b3ubot@localhost")
		}
		w.Author = ident[:strings.LastIndex(ident, ">")+1]
	}
}

// makeScratch makes an object store that borrows from the repository's, for what isn't approved yet.
func (w *Writer) makeScratch(ctx context.Context) error {
	objects, err := w.repo.git.line(ctx, "rev-parse", "--git-path", "objects")
	if err != nil {
		return err
	}
	objects = resolve(w.repo.git.Dir, objects)
	if w.scratch, err = os.MkdirTemp("", "b3ubot-split-"); err != nil {
		return noScratch(err)
	}
	info := filepath.Join(w.scratch, "objects", "info")
	if err := os.MkdirAll(info, 0o700); err != nil {
		return noScratch(err)
	}
	return noScratch(os.WriteFile(filepath.Join(info, "alternates"), []byte(objects+"\n"), 0o600))
}

func noScratch(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Failed, "can't prepare the files for git: %w", err).WithHint("check that %s is writable and has space", os.TempDir())
}

// Close removes the temporary files.
func (w *Writer) Close() { _ = os.RemoveAll(w.scratch) }

// Diff gives what a commit of the files would change, as git apply takes it. It stores nothing in the repository.
func (w *Writer) Diff(ctx context.Context, files []File) (string, error) {
	index, err := w.add(ctx, files, false)
	if err != nil {
		return "", err
	}
	return index.git.Run(ctx, "diff-index", "--cached", "--patch", "--binary", "--find-renames", "--no-ext-diff", "--no-textconv", w.head, "--")
}

// Commit stores a commit of the files on HEAD, which no branch leads to yet, and gives its hash.
func (w *Writer) Commit(ctx context.Context, files []File, message string) (string, error) {
	index, err := w.add(ctx, files, true)
	if err != nil {
		return "", err
	}
	tree, err := index.git.Run(ctx, "write-tree", "--missing-ok") // a partial clone lacks blobs
	if err != nil {
		return "", err
	}
	commit, err := index.git.feed(ctx, message, "commit-tree", "--no-gpg-sign", "-p", w.head, strings.TrimSpace(tree))
	return strings.TrimSpace(commit), err
}

// Uncommitted lists the tracked files of the workspace that differ from HEAD.
func (w *Writer) Uncommitted(ctx context.Context) ([]string, error) {
	out, err := w.repo.git.Run(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules")
	var paths []string
	for entry := range strings.SplitSeq(out, "\x00") {
		if path, inside := w.repo.Local(entry[min(len("XY "), len(entry)):]); inside {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// CheckBranches refuses names that git wouldn't take, or that are in use.
func (w *Writer) CheckBranches(ctx context.Context, names []string) error {
	// They differ only in an ending that is safe, so the first stands for all.
	if _, err := w.repo.git.output(ctx, "check-ref-format", "refs/heads/"+names[0]); err != nil || names[0][0] == '-' {
		return cmp.Or[error](ctx.Err(), fault.New(fault.Usage, "git can't name a branch %q", names[0]).WithHint("give --branch a prefix such as migrate/"))
	}
	existing, err := w.repo.git.output(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/")
	if err != nil {
		return err
	}
	for branch := range strings.FieldsSeq(existing) {
		for _, name := range names {
			if strings.HasPrefix(name+"/", branch+"/") || strings.HasPrefix(branch, name+"/") {
				return fault.New(fault.Refused, "the branch %s is in the way of the new %s, so nothing was made", branch, name).
					WithHint("give --branch another prefix, or delete the old branch")
			}
		}
	}
	return nil
}

// Branch makes a branch for each commit: all of them, or none if one of the names is in use.
func (w *Writer) Branch(ctx context.Context, commitByName map[string]string) error {
	var orders strings.Builder
	for name, commit := range commitByName {
		fmt.Fprintf(&orders, "create refs/heads/%s\x00%s\x00", name, commit)
	}
	// Killed halfway, git would leave its locks behind.
	_, err := w.repo.git.feed(context.WithoutCancel(ctx), orders.String(), "update-ref", "-m", "b3ubot split", "--no-deref", "-z", "--stdin")
	return err
}
