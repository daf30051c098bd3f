// Package stage holds changes in memory, in layers over the disk.
//
//	fork := layer.Fork()
//	err := fork.Put(stage.Swap{New: entry})
//	err = layer.Merge(fork)
//
// It knows nothing of the gate: paths arrive resolved and allowed.
package stage

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"

	"github.com/b3ubot/b3ubot/internal/spill"
)

// State is what stands at a path. The zero State is "nothing". Its bytes are never changed.
type State struct {
	Exists bool
	Data   []byte      // exact bytes, secrets included; a link's target
	Mode   fs.FileMode // permission bits, and ModeSymlink for a link
}

// IsLink reports whether s is a symbolic link.
func (s State) IsLink() bool { return s.Mode&fs.ModeSymlink != 0 }

// Equal reports whether writing one over the other would change nothing.
func (s State) Equal(other State) bool {
	return s.Exists == other.Exists && s.Mode == other.Mode && spill.Equal(s.Data, other.Data)
}

// SHA256 is the hash of the bytes in hex, or "" if nothing exists.
func (s State) SHA256() string {
	if !s.Exists {
		return ""
	}
	sum := sha256.Sum256(s.Data)
	return hex.EncodeToString(sum[:])
}

// Entry is the staged state of one path. It is never changed once it is in a layer.
type Entry struct {
	State             // Exists is false for a deletion
	Path     string   // resolved, relative to the root, with slashes
	Base     State    // the disk when the run first looked; a commit must still find this
	From     string   // the path it was moved from, or ""
	Encoding string   // for bytes that are neither UTF-8 nor marked by a BOM; "" if unknown
	Confirm  string   // why a person must approve this very file, or ""
	Warnings []string // doubts about the change, for the person
	Items    []string // the items of a loop that changed it, in order
	Shown    string   // the text with its placeholders, if secrets were put back into it
	Created  bool     // the path was free when the run first looked
	Rewound  bool     // not a change: how the file was before a resumed run wrote it
}

// Delete makes an entry that is not yet in a layer the deletion of its path.
func (e *Entry) Delete() {
	e.State = State{}
	e.Shown = ""
	e.From = ""
}
