package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"sync"
	"sync/atomic"
	"time"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/internal/bulk"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

// run is a session that runs a recipe. Its steps may use it from several goroutines.
type run struct {
	*Session
	tree      *syntax.Recipe
	actions   map[string]Action
	startedAt string
	earlier   history // of the run being resumed
	given     fields  // the inputs that were typed

	conversation Conversation // of the run that this one follows up, until a step takes it
	inherited    egress.Facts // what that may quote

	items itemLog
	carry *carry // nil unless items that passed earlier are taken as they are

	ledger       ledger
	meter        meter
	announced    sync.Once // where calls go
	noted        sync.Map  // the texts of Step.Note
	obstructions obstructions
	executed     atomic.Int64
	blobs        bulk.Blobs
}

// newRun checks what was typed and opens the workspace. An error from it leaves no record.
func newRun(recipe *Recipe, options Options) (r *run, err error) {
	if options.Home, err = homeOf(options); err != nil {
		return nil, err
	}
	r = &run{tree: recipe.tree, actions: recipe.actions}
	if r.earlier, err = historyOf(options); err != nil {
		return nil, err
	}
	unlock := r.earlier.unlock
	defer func() {
		if err != nil {
			unlock()
		}
	}()
	options.Continue = cmp.Or(r.earlier.continues, options.Continue)
	r.startedAt = cmp.Or(r.earlier.startedAt, time.Now().UTC().Format(time.RFC3339))
	if r.given, err = typedInputs(r.tree, options, r.earlier.inputs); err != nil {
		return nil, err
	}
	if r.Session, err = openSession(options, r.earlier.runs); err != nil {
		return nil, err
	}
	r.resumable = true
	r.meter.report = r.report
	return r, nil
}

func (r *run) execute(ctx context.Context) error {
	if err := r.loadCarry(); err != nil {
		return err
	}
	view := narrowed(r.workspace.View(), r.tree)
	inputs := r.given
	redactions, err := r.redactInputs(inputs)
	if err == nil {
		inputs, err = r.prepare(ctx, view)
	}
	if err != nil && fault.From(err).Kind == fault.Usage {
		return err // nothing was tried, so there is nothing to record
	}
	if err = cmp.Or(err, r.beginRecord(inputs, redactions)); err != nil {
		return err
	}
	if err := r.takeOverSources(ctx, view); err != nil {
		return err
	}
	r.warnOfLenientInputs(inputs)
	top := frame{run: r, layer: &layer{view: view}, thread: newThread("", nil), print: r.print}
	outputs, err := top.runRecipe(ctx, r.tree, inputs)
	r.result.Outputs = encoded(outputs)
	if err != nil {
		return err
	}
	return r.Propose()
}

// prepare gives the inputs, as far as they are known if it fails.
func (r *run) prepare(ctx context.Context, view *sandbox.View) (fields, error) {
	r.earlier.addInputs(r.given, r.tree)
	if err := r.followUp(ctx, view); err != nil {
		return r.given, err
	}
	if err := r.dropDeleted(view); err != nil {
		return r.given, err
	}
	inputs, err := resolveInputs(ctx, view, r.tree, r.given)
	if err != nil {
		r.startedAt = "" // tells a resume that the recorded inputs are as they were typed
		return inputs, err
	}
	if r.tree.Effects&syntax.Sends != 0 {
		_, err = r.limits()
	}
	return inputs, err
}

func (r *run) beginRecord(inputs fields, redactions []egress.Redaction) error {
	var recipes []egress.Recipe
	for _, recipe := range r.tree.WithUsed() {
		sum := sha256.Sum256(recipe.Source.Data)
		recipes = append(recipes, egress.Recipe{Name: recipe.Name, Source: recipe.Source.Place(), SHA256: hex.EncodeToString(sum[:])})
	}
	task := Task{Name: r.tree.Name, Source: r.tree.Source.Place(), Parent: cmp.Or(r.options.Resume, r.options.Continue)}
	err := r.begin(task, egress.Options{
		Recipe:   recipes[0],
		Used:     recipes[1:],
		Settings: egress.Settings{StartedAt: r.startedAt, Continues: r.options.Continue},
		Inputs:   encoded(inputs),
		Resumes:  r.earlier.runs,
		Watch:    r.onDoorActivity,
	})
	r.record(egress.Facts{Redactions: redactions})
	r.record(r.inherited)
	return err
}

func (r *run) print(text string) { r.report(Event{Kind: Printed, Text: text}) }

func (r *run) onDoorActivity(activity egress.Activity) {
	if activity.Text != "" {
		r.status(LevelNormal, "%s", activity.Text)
	}
	r.meter.watch(activity)
}

func (r *run) itemFailed(item failure) {
	r.items.fail(item)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result.Failed = append(r.result.Failed, item.FailedItem)
}

// close saves what is left of the run's work, and adds what it spent to its result.
func (r *run) close(ctx context.Context, err error) (Result, error) {
	r.mentionCarried()
	r.saveLeftovers(err)
	r.result.Calls = r.ledger.calls
	r.result.Reused = r.ledger.reused
	r.result.Usage = r.ledger.total()
	return r.Close(ctx, err)
}
