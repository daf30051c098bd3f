package engine

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/engine/internal/exprs"
	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/sandbox"
)

// Conversation is what was said to and by a model, for a follow-up to go on from.
type Conversation struct {
	Entries []pal.Entry // an attachment in them has no Data
	Changed []string    // the paths that it changed, which a person may have edited or put back since
	Failure string      // how it ended, if that was badly
}

// Earlier gives the conversation of the run that [Options.Continue] names, to the
// first step outside an each that asks. Otherwise it is empty.
func (s *Step) Earlier() (conversation Conversation) {
	if r := s.frame.run; !s.frame.inEach {
		conversation, r.conversation = r.conversation, Conversation{}
	}
	return conversation
}

// followUp takes over the conversation, the unwritten changes and the inputs of the run that this one continues.
func (r *run) followUp(ctx context.Context, view *sandbox.View) error {
	if r.options.Continue == "" {
		return nil
	}
	record, conversation, err := r.readContinued()
	if err != nil {
		return err
	}
	if err := CheckSources(ctx, r.workspace, view, record); err != nil {
		return fault.From(err).WithHint("run %s could read that, and its replies may quote it; start a new ask without --continue", record.ID)
	}
	restaged, err := r.restageContinued(record.ID)
	if err != nil {
		return err
	}
	conversation.Changed = append(conversation.Changed, restaged...)
	r.conversation = conversation
	r.inherited = sourcesOf(record)
	if r.options.Resume == "" { // a resumed follow-up has them already
		r.inheritInputs(ctx, view, record)
	}
	return nil
}

func (r *run) readContinued() (*egress.Record, Conversation, error) {
	var last egress.RecordedCall
	record, err := walkRecord(r.options.Home, r.options.Continue, func(call egress.RecordedCall) {
		if call.Response != nil && call.Error == "" {
			last = call
		}
	})
	if err == nil {
		err = r.checkContinued(record, last)
	}
	if err != nil {
		return nil, Conversation{}, err
	}
	// Tool calls that got no result are left out, since providers refuse those.
	reply := pal.Entry{Role: pal.Assistant, Content: last.Response.Text}
	conversation := Conversation{Entries: append(last.SentContext, reply)}
	if Outcome(record.Outcome) == Failed {
		conversation.Failure = record.Error
	}
	for _, change := range record.Changes {
		conversation.Changed = append(conversation.Changed, change.Path)
	}
	return record, conversation, nil
}

func (r *run) checkContinued(record *egress.Record, last egress.RecordedCall) error {
	refuse := func(why string) *fault.Error {
		return fault.New(fault.Usage, "run %s can't be continued: %s", record.ID, why)
	}
	switch {
	case record.WorkspaceRoot != r.workspace.Root():
		return refuse("it belongs to the workspace " + record.WorkspaceRoot).WithHint("run the command there")
	case record.Pruned != nil:
		return refuse("its contents were pruned").WithHint("start a new run")
	case record.Outcome == "running":
		return refuse("it is still under way").WithHint("wait for it to end; at its prompt, r takes feedback")
	case last.Response == nil:
		return refuse("it has no reply from a model").WithHint("b3ubot resume finishes a run that failed; b3ubot log lists the others")
	case strings.Contains(last.Step, "["): // the key of an item
		return refuse("it had a conversation for each item").WithHint("b3ubot resume --failed --set intent=TEXT tries the failed items another way")
	}
	return nil
}

// restageContinued stages what a run saved. If any of it was written, the rest was turned down, and stays out.
func (r *run) restageContinued(id string) (paths []string, err error) {
	runs, err := r.workspace.Saved()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(runs, func(saved sandbox.SavedRun) bool { return saved.ID == id })
	if i < 0 || runs[i].CanUndo || !runs[i].CanApply && !runs[i].HasHeld {
		return nil, nil
	}
	if _, err := r.workspace.RestagePart(id, sandbox.Part{Held: true}); err != nil {
		return nil, err
	}
	return r.workspace.View().Changed(), nil
}

// inheritInputs keeps the earlier inputs that weren't given anew, and adds to those that
// are lists. They mean the same here only if the two recipes are alike, as ask and fix are.
func (r *run) inheritInputs(ctx context.Context, view *sandbox.View, record *egress.Record) {
	unknown := func(name string) bool {
		return !slices.ContainsFunc(r.tree.Inputs, func(input *syntax.Input) bool { return input.Name == name })
	}
	sameSource := record.Recipe.Source == r.tree.Source.Place()
	if !sameSource || slices.ContainsFunc(slices.Collect(maps.Keys(record.Inputs)), unknown) {
		return
	}
	for _, input := range r.tree.Inputs {
		data, known := record.Inputs[input.Name]
		if !known {
			continue
		}
		earlier, mistake := input.Coerce(exprs.FromJSON(data))
		typed, anew := r.given[input.Name]
		list, isList := earlier.([]string)
		switch {
		case mistake != nil:
		case isList:
			more, _ := typed.([]string)
			r.given[input.Name] = joinLists(ctx, view, input, list, more)
		case !anew:
			r.given[input.Name] = earlier
		}
	}
}

// joinLists leaves out what is given again, and the files that are gone, as after a move.
func joinLists(ctx context.Context, view *sandbox.View, input *syntax.Input, earlier, typed []string) []string {
	kept := slices.DeleteFunc(earlier, func(value string) bool {
		if input.Type != "paths" {
			return slices.Contains(typed, value)
		}
		_, err := view.Expand(ctx, []string{value})
		return errors.Is(err, fs.ErrNotExist)
	})
	return append(kept, typed...)
}
