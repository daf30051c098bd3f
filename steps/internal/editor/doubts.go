package editor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/steps/internal/doubt"
	"github.com/b3ubot/b3ubot/steps/internal/elision"
	"github.com/b3ubot/b3ubot/steps/internal/repair"
	"github.com/b3ubot/b3ubot/steps/internal/reply"
)

// mostQueries bounds how many replies in a row go back for doubts, since each may bring a new one.
const mostQueries = 2

// replyKind is the kind of a doubt about how a reply was read, which no later change can dispel.
const replyKind = "reply"

// finding is a doubt about one file.
type finding struct {
	doubt.Doubt
	path   string
	change doubt.Change // the one that raised it
}

func (f finding) topic() topic { return topic{f.path, f.Kind} }

// topic is what a model is asked about only once.
type topic struct{ path, kind string }

// doubts is what a session has asked its model, and what it has flagged.
type doubts struct {
	asked   map[topic]int // the turn in which it was asked
	turn    int
	queries int // replies that went back since the last that was staged
	flagged []finding
	// heldBack is a tool's change that went back in the turn heldIn, if no later turn has staged anything.
	heldBack []finding
	heldIn   int
	failed   string // the tool whose change failed, if nothing has been staged since
}

// trial is a copy of the session, in which a change can be made and looked at before it counts.
func (s *Session) trial() *Session {
	return &Session{view: s.view.Fork(), seen: maps.Clone(s.seen), protected: s.protected, texts: map[string]string{}}
}

// byTool makes a tool's change, unless it raises a doubt that the model hasn't heard.
func (s *Session) byTool(ctx context.Context, form doubt.Form, change func(trial *Session) error) error {
	trial := s.trial()
	if err := change(trial); err != nil {
		return err
	}
	found := s.findDoubts(ctx, trial, func(string) doubt.Form { return form })
	if query := s.query(found); query != nil {
		s.doubts.heldBack = found
		s.doubts.heldIn = s.doubts.turn
		query.Advice = "nothing was staged; correct the call, or make it again if that is what you mean"
		return query
	}
	return s.accept(trial, found)
}

// NoteFailed remembers a tool's change that the model could mend, lest it report the work as done.
func (s *Session) NoteFailed(tool string, err error) {
	mistake, isMistake := repair.Find(err)
	if fault.From(err).Kind == fault.Refused || isMistake && mistake.Kind == fault.Refused {
		return
	}
	s.doubts.failed = tool
}

// checkReply gives the error that sends a reply back, or else the doubts to flag.
func (s *Session) checkReply(ctx context.Context, trial *Session, r reply.Reply) ([]finding, error) {
	found := s.findDoubts(ctx, trial, func(path string) doubt.Form { return s.formOf(r, path) })
	about := trial.view.Changed()
	if len(r.Blocks) == 0 {
		about = []string{""}
	}
	if r.Doubt == "" {
		about = nil
	}
	for _, path := range about {
		found = append(found, finding{Doubt: doubt.Doubt{Kind: replyKind, Message: r.Doubt}, path: path})
	}
	if held := s.doubts.heldBack; len(held) > 0 && len(r.Blocks) == 0 {
		message := "a change to it was held back and not sent again, so it is not staged (" + held[0].Message + ")"
		found = append(found, finding{Doubt: doubt.Doubt{Kind: "held back", Message: message}, path: held[0].path})
	}
	if s.doubts.failed != "" && len(found) == 0 && len(r.Blocks) == 0 && len(s.view.Changed()) == 0 {
		message := "the call to " + s.doubts.failed + " failed and was not made again, so nothing is staged"
		found = append(found, finding{Doubt: doubt.Doubt{Kind: "failed", Message: message}})
	}
	if s.isIdle(trial, r) {
		found = append(found, finding{Doubt: doubt.Doubt{Kind: "idle", Message: "its blocks leave every file exactly as it was"}})
	}
	query := s.query(found)
	s.doubts.turn++
	if query == nil || s.doubts.queries == mostQueries {
		s.doubts.queries = 0
		return found, nil
	}
	s.doubts.queries++
	return nil, query
}

// isIdle is true of blocks that give their files back as they are. Repeating a change that is staged already is no such slip.
func (s *Session) isIdle(trial *Session, r reply.Reply) bool {
	if len(r.Blocks) == 0 || r.Inferred || len(trial.view.Changed()) > 0 || len(s.view.Changed()) > 0 {
		return false
	}
	return !slices.ContainsFunc(r.Blocks, func(block reply.Block) bool { return s.view.IsStaged(block.Path) })
}

