// Package toolchain works out what a confined command may read outside its view.
//
//	set := toolchain.Discover(toolchain.Options{Workspace: root, Private: []string{home}, Getenv: os.Getenv})
//
// It runs no program, and trusts nothing in the workspace to name a folder.
package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/glob"
)

// Options describes the machine. Paths are absolute.
type Options struct {
	Workspace string
	Private   []string // never readable, like the workspace, even inside a folder that is
	Read      []string // the user's commands.read
	Venvs     []string // Python's virtual environments in the workspace
	Projects  []string // the folders with a pyproject.toml, relative to the workspace
	Getenv    func(name string) string
	IsSecret  func(name string, isDir bool) bool
}

// Path is a file or folder that may be read. It holds no link.
type Path struct {
	Name   string
	System bool
}

// Link is a symbolic link.
type Link struct{ Path, Target string }

// Set is what a command may read, and how it finds it.
type Set struct {
	Paths     []Path // none inside another
	Links     []Link // those on the way to Paths
	HomeLinks []Link // relative to the command's own home folder, so that tools find their files there
	Env       map[string]string
	Poetry    Poetry
	Editable  []string // the workspace's folders that a Python environment outside it imports from

	// Search is PATH less the folders that can't be read. Hidden maps each
	// program that PATH would find, but a command can't read, to its file. None of
	// them comes before Search[HiddenAt].
	Search   []string
	Hidden   map[string]string
	HiddenAt int

	workspace string
}

type finder struct {
	Options
	Set
	home     string
	closed   []string // left out of a folder above them, but readable if named
	known    []string // the toolchain folders under home
	visited  map[string]bool
	resolver resolver
}

// System gives the system's folders alone.
func System(opts Options) *Set {
	f := newFinder(opts)
	f.addSystem()
	return f.finish()
}

// Discover gives the system's folders, the toolchains and the user's own list.
func Discover(opts Options) *Set {
	f := newFinder(opts)
	f.addSystem()
	f.addHomeFolders()
	for _, dir := range opts.Read {
		f.addListed(dir)
	}
	f.addVariables()
	f.addGo()
	f.addCargo()
	f.addGradle()
	f.addMavenSettings("/etc/maven/settings.xml")
	f.addPoetry()
	f.addDownloads()
	for _, venv := range opts.Venvs {
		f.addInterpreter(venv)
	}
	programs := f.addSearchPath()
	set := f.finish()
	f.findHidden(programs)
	return set
}

func newFinder(opts Options) *finder {
	f := &finder{Options: opts, visited: map[string]bool{}, resolver: resolver{}}
	f.Env = map[string]string{}
	f.Hidden = map[string]string{}
	f.workspace = opts.Workspace
	f.Private = []string{opts.Workspace}
	for _, dir := range opts.Private {
		f.Private = append(f.Private, f.resolver.resolve(dir).real)
	}
	f.closed = []string{"/proc", "/dev", "/sys", "/usr/src", "/usr/local/src", "/usr/local/var", "/usr/local/etc/npmrc", "/usr/etc/npmrc"}
	if home := opts.Getenv("HOME"); filepath.IsAbs(home) && home != "/" {
		f.home = f.resolver.resolve(home).real
		f.closed = append(f.closed, f.home)
	}
	// The history of a repository around the workspace holds the workspace's hidden files.
	for dir := opts.Workspace; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		f.closed = append(f.closed, filepath.Join(dir, ".git"))
	}
	f.closed = slices.DeleteFunc(f.closed, func(path string) bool { return !exists(path) })
	return f
}

func (f *finder) addSystem() {
	for _, dir := range systemFolders {
		f.add(dir, true)
	}
	// On macOS, the shims in /usr/bin start the Xcode that this link selects, under whatever name it is installed.
	if developer := f.resolver.resolve("/var/db/xcode_select_link").real; strings.HasSuffix(developer, ".app/Contents/Developer") {
		f.add(filepath.Dir(developer), true)
	}
	for _, pattern := range systemSettings {
		matches, _ := filepath.Glob("/etc/" + pattern)
		for _, match := range matches {
			f.add(match, true)
		}
	}
}

