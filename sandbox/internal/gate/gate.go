// Package gate decides which paths a run may read and write.
//
//	target, err := g.Pass("src/../a.go", gate.Request{Write: true})
//
// Pass judges both the typed and the resolved path, and opens nothing: the
// caller opens target.Path, which holds no link, through an [os.Root].
package gate

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/git"
	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/internal/policy"
)

// Options describes a workspace.
type Options struct {
	Root   string // absolute, and free of links
	Home   string // b3ubot's own folder
	Policy *policy.Set
	Remote bool // local_only files are refused
}

// Gate guards one workspace. It is safe for goroutines.
type Gate struct {
	speller
	root, prefix string
	home         string // b3ubot's, resolved, folded and ending in a slash
	userHome     string
	dotfiles     string // the folded start of the user's dotfiles, if the workspace holds them
	foldedRoot   string // ends in a slash
	policy       *policy.Set
	remote       bool
	windows      bool
	aliases      func() []alias
	gitFolders   sync.Map // by folder: whether it is in a repository
}

// New makes a gate. It refuses a root that is itself Secret.
func New(opts Options) (*Gate, error) {
	g := &Gate{policy: opts.Policy, remote: opts.Remote, windows: runtime.GOOS == "windows"}
	g.folds = foldsCase(opts.Root)
	g.folders = map[string]listing{}
	g.aliases = sync.OnceValue(g.findAliases)
	g.root = g.locate(opts.Root)
	g.prefix = strings.TrimSuffix(g.root, string(filepath.Separator)) + string(filepath.Separator)
	g.foldedRoot = foldedDir(g.root)
	g.home = foldedDir(g.locate(opts.Home))
	if dir, err := os.UserHomeDir(); err == nil {
		g.userHome = dir
		if folded := foldedDir(g.locate(dir)); strings.HasPrefix(folded, g.foldedRoot) {
			g.dotfiles = folded + "."
		}
	}
	names := canonical(g.root)
	if i := slices.IndexFunc(names, secretFolder); i >= 0 {
		return nil, secretRoot(g.root, names[i])
	}
	if git.ServesWorkTree(g.root) {
		return nil, secretRoot(g.root, gitFolderRule)
	}
	if strings.HasPrefix(g.foldedRoot, g.home) {
		return nil, secretRoot(g.root, homeRule)
	}
	return g, nil
}

// locate resolves as much of a folder's path as exists.
func (g *Gate) locate(dir string) string {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return dir
	}
	r := resolver{Gate: g}
	if r.walk(abs, true) != nil {
		return abs
	}
	return r.at
}

func foldedDir(abs string) string {
	return strings.TrimSuffix(glob.Fold(filepath.ToSlash(abs)), "/") + "/"
}

// Request says what is to be done with a path, and by whom.
type Request struct {
	Write    bool
	NoFollow bool // a link at the end of the path is the target itself
	Rights   *Rights
	Overlay  Overlay // may be nil
}

// Target is a path that passed the gate.
type Target struct {
	Typed   string // cleaned and relative, its links left as they were
	Path    string // resolved, relative to the root, with slashes
	Type    Type   // never Special; Link only under NoFollow
	Blocked bool   // Missing, since a name on the way is not a folder; the disk must not be asked
	Confirm string // for a write: why a person must approve this very file, or ""
}

// Pass resolves a path and refuses it unless the request is allowed.
func (g *Gate) Pass(typed string, req Request) (Target, error) {
	clean, err := g.clean(typed)
	if err != nil {
		return Target{}, err
	}
	r := resolver{Gate: g, overlay: req.Overlay, at: g.root, typ: Dir}
	walkErr := r.walk(clean, !req.NoFollow)
	resolved, inside := g.relative(r.at)
	t := Target{Typed: clean, Path: resolved, Type: r.typ, Blocked: r.blocked != ""}
	if rule := cmp.Or(g.secretAt(clean, r.at, t.Type == Dir), r.secret); rule != "" {
		return Target{}, secret(clean, rule)
	}
	if !filepath.IsLocal(clean) && clean != "." {
		if !inside {
			return Target{}, outside(typed, g.root, r.at, r.typ, walkErr)
		}
		t.Typed = resolved
	}
	if t.Confirm, err = g.applyRules(t.Typed, t.Typed, t.Type == Dir, req); err != nil {
		return Target{}, err
	}
	if !inside {
		return Target{}, outside(typed, g.root, r.at, r.typ, walkErr)
	}
	if walkErr != nil {
		return Target{}, Unreadable(t.Typed, walkErr)
	}
	return g.admit(t, req, r.blocked)
}

// admit judges where a path inside the root leads.
func (g *Gate) admit(t Target, req Request, blocked string) (Target, error) {
	if t.Path != t.Typed {
		confirm, err := g.applyRules(t.Typed, t.Path, t.Type == Dir, req)
		if err != nil {
			return Target{}, err
		}
		if confirm != "" {
			t.Confirm = confirm
		}
	}
	switch {
	case t.Type == Special:
		return Target{}, fault.New(fault.Refused, "%s is a device, pipe or socket", t.Typed).WithHint("name a regular file")
	case req.Write && blocked != "":
		parent, _ := g.relative(blocked)
		return Target{}, NotFolder(t.Typed, parent)
	case req.Write && t.Type == Missing:
		return t, checkNewName(t.Path)
	}
	return t, nil
}

// clean gives a path with slashes, relative to the root if it plainly lies inside.
func (g *Gate) clean(typed string) (string, error) {
	if typed == "" || strings.ContainsRune(typed, 0) {
		return "", fault.New(fault.Usage, "%q is not a path", typed).WithHint("give a path relative to the workspace, such as src/main.go")
	}
	if rest, ok := strings.CutPrefix(typed, "~/"); ok && g.userHome != "" {
		typed = filepath.Join(g.userHome, rest)
	}
	clean := filepath.Clean(typed)
	abs := clean
	if strings.HasPrefix(clean, "..") {
		abs = filepath.Join(g.root, clean)
	}
	if rel, inside := g.relative(abs); inside {
		clean = rel
	}
	return filepath.ToSlash(clean), g.checkWindows(clean)
}

func (g *Gate) checkWindows(clean string) error {
	if !g.windows {
		return nil
	}
	for name := range strings.SplitSeq(filepath.ToSlash(clean[len(filepath.VolumeName(clean)):]), "/") {
		if why := unportable(name); why != "" && name != "." && name != ".." {
			return fault.New(fault.Refused, "%q %s, so Windows wouldn't take it for a plain file", name, why).WithHint("use another name")
		}
	}
	return nil
}
