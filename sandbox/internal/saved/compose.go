package saved

import (
	"cmp"
	"maps"
	"slices"
)

// Reverse gives the pack that takes p back.
func (p *Pack) Reverse() *Pack {
	movedTo := map[Path]Path{}
	for _, f := range p.Files {
		if f.From != "" {
			movedTo[f.From] = f.Path
		}
	}
	reverse := &Pack{Workspace: p.Workspace, Made: p.Removed, Removed: p.Made}
	for _, f := range p.Files {
		reverse.Files = append(reverse.Files, File{Path: f.Path, From: movedTo[f.Path], Old: f.New, New: f.Old, Encoding: f.Encoding, Items: f.Items})
	}
	return reverse
}

// compose gives the one pack that does what several did in turn. interleaved
// lists the files that something else changed between two of them.
func compose(packs []*Pack) (net *Pack, interleaved []Path) {
	net = &Pack{}
	files := map[Path]File{}
	for _, pack := range packs {
		net.Workspace = pack.Workspace
		net.Made = append(net.Made, pack.Made...)
		net.Removed = append(net.Removed, pack.Removed...)
		for _, f := range pack.Files {
			if earlier, ok := files[f.Path]; ok {
				if !SameBytes(earlier.New, f.Old) {
					interleaved = append(interleaved, f.Path)
				}
				f.Old = earlier.Old
				f.From = cmp.Or(f.From, earlier.From)
				f.Warnings = JoinItems(earlier.Warnings, f.Warnings)
				f.Items = JoinItems(earlier.Items, f.Items)
			}
			files[f.Path] = f
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if f := files[path]; !Same(f.Old, f.New) {
			source := files[f.From]
			stillAMove := source.Old != nil && source.New == nil && f.Old == nil
			if !stillAMove {
				f.From = ""
			}
			net.Files = append(net.Files, f)
		}
	}
	return net, interleaved
}

// Names gives paths as plain strings.
func Names(paths []Path) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = string(path)
	}
	return names
}

// JoinItems gives the items of both lists, each once.
func JoinItems(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
