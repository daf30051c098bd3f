package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// coarsestClock is the longest that two writes to a file can be apart and get the same time, as on FAT.
const coarsestClock = 2 * time.Second

// Refresh is for a run that lasts while people work in the folder. It loads the config
// and the policy again, and forgets each file that has changed on disk since the run
// looked at it. What was staged for such a file is dropped.
//
// It gives the files that changed, and those among them whose dropped change is not
// what the disk now holds. Nothing else may use the workspace meanwhile.
func (w *Workspace) Refresh() (changed, lost []string, err error) {
	if err := w.reloadRules(); err != nil {
		return nil, nil, err
	}
	w.commands.forgetDisk()
	w.editorConfigs.Clear()
	w.paged.Store(nil)
	for path, seen := range w.seen.Snapshot() { // a key differs from its path only where the disk takes both
		now, same := w.compareWithDisk(path, seen)
		if same {
			continue
		}
		w.seen.Delete(path)
		w.verified.Delete(path)
		changed = append(changed, path)
		dropped := w.top.layer.Drop(path)
		if dropped != nil && !dropped.Equal(dropped.Base) && dropped.SHA256() != now.SHA256() {
			lost = append(lost, dropped.Path)
		}
	}
	return changed, lost, nil
}

// compareWithDisk reads a file again only if its size, time or mode say that it may have changed.
func (w *Workspace) compareWithDisk(path string, seen stage.State) (now stage.State, same bool) {
	info, err := os.Lstat(filepath.Join(w.opts.Root, path))
	if before, known := w.verified.Load(path); known && err == nil && sameStat(before, info) {
		return seen, true
	}
	now, unreadable := w.readDisk(path)
	same = unreadable == nil && now.Equal(seen)
	if same && err == nil && time.Since(info.ModTime()) > coarsestClock {
		w.verified.Store(path, info)
	}
	return now, same
}

func sameStat(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

// reloadRules keeps the old rules whole if the new ones have a mistake.
func (w *Workspace) reloadRules() error {
	fresh := &Workspace{opts: w.opts}
	if err := fresh.loadRules(); err != nil {
		return err
	}
	if !reflect.DeepEqual(w.config.Commands, fresh.config.Commands) {
		if err := w.commands.close(); err != nil { // the next command is confined by the new settings
			return err
		}
	}
	w.config = fresh.config
	w.policy = fresh.policy
	w.gate = fresh.gate
	return nil
}
