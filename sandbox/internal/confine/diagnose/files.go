package diagnose

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/git"
	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/internal/lazy"
)

var (
	cannotOpen = lazy.Regexp(`(?i)no such file|ENOENT|not ?found|not exist|n't exist|(cannot|can't|could ?not|couldn't|unable to|failed to) (open|find|read|load|stat|access|locate|create)|` +
		`permission denied|EACCES|not permitted|EPERM|read-only file system|EROFS|missing|invalid path`)
	namelessFile = lazy.Regexp(`\[Errno 2\] No such file or directory\s*$`)
	cannotWrite  = lazy.Regexp(`(?i)read-only file system|EROFS`)
	denied       = lazy.Regexp(`(?i)permission ?denied|EACCES|not permitted|EPERM`)
	noRepository = lazy.Regexp(`(?i)not a git repo|GIT_DISCOVERY_ACROSS_FILESYSTEM|InvalidGitRepository|unable to detect version|\bgit\b.*\b(status|code) 128`)
	unset        = lazy.Regexp(`(?i)KeyError|not set|unset|undefined|not defined|missing|required|must be|not ?found|unbound|empty`)
	pathLike     = lazy.Regexp(`[\pL\pN_.@+~/-]+`)
	quoted       = lazy.Regexp(`'[^']+'|"[^"]+"|‘[^’]+’`)
	variableLike = lazy.Regexp(`\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b|\b[A-Z]{5,}\b`)
)

// pathsIn gives the words of a line that may be paths, and what it has in quotes, where a path may hold a space.
func (f *Failure) pathsIn(line string) []string {
	line = strings.ReplaceAll(line, f.Root+"/", "./")
	var all []string
	for _, text := range quoted().FindAllString(line, -1) {
		all = append(all, strings.Trim(text, `'"‘’`))
	}
	for _, word := range pathLike().FindAllString(line, -1) {
		all = append(all, strings.TrimRight(word, "."))
	}
	return all
}

func missingRepository(f *Failure, line string) *Cause {
	if !noRepository().MatchString(line) {
		return nil
	}
	var cause *Cause
	if slices.Contains(f.Hidden, ".git") {
		cause = found(f.WhyHidden(".git"))
	} else if dir := repositoryOutside(f.Root); dir != "" {
		cause = found("git's history is outside the workspace, in "+dir,
			"run the check without git, or make the repository's top the workspace and list its .git under commands.reveal in "+f.Config)
	} else {
		return nil
	}
	// Many builds ask git for a version and go on without one. Git's own exit code shows that this one didn't.
	const gitDied = 128
	cause.Last = f.ExitCode == gitDied || strings.Contains(line, "128")
	return cause
}

// repositoryOutside finds the history of a workspace that is a repository's subfolder, or a linked work tree.
func repositoryOutside(root string) string {
	if data, err := os.ReadFile(filepath.Join(root, ".git")); err == nil && strings.HasPrefix(string(data), "gitdir:") {
		return "the folder that .git names"
	}
	if top, ok := git.Nearest(filepath.Dir(root)); ok {
		return git.Folder(top)
	}
	return ""
}

func hiddenFile(f *Failure, line string) *Cause {
	if !cannotOpen().MatchString(line) {
		return nil
	}
	return f.hiddenIn(line)
}

// hiddenIn looks for the name of a hidden file in a text.
func (f *Failure) hiddenIn(text string) *Cause {
	for _, word := range f.pathsIn(text) {
		if rel := f.hiddenAs(word); rel != "" {
			return found(f.WhyHidden(rel))
		}
	}
	return nil
}

// hiddenAs gives the hidden path that a word can stand for. A relative one may start at any folder.
func (f *Failure) hiddenAs(word string) string {
	// A plain word, such as "private", is far more likely prose than a folder.
	if path.IsAbs(word) || !strings.ContainsAny(word, "./_") {
		return ""
	}
	word = path.Clean(word)
	for strings.HasPrefix(word, "../") {
		word = word[len("../"):]
	}
	for _, rel := range f.Hidden {
		if !strings.HasSuffix("/"+rel, "/"+word) && !strings.HasPrefix(word, rel+"/") {
			continue
		}
		if _, err := os.Lstat(filepath.Join(f.Root, rel)); err == nil {
			return rel
		}
	}
	return ""
}