func (f *finder) addHomeFolders() {
	for _, rel := range homeFolders {
		if dir := filepath.Join(f.home, rel); f.home != "" && exists(dir) {
			f.known = append(f.known, f.resolver.resolve(dir).real)
			f.addListed(dir)
		}
	}
}

// addListed takes a folder wherever it is. One under the home folder also shows in the command's own.
func (f *finder) addListed(dir string) {
	if rest, ok := strings.CutPrefix(dir+"/", "~/"); ok && f.home != "" {
		dir = filepath.Join(f.home, rest)
	}
	if !f.add(dir, false) || f.home == "" {
		return
	}
	if rel, err := filepath.Rel(f.home, dir); err == nil && rel != "." && filepath.IsLocal(rel) {
		f.HomeLinks = append(f.HomeLinks, Link{rel, f.resolver.resolve(dir).real})
	}
}

// add makes a path readable, unless it is missing or private.
func (f *finder) add(path string, system bool) bool {
	found := f.resolver.resolve(path)
	if !filepath.IsAbs(path) || !found.exists || glob.InsideAny(found.real, f.Private) {
		return false
	}
	f.Links = append(f.Links, found.links...)
	if !f.visited[found.real] && !f.inSystem(found.real) {
		f.visited[found.real] = true
		f.addAround(found.real, system, slices.Concat(f.Private, f.closed, f.credentialsIn(found.real, system)))
	}
	return true
}

func (f *finder) inSystem(path string) bool {
	return slices.ContainsFunc(f.Paths, func(p Path) bool { return p.System && glob.Inside(path, p.Name) })
}

// addAround adds a path, or if a hole lies beneath it, everything around the hole.
// Neither a mount nor Landlock can take something back from a folder that it grants.
func (f *finder) addAround(path string, system bool, holes []string) {
	if !slices.ContainsFunc(holes, func(hole string) bool { return hole != path && glob.Inside(hole, path) }) {
		f.Paths = append(f.Paths, Path{path, system})
		return
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		child := filepath.Join(path, entry.Name())
		switch {
		case slices.Contains(holes, child) || f.IsSecret(entry.Name(), entry.IsDir()):
		case entry.Type()&os.ModeSymlink != 0:
			if target, err := os.Readlink(child); err == nil {
				f.Links = append(f.Links, Link{child, target})
			}
		case entry.IsDir() || entry.Type().IsRegular():
			f.addAround(child, system, holes)
		}
	}
}

// credentialsIn looks at the top of a folder. A version manager's own .git is only its source.
func (f *finder) credentialsIn(dir string, system bool) (found []string) {
	if system {
		return nil
	}
	for _, rel := range credentials {
		if path := filepath.Join(dir, rel); exists(path) {
			found = append(found, path)
		}
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		isSource := entry.Name() == ".git" && slices.Contains(f.known, dir)
		if !isSource && f.IsSecret(entry.Name(), entry.IsDir()) {
			found = append(found, filepath.Join(dir, entry.Name()))
		}
	}
	return found
}

func (f *finder) finish() *Set {
	slices.SortFunc(f.Paths, func(a, b Path) int { return strings.Compare(a.Name+"/", b.Name+"/") })
	all := f.Paths
	f.Paths = nil
	for _, path := range all {
		if len(f.Paths) == 0 || !glob.Inside(path.Name, f.Paths[len(f.Paths)-1].Name) {
			f.Paths = append(f.Paths, path)
		}
	}
	slices.SortFunc(f.Links, func(a, b Link) int { return strings.Compare(a.Path, b.Path) })
	f.Links = slices.DeleteFunc(slices.Compact(f.Links), func(link Link) bool { return f.Allows(link.Path) })
	return &f.Set
}

// Allows reports whether a path that holds no link is readable, or else in the workspace.
func (s *Set) Allows(path string) bool {
	return glob.Inside(path, s.workspace) || slices.ContainsFunc(s.Paths, func(p Path) bool { return glob.Inside(path, p.Name) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
