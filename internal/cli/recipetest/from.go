package recipetest

import (
	"context"
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/cli/catalog"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/yamlx"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/mock"
)

// Draft is a test file made from a recorded run.
type Draft struct {
	YAML     string   `json:"yaml"`
	Problems []string `json:"problems"` // why it doesn't pass as it stands, if it doesn't
}

// From makes a test that repeats a run of a recipe in the catalog's workspace, and tries it offline.
func From(ctx context.Context, c catalog.Catalog, recipe catalog.Found, record *egress.Record) (Draft, error) {
	test := Test{
		Name:     "repeats run " + record.ID,
		Live:     true,
		Replies:  repliesOf(record.Calls),
		Commands: commandsOf(record),
	}
	suite := &Suite{name: "the new test", catalog: c, recipe: recipe}
	loaded, err := (&fixture{suite: suite}).load()
	if err != nil {
		return Draft{}, err
	}
	test.Inputs = inputsOf(record, loaded)
	test.Expect.Outcome = outcomeAsATest(engine.Outcome(record.Outcome), loaded)
	if err := addFiles(ctx, &test, c, recipe, record); err != nil {
		return Draft{}, err
	}

	// The record holds neither what was printed nor which items failed, so a first replay supplies them.
	replay, err := suite.firstReplay(ctx, &test)
	if err != nil {
		return Draft{}, err
	}
	if replay.printed != "" {
		test.Expect.Printed = &replay.printed
	}
	if len(replay.result.Failed) == record.FailedItems {
		for _, item := range replay.result.Failed {
			test.Expect.Failed = append(test.Expect.Failed, item.Item)
		}
	}
	return suite.tryDraft(ctx, test)
}

// firstReplay runs the test, in a repository if it passes only in one. The record holds no history,
// so all the files are new there, which is enough for a recipe that asks git what has changed.
func (s *Suite) firstReplay(ctx context.Context, test *Test) (*observed, error) {
	plain, err := s.run(ctx, *test, engine.Options{Endpoint: scriptedBy(*test)})
	if err != nil || len(plain.problems) == 0 {
		return plain, err
	}
	inGit := *test
	inGit.Git = &Repository{Commits: []Commit{{Message: "Start"}}, Staged: test.Files}
	inGit.Files = nil
	if replay, err := s.run(ctx, inGit, engine.Options{Endpoint: scriptedBy(inGit)}); err == nil && len(replay.problems) == 0 {
		*test = inGit
		return replay, nil
	}
	return plain, nil
}

// tryDraft runs the test as its text reads.
func (s *Suite) tryDraft(ctx context.Context, test Test) (Draft, error) {
	draft := Draft{YAML: encodeFile(File{Tests: []Test{test}}), Problems: []string{}}
	if err := yamlx.Load(s.name, []byte(draft.YAML), &s.file); err != nil {
		draft.Problems = append(draft.Problems, fault.Explain(err))
		return draft, nil
	}
	err := s.Run(ctx, func(result Result) { draft.Problems = result.Problems })
	return draft, err
}

// outcomeAsATest is how a run would have ended with every change approved.
func outcomeAsATest(outcome engine.Outcome, recipe *engine.Recipe) string {
	unwritten := outcome == engine.DryRun || outcome == engine.Declined
	switch {
	case !unwritten:
		return string(outcome)
	case recipe.Effects&engine.Commits != 0:
		return string(engine.Applied)
	}
	return string(engine.Proposed)
}

// inputsOf gives the inputs as they would be typed, less those that have their default.
func inputsOf(record *egress.Record, recipe *engine.Recipe) map[string][]string {
	inputs := map[string][]string{}
	for _, input := range recipe.Inputs {
		raw, given := record.Inputs[input.Name]
		if !given || sameJSON(raw, input.Default) {
			continue
		}
		var items []json.RawMessage
		if json.Unmarshal(raw, &items) != nil {
			items = []json.RawMessage{raw}
		}
		for _, item := range items {
			typed := string(item)
			_ = json.Unmarshal(item, &typed) // a text loses its quotes; anything else stays as it is
			inputs[input.Name] = append(inputs[input.Name], typed)
		}
	}
	return inputs
}

func sameJSON(a, b json.RawMessage) bool {
	var first, second any
	return json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second)
}

func commandsOf(record *egress.Record) (commands []Command) {
	for _, ran := range record.Commands {
		commands = append(commands, Command{Command: strings.Join(ran.Argv, " "), ExitCode: ran.ExitCode})
	}
	return commands
}

func repliesOf(calls []egress.RecordedCall) (replies []mock.Reply) {
	calls = slices.DeleteFunc(slices.Clone(calls), func(call egress.RecordedCall) bool {
		return call.Response == nil || len(call.SentContext) == 0
	})
	for _, call := range calls {
		reply := mock.Reply{Prompt: call.SentContext[0].Content, Contains: ownPath(call, calls), Text: call.Response.Text}
		if call.Response.Stop != pal.StopEnd {
			reply.Stop = call.Response.Stop
		}
		for _, asked := range call.Response.ToolCalls {
			reply.ToolCalls = append(reply.ToolCalls, mock.ToolCall{Name: asked.Name, Arguments: asked.Arguments})
		}
		replies = append(replies, reply)
	}
	// The mock takes the first reply that fits, and a.py is also a part of data.py.
	slices.SortStableFunc(replies, func(a, b mock.Reply) int { return len(b.Contains) - len(a.Contains) })
	return replies
}

// ownPath tells a call from those of other items that have its prompt, and may come in any order.
// It is a file that they weren't shown, or "" if none is needed or there is none.
func ownPath(call egress.RecordedCall, all []egress.RecordedCall) string {
	item := func(c egress.RecordedCall) string {
		before, _, _ := strings.Cut(c.Step, "/round:")
		return before
	}
	shownElsewhere := map[string]bool{}
	for _, other := range all {
		if item(other) != item(call) && other.SentContext[0].Content == call.SentContext[0].Content {
			for _, entry := range other.SentContext {
				shownElsewhere[entry.Path] = true
			}
		}
	}
	for _, entry := range call.SentContext {
		if len(shownElsewhere) > 0 && !shownElsewhere[entry.Path] {
			return entry.Path
		}
	}
	return ""
}

// promptPaths are the recipe's own prompt files, from the workspace. A test gets them as they are then.
func promptPaths(c catalog.Catalog, recipe catalog.Found) (paths []string) {
	tree, _ := yamlx.Parse("", recipe.Data) // loading reports its mistakes
	for _, name := range catalog.PromptFiles(tree) {
		if rel, err := filepath.Rel(c.Workspace, filepath.Join(filepath.Dir(recipe.Path), name)); err == nil {
			paths = append(paths, filepath.ToSlash(rel))
		}
	}
	return paths
}
