package engine

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

// Step is an action's handle on the run: all that it can do, it does through
// this. It is valid until the action returns, and is for one goroutine.
type Step struct {
	frame frame
	node  *syntax.Step
	calls int

	lastCommand string

	reused bool // the last reply came from a resumed run
	afresh bool // and was rejected
}

// Files is the workspace with the changes staged so far. What a step stages is dropped if it fails.
func (s *Step) Files() *sandbox.View {
	if s.node.Effects&syntax.Stages != 0 {
		return s.frame.layer.view
	}
	declared := sandbox.Permissions{Write: []string{}, Source: "the declaration of " + s.node.Word}
	if s.node.Effects&syntax.Reads == 0 {
		declared.Read = []string{}
	}
	return s.frame.layer.view.Narrow(declared)
}

func (s *Step) may(effect syntax.Effect, name string) error {
	if s.node.Effects&effect != 0 {
		return nil
	}
	return fault.New(fault.Refused, "the action %s doesn't declare the effect %s", s.node.Word, name).WithHint("add it to the action's Spec").AsFatal()
}

// Print adds a text to the recipe's own output.
func (s *Step) Print(text string) { s.frame.print(text) }

// Remark shows a model's comment on its changes. Among many items it counts as detail.
func (s *Step) Remark(text string) {
	if s.frame.inEach {
		s.frame.status(LevelSteps, "%s", text)
		return
	}
	s.frame.run.report(Event{Kind: Remarked, Text: text})
}

// Status tells what is happening, at one of the levels of [Event].
func (s *Step) Status(level int, text string) { s.frame.status(level, "%s", text) }

// Note tells the person something once in a run, however many steps and items say it.
func (s *Step) Note(text string) {
	if _, again := s.frame.run.noted.LoadOrStore(text, true); !again {
		s.frame.run.status(LevelNormal, "%s", text)
	}
}

// Record keeps notes in the run's record, and gives that record's id and path.
func (s *Step) Record(notes map[string]json.RawMessage) (id, path string) {
	r := s.frame.run
	if r.door == nil {
		return r.id, ""
	}
	if len(notes) > 0 {
		r.door.Add(egress.Facts{Notes: notes})
	}
	return r.id, r.door.Path()
}

// Level is that of a line which is news once, but noise for each of many items.
func (s *Step) Level() int {
	if s.frame.inEach {
		return LevelSteps
	}
	return LevelNormal
}

// RecipeFile reads a file that comes with the recipe. Its name is relative to
// the recipe's folder; it must be in the workspace, and must hold some text.
func (s *Step) RecipeFile(name string) (string, error) {
	const hint = "name a file relative to the recipe's folder"
	recipe := s.frame.recipe.Source
	switch {
	case filepath.IsAbs(name) || path.IsAbs(name):
		return "", fault.New(fault.Usage, "%s is an absolute path", name).WithHint(hint)
	case recipe.Path == "":
		return "", fault.New(fault.Usage, "%s can't be found: the recipe has no folder", name).WithHint("write the text in the recipe itself")
	}
	file, err := s.frame.layer.view.ReadPrompt(filepath.Dir(recipe.Path), name, s.node.SpellsOut(name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fault.New(fault.Usage, "there is no file %s beside %s", name, recipe.File()).WithHint(hint)
	case err == nil && strings.TrimSpace(file.Content) == "":
		return "", fault.New(fault.Usage, "%s is empty", file.Path).WithHint("write the text in it")
	}
	return file.Content, err
}
