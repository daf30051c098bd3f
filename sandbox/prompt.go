package sandbox

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/policy"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/nofollow"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// ReadPrompt reads a file that a recipe in the folder dir names. It is [View.Read], with one
// exception for a recipe that lies outside the workspace: a prompt kept beside it is part
// of the recipe, if it is plainly one. fixed says that the recipe spells the name out.
func (v *View) ReadPrompt(dir, name string, fixed bool) (File, error) {
	typed := dir + string(filepath.Separator) + name // not cleaned, so that the gate sees it as written
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return v.Read(typed)
	}
	recipes, _ := filepath.EvalSymlinks(filepath.Join(v.w.opts.Home, "recipes")) // "" holds nothing
	home, _ := filepath.EvalSymlinks(v.w.opts.Home)
	installed := isWithin(recipes, dir)
	file := filepath.Join(dir, name)
	gated := isWithin(v.w.opts.Root, dir) || isWithin(v.w.opts.Root, file) || isWithin(home, file)
	if gated && !installed {
		return v.Read(typed)
	}
	name = path.Clean(filepath.ToSlash(name))
	if why := notAPrompt(dir, name, fixed, installed); why != "" {
		return File{}, fault.New(fault.Refused, "%s is outside the workspace, and %s", file, why).
			WithHint("give a fixed name ending in .md, .txt or .prompt, beside the recipe or in its prompts folder; or move the recipe into the workspace")
	}
	if !installed {
		if err := v.w.checkOwnPolicy(dir, name); err != nil {
			return File{}, err
		}
	}
	return v.w.readOutside(dir, name)
}

func isWithin(dir, file string) bool {
	rel, err := filepath.Rel(dir, file)
	return dir != "" && err == nil && filepath.IsLocal(rel)
}

// notAPrompt says why a name can't be taken for a recipe's own prompt, or is "".
func notAPrompt(dir, name string, fixed, installed bool) string {
	switch {
	case !fixed:
		return "its name comes from an expression"
	case !filepath.IsLocal(name):
		return "not in the recipe's folder"
	case strings.Contains("/"+name, "/."), gate.IsSecret(filepath.Join(dir, name)):
		return "hidden or secret"
	case !slices.Contains([]string{".md", ".txt", ".prompt"}, strings.ToLower(path.Ext(name))):
		return "not named like a prompt"
	case !installed && path.Dir(name) != "." && !strings.HasPrefix(name, "prompts/"):
		return "in a folder of its own" // or a recipe saved in the home folder could read every document
	}
	for at := name; at != "."; at = path.Dir(at) {
		if info, err := os.Lstat(filepath.Join(dir, at)); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return "a link or a special file"
		}
	}
	return ""
}

// checkOwnPolicy applies the policy that would hold if dir were the workspace.
func (w *Workspace) checkOwnPolicy(dir, name string) error {
	rules, err := policy.Open(dir, w.config.Policy)
	if err != nil {
		return err
	}
	own, err := gate.New(gate.Options{Root: dir, Home: w.opts.Home, Policy: rules, Remote: w.opts.Remote})
	if err == nil {
		_, err = own.Pass(name, gate.Request{})
	}
	return err
}

func (w *Workspace) readOutside(dir, name string) (File, error) {
	shown := filepath.ToSlash(filepath.Join(dir, name))
	root, err := os.OpenRoot(dir)
	if err != nil {
		return File{}, gate.Unreadable(shown, err)
	}
	defer root.Close()
	file, err := nofollow.Open(root, name)
	if err != nil {
		return File{}, gate.Unreadable(shown, err)
	}
	defer file.Close()
	data, err := readWhole(file, shown, 0)
	if err != nil {
		return File{}, err
	}
	doc, err := w.loadDocument(&stage.Entry{Path: shown, State: stage.State{Exists: true, Data: data}, Encoding: w.opts.Encoding})
	if err != nil {
		return File{}, err
	}
	return File{Path: shown, Content: doc.Redacted()}, w.discloseAll(doc)
}