func (s *Session) formOf(r reply.Reply, path string) doubt.Form {
	writes := slices.ContainsFunc(r.Blocks, func(block reply.Block) bool {
		resolved, _ := s.view.Writable(block.Path) // it has passed before
		return block.Op == reply.Write && resolved == path
	})
	switch {
	case !writes:
		return doubt.Edited
	case r.Inferred:
		return doubt.Inferred
	}
	return doubt.Written
}

// findDoubts compares each file that a trial changes with how the session has it.
func (s *Session) findDoubts(ctx context.Context, trial *Session, formOf func(path string) doubt.Form) (found []finding) {
	paths := trial.view.Changed()
	after := make([]string, len(paths))
	for i, path := range paths {
		after[i] = trial.texts[path]
	}
	others := s.untouched(paths)
	for i, path := range paths {
		if !trial.Exists(ctx, path) {
			continue
		}
		change := doubt.Change{Path: path, Before: s.Text(path), After: after[i], Form: formOf(path), Others: others}
		change.Beside = slices.Concat(after[:i], after[i+1:])
		if change.Before == "" && !s.Exists(ctx, path) {
			change.Before = s.deletedText(path, after[i])
		}
		if s.seen[path].changeable { // it was asked for by name, or was there
			change.Others = nil
		}
		if doubt.MendsSyntax(change) { // the flag may be from an earlier call
			_ = trial.view.Unflag(path, doubt.BrokenSyntax) // it can't fail for a path that is staged
		}
		for _, d := range doubt.Find(change) {
			found = append(found, finding{Doubt: d, path: path, change: change})
		}
	}
	return found
}

// deletedText is what a file held before the model deleted it, which mustn't hide what its new text loses.
// It is empty if that text has a placeholder: sending it again mustn't help, so checkAcrossFiles refuses it.
func (s *Session) deletedText(path, after string) string {
	before := textIn(s.base, path)
	if _, found := elision.Find(path, before, after); found {
		return ""
	}
	return before
}

// untouched lists the files that the model has seen, and has changed neither before nor now.
func (s *Session) untouched(changing []string) []string {
	changed := slices.Concat(s.view.Changed(), changing)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.seen)), func(path string) bool {
		return !s.seen[path].opened() || slices.Contains(changed, path)
	})
}

// query words the doubts for the model, unless it has heard them all in an earlier turn.
func (s *Session) query(found []finding) *repair.Error {
	query := &repair.Error{Doubtful: true}
	var lines []string
	isNew := false
	for _, f := range found {
		if _, asked := s.doubts.asked[f.topic()]; !asked {
			s.doubts.asked[f.topic()] = s.doubts.turn
		}
		isNew = isNew || s.doubts.asked[f.topic()] == s.doubts.turn
		if f.path == "" {
			lines = append(lines, f.Message)
			continue
		}
		lines = append(lines, fmt.Sprintf("%s: %s", f.path, f.Message))
		if s.seen[f.path].changeable && !slices.Contains(query.Sources, f.path) {
			query.Sources = append(query.Sources, f.path)
		}
	}
	if !isNew {
		return nil
	}
	query.Message = strings.Join(lines, "\n")
	return query
}

// accept stages a trial's changes, and flags the doubts that the model has stood by.
func (s *Session) accept(trial *Session, found []finding) error {
	changed := trial.view.Changed()
	if err := s.view.Merge(trial.view); err != nil {
		return err
	}
	s.seen = trial.seen
	s.doubts.failed = ""
	if s.doubts.heldIn < s.doubts.turn {
		s.doubts.heldBack = nil
	}
	if err := s.dropMended(changed); err != nil {
		return err
	}
	for _, f := range found {
		if f.path == "" {
			continue
		}
		if err := s.view.Flag(f.path, f.Message); err != nil {
			return err
		}
		s.doubts.flagged = append(s.doubts.flagged, f)
	}
	return nil
}

// dropMended withdraws the flags that later changes have made untrue, as when
// the first of two edits opens a bracket and the second closes it.
func (s *Session) dropMended(changed []string) error {
	var standing []finding
	for _, f := range s.doubts.flagged {
		if !slices.Contains(changed, f.path) || s.stillHolds(f) {
			standing = append(standing, f)
		} else if err := s.view.Unflag(f.path, f.Message); err != nil {
			return err
		}
	}
	s.doubts.flagged = standing
	return nil
}

func (s *Session) stillHolds(f finding) bool {
	if f.Kind == replyKind {
		return true
	}
	now := f.change
	now.After = s.Text(f.path)
	return slices.ContainsFunc(doubt.Find(now), func(d doubt.Doubt) bool { return d.Kind == f.Kind })
}
