package gate

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/b3ubot/b3ubot/internal/glob"
)

// alias is a place in the workspace that a Secret or Confirm name leads to, as
// with CLAUDE.md -> docs/guide.md. It is in that class under its own name too.
type alias struct {
	target          string // folded, ending in a slash
	secret, confirm string
}

// findAliases looks where such links are usual: at the top, and in the folders that configure tools.
func (g *Gate) findAliases() []alias {
	var aliases []alias
	for _, dir := range []string{".", ".b3ubot", ".github", ".vscode"} {
		if info, err := os.Stat(filepath.Join(g.root, dir)); err != nil || !info.IsDir() {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(g.root, dir))
		for _, entry := range entries {
			if found, ok := g.aliasAt(path.Join(dir, entry.Name()), entry.Type()); ok {
				aliases = append(aliases, found)
			}
		}
	}
	return aliases
}

func (g *Gate) aliasAt(rel string, mode fs.FileMode) (found alias, ok bool) {
	leadsTo := rel
	if rel == ".git" && mode.IsRegular() {
		leadsTo = gitDirOf(filepath.Join(g.root, rel))
	} else if mode&fs.ModeSymlink == 0 {
		return found, false
	}
	r := resolver{Gate: g, at: g.root, typ: Dir}
	if leadsTo == "" || r.walk(leadsTo, true) != nil {
		return found, false
	}
	target, inside := g.relative(r.at)
	found = alias{target: glob.Fold(target) + "/", secret: secretRule(rel, false), confirm: confirmReason(rel)}
	if rel == ".github" {
		found.target = found.target + "workflows/"
		found.confirm = confirmReason(".github/workflows")
	}
	return found, inside && target != "." && found.secret+found.confirm != ""
}

// gitDirOf reads a .git file, which names the repository's real folder.
func gitDirOf(file string) string {
	if info, err := os.Lstat(file); err != nil || info.Size() > 4096 {
		return ""
	}
	data, _ := os.ReadFile(file)
	if dir, ok := strings.CutPrefix(string(data), "gitdir: "); ok {
		return strings.TrimSpace(dir)
	}
	return ""
}

// aliased gives the classes that rel has by being a link's target.
func (g *Gate) aliased(rel string) (secret, confirm string) {
	for _, a := range g.aliases() {
		if !strings.HasPrefix(glob.Fold(rel)+"/", a.target) {
			continue
		}
		if a.secret != "" {
			return a.secret, a.confirm
		}
		confirm = a.confirm
	}
	return "", confirm
}
