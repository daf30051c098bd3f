package gate

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/internal/policy"
)

const homeRule = "$B3UBOT_HOME"

// secretAt names the rule that makes a typed path, or the absolute path it leads to, Secret.
func (g *Gate) secretAt(typed, abs string, isDir bool) string {
	if filepath.IsLocal(typed) {
		if rule := g.secretInside(typed, isDir); rule != "" {
			return rule
		}
	} else if rule := secretRule(path.Base(typed), isDir); rule != "" {
		return rule
	}
	if rel, inside := g.relative(abs); inside {
		return g.secretInside(rel, isDir)
	}
	if strings.HasPrefix(foldedDir(abs), g.home) {
		return homeRule
	}
	return secretRule(abs, isDir)
}

func (g *Gate) secretInside(rel string, isDir bool) string {
	if rule := secretRule(rel, isDir); rule != "" || rel == "." {
		return rule
	}
	if rule, _ := g.aliased(rel); rule != "" {
		return rule
	}
	if g.inGitFolder(rel, isDir) {
		return gitFolderRule
	}
	if g.dotfiles == "" && !strings.HasPrefix(g.home, g.foldedRoot) {
		return ""
	}
	switch full := g.foldedRoot + glob.Fold(rel) + "/"; {
	case strings.HasPrefix(full, g.home):
		return homeRule
	case g.dotfiles != "" && strings.HasPrefix(full, g.dotfiles):
		return "the home folder's dotfiles"
	}
	return ""
}

// applyRules applies Protected, policy and permissions to rel, and says why a write needs confirming.
func (g *Gate) applyRules(typed, rel string, isDir bool, req Request) (confirm string, err error) {
	verdict, err := g.verdict(rel, isDir)
	switch {
	case err != nil:
		return "", err
	case verdict.Deny != nil:
		return "", denied(typed, verdict.Deny)
	case verdict.LocalOnly != nil && g.remote:
		return "", localOnly(typed, verdict.LocalOnly)
	}
	if limit := req.Rights.forbids(rel, isDir, req.Write); limit != nil {
		return "", unpermitted(typed, rel, limit, req.Write)
	}
	if !req.Write {
		return "", nil
	}
	if rule := protectedRule(rel); rule != "" {
		return "", protected(typed, rule)
	}
	if verdict.Confirm != nil {
		return "policy asks for it: " + verdict.Confirm.String(), nil
	}
	_, confirm = g.aliased(rel)
	return cmp.Or(confirmReason(rel), confirm), nil
}

func (g *Gate) verdict(rel string, isDir bool) (policy.Verdict, error) {
	if rel == "." {
		return policy.Verdict{}, nil
	}
	return g.policy.Check(rel, isDir)
}

// Hiding is why a listing leaves an entry out.
type Hiding int

// The reasons, in the order that they are tried.
const (
	Shown       Hiding = iota
	Secret             // in the Secret class
	Denied             // by policy: deny, allow, or local_only with a remote provider
	Unpermitted        // by a recipe's permissions
)

// Hidden judges a path by its name alone, following no link, so it is cheap
// enough for every entry of a walk. The error is a policy that doesn't parse.
func (g *Gate) Hidden(rel string, isDir bool, rights *Rights) (Hiding, error) {
	if g.secretInside(rel, isDir) != "" {
		return Secret, nil
	}
	return g.hiddenByRules(rel, isDir, rights)
}

// hiddenByRules asks policy and the recipe's permissions.
func (g *Gate) hiddenByRules(rel string, isDir bool, rights *Rights) (Hiding, error) {
	verdict, err := g.verdict(rel, isDir)
	switch {
	case err != nil || verdict.Deny != nil || verdict.LocalOnly != nil && g.remote:
		return Denied, err
	case rights.forbids(rel, isDir, false) != nil:
		return Unpermitted, nil
	}
	return Shown, nil
}

// Revealable reports whether a path is Secret, and one that the user may show to commands: any but b3ubot's own files.
func (g *Gate) Revealable(rel string) bool {
	return g.secretInside(rel, false) != "" && !g.inHome(rel)
}

func (g *Gate) inHome(rel string) bool {
	return strings.HasPrefix(g.foldedRoot+glob.Fold(rel)+"/", g.home)
}

// HiddenIfRevealed is [Gate.Hidden] for a path whose being Secret has been waived.
func (g *Gate) HiddenIfRevealed(rel string, isDir bool, rights *Rights) (Hiding, error) {
	if g.inHome(rel) {
		return Secret, nil
	}
	return g.hiddenByRules(rel, isDir, rights)
}
