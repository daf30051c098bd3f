package gate

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/b3ubot/b3ubot/internal/git"
)

const gitFolderRule = "git's own folder"

// inGitFolder reports whether a path is in a repository that isn't named .git,
// as --separate-git-dir makes one. It is known by what it holds, since the .git
// file that names it may be anywhere.
func (g *Gate) inGitFolder(rel string, isDir bool) bool {
	dir := rel
	if !isDir {
		dir, _ = path.Split(rel) // unlike path.Dir, it doesn't clean the path once more
		dir = strings.TrimSuffix(dir, "/")
	}
	if dir == "" || dir == "." {
		return false
	}
	if known, ok := g.gitFolders.Load(dir); ok {
		return known.(bool)
	}
	inside := g.inGitFolder(dir, false) || git.ServesWorkTree(filepath.Join(g.root, dir))
	g.gitFolders.Store(dir, inside)
	return inside
}
