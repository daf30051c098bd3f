package sandbox

import "sync"

// table is a map that goroutines share.
type table[K comparable, V any] struct{ m sync.Map }

func (t *table[K, V]) Load(key K) (value V, ok bool) {
	if known, ok := t.m.Load(key); ok {
		return known.(V), true
	}
	return value, false
}

func (t *table[K, V]) LoadOrStore(key K, value V) (actual V, loaded bool) {
	known, loaded := t.m.LoadOrStore(key, value)
	return known.(V), loaded
}

func (t *table[K, V]) Store(key K, value V) { t.m.Store(key, value) }

func (t *table[K, V]) Delete(key K) { t.m.Delete(key) }

// gathered is a list that the goroutines of a walk add to.
type gathered[T any] struct {
	mu    sync.Mutex
	items []T
}

func (g *gathered[T]) add(item T) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.items = append(g.items, item)
}
