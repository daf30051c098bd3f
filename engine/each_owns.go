package engine

import (
	"context"
	"slices"
)

// findOwned works out, before any item runs, which files each one answers for.
func (l *loop) findOwned(ctx context.Context) (err error) {
	if l.step.Owns == nil {
		return nil
	}
	for i, item := range l.items {
		f := l.frame.with("item", item).with("index", i)
		if l.ends[i].owned, err = setting(ctx, f, l.step.Owns, []string(nil)); err != nil {
			return err
		}
	}
	return nil
}

// keepOnly cuts the loop down to the picked items. The changes that the others own are dropped, since nothing checks them.
func (l *loop) keepOnly(picked []bool) error {
	kept := 0
	for i := range l.items {
		if !picked[i] {
			if err := l.frame.layer.view.Discard(l.ends[i].owned); err != nil {
				return err
			}
			continue
		}
		if kept == 0 {
			l.items = slices.Clone(l.items) // the list is still some step's result
		}
		l.items[kept] = l.items[i]
		l.labels[kept] = l.labels[i]
		l.ends[kept] = l.ends[i]
		kept++
	}
	l.items, l.labels, l.ends = l.items[:kept], l.labels[:kept], l.ends[:kept]
	return nil
}

// discardUnearned drops the changes that are owned by items which failed or never ran.
func (l *loop) discardUnearned() error {
	for _, end := range l.ends {
		if end.ran && end.err == nil {
			continue
		}
		if err := l.frame.layer.view.Discard(end.owned); err != nil {
			return err
		}
	}
	return nil
}
