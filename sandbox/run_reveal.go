package sandbox

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/mirror"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/secrets"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
)

// walkForCommands lists what commands with no further permissions see. It holds the commands' lock.
func (w *Workspace) walkForCommands(ctx context.Context) (*mirror.Tree, error) {
	state := &w.commands
	state.revealed = w.listedToReveal()
	tree, err := mirror.Walk(ctx, w.opts.Root, w.top.hidesFromCommands)
	// Only the walk finds the policies of subfolders.
	if err == nil && w.historyRule() != "" && slices.ContainsFunc(state.revealed, w.isHistory) {
		state.revealed = slices.DeleteFunc(state.revealed, w.isHistory)
		w.reportOnce(Event{Kind: Notice, Text: "commands.reveal lists git's history, which stays hidden because it may hold what policy hides: " + w.historyRule()})
		tree, err = mirror.Walk(ctx, w.opts.Root, w.top.hidesFromCommands)
	}
	if err != nil {
		return nil, err
	}
	state.revealed = slices.DeleteFunc(state.revealed, func(rel string) bool { return !tree.Shows(rel) })
	state.revealedValues = w.watchRevealed(tree)
	return tree, nil
}

// Reveals tells whether the user's config lists a Secret path under commands.reveal.
func (w *Workspace) Reveals(path string) bool { return slices.Contains(w.listedToReveal(), path) }

// listedToReveal gives the entries of commands.reveal that are Secret paths in this workspace.
func (w *Workspace) listedToReveal() (listed []string) {
	for _, entry := range w.config.Commands.Reveal {
		if rest, ok := strings.CutPrefix(entry, "~/"); ok {
			entry = filepath.Join(os.Getenv("HOME"), rest)
		}
		if rel, inside := w.relativeToRoot(filepath.Clean(entry)); inside && w.gate.Revealable(rel) {
			listed = append(listed, rel)
		}
	}
	return listed
}

// relativeToRoot follows links only as far as the workspace, since a repository could aim those inside it at any secret.
func (w *Workspace) relativeToRoot(abs string) (rel string, inside bool) {
	for dir := filepath.Dir(abs); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if target, _ := filepath.EvalSymlinks(dir); target == w.opts.Root {
			rel = filepath.ToSlash(abs[len(dir)+1:])
			inside = true
		}
	}
	return rel, inside
}

// isHistory reports whether a Secret path is, or is part of, a git repository's own data.
func (w *Workspace) isHistory(rel string) bool {
	for ; rel != "."; rel = path.Dir(rel) {
		_, err := os.Lstat(filepath.Join(w.opts.Root, rel, "HEAD"))
		isRenamed := err == nil && w.gate.Revealable(rel) // as --separate-git-dir makes one
		if isRenamed || glob.Fold(path.Base(rel)) == ".git" {
			return true
		}
	}
	return false
}

// historyRule names a rule of policy that hides some path, or is "".
func (w *Workspace) historyRule() string {
	if rule := w.policy.Hiding(w.opts.Remote); rule != nil {
		return rule.String()
	}
	return ""
}

// hidesFromCommands makes two exceptions to the Secret class, and none to policy or permissions.
func (v *View) hidesFromCommands(rel string, isDir bool) (bool, error) {
	hiding, err := v.hidden(rel, isDir)
	if hiding != gate.Secret || err != nil {
		return hiding != gate.Shown, err
	}
	if !v.reveals(rel, isDir) && !v.w.holdsOnlyCertificates(rel) {
		return true, nil
	}
	hiding, err = v.w.gate.HiddenIfRevealed(rel, isDir, v.rights)
	return hiding != gate.Shown, err
}

func (v *View) reveals(rel string, isDir bool) bool {
	return slices.ContainsFunc(v.w.commands.revealed, func(listed string) bool {
		onTheWay := isDir && strings.HasPrefix(listed, rel+"/")
		if !onTheWay && !glob.Inside(rel, listed) {
			return false
		}
		// The history holds the files that a recipe's permissions leave out.
		return v.rights.ReadKey() == "" || !v.w.isHistory(listed)
	})
}

func (w *Workspace) holdsOnlyCertificates(rel string) bool {
	return strings.EqualFold(path.Ext(rel), ".pem") && secrets.OnlyCertificates(w.smallFile(rel))
}

// smallFile is empty for anything but a regular file of a few MiB.
func (w *Workspace) smallFile(rel string) []byte {
	if info, err := w.root.Lstat(rel); err != nil || !info.Mode().IsRegular() || info.Size() > 4<<20 {
		return nil
	}
	data, _ := w.root.ReadFile(rel)
	return data
}

// watchRevealed has the values in revealed files redacted wherever they turn up in the
// run. A plain word such as "localhost" would shred source text that way, so the
// result replaces those, in the output of commands only.
func (w *Workspace) watchRevealed(tree *mirror.Tree) *strings.Replacer {
	type value struct{ text, file string }
	var plain []value
	for _, listed := range w.commands.revealed {
		if w.isHistory(listed) {
			continue
		}
		for _, file := range tree.FilesAt(listed) {
			for _, text := range secrets.Values(w.smallFile(file)) {
				if !w.redactor.Watch(text, "revealed file "+file) {
					plain = append(plain, value{text, file})
				}
			}
		}
	}
	// The longest first, since one may start with another.
	slices.SortStableFunc(plain, func(a, b value) int { return len(b.text) - len(a.text) })
	var pairs []string
	for _, v := range plain {
		pairs = append(pairs, v.text, "[a value in "+v.file+"]")
	}
	return strings.NewReplacer(pairs...)
}

// exceptRevealed drops a command's changes to revealed files, as when git refreshes its index. The gate would refuse the step for them.
func exceptRevealed(keep func(rel string) bool, revealed []string) func(rel string) bool {
	if keep == nil {
		return nil
	}
	return func(rel string) bool { return keep(rel) && !glob.InsideAny(rel, revealed) }
}
