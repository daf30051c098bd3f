package syntax

import (
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

func effectsOf(steps []*Step) Effect {
	var effects Effect
	for _, step := range steps {
		effects |= step.Effects
	}
	return effects
}

// actionEffects are those of a step's action and of each argument it is given.
func (l *loader) actionEffects(step *Step) Effect {
	effects := step.Action.Effects
	for i := range step.Args {
		given := &step.Args[i]
		arg := step.Action.Args[slices.IndexFunc(step.Action.Args, func(a Arg) bool { return a.Name == given.Param.Name })]
		given.Effects = arg.Effects
		if arg.NamesActions {
			given.Effects |= l.namedEffects(given.node)
		}
		effects |= given.Effects
	}
	return effects
}

// namedEffects are those of the actions that node names. An expression may name any that reads or stages.
func (l *loader) namedEffects(node *yamlx.Node) Effect {
	var effects Effect
	for _, item := range node.Items {
		effects |= l.namedEffects(item)
	}
	if strings.Contains(node.Text, "${{") {
		return Reads | Stages
	}
	if action := l.action(node.Text); action != nil {
		effects |= action.Effects
		for _, arg := range action.Args {
			effects |= arg.Effects
		}
	}
	return effects
}

// warnOfUnwritten warns of a step that stages changes after the recipe's last write.
func warnOfUnwritten(steps []*Step) fault.List {
	last := lastToStage(steps, nil)
	if last == nil {
		return nil
	}
	warning := fault.At(last.Pos, "%s stages changes that no later step writes", last.Word).
		WithHint("add \"- write\" at the end; without it a run only saves them for b3ubot apply")
	warning.Advice = true
	return fault.List{warning}
}

func lastToStage(steps []*Step, last *Step) *Step {
	for _, step := range steps {
		switch {
		case step.Steps != nil:
			last = lastToStage(step.Steps, last)
		case step.Effects&Commits != 0:
			last = nil
		case step.Effects&Stages != 0:
			last = step
		}
	}
	return last
}

// CallsAtLeast is how many calls one run of the step's body is sure to make,
// if none of it fails. Counting stops at whatever may end it early by design.
func (s *Step) CallsAtLeast() int {
	calls, _ := s.certainCalls(map[*Recipe]bool{})
	return calls
}

func (s *Step) certainCalls(counted map[*Recipe]bool) (calls int, goesOn bool) {
	steps := s.Steps
	switch {
	case s.Action != nil && s.Effects&Sends != 0:
		return 1, true
	case s.Action != nil:
		return 0, s.Effects&Runs == 0
	case s.Use != nil && counted[s.Use]: // counting each use again could take exponential time
		return 0, false
	case s.Use != nil:
		counted[s.Use] = true
		steps = s.Use.Steps
	}
	for _, step := range steps {
		if step.If != nil || step.Each != nil {
			return calls, false
		}
		more, goesOn := step.certainCalls(counted)
		calls += more
		if !goesOn {
			return calls, false
		}
	}
	return calls, true
}

// AsksBeforeSending reports whether the step at an index of a list may hold a
// question that a call can follow: later in the list, or in a repeat of that step.
func AsksBeforeSending(steps []*Step, index int) bool {
	if step := steps[index]; step.Action != nil && step.Effects&Asks == 0 {
		return false
	}
	if steps[index].Each == nil && steps[index].Until == nil {
		index++
	}
	return effectsOf(steps[index:])&Sends != 0
}
