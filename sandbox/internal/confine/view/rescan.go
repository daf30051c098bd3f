package view

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Collect implements View. It also removes whatever the command added or changed.
func (c *Copy) Collect(keep func(rel string) bool) ([]File, error) {
	c.scans++
	h := &harvest{dir: c.dir, keep: keep}
	err := c.scan(h, ".", 0)
	for rel, known := range c.have {
		if known.seen != c.scans {
			if !known.stamp.mode.IsDir() {
				h.deleted(rel)
			}
			c.forget(rel)
		}
	}
	return h.sorted(), err
}

func (c *Copy) forget(rel string) {
	delete(c.have, rel)
	c.stale[rel] = true
}

func (c *Copy) scan(h *harvest, dir string, mode fs.FileMode) error {
	infos, err := list(filepath.Join(c.dir, dir), mode)
	for _, info := range infos {
		err = errors.Join(err, c.check(h, path.Join(dir, info.Name()), info))
	}
	return err
}

func (c *Copy) check(h *harvest, rel string, info fs.FileInfo) (err error) {
	known := c.have[rel]
	if info.IsDir() {
		err = c.scan(h, rel, info.Mode())
	}
	switch {
	case known != nil && known.stamp == stampOf(info):
		known.seen = c.scans
		return err
	case known != nil && known.stamp.mode.IsDir() && info.IsDir():
		known.seen = c.scans
		return errors.Join(err, os.Chmod(filepath.Join(c.dir, rel), known.stamp.mode))
	case known != nil && !info.IsDir():
		c.forget(rel)
	}
	return errors.Join(err, h.written(rel, info), Remove(filepath.Join(c.dir, rel)))
}

// Relocate rewrites the paths in text that start at the folder from.
func Relocate(text, from, to string) string {
	var out strings.Builder
	for {
		at := strings.Index(text, from)
		if at < 0 {
			return out.String() + text
		}
		end := at + len(from)
		out.WriteString(text[:at])
		if at > 0 && inName(text[at-1]) || end < len(text) && inName(text[end]) {
			out.WriteString(from)
		} else {
			out.WriteString(to)
		}
		text = text[end:]
	}
}

func inName(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c >= 0x80 || c == '.' || c == '-' || c == '_'
}
