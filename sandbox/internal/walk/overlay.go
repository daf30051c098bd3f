package walk

import (
	"path"

	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// overlay holds, by folder and then by path, the entries that staged changes add, replace or remove.
type overlay map[string]map[string]Entry

func newOverlay(start string, staged []*stage.Entry) overlay {
	o := overlay{}
	for _, change := range staged {
		entry := Entry{Path: change.Path, Staged: change}
		if !change.Exists {
			o.add(entry)
			continue
		}
		entry.Type = gate.TypeOf(change.Mode)
		for ; entry.Path != start && entry.Path != "."; entry = (Entry{Path: path.Dir(entry.Path), Type: gate.Dir}) {
			o.add(entry)
		}
	}
	return o
}

func (o overlay) add(entry Entry) {
	dir := path.Dir(entry.Path)
	if o[dir] == nil {
		o[dir] = map[string]Entry{}
	}
	if entry.Type != gate.Missing || o[dir][entry.Path].Type == gate.Missing {
		o[dir][entry.Path] = entry
	}
}

// apply lays a folder's staged entries over those on disk. Each folder is applied once.
func (o overlay) apply(dir string, disk []Entry) []Entry {
	staged := o[dir]
	if len(staged) == 0 {
		return disk
	}
	entries := disk[:0]
	for _, entry := range disk {
		if over, ok := staged[entry.Path]; !ok || over.Type == gate.Dir && entry.Type == gate.Dir {
			entries = append(entries, entry)
			delete(staged, entry.Path)
		}
	}
	for _, entry := range staged {
		if entry.Type != gate.Missing {
			entries = append(entries, entry)
		}
	}
	return entries
}
