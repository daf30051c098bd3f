package saved

import (
	"encoding/json"
	"slices"
	"sync"
)

// Item is how one item of a loop ended, in a pack of the kind Items.
type Item struct {
	Name   Path            `json:"name"`
	Key    Path            `json:"key,omitempty"` // its place in the run
	Failed bool            `json:"failed,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
	Edits  []Edit          `json:"edits,omitempty"`
}

// Edit is one file that an item changed.
type Edit struct {
	File         int    `json:"file"`            // its index in the pack's Files, which have no Old
	BeforeSHA256 string `json:"before_sha256"`   // of the file as the item found it
	Shown        string `json:"shown,omitempty"` // the new text with its placeholders, if it holds secrets
}

// PassedItem is an item that passed, with the way to its files.
type PassedItem struct {
	Item
	Pack func() (*Pack, error)
}

// Items gives, by name, each item that those runs tried, with the steps that it
// has passed since it last failed. The runs are oldest first. No contents are read yet.
func (h *History) Items(ids ...string) (map[string][]PassedItem, error) {
	tried := map[string][]PassedItem{}
	for _, id := range ids {
		r := h.runs[id]
		if r == nil || r.items == nil {
			continue
		}
		path := h.store.Path(r.items.Name())
		header, err := readHeader(path)
		if err != nil {
			return nil, err
		}
		load := sync.OnceValues(func() (*Pack, error) { return Read(path) })
		for _, item := range header.Items {
			name := string(item.Name)
			if item.Failed {
				tried[name] = nil
				continue
			}
			others := slices.DeleteFunc(tried[name], func(old PassedItem) bool { return old.Key == item.Key })
			tried[name] = append(others, PassedItem{Item: item, Pack: load})
		}
	}
	return tried, nil
}

func (p *Pack) editsFit() bool {
	for _, item := range p.Items {
		if slices.ContainsFunc(item.Edits, func(e Edit) bool { return e.File < 0 || e.File >= len(p.Files) }) {
			return false
		}
	}
	return true
}
