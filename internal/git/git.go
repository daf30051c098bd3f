// Package git reads a repository without letting it run or write anything.
//
//	repo, err := git.Open(ctx, workspace)
//	changes, err := repo.Changes(ctx, "main", false)
//
// Git only names changes and hands over blobs. It prints no patch, so diff
// drivers and textconv never come into play; filters, hooks, the file system
// monitor, signature checks and every transport are switched off.
//
// A [Writer] adds commits and branches, and a [Runner] serves for repositories that b3ubot makes itself.
package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// Repo is the work tree around a workspace.
type Repo struct {
	git    Runner // runs at the top of the work tree
	prefix string // the workspace's path from there, ending in a slash, or ""
}

// Open finds the repository that holds the folder root.
func Open(ctx context.Context, root string) (*Repo, error) {
	r := &Repo{git: Runner{
		Dir: root,
		Flags: []string{
			"--no-pager", "--literal-pathspecs",
			"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull,
			"-c", "safe.bareRepository=explicit", "-c", "core.safecrlf=false",
		},
		Env:  environment(),
		Hint: "run git status in the workspace to see what git needs",
	}}
	out, err := r.git.output(ctx, "rev-parse", "--is-inside-work-tree", "--absolute-git-dir", "--show-cdup", "--show-prefix")
	if err != nil && !strings.Contains(err.Error(), "not a git repository") {
		return nil, err
	}
	lines := strings.SplitN(strings.TrimSuffix(out, "\n"), "\n", 4)
	if len(lines) < 4 || lines[0] != "true" {
		return nil, fault.New(fault.Usage, "%s is not in a git work tree", root).WithHint("run it in a repository, or name one with --workspace")
	}
	r.git.Dir = filepath.Join(root, lines[2])
	r.prefix = lines[3]
	r.followHookIndex(lines[1])
	return r, nil
}

// withFlags gives a copy whose commands have further flags.
func (r *Repo) withFlags(flags ...string) *Repo {
	other := *r
	other.git.Flags = slices.Concat(r.git.Flags, flags)
	return &other
}

// withEnv gives a copy whose commands have further variables.
func (r *Repo) withEnv(env ...string) *Repo {
	other := *r
	other.git.Env = slices.Concat(r.git.Env, env)
	return &other
}

// environment keeps only what git needs to find itself and the user's config.
func environment() []string {
	kept := []string{
		"PATH", "HOME", "XDG_CONFIG_HOME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "SYSTEMROOT", "DEVELOPER_DIR", "SUDO_UID",
		"GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_ACROSS_FILESYSTEM",
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return !slices.Contains(kept, name) && !strings.HasPrefix(name, "GIT_CONFIG_")
	})
	return append(env, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1",
		"GIT_ALLOW_PROTOCOL=none", "GIT_TRACE2=0", "GIT_TRACE2_EVENT=0", "GIT_TRACE2_PERF=0")
}

// followHookIndex honours the index that `git commit -a` gives its hooks, if it is this repository's.
func (r *Repo) followHookIndex(gitDir string) {
	index := os.Getenv("GIT_INDEX_FILE")
	if index == "" {
		return
	}
	index = resolve(r.git.Dir, index)
	own, ownErr := os.Stat(gitDir)
	given, givenErr := os.Stat(filepath.Dir(index))
	if ownErr == nil && givenErr == nil && os.SameFile(own, given) {
		r.git.Env = append(r.git.Env, "GIT_INDEX_FILE="+index)
	}
}

// disableFilters empties every configured filter. Git has no switch for them all.
func (r *Repo) disableFilters(ctx context.Context) error {
	out, err := r.git.output(ctx, "config", "-z", "--name-only", "--list")
	if err != nil {
		return err
	}
	for key := range strings.SplitSeq(out, "\x00") {
		if !strings.HasPrefix(key, "filter.") {
			continue
		}
		if strings.Contains(key, "=") {
			return fault.New(fault.Refused, "git's config has a filter that can't be switched off: %q", key).WithHint(`rename the filter, without the "="`)
		}
		r.git.Flags = append(r.git.Flags, "-c", key+"=") // an empty `required` is false
	}
	return nil
}

// Local turns a path in the repository into one in the workspace, if it lies there.
func (r *Repo) Local(path string) (rel string, inside bool) {
	rel, inside = strings.CutPrefix(path, r.prefix)
	return rel, inside && filepath.IsLocal(rel)
}
