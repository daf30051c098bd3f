// Package ignore tells which files git would ignore, without running git.
//
//	rules := ignore.Above("/home/me/app").Enter("/home/me/app", hasGit, gitignore)
//	if rules.Ignored("/home/me/app/out.log", false) { ... }
//
// Paths are absolute, with slashes.
package ignore

import (
	"bytes"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/git-pkgs/gitignore"

	"github.com/b3ubot/b3ubot/internal/git"
)

// MaxFile is the most that is read of a file of rules.
const MaxFile = 8 << 20

// Rules are those in force in one folder. They never change.
type Rules struct {
	repo    *repo
	sources []source // weakest first
	matcher *gitignore.Matcher
}

type source struct {
	dir  string // relative to the repo's top
	data []byte
}

// Above gives the rules that reach a folder from outside it.
func Above(dir string) *Rules {
	top, found := git.Nearest(dir)
	if top = filepath.ToSlash(top); !found || top == dir {
		return start(dir, false)
	}
	rules := start(top, true)
	at := top
	for name := range strings.SplitSeq(strings.TrimPrefix(dir[len(top):], "/"), "/") {
		file := path.Join(at, ".gitignore")
		if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() { // git follows no link here either
			rules = rules.Enter(at, false, readFile(file, MaxFile))
		}
		at = path.Join(at, name)
		rules = rules.Named(at)
	}
	return rules
}

// start gives the rules of a work tree before any .gitignore, or those of a plain folder.
func start(top string, isRepo bool) *Rules {
	repo := openRepo(top, isRepo)
	rules := &Rules{repo: repo}
	for _, file := range repo.excludeFiles {
		rules = rules.Enter(top, false, readFile(file, MaxFile))
	}
	return rules
}

// Enter gives the rules inside a folder, from its .gitignore. One that holds a
// .git is a repository of its own, which the rules above don't reach.
func (r *Rules) Enter(dir string, hasGit bool, gitignoreFile []byte) *Rules {
	if hasGit && git.Folder(dir) != "" {
		r = start(dir, true)
	}
	if len(gitignoreFile) == 0 {
		return r
	}
	if r.repo.ignoreCase {
		gitignoreFile = bytes.ToLower(gitignoreFile)
	}
	inner := &Rules{repo: r.repo, matcher: gitignore.New("")}
	inner.sources = append(slices.Clip(r.sources), source{r.repo.relative(dir), gitignoreFile})
	for _, s := range inner.sources {
		inner.matcher.AddPatterns(s.data, s.dir)
	}
	return inner
}

// Named gives the rules for a folder that was asked for by name: if they ignore it, they stop there.
func (r *Rules) Named(dir string) *Rules {
	if r.Ignored(dir, true) {
		return start(dir, false)
	}
	return r
}

// Ignored reports whether git would ignore a path. It never ignores a tracked
// file, or a folder that holds one.
func (r *Rules) Ignored(abs string, isDir bool) bool {
	if r.matcher == nil {
		return false
	}
	rel := r.repo.relative(abs)
	return rel != "" && r.matcher.MatchPath(rel, isDir) && !r.repo.tracks(rel)
}

// readFile gives the start of a regular file, or nil.
func readFile(name string, most int64) []byte {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(file, most))
	return data
}
