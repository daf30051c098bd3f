// Package split divides a change into parts that their owners can review and merge, as branches or patches.
//
//	result, err := split.Run(ctx, split.Options{SavedChanges: saved, Engine: options, Term: t, By: split.ByOwner, Branch: "migrate/"})
package split

import (
	"context"
	"fmt"
	"strings"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/cli/term"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/git"
	"github.com/b3ubot/b3ubot/sandbox"
)

// Options say what to divide, how, and into what. With neither Patches nor Branch, the parts are only shown.
type Options struct {
	engine.SavedChanges
	Engine engine.Options
	Term   *term.Terminal
	Show   func([]*Part) // is given the parts before the question

	By       string
	MaxFiles int    // 0 for no limit
	Patches  string // a folder, as typed
	Branch   string // a prefix
	Check    string // a shell command
}

// Result is what a split made.
type Result struct {
	RunID   string         `json:"run_id,omitempty"` // none for bad usage
	Outcome engine.Outcome `json:"outcome,omitempty"`
	Parts   []*Part        `json:"parts"`
	Failed  []Failure      `json:"failed,omitempty"`
}

type job struct {
	Options
	session *engine.Session
	git     *git.Writer
	all     []*Part // those that fail a check too
	result  Result
}

// Run divides the change, and records that as a run of its own.
func Run(ctx context.Context, options Options) (Result, error) {
	j := &job{Options: options}
	var err error
	if j.session, err = engine.Open(options.Engine); err != nil {
		return j.result, err
	}
	closed, err := j.session.Close(ctx, j.run(ctx))
	j.result.RunID = closed.RunID
	j.result.Outcome = closed.Outcome
	return j.result, err
}

func (j *job) run(ctx context.Context) error {
	if err := j.session.Begin(engine.Task{Name: "split", Source: "command", Parent: j.RunID, Repeatable: true}); err != nil {
		return err
	}
	if err := j.plan(); err != nil {
		return err
	}
	parts := j.all
	makes := j.Patches != "" || j.Branch != ""
	var err error
	if makes {
		if err := j.openGit(ctx); err != nil {
			return err
		}
		defer j.git.Close()
		if parts, err = j.prepare(ctx); err != nil {
			return err
		}
	}
	if j.Check != "" {
		if parts, err = j.passing(ctx, parts); err != nil {
			return err
		}
	}
	if len(parts) == 0 {
		return nil
	}
	j.result.Parts = parts
	j.Show(parts)
	if !makes {
		return nil
	}
	return j.deliver(ctx, parts)
}

// plan divides the change and describes the parts.
func (j *job) plan() error {
	workspace := j.session.Workspace()
	changes, err := workspace.Stage(workspace.View().Fork(), j.Changes) // for today's path rules and policy
	if err != nil {
		return err
	}
	rules, err := readOwners(workspace.View(), j.Term.Warn)
	switch {
	case err != nil && j.By == ByOwner:
		return err
	case err != nil:
		j.Term.Warn("the parts will name no owners: " + err.Error())
	case rules == nil && j.By == ByOwner:
		return fault.New(fault.Usage, "the workspace has none of %s", strings.Join(ownersFiles, ", ")).WithHint("add one, or use --by folder")
	}
	source, err := readOrigin(j.Engine.Home, j.RunID)
	if err != nil {
		return err
	}
	j.all = divide(changes, j.By, j.MaxFiles, rules)
	state := "saved"
	if j.Written {
		state = "written"
	}
	j.Term.Note(fmt.Sprintf("splitting the %s change of run %s: %s in %s", state, j.RunID, amount.Count(len(changes), "file"), amount.Count(len(j.all), "part")))
	for _, part := range j.all {
		part.Title = source.title(part, len(j.all))
		part.Body = source.body(part, len(j.all), j.Check)
		if j.MaxFiles > 0 && len(part.Files) > j.MaxFiles {
			j.Term.Warn(fmt.Sprintf("part %d has %d files, over --max-files, since an item's files stay together", part.Number, len(part.Files)))
		}
	}
	return nil
}

func (j *job) openGit(ctx context.Context) error {
	repo, err := git.Open(ctx, j.session.Workspace().Root())
	if err != nil {
		return err
	}
	if j.git, err = repo.NewWriter(ctx); err != nil {
		return err
	}
	if j.git.Author == git.Anonymous {
		j.Term.Note("note: git has no user.name and user.email, so the author is " + git.Anonymous)
	}
	return nil
}

func (j *job) deliver(ctx context.Context, parts []*Part) error {
	var changes []sandbox.Change
	for _, part := range parts {
		changes = append(changes, part.Changes...)
	}
	err := j.session.Deliver(ctx, changes, j.question(parts), func() ([]sandbox.Change, error) {
		if j.Branch != "" {
			if err := j.makeBranches(ctx, parts); err != nil {
				return nil, err
			}
		}
		if j.Patches == "" {
			return nil, nil
		}
		return j.writePatches(ctx, parts)
	})
	if err == nil {
		return nil
	}
	if cause := fault.From(err); cause.Kind == fault.Declined && cause.Hint == "" {
		return cause.WithHint("nothing was made; b3ubot diff %s shows the change", j.RunID)
	}
	return err
}

func (j *job) question(parts []*Part) string {
	var made []string
	if j.Branch != "" {
		made = append(made, "a branch, such as "+j.branchOf(parts[0])+",")
	}
	if j.Patches != "" {
		made = append(made, "a patch in "+j.Patches)
	}
	return "Make " + strings.Join(made, " and ") + " for each part?"
}
