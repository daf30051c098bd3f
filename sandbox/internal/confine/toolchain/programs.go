package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/glob"
)

// program is the first file of its name on PATH.
type program struct {
	name string
	resolved
	at int // of its folder, among those that stay on PATH
}

// addSearchPath adds the installations that PATH's folders, and the links in them, lead to.
func (f *finder) addSearchPath() (programs []program) {
	named := map[string]bool{}
	listed := map[string]bool{}
	for _, dir := range filepath.SplitList(f.Getenv("PATH")) {
		at := len(f.Search)
		if !filepath.IsAbs(dir) {
			f.Search = append(f.Search, dir)
			continue
		}
		found := f.resolver.resolve(dir)
		// A link in the workspace could lead to any folder, so only the user's own entries open packages.
		isPackages := !glob.Inside(dir, f.Workspace) && f.addPackages(found.real)
		if isPackages || f.addInstallation(found.real) || glob.Inside(found.real, f.Workspace) {
			f.Search = append(f.Search, dir)
			f.Links = append(f.Links, found.links...)
		}
		if !listed[found.real] {
			listed[found.real] = true
			programs = append(programs, f.addPrograms(found.real, at, named)...)
		}
	}
	return programs
}

func (f *finder) addPrograms(dir string, at int, named map[string]bool) (programs []program) {
	entries, _ := os.ReadDir(dir)
	readable := f.Allows(dir)
	for _, entry := range entries {
		if named[entry.Name()] || entry.IsDir() {
			continue
		}
		if readable && entry.Type().IsRegular() {
			named[entry.Name()] = true
			continue
		}
		found := f.resolver.resolve(filepath.Join(dir, entry.Name()))
		isExecutable := found.exists && found.mode.IsRegular() && found.mode&0o111 != 0
		if !isExecutable {
			continue
		}
		named[entry.Name()] = true
		if !readable {
			found.real = filepath.Join(dir, entry.Name())
		} else if !glob.Inside(dir, f.Workspace) && (f.addPackages(found.real) || f.addInstallation(filepath.Dir(found.real))) {
			f.Links = append(f.Links, found.links...)
		}
		programs = append(programs, program{entry.Name(), found, at})
	}
	return programs
}

// findHidden lists the programs that a command would miss, or would find another of.
func (f *finder) findHidden(programs []program) {
	for _, p := range slices.Backward(programs) {
		if !f.Allows(p.real) {
			f.Hidden[p.name] = p.real
			f.HiddenAt = p.at
		}
	}
}

// addInstallation makes a folder of programs readable, with the installation it is part of.
func (f *finder) addInstallation(dir string) bool {
	if f.Allows(dir) {
		return true
	}
	parent := filepath.Dir(dir)
	if f.addVenv(parent) {
		return true
	}
	isBin := filepath.Base(dir) == "bin" || filepath.Base(dir) == "sbin"
	if isBin && isInstallation(parent) && f.addTool(parent) {
		return true
	}
	return f.addTool(dir)
}

func isInstallation(dir string) bool {
	return slices.ContainsFunc(installParts, func(part string) bool { return exists(filepath.Join(dir, part)) })
}

// addTool adds a folder that the environment names, unless it is more likely a person's than a toolchain's.
func (f *finder) addTool(dir string) bool {
	target := f.resolver.resolve(dir).real
	if f.Allows(target) {
		return glob.Inside(target, f.Workspace) || f.add(dir, false)
	}
	shallow := slices.Contains([]string{"/", "/home", "/Users", "/mnt", "/media"}, filepath.Dir(target))
	inHome := f.home != "" && glob.Inside(target, f.home)
	wholeVolume := shallow && filepath.Base(target) != "bin" // such as /data, or another user's home
	if inHome || wholeVolume || f.holdsPrivate(target) {
		return false
	}
	return f.add(dir, false)
}

func (f *finder) holdsPrivate(dir string) bool {
	return glob.Inside(f.Workspace, dir) || f.home != "" && glob.Inside(f.home, dir)
}

func (f *finder) addVariables() {
	for _, name := range rootVariables {
		dir := f.Getenv(name)
		if !filepath.IsAbs(dir) {
			continue
		}
		if name == "VIRTUAL_ENV" {
			f.addInstallation(filepath.Join(dir, "bin"))
		}
		isPython := name == "VIRTUAL_ENV" || name == "CONDA_PREFIX"
		if isPython && !glob.Inside(dir, f.Workspace) {
			f.findEditable(dir)
		}
		if f.addTool(dir) {
			f.Env[name] = dir
		}
	}
	for _, name := range plainVariables {
		if value := f.Getenv(name); value != "" {
			f.Env[name] = value
		}
	}
}

// settings reads a small file of NAME=value lines.
func settings(path string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(smallFile(path)) {
		if name, value, ok := strings.Cut(line, "="); ok {
			values[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	return values
}

// smallFile is empty for what isn't one.
func smallFile(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	data, _ := os.ReadFile(path)
	return string(data)
}
