package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/jsonx"
	"github.com/b3ubot/b3ubot/sandbox"
)

// failure is an item that failed, with its last attempt.
type failure struct {
	FailedItem
	outermost string // the item of the outermost each that it is, or is inside of
	attempt   sandbox.Delta
}

// passedItem is an item of an outermost each that passed.
type passedItem struct {
	name, key string
	result    json.RawMessage
	changes   sandbox.Delta
}

// itemLog is what became of a run's items, kept until the run ends.
type itemLog struct {
	mu       sync.Mutex
	passed   []passedItem
	failed   map[string]bool // by outermost item
	attempts []sandbox.Delta
}

func (l *itemLog) pass(item passedItem) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.passed = append(l.passed, item)
}

func (l *itemLog) fail(item failure) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failed == nil {
		l.failed = map[string]bool{}
	}
	l.failed[item.outermost] = true
	l.attempts = append(l.attempts, item.attempt)
}

// cutShort keeps the attempt of an item that the end of the run stopped. It has neither passed nor failed.
func (l *itemLog) cutShort(attempt sandbox.Delta) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.attempts = append(l.attempts, attempt)
}

// SetAside fails the items of a share that had passed. Their changes are dropped, and kept as their last attempt.
func (s *Step) SetAside(share sandbox.Share, reason error) error {
	if err := s.may(syntax.Stages, "Stages"); err != nil {
		return err
	}
	view := s.frame.layer.view
	cause := fault.From(reason)
	attempt := view.DeltaOf(share.Paths)
	for _, item := range share.Items {
		failed := FailedItem{Item: item, Error: cause.Message, Hint: cause.Hint}
		s.frame.itemFailed(failure{FailedItem: failed, outermost: item, attempt: attempt})
		attempt = sandbox.Delta{} // the items share one
	}
	return view.Discard(share.Paths)
}

// saveLeftovers saves, for a run that ends with err, all its work that is neither written nor proposed.
// A failure to do so is told, and doesn't hide how the run ended.
func (r *run) saveLeftovers(err error) {
	if r.door == nil {
		return
	}
	if saving := cmp.Or(r.holdStaged(err), r.saveAttempts(err), r.saveItems(err)); saving != nil {
		r.report(Event{Kind: Warned, Text: fault.Headline(saving)})
	}
}

// holdStaged saves what a run that went wrong had staged.
func (r *run) holdStaged(cause error) error {
	if cause == nil {
		return nil
	}
	plan, err := r.workspace.View().Plan()
	if err != nil || plan.Digest == r.savedDigest {
		return err
	}
	plan.Checked = r.review.checked.Load()
	if err := r.workspace.Hold(plan); err != nil {
		return err
	}
	r.result.Held = append(r.result.Held, plan.Changes...)
	return nil
}

func (r *run) saveAttempts(cause error) error {
	attempts := r.items.attempts
	if len(attempts)+len(r.items.passed) == 0 && didNotPass(cause) {
		attempts = append(attempts, r.workspace.View().Delta()) // with no items, the run itself is the attempt
	}
	if len(attempts) == 0 {
		return nil
	}
	plan, err := r.workspace.SaveAttempts(attempts)
	if err == nil {
		r.result.Attempts = plan.Changes
	}
	return err
}

// didNotPass tells a verdict on the work from an error that only stopped it.
func didNotPass(err error) bool {
	if err == nil || errors.Is(err, context.Canceled) {
		return false
	}
	cause := fault.From(err)
	return !cause.Fatal && (cause.Kind == fault.Failed || cause.Kind == fault.Rejected)
}

// saveItems lets a later "resume --failed" take the items that passed as they are.
func (r *run) saveItems(cause error) error {
	unfinished := cause != nil || len(r.result.Failed) > 0
	if !unfinished && r.carry == nil {
		return nil
	}
	failed, skipped := r.itemsOfHeld()
	maps.Copy(failed, r.items.failed)
	var items []sandbox.Item
	for _, name := range slices.Sorted(maps.Keys(failed)) {
		items = append(items, sandbox.Item{Name: name, Failed: true})
	}
	for _, passed := range r.items.passed {
		if failed[passed.name] {
			continue
		}
		item := sandbox.Item{Name: passed.name, Key: passed.key, Result: passed.result}
		if !skipped[passed.name] { // what the person said no to isn't offered again
			item.Changes = passed.changes
		}
		items = append(items, item)
	}
	return r.workspace.SaveItems(items)
}

// itemsOfHeld names the items whose changes were left out of a commit: for an edit, or by choice.
func (r *run) itemsOfHeld() (edited, skipped map[string]bool) {
	edited = map[string]bool{}
	skipped = map[string]bool{}
	isEdited := setOf(r.edited)
	for _, change := range r.skipped {
		for _, item := range change.Items {
			if isEdited[change.Path] {
				edited[item] = true
			} else {
				skipped[item] = true
			}
		}
	}
	return edited, skipped
}

func resultJSON(result fields) json.RawMessage {
	if result == nil {
		return nil
	}
	data, _ := jsonx.Marshal(result) // one with NaN in it counts as having no result
	return data
}
