// Package catalog finds recipes by path or by name, and refuses a pinned one that has changed.
//
//	c := catalog.Catalog{Workspace: root, Home: home, Dir: cwd}
//	found, err := c.Find("review")
package catalog

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/yamlx"
	"github.com/b3ubot/b3ubot/recipes"
)

// Folder holds a workspace's own recipes.
const Folder = ".b3ubot/recipes"

// BuiltIn is the Source of a recipe that is part of the program.
const BuiltIn = "built-in"

// Found is a recipe's file.
type Found struct {
	Name   string
	Source string // BuiltIn, or the path for display
	Path   string // absolute; "" for a built-in
	Data   []byte
}

// ForEngine is the recipe as [engine.Load] takes it.
func (f Found) ForEngine() engine.Source {
	return engine.Source{Name: f.Name, Origin: f.Source, Path: f.Path, Data: f.Data}
}

// FromEngine is the reverse of [Found.ForEngine].
func FromEngine(s engine.Source) Found {
	return Found{Name: s.Name, Source: s.Origin, Path: s.Path, Data: s.Data}
}

// Catalog says where to look. An empty Workspace or Home is passed over.
type Catalog struct {
	Workspace string
	Home      string
	Dir       string // the current folder
}

// Find takes a file's path, or else a name, which it looks for in the workspace, the home and the built-ins.
func (c Catalog) Find(ref string) (Found, error) {
	for _, file := range c.typedPaths(ref) {
		if info, err := os.Stat(file); err == nil && !info.IsDir() {
			return c.read(stem(filepath.Base(file)), file)
		}
	}
	return c.named(ref)
}

// InHome tells whether a recipe is one of the user's own, which every workspace finds.
func (c Catalog) InHome(found Found) bool {
	_, inside := within(c.Home, found.Path)
	return found.Path != "" && inside
}

// typedPaths is where a path from the command line may lead.
func (c Catalog) typedPaths(ref string) []string {
	if filepath.IsAbs(ref) {
		return []string{filepath.Clean(ref)}
	}
	here, _ := filepath.Abs(filepath.Join(c.Dir, ref)) // without a current folder, nothing is found in it
	if _, inside := within(c.Workspace, c.Dir); inside || c.Workspace == "" {
		return []string{here}
	}
	return []string{filepath.Join(c.Workspace, ref), here}
}

// Use finds what a recipe's `use` names: a file in the caller's own folder or
// below it, or else a name. A built-in uses only built-ins.
func (c Catalog) Use(caller Found, ref string) (Found, error) {
	if caller.Path == "" {
		if caller.Source == BuiltIn {
			return Builtin(ref)
		}
		return c.named(ref)
	}
	dir := filepath.Dir(caller.Path)
	leaves := fault.New(fault.Usage, "%s is outside the folder of %s", ref, caller.Source).
		WithHint("use a recipe's name, or a path inside that folder")
	if !filepath.IsLocal(ref) {
		return Found{}, leaves
	}
	for _, file := range spellings(filepath.Join(dir, ref)) {
		if info, err := os.Stat(file); err != nil || info.IsDir() {
			continue
		}
		// A recipe called review may build on the review that it hides.
		namesItself := file == caller.Path && stem(ref) == ref
		if namesItself && c.hides(caller, ref) {
			continue
		}
		if _, inside := within(dir, file); !inside {
			return Found{}, leaves
		}
		if !isYAML(resolve(file)) {
			return Found{}, fault.New(fault.Usage, "%s is not a recipe", ref).WithHint("name a .yaml file")
		}
		if err := c.checkReadable(file); err != nil {
			return Found{}, err
		}
		return c.read(stem(path.Clean(filepath.ToSlash(ref))), file)
	}
	return c.lookUp(ref, caller.Path)
}

func (c Catalog) hides(caller Found, name string) bool {
	_, err := c.lookUp(name, caller.Path)
	return err == nil
}

func (c Catalog) named(ref string) (Found, error) { return c.lookUp(ref, "") }

// lookUp finds a name, passing over the file at skip.
func (c Catalog) lookUp(ref, skip string) (Found, error) {
	name := stem(filepath.ToSlash(ref))
	if fs.ValidPath(name) && filepath.IsLocal(name) {
		for _, dir := range c.folders() {
			for _, file := range spellings(filepath.Join(dir, ref)) {
				if info, err := os.Lstat(file); err == nil && !info.IsDir() && file != skip {
					return c.read(name, file)
				}
			}
		}
		if found, err := Builtin(name); err == nil {
			return found, nil
		}
	}
	return Found{}, c.unknown(ref)
}

func (c Catalog) folders() []string {
	var folders []string
	if c.Workspace != "" {
		folders = append(folders, filepath.Join(c.Workspace, Folder))
	}
	if own := filepath.Join(c.Home, HomeFolder); c.Home != "" && !slices.Contains(folders, own) {
		folders = append(folders, own)
	}
	return folders
}

func (c Catalog) read(name, file string) (Found, error) {
	found := Found{Name: name, Source: c.show(file), Path: file}
	if err := c.checkLink(found); err != nil {
		return Found{}, err
	}
	var err error
	if found.Data, err = yamlx.ReadFile(file, found.Source); err != nil {
		return Found{}, err
	}
	if err := c.checkPin(found); err != nil {
		return Found{}, err
	}
	return found, nil
}

// show is a path from the workspace if it lies there.
func (c Catalog) show(file string) string {
	if rel, inside := lexical(c.Workspace, file); inside {
		return rel
	}
	return file
}

func (c Catalog) unknown(ref string) error {
	var names []string
	for _, found := range c.entries() {
		names = append(names, found.Name)
	}
	name := stem(filepath.ToSlash(ref))
	err := fault.New(fault.Usage, "there is no recipe %q", ref).WithHint("`b3ubot recipes` lists them, and `b3ubot recipes new NAME` starts one")
	near := fault.Near(name, names)
	if i := slices.IndexFunc(names, func(n string) bool { return path.Base(n) == name || path.Dir(n) == name }); i >= 0 {
		near = names[i:]
	}
	if len(near) > 0 {
		err.Hint = `did you mean "` + near[0] + `"? ` + "`b3ubot recipes` lists them all"
	}
	err.Cause = fs.ErrNotExist
	return err
}

// Builtin is one of the program's own recipes.
func Builtin(name string) (Found, error) {
	data, err := recipes.FS.ReadFile(stem(name) + ".yaml")
	if err != nil || !IsRecipe(stem(name)+".yaml") {
		return Found{}, fault.New(fault.Usage, "there is no built-in recipe %q", name).WithHint("`b3ubot recipes` lists them")
	}
	return Found{Name: stem(name), Source: BuiltIn, Data: data}, nil
}
