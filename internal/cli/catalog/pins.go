package catalog

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

// checkPin verifies a recipe that lies in a source's folder, however its path was written.
func (c Catalog) checkPin(found Found) error {
	for _, file := range slices.Compact([]string{found.Path, resolve(found.Path)}) {
		shelf, name, rel := c.splitPinned(file)
		if rel == "" {
			continue
		}
		lock, err := shelf.ReadLock()
		if err != nil {
			return err
		}
		for source, pin := range lock.Sources {
			if !strings.EqualFold(source, name) {
				continue
			}
			if changed := pin.firstChanged(filepath.Join(shelf.dir, HomeFolder, name), rel, found.Data); changed != "" {
				return shelf.notAsPinned(source, path.Join(name, changed))
			}
		}
	}
	return nil
}

func (s Shelf) notAsPinned(source, file string) error {
	if s.global {
		source = "--global " + source
	}
	return fault.New(fault.Refused, "%s is not as it was pinned in %s", path.Join(s.shown, HomeFolder, file), path.Join(s.shown, HomeLockFile)).
		WithHint("run `b3ubot recipes update %s` to see the difference and restore it, or copy it out of that folder to make it your own", source)
}

// splitPinned cuts SHELF/recipes/NAME/REL. For any other path, rel is "".
func (c Catalog) splitPinned(file string) (shelf Shelf, name, rel string) {
	for dir := filepath.Dir(file); filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		recipes := filepath.Dir(dir)
		workspace := filepath.Dir(filepath.Dir(recipes))
		between, _ := lexical(workspace, recipes)
		rel, _ = lexical(dir, file)
		switch {
		case c.isHomeFolder(recipes):
			return c.HomeShelf(), filepath.Base(dir), rel
		case strings.EqualFold(between, Folder):
			return WorkspaceShelf(workspace), filepath.Base(dir), rel
		}
	}
	return Shelf{}, "", ""
}

func (c Catalog) isHomeFolder(dir string) bool {
	own, err := os.Stat(filepath.Join(c.Home, HomeFolder))
	if c.Home == "" || err != nil {
		return false
	}
	info, err := os.Stat(dir)
	return err == nil && os.SameFile(info, own)
}

// firstChanged checks a recipe as it was read, and the source's other files too, since its prompts are among them.
func (p Pin) firstChanged(dir, rel string, data []byte) string {
	if p.Files[rel] != Hash(data) {
		return rel
	}
	for _, file := range slices.Sorted(maps.Keys(p.Files)) {
		if data, err := yamlx.ReadFile(filepath.Join(dir, file), file); err != nil || Hash(data) != p.Files[file] {
			return file
		}
	}
	return ""
}
