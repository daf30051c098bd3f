package toolchain

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/glob"
)

// PoetryFolder is where Poetry's environments show in a command's home folder.
const PoetryFolder = ".poetry-virtualenvs"

// Poetry is the environments that Poetry keeps for the workspace's projects, outside it.
type Poetry struct {
	Envs  []PoetryEnv
	index string // envs.toml, which says which Python version each project uses
}

// PoetryEnv is one environment. Its folder's name holds a hash of its project's path.
type PoetryEnv struct {
	Dir     string
	project string // relative to the workspace
	hash    string
}

func poetryHash(project string) string {
	sum := sha256.Sum256([]byte(project))
	return "-" + base64.URLEncoding.EncodeToString(sum[:])[:8]
}

// addPoetry adds the workspace's environments, and no other project's.
func (f *finder) addPoetry() {
	cache := cmp.Or(f.Getenv("POETRY_CACHE_DIR"), f.cacheOf("pypoetry"))
	folder := cmp.Or(f.Getenv("POETRY_VIRTUALENVS_PATH"), filepath.Join(cache, "virtualenvs"))
	entries, _ := os.ReadDir(folder)
	if len(entries) == 0 {
		return
	}
	for _, project := range f.Projects {
		hash := poetryHash(filepath.Join(f.Workspace, project))
		for _, entry := range entries {
			dir := filepath.Join(folder, entry.Name())
			if strings.Contains(entry.Name(), hash+"-py") && f.addVenv(dir) {
				f.Poetry.Envs = append(f.Poetry.Envs, PoetryEnv{dir, project, hash})
			}
		}
	}
	f.Poetry.index = smallFile(filepath.Join(folder, "envs.toml"))
}

// At gives the links and files, in a command's home folder, by which Poetry finds
// the environments when the workspace shows at viewDir.
func (p Poetry) At(viewDir string) (links []Link, files map[string]string) {
	files = map[string]string{}
	done := map[string]bool{}
	for _, env := range p.Envs {
		moved := poetryHash(filepath.Join(viewDir, env.project))
		links = append(links, Link{PoetryFolder + "/" + strings.Replace(filepath.Base(env.Dir), env.hash, moved, 1), env.Dir})
		for table := range strings.SplitSeq("\n"+p.index, "\n[") {
			if strings.Contains(table, env.hash) && !done[env.hash] {
				done[env.hash] = true
				files[PoetryFolder+"/envs.toml"] += "[" + strings.Replace(table, env.hash, moved, 1) + "\n"
			}
		}
	}
	return links, files
}

// addVenv adds a virtual environment that lies outside the workspace, and its Python.
func (f *finder) addVenv(dir string) bool {
	if !exists(filepath.Join(dir, "pyvenv.cfg")) || f.holdsPrivate(dir) {
		return false
	}
	f.addInterpreter(dir)
	f.findEditable(dir)
	return f.add(dir, false)
}

// findEditable notes the workspace's folders that an environment imports from, as after pip install -e.
func (f *finder) findEditable(env string) {
	versions, _ := os.ReadDir(filepath.Join(env, "lib"))
	for _, version := range versions {
		site := filepath.Join(env, "lib", version.Name(), "site-packages")
		entries, _ := os.ReadDir(site)
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".pth" {
				continue
			}
			for line := range strings.Lines(smallFile(filepath.Join(site, entry.Name()))) {
				if dir := strings.TrimSpace(line); glob.Inside(dir, f.Workspace) && !slices.Contains(f.Editable, dir) {
					f.Editable = append(f.Editable, dir)
				}
			}
		}
	}
}

// addInterpreter adds the Python that a virtual environment was made from. A cloned
// repository can name any folder there, so it must really be a Python installation.
func (f *finder) addInterpreter(venv string) {
	found := f.resolver.resolve(filepath.Join(venv, "bin", "python"))
	bin := filepath.Dir(found.real)
	if len(found.links) == 0 || glob.Inside(bin, venv) {
		bin = settings(filepath.Join(venv, "pyvenv.cfg"))["home"]
	}
	prefix := filepath.Dir(bin)
	entries, _ := os.ReadDir(filepath.Join(prefix, "lib"))
	isPython := slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return exists(filepath.Join(prefix, "lib", entry.Name(), "os.py")) })
	if filepath.IsAbs(bin) && isPython && f.addTool(prefix) {
		f.Links = append(f.Links, found.links...)
	}
}
