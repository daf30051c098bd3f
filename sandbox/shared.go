package sandbox

import (
	"maps"
	"sync"
)

// table is a map that goroutines share. A sync.Map would take twice the memory.
type table[K comparable, V any] struct {
	mu      sync.RWMutex
	entries map[K]V
}

func (t *table[K, V]) Load(key K) (value V, ok bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	value, ok = t.entries[key]
	return value, ok
}

func (t *table[K, V]) LoadOrStore(key K, value V) (actual V, loaded bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known, ok := t.entries[key]; ok {
		return known, true
	}
	t.set(key, value)
	return value, false
}

func (t *table[K, V]) Store(key K, value V) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.set(key, value)
}

func (t *table[K, V]) set(key K, value V) {
	if t.entries == nil {
		t.entries = map[K]V{}
	}
	t.entries[key] = value
}

func (t *table[K, V]) Delete(key K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.entries, key)
}

func (t *table[K, V]) Clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.entries = nil
}

func (t *table[K, V]) Snapshot() map[K]V {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return maps.Clone(t.entries)
}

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
