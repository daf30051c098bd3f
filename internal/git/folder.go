package git

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Folder is where the work tree at top keeps its repository: its .git, or the
// folder that a .git file names. It is "" if there is no repository there, as in
// the empty .git that some tools leave behind. It runs no git.
func Folder(top string) string {
	dir := filepath.Join(top, ".git")
	if target, linked := strings.CutPrefix(readSmall(dir), "gitdir: "); linked {
		dir = resolve(top, target)
	}
	if !isRepository(dir) {
		return ""
	}
	return dir
}

// CommonFolder is the folder that a repository's work trees share.
func CommonFolder(dir string) string {
	return resolve(dir, readSmall(filepath.Join(dir, "commondir")))
}

// ServesWorkTree reports whether dir, whatever its name, is the repository of some
// work tree. A bare repository without one, as test suites keep, is not.
func ServesWorkTree(dir string) bool {
	if !isRepository(dir) {
		return false
	}
	settings := strings.ReplaceAll(readSmall(filepath.Join(dir, "config")), " ", "")
	return !strings.Contains(settings, "bare=true") || isDir(filepath.Join(dir, "worktrees"))
}

// isRepository looks for what git does: a HEAD that names a branch or a commit, objects and refs.
func isRepository(dir string) bool {
	if !isHead(filepath.Join(dir, "HEAD")) {
		return false
	}
	common := CommonFolder(dir)
	return isDir(filepath.Join(common, "objects")) && isDir(filepath.Join(common, "refs"))
}

func isHead(file string) bool {
	info, err := os.Lstat(file)
	if err != nil {
		return false
	}
	if info.Mode()&os.ModeSymlink != 0 { // with core.preferSymlinkRefs
		target, _ := os.Readlink(file)
		return strings.HasPrefix(target, "refs/")
	}
	head := readSmall(file)
	if ref, symbolic := strings.CutPrefix(head, "ref:"); symbolic {
		return strings.HasPrefix(strings.TrimSpace(ref), "refs/")
	}
	return len(head) >= 40 && strings.Trim(head, "0123456789abcdef") == ""
}

// Nearest finds the closest folder with a repository, from an absolute dir upwards. It runs no git.
func Nearest(dir string) (top string, found bool) {
	for dir = filepath.Clean(dir); Folder(dir) == ""; dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
	return dir, true
}

// WorkTree is [Nearest], but a folder above dir counts only if git agrees. Git
// doesn't if it is bare or another user's, or lies past a mount point or a ceiling.
func WorkTree(ctx context.Context, dir string) (top string, found bool) {
	top, found = Nearest(dir)
	if !found || top == dir {
		return top, found
	}
	if _, err := exec.LookPath("git"); err != nil {
		return top, true
	}
	repo, err := Open(ctx, dir)
	if err != nil {
		return "", false
	}
	return repo.git.Dir, true
}

func resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// readSmall gives the start of a regular file, trimmed, or "".
func readSmall(name string) string {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() { // opening a pipe would block
		return ""
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, 4096))
	return strings.TrimSpace(string(data))
}
