package sandbox

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/mirror"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/results"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// keeper matches paths against a command's keep list. It is nil for an empty one.
// As in [View.Expand], a file that exists is never a glob.
func (v *View) keeper(patterns []string) (func(rel string) bool, error) {
	var wanted, unwanted []string
	files := map[string]bool{} // there may be thousands
	for _, pattern := range patterns {
		if target, err := v.pass(pattern, gate.Request{}); err == nil && target.Type == gate.File && !path.IsAbs(pattern) {
			files[target.Path] = true
			continue
		}
		body, negated := strings.CutPrefix(pattern, "!")
		clean := glob.Clean(body)
		if glob.Check(body) != nil || path.IsAbs(body) || glob.Inside(clean, "..") {
			return nil, fault.New(fault.Usage, "keep: %q is not a glob inside the workspace", pattern).
				WithHint("write it from the workspace's root, such as src/**/*.go")
		}
		if negated {
			unwanted = append(unwanted, clean)
		} else {
			wanted = append(wanted, clean)
		}
	}
	if len(wanted)+len(files) == 0 {
		return nil, nil
	}
	return func(rel string) bool {
		return (files[rel] || glob.AnyCovers(wanted, rel)) && !glob.AnyCovers(unwanted, rel)
	}, nil
}

// stateAt is how v has the file or link at a path, through the gate for a read.
func (v *View) stateAt(rel string) (stage.State, error) {
	target, err := v.pass(rel, gate.Request{NoFollow: true})
	if err != nil || target.Type == gate.Dir || target.Type == gate.Missing {
		return stage.State{}, err
	}
	if entry := v.layer.Get(target.Path); entry != nil {
		return entry.State, nil
	}
	return v.w.firstSeen(target.Path)
}

// differences leaves out the files that a command only touched, or wrote as they were. Deletions come first.
func (v *View) differences(files []mirror.File) ([]results.Kept, error) {
	var deleted, written []results.Kept
	for _, file := range files {
		before, err := v.stateAt(file.Path)
		if err != nil {
			return nil, err
		}
		kept := results.Kept{Path: saved.Path(file.Path), BeforeSHA256: before.SHA256(), Deleted: file.Deleted}
		if file.Deleted {
			deleted = append(deleted, kept)
			continue
		}
		kept.Data = file.Data
		kept.Mode = keptMode(before, file.Mode)
		if !before.Equal(stateAfter(kept)) {
			written = append(written, kept)
		}
	}
	return append(deleted, written...), nil
}

func stateAfter(file results.Kept) stage.State {
	return stage.State{Exists: !file.Deleted, Data: file.Data, Mode: file.Mode}
}

// keptMode takes from a command only whether a file is executable, as git does.
func keptMode(before stage.State, mode fs.FileMode) fs.FileMode {
	kept := modeOfRewrite(before)
	switch {
	case kept&0o100 == mode&0o100:
		return kept
	case mode&0o100 != 0:
		return kept | 0o100 | (kept&0o044)>>2
	}
	return kept &^ 0o111
}

// keptStillApplies reports whether the files that a saved result changed are as that command found them.
func (v *View) keptStillApplies(kept []results.Kept) bool {
	return !slices.ContainsFunc(kept, func(file results.Kept) bool {
		now, err := v.stateAt(string(file.Path))
		return err != nil || now.SHA256() != file.BeforeSHA256
	})
}

// stageKept stages all the changes through the gate, or none.
func (v *View) stageKept(kept []results.Kept) error {
	if len(kept) == 0 {
		return nil
	}
	fork := v.Fork()
	for _, file := range kept {
		if err := fork.stageRaw(string(file.Path), stateAfter(file)); err != nil {
			return err
		}
	}
	return v.Merge(fork)
}
