package mirror

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
)

// Collect implements Mirror. It also removes whatever the command added or changed.
func (c *Copy) Collect(keep func(rel string) bool) ([]File, error) {
	c.scans++
	found := &collector{dir: c.dir, keep: keep}
	touched := c.touched()
	err := os.Chmod(c.dir, 0o700)
	if touched == nil {
		err = errors.Join(err, c.scan(found, ".", 0o700))
	}
	anyFolder := false
	for rel := range touched {
		anyFolder = anyFolder || c.holdsFolder(rel)
		if info, statErr := os.Lstat(filepath.Join(c.dir, rel)); statErr == nil {
			err = errors.Join(err, c.check(found, rel, info))
		}
		c.checkSeen(found, rel)
	}
	if touched == nil || anyFolder {
		for rel := range c.have {
			if touched == nil || within(touched, rel) {
				c.checkSeen(found, rel)
			}
		}
	}
	return found.sorted(), err
}

// ForceScan makes the next Collect scan everything. A write through a hard link isn't reported under the file's first name.
func (c *Copy) ForceScan() { c.scanAll = true }

// touched gives the paths that need checking, none beneath another, or nil for all.
func (c *Copy) touched() map[string]bool {
	scanAll := c.scanAll
	c.scanAll = false
	if c.watcher == nil || scanAll {
		return nil
	}
	touched, complete := c.watcher.drain()
	if !complete {
		return nil
	}
	maps.DeleteFunc(touched, func(rel string, _ bool) bool {
		dir := path.Dir(rel)
		return dir != "." && (within(touched, dir) || !c.holdsFolder(dir))
	})
	return touched
}

// watch gives up on watching for good if a folder can't be watched.
func (c *Copy) watch(rel string) {
	if c.watcher != nil && c.watcher.add(filepath.Join(c.dir, rel), rel) != nil {
		c.Close()
	}
}

// Close implements Mirror.
func (c *Copy) Close() {
	if c.watcher != nil {
		c.watcher.close()
		c.watcher = nil
	}
}

// checkSeen takes a path that the scan didn't come upon as deleted.
func (c *Copy) checkSeen(found *collector, rel string) {
	if known := c.have[rel]; known != nil && known.seen != c.scans {
		if !known.stamp.mode.IsDir() {
			found.deleted(rel)
		}
		c.forget(rel)
	}
}

func (c *Copy) forget(rel string) {
	delete(c.have, rel)
	c.stale[rel] = true
}

func (c *Copy) scan(found *collector, dir string, mode fs.FileMode) error {
	infos, err := list(filepath.Join(c.dir, dir), mode)
	for _, info := range infos {
		err = errors.Join(err, c.check(found, path.Join(dir, info.Name()), info))
	}
	return err
}

func (c *Copy) check(found *collector, rel string, info fs.FileInfo) (err error) {
	known := c.have[rel]
	if info.IsDir() {
		err = c.scan(found, rel, info.Mode())
	}
	switch {
	case info.IsDir() && c.holdsFolder(rel):
		known.seen = c.scans
		if known.stamp.mode != info.Mode() {
			err = errors.Join(err, os.Chmod(filepath.Join(c.dir, rel), known.stamp.mode))
		}
		c.watch(rel) // it may be another folder of the same name
		return err
	case known != nil && known.stamp == stampOf(info):
		known.seen = c.scans
		return nil
	case known != nil && !info.IsDir():
		c.forget(rel)
	}
	return errors.Join(err, found.written(rel, info), Remove(filepath.Join(c.dir, rel)))
}