// hiddenVariable covers the loaders that pass over a missing .env file in silence, so that only a setting is missed.
func hiddenVariable(f *Failure, line string) *Cause {
	if !unset().MatchString(line) {
		return nil
	}
	for _, name := range variableLike().FindAllString(line, -1) {
		if rel := f.fileThatSets(name); rel != "" {
			reason, remedy := f.WhyHidden(rel)
			return found(fmt.Sprintf("%s is set in %s, and %s", name, rel, reason), remedy)
		}
	}
	return nil
}

// fileThatSets prefers a file for tests, since revealing it gives away the least.
func (f *Failure) fileThatSets(name string) (best string) {
	for _, rel := range f.Hidden {
		if !strings.HasPrefix(path.Base(rel), ".env") || !sets(filepath.Join(f.Root, rel), name) {
			continue
		}
		if best == "" || strings.Contains(path.Base(rel), "test") {
			best = rel
		}
	}
	return best
}

func sets(file, name string) bool {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return false
	}
	data, _ := os.ReadFile(file)
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\uFEFF")) {
		key, _, assigns := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if assigns && strings.TrimSpace(key) == name {
			return true
		}
	}
	return false
}

func sharedFolder(f *Failure, line string) *Cause {
	if !f.SharedSystem || !denied().MatchString(line) {
		return nil
	}
	const stronger = "b3ubot doctor says how to get a kind of confinement that has them"
	isPythonLock := strings.Contains(line, "PermissionError") && strings.Contains(f.Output, "SemLock")
	if isPythonLock || strings.Contains(line, "/dev/shm") {
		return found("commands have no /dev/shm here, which locks between processes need", "run the check in one process; "+stronger)
	}
	for _, word := range f.pathsIn(line) {
		_, err := os.Lstat(word)
		if strings.HasPrefix(word, "/tmp/") && err != nil && !f.Readable(word) {
			return found("commands have no /tmp here", "have the check use $TMPDIR; "+stronger)
		}
	}
	return nil
}

func outsideFile(f *Failure, line string) *Cause {
	if !cannotOpen().MatchString(line) {
		return nil
	}
	for _, word := range f.pathsIn(line) {
		if rest, ok := strings.CutPrefix(word, f.PrivateHome+"/"); ok && f.PrivateHome != "" {
			word = filepath.Join(f.UserHome, rest)
		} else if strings.HasPrefix(word, "../") {
			word = filepath.Join(f.Root, word)
		}
		if cause := f.outside(word, line); cause != nil {
			return cause
		}
	}
	return nil
}

func (f *Failure) outside(name, line string) *Cause {
	// A top folder's name, such as /data, is as likely to be the path of an address.
	if !path.IsAbs(name) || path.Dir(path.Clean(name)) == "/" || f.IsSecret(name) {
		return nil
	}
	target, err := filepath.EvalSymlinks(name)
	if err != nil || isKernels(target) || glob.Inside(f.Root, target) {
		return nil
	}
	info, err := os.Stat(target)
	switch {
	case err != nil:
		return nil
	case f.Readable(target) && cannotWrite().MatchString(line):
		return found("commands can read "+name+" but not write it", "install and build what the check needs before the run, or point the tool at $HOME or $TMPDIR")
	case f.Readable(target):
		return nil
	case info.Mode()&fs.ModeSocket != 0:
		return found(name+" is another program's socket, which commands can't reach", startItself)
	}
	dir := name
	if !info.IsDir() && filepath.Dir(name) != f.UserHome && filepath.Dir(name) != "/etc" {
		dir = filepath.Dir(name)
	}
	return found("commands can't read "+name, fmt.Sprintf("add %s to commands.read in %s", dir, f.Config))
}

func isKernels(name string) bool {
	return strings.HasPrefix(name, "/proc/") || strings.HasPrefix(name, "/dev/") || strings.HasPrefix(name, "/sys/")
}
