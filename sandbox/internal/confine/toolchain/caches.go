package toolchain

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/glob"
)

// cacheOf is a tool's folder among the user's caches, on Linux or on macOS.
func (f *finder) cacheOf(tool string) string {
	if mac := filepath.Join(f.home, "Library", "Caches", tool); exists(mac) {
		return mac
	}
	return filepath.Join(cmp.Or(f.Getenv("XDG_CACHE_HOME"), filepath.Join(f.home, ".cache")), tool)
}

// addDownloads adds the programs that tools keep among the user's caches, which a command doesn't share.
func (f *finder) addDownloads() {
	for variable, tool := range downloads {
		if dir := cmp.Or(f.Getenv(variable), f.cacheOf(tool)); f.add(dir, false) {
			f.Env[variable] = dir
		}
	}
}

// addGradle adds what Gradle has downloaded. It writes locks all over its folder, so that can't be linked whole.
func (f *finder) addGradle() {
	home := cmp.Or(f.Getenv("GRADLE_USER_HOME"), filepath.Join(f.home, ".gradle"))
	if f.add(filepath.Join(home, "caches", "modules-2"), false) {
		f.Env["GRADLE_RO_DEP_CACHE"] = filepath.Join(home, "caches")
	}
	f.linkEntries(home, "jdks", 0)
	f.linkEntries(home, "wrapper/dists", 2) // NAME/HASH
}

// linkEntries links, into the command's own .gradle, all but the locks that lie so many folders below rel.
func (f *finder) linkEntries(home, rel string, depth int) {
	dir := filepath.Join(home, rel)
	if !f.add(dir, false) {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := rel + "/" + entry.Name()
		switch {
		case strings.HasSuffix(name, ".lck") || strings.HasSuffix(name, ".lock"):
		case depth > 0:
			f.linkEntries(home, name, depth-1)
		default:
			f.HomeLinks = append(f.HomeLinks, Link{".gradle/" + name, filepath.Join(home, name)})
		}
	}
}

// addMavenSettings adds the system's settings unless they may hold a login. Maven
// stops at a file that it can see but not open, which is how Landlock shows one.
func (f *finder) addMavenSettings(path string) {
	text := smallFile(path)
	if text == "" {
		return
	}
	inForce := regexp.MustCompile(`(?s)<!--.*?-->`).ReplaceAllString(text, "")
	if !regexp.MustCompile(`<(server|proxy|properties)[\s>]|@`).MatchString(inForce) {
		f.add(path, true)
	}
}

// addPackages adds the outermost node_modules around a folder, since a program there loads its neighbours.
func (f *finder) addPackages(dir string) bool {
	above, _, found := strings.Cut(dir+"/", "/node_modules/")
	packages := above + "/node_modules"
	return found && !f.holdsPrivate(packages) && f.add(packages, false)
}

// addGo finds the module cache as the go command does, since a new HOME would lose it.
func (f *finder) addGo() {
	config := cmp.Or(f.Getenv("XDG_CONFIG_HOME"), filepath.Join(f.home, ".config"))
	saved := settings(cmp.Or(f.Getenv("GOENV"), filepath.Join(config, "go", "env")))
	if len(saved) == 0 {
		saved = settings(filepath.Join(f.home, "Library", "Application Support", "go", "env"))
	}
	get := func(name string) string { return cmp.Or(f.Getenv(name), saved[name]) }
	gopath, _, _ := strings.Cut(cmp.Or(get("GOPATH"), filepath.Join(f.home, "go")), string(filepath.ListSeparator))
	f.add(filepath.Join(gopath, "bin"), false)
	cache := cmp.Or(get("GOMODCACHE"), filepath.Join(gopath, "pkg", "mod"))
	if f.add(cache, false) || glob.Inside(cache, f.Workspace) {
		f.Env["GOMODCACHE"] = cache
	}
}

// addCargo links a CARGO_HOME that lies elsewhere into the command's home, where cargo can write its locks.
func (f *finder) addCargo() {
	for _, part := range []string{"bin", "registry", "git"} {
		if dir := filepath.Join(f.Getenv("CARGO_HOME"), part); f.add(dir, false) {
			f.HomeLinks = slices.Insert(f.HomeLinks, 0, Link{".cargo/" + part, dir})
		}
	}
}
