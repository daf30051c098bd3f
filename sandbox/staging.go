package sandbox

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/spill"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// newFileMode is the mode of a file that a run creates.
const newFileMode fs.FileMode = 0o644

// draft starts a change to a path that passed the gate. Its New is a copy of
// how the view has the path now, for the caller to alter and put in the layer.
func (v *View) draft(target gate.Target) (stage.Swap, error) {
	swap := stage.Swap{Old: v.layer.Get(target.Path)}
	if swap.Old == nil {
		base, err := v.w.firstSeen(target.Path)
		if err != nil {
			return swap, err
		}
		swap.New = &stage.Entry{Path: target.Path, State: base, Base: base, Created: !base.Exists, Encoding: v.w.encodingOf(target.Path)}
	} else {
		next := *swap.Old
		next.Created = next.Created || next.Rewound && !next.Exists
		next.Rewound = false
		swap.New = &next
	}
	swap.New.Confirm = cmp.Or(swap.New.Confirm, target.Confirm)
	if v.item != "" && !slices.Contains(swap.New.Items, v.item) {
		swap.New.Items = append(slices.Clip(swap.New.Items), v.item) // the old entry keeps its own list
	}
	return swap, nil
}

// draftAt gates a write to a path, or to the link that stands there, and starts the change.
func (v *View) draftAt(path string) (stage.Swap, error) {
	target, err := v.passWrite(path, true)
	if err != nil {
		return stage.Swap{}, err
	}
	return v.draft(target)
}

// Replace stages exact bytes, such as those that a person's editor left. It converts nothing, and restores no placeholder.
func (v *View) Replace(path string, content []byte) error {
	return v.stageRaw(path, stage.State{Exists: true, Data: content})
}

// stageRaw stages exact bytes and a mode at a path, or its deletion for the zero state.
// A link at the path is replaced, not followed. A zero Mode keeps the file's own.
func (v *View) stageRaw(path string, state stage.State) error {
	swap, err := v.draftAt(path)
	if err != nil {
		return err
	}
	if len(state.Data) > maxWhole {
		return tooLarge(path)
	}
	entry := swap.New
	if state.Exists && state.Mode == 0 {
		state.Mode = modeOfRewrite(entry.State)
	}
	state.Data = spill.Keep(state.Data)
	entry.State = state
	entry.Shown = ""
	entry.Confirm = cmp.Or(entry.Confirm, linkConfirm(entry))
	return v.layer.Put(swap)
}

// modeOfRewrite is the mode of a regular file that takes the place of before.
func modeOfRewrite(before stage.State) fs.FileMode {
	if !before.Exists || before.IsLink() {
		return newFileMode
	}
	return before.Mode
}

// stageMove stages the move of one file or link to a free path.
func (v *View) stageMove(from, to string) (source, dest stage.Swap, err error) {
	// A file that may not be read must not be moved to where it may.
	if _, err = v.pass(from, gate.Request{NoFollow: true}); err != nil {
		return source, dest, err
	}
	if source, err = v.draftAt(from); err != nil {
		return source, dest, err
	}
	if dest, err = v.draftAt(to); err != nil {
		return source, dest, err
	}
	old, moved := source.New, dest.New
	if !old.Exists {
		return source, dest, notFound(old.Path)
	}
	if moved.Exists {
		return source, dest, fault.New(fault.Usage, "can't move %s: %s already exists", old.Path, moved.Path).
			WithHint("choose a free path, or delete %s first", moved.Path)
	}
	moved.State = old.State
	moved.Shown = old.Shown
	moved.Encoding = old.Encoding
	moved.From = cmp.Or(old.From, old.Path)
	moved.Created = old.Created
	moved.Warnings = old.Warnings
	moved.Confirm = cmp.Or(moved.Confirm, old.Confirm, linkConfirm(moved))
	old.Delete()
	old.Warnings = nil
	return source, dest, v.layer.Put(source, dest)
}

// linkConfirm covers a link such as .github, which would bring any folder's files into the Confirm class.
func linkConfirm(entry *stage.Entry) string {
	if entry.IsLink() && strings.HasPrefix(path.Base(entry.Path), ".") {
		return "a link that can stand in for a configuration folder"
	}
	return ""
}
