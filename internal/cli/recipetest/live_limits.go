package recipetest

import (
	"path/filepath"
	"strings"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/sandbox"
)

// costOf is nil if the cost isn't known.
func costOf(result engine.Result) *float64 {
	usage := result.Usage
	switch {
	case result.Calls == 0, usage != nil && usage.InputTokens+usage.OutputTokens == 0:
		return new(0.0)
	case usage == nil:
		return nil
	}
	return usage.CostUSD
}

// budget is what all the runs together may still spend.
type budget struct {
	calls int
	cost  *float64
}

func (b *budget) spend(result engine.Result) {
	b.calls -= result.Calls
	if b.cost == nil {
		return
	}
	rest := 0.0 // after a call of unknown cost, the budget can be kept only by stopping
	if cost := costOf(result); cost != nil {
		rest = max(0, *b.cost-*cost)
	}
	b.cost = &rest
}

func (b *budget) narrow(policy sandbox.Budget) {
	if policy.CallsRule != "" {
		b.calls = min(b.calls, policy.MaxCalls)
	}
	if policy.MaxCost != nil && (b.cost == nil || *policy.MaxCost < *b.cost) {
		b.cost = policy.MaxCost
	}
}

// obeyPolicy applies the policy of the workspace that the command was typed in,
// which the tests' temporary workspaces don't have. The user's own holds there too.
func obeyPolicy(suites []Suite, provider pal.Endpoint, left *budget) error {
	where := suites[0].catalog
	workspace, err := sandbox.Open(sandbox.Options{Root: where.Workspace, Home: where.Home, Provider: provider.Name, Remote: !egress.Local(provider)})
	if err != nil {
		return err
	}
	defer workspace.Close()
	for _, suite := range suites {
		if err := suite.checkMaySend(workspace); err != nil {
			return err
		}
	}
	policy, err := workspace.MaySend()
	left.narrow(policy)
	return err
}

// checkMaySend treats a test file in the workspace as a file to be sent, since its tests' files are. So are its recipes' prompts.
func (s *Suite) checkMaySend(workspace *sandbox.Workspace) error {
	inWorkspace := s.recipe.Path != "" && !filepath.IsAbs(s.name) // the catalog names the others in full
	if !inWorkspace {
		return nil
	}
	if _, err := workspace.View().Check(s.name); err != nil {
		return err
	}
	if err := checkText(workspace, s.name, s.data); err != nil {
		return err
	}
	recipes := &fixture{suite: s}
	if _, err := recipes.load(); err != nil {
		return err
	}
	for _, recipe := range recipes.originals {
		if recipe.Path == "" { // a built-in one
			continue
		}
		if err := checkText(workspace, recipe.Source, recipe.Data); err != nil {
			return err
		}
	}
	return nil
}

// checkText refuses what only the workspace's policy would redact. The built-in rules redact in a test's workspace as anywhere.
func checkText(workspace *sandbox.Workspace, name string, data []byte) error {
	_, secrets, err := workspace.Scan(name, text.Display(data, ""))
	for _, secret := range secrets {
		if strings.HasPrefix(secret.Rule, "policy ") {
			return fault.New(fault.Refused, "%s:%d holds text that is not to be sent (%s)", name, secret.Line, secret.Rule).
				WithHint("take it out, or run without --live")
		}
	}
	return err
}
