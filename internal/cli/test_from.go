package cli

import (
	"context"
	"strings"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/cli/recipetest"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// testFrom prints a test that repeats a recorded run.
func (a *app) testFrom(ctx context.Context, where place, prefix string) error {
	record, err := repeatable(where, prefix)
	if err != nil {
		return err
	}
	recipe, err := where.recipeIn(record)
	if err != nil {
		return err
	}
	draft, err := recipetest.From(ctx, where.catalog(), recipe, record)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(draft)
	}
	a.term().Print(draft.YAML)
	if recipe.Path == "" {
		a.term().Note("a test needs its recipe beside it: b3ubot recipes show " + recipe.Name + " prints that")
	}
	if len(draft.Problems) > 0 {
		a.term().Warn("this test doesn't pass yet; the record may lack some of what the run used, such as git's history:\n" + strings.Join(draft.Problems, "\n"))
	}
	return nil
}

// repeatable reads the record of a finished run of a recipe in this workspace.
func repeatable(where place, prefix string) (*egress.Record, error) {
	trail, err := egress.OpenTrail(where.home)
	if err != nil {
		return nil, err
	}
	id, err := trail.Resolve(prefix)
	if err != nil {
		return nil, err
	}
	record, err := trail.Read(id)
	const another = "pick another run from b3ubot log"
	switch {
	case err != nil:
		return nil, err
	case record.WorkspaceRoot != where.workspace:
		return nil, elsewhere(id, record)
	case !ranRecipe(record):
		return nil, fault.New(fault.Usage, "run %s is of the command %s, and not of a recipe", id, record.Recipe.Name).WithHint(another)
	case record.Pruned != nil:
		return nil, fault.New(fault.Usage, "the contents of run %s were pruned", id).WithHint(another)
	case record.Settings.Continues != "":
		return nil, fault.New(fault.Usage, "run %s is a follow-up, and a test has no earlier conversation", id).WithHint("try --from %s, which it continues", record.Settings.Continues)
	case attachedIn(record) != "":
		return nil, fault.New(fault.Usage, "run %s attached %s, and a test's files are text", id, attachedIn(record)).WithHint(another)
	case record.Outcome == string(engine.Interrupted), record.Outcome == "running":
		return nil, fault.New(fault.Usage, "run %s hasn't come to an end", id).WithHint("let it finish, or b3ubot resume it, and name the run that does")
	}
	return record, nil
}

// attachedIn gives the first image or PDF that a run sent, or "".
func attachedIn(record *egress.Record) string {
	for _, call := range record.Calls {
		for _, entry := range call.SentContext {
			if entry.Attachment != nil {
				return entry.Path
			}
		}
	}
	return ""
}
