package engine

import (
	"context"
	"sync"
	"sync/atomic"
)

// atOnce gives every item the same files to start from. What the items change
// and print is taken in list order, so the order they finish in never shows.
// After a failure that ends the step, items under way may finish: their calls are paid for.
func (l *loop) atOnce(ctx context.Context, width int) error {
	start := l.frame.layer.view.Fork()
	ended := &collector{loop: l, waiting: map[int][]string{}}
	var next atomic.Int64
	var stop atomic.Bool
	var workers sync.WaitGroup
	for range min(width, len(l.items)) {
		workers.Go(func() {
			for !stop.Load() {
				i := int(next.Add(1)) - 1
				if i >= len(l.items) {
					return
				}
				var printed []string
				l.runItem(ctx, i, start, func(text string) { printed = append(printed, text) })
				if err := l.ends[i].err; err != nil && !l.frame.catches(ctx, l.step, err) {
					stop.Store(true)
				}
				if ended.add(ctx, i, printed) != nil {
					stop.Store(true)
				}
			}
		})
	}
	workers.Wait()
	return ended.err
}

// collector collects each item as soon as those before it have ended, so that a long list doesn't hold a view for each.
type collector struct {
	loop *loop

	mu      sync.Mutex
	next    int
	waiting map[int][]string // the items that ended ahead of their turn, with what they printed
	err     error            // the first that ends the step
}

func (c *collector) add(ctx context.Context, i int, printed []string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting[i] = printed
	for {
		printed, ended := c.waiting[c.next]
		if !ended {
			return c.err
		}
		delete(c.waiting, c.next)
		c.take(ctx, c.next, printed)
		c.next++
	}
}

func (c *collector) take(ctx context.Context, i int, printed []string) {
	if c.err != nil {
		_ = c.loop.collect(ctx, i) // its work is kept, but the step has its error
		return
	}
	for _, text := range printed {
		c.loop.frame.print(text)
	}
	c.err = c.loop.collect(ctx, i)
}
