package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

// mayAskToSkip tells whether a person is there to say that edited files can be left out. --yes never says so.
func (s *Session) mayAskToSkip() bool {
	return s.options.Ask != nil && !s.options.Yes && s.savedUnder != ""
}

// agreesToSkip tells whether to write the other files, when some were edited since they were read.
func (s *Session) agreesToSkip(ctx context.Context, edited []string, others int) (bool, error) {
	if s.options.SkipChanged || others == 0 || !s.mayAskToSkip() {
		return s.options.SkipChanged, nil
	}
	message := fmt.Sprintf("%s changed meanwhile, and can't be written: %s\nGo on with the other %s?",
		amount.Count(len(edited), "file"), amount.FirstFew(edited, 5), amount.Count(others, "file"))
	answer, err := s.options.Ask(ctx, Question{Message: message})
	if err != nil && fault.From(err).Kind == fault.Declined {
		return false, nil
	}
	return answer.Yes, err
}

// withoutEdited takes the files that were edited since they were read out of the choices, if the person agrees.
func (s *Session) withoutEdited(ctx context.Context, plan *sandbox.Plan, choices []sandbox.Choice) (rest []sandbox.Choice, edited []string, err error) {
	if !s.options.SkipChanged && !s.mayAskToSkip() {
		return choices, nil, nil
	}
	isEdited := setOf(s.workspace.Edited(plan))
	for _, choice := range choices {
		if isEdited[choice.Path] {
			edited = append(edited, choice.Path)
		} else {
			rest = append(rest, choice)
		}
	}
	if len(edited) == 0 || len(rest) == 0 {
		return choices, nil, nil
	}
	if skip, err := s.agreesToSkip(ctx, edited, len(rest)); err != nil || !skip {
		return choices, nil, err
	}
	s.warnOfUncheckedPart()
	return rest, edited, nil
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// failEdited counts files that were left out as failed items, since the job isn't done for them.
func (s *Session) failEdited(paths []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range paths {
		s.result.Failed = append(s.result.Failed, FailedItem{
			Item:  path,
			Error: "it was edited since it was read, and is left as it is",
			Hint:  "b3ubot resume " + s.savedUnder + " asks again about the edited files, and reuses the other answers",
		})
	}
}

func (s *Session) warnOfUncheckedPart() {
	if s.review.checked.Load() {
		s.report(Event{Kind: Warned, Text: "this part is unchecked: the check ran with changes that are now left out"})
	}
}

// withEditedList counts and lists the edited files under a commit's refusal, which names only the first.
func withEditedList(refusal *fault.Error, edited []string) error {
	if len(edited) > 1 {
		refusal.Message += fmt.Sprintf("\n%s changed meanwhile: %s", amount.Count(len(edited), "file"), amount.FirstFew(edited, 5))
	}
	return refusal
}

// withWayAroundEdits gives a refusal of edited files a hint that loses nothing.
func (s *Session) withWayAroundEdits(err error, others int) error {
	cause := fault.From(err)
	if cause.Kind != fault.Refused || s.savedUnder == "" {
		return err
	}
	ways := []string{"b3ubot resume " + s.savedUnder + " asks again about what was edited, and reuses the other answers"}
	if others > 0 {
		ways = slices.Insert(ways, 0, s.writeCommand+" --skip-changed writes the other "+amount.Count(others, "file"))
	}
	return cause.WithHint("%s; or take the edits back, and run %s", strings.Join(ways, "; "), s.writeCommand)
}
