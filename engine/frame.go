package engine

import (
	"maps"
	"sync"

	"github.com/b3ubot/b3ubot/engine/internal/exprs"
	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/sandbox"
)

// frame is where in a run a step stands. It is passed by value, so what a
// step adds for those inside it ends with that step. It is an exprs.Env.
type frame struct {
	run     *run
	recipe  *syntax.Recipe
	names   *names
	results *results
	layer   *layer
	thread  *thread
	print   func(text string)

	key        string // the path of steps, items and rounds that leads here
	item       string // the innermost each's item, for status lines
	outermost  string // the outermost each's item
	inEach     bool
	inUse      bool
	sendsLater bool      // a call can follow this step
	lastErr    *error    // in a round of until, takes the last failure that was caught
	failures   *failures // in a round of until, holds back the items that failed
}

// names are the values of inputs, item and the like, innermost first.
type names struct {
	name  string
	value any
	outer *names
}

// results are those of one list of steps, by id, and of the lists around it.
type results struct {
	byID  map[string]any
	outer *results
}

func (r *results) release(unread []exprs.ResultField) {
	for _, field := range unread {
		rest := maps.Clone(r.byID[field.Step].(fields)) // a later result may hold this one whole
		delete(rest, field.Field)
		r.byID[field.Step] = rest
	}
}

func (f frame) with(name string, value any) frame {
	f.names = &names{name, value, f.names}
	return f
}

func (f frame) below(part string) frame {
	if f.key != "" {
		part = f.key + "/" + part
	}
	f.key = part
	return f
}

// Name gives the value of a name that the loader found in scope.
func (f frame) Name(name string) any {
	for n := f.names; n != nil; n = n.outer {
		if n.name == name {
			return n.value
		}
	}
	return nil
}

// Step gives the result of an earlier step.
func (f frame) Step(id string) any {
	for r := f.results; r != nil; r = r.outer {
		if result, ok := r.byID[id]; ok {
			return result
		}
	}
	return nil
}

// StepIDs lists the earlier steps.
func (f frame) StepIDs() []string {
	var ids []string
	for r := f.results; r != nil; r = r.outer {
		for id := range r.byID {
			ids = append(ids, id)
		}
	}
	return ids
}

// failures are the failed items of one round, which count only if no round follows.
type failures struct {
	mu    sync.Mutex
	items []failure
}

func (f frame) itemFailed(item failure) {
	if f.failures == nil {
		f.run.itemFailed(item)
		return
	}
	f.failures.mu.Lock()
	defer f.failures.mu.Unlock()
	f.failures.items = append(f.failures.items, item)
}

// layer is a view of the files whose changes can be dropped together.
type layer struct {
	view  *sandbox.View
	under *layer // nil for the run's own view
}

func (f frame) forked() frame {
	f.layer = &layer{view: f.layer.view.Fork(), under: f.layer}
	return f
}

// merge passes the layer's changes to the one under it.
func (l *layer) merge() error { return l.under.view.Merge(l.view) }

// mergeDown passes all changes down to the run's own view, for a commit, and
// returns that view. The layers are then unusable until renew is called.
func (l *layer) mergeDown() (*sandbox.View, error) {
	if l.under == nil {
		return l.view, nil
	}
	if err := l.merge(); err != nil {
		return nil, err
	}
	return l.under.mergeDown()
}

func (l *layer) renew() {
	if l.under != nil {
		l.under.renew()
		l.view = l.under.view.Fork()
	}
}
