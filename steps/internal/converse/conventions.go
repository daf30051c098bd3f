package converse

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/steps/internal/prompt"
)

const conventionsName = "AGENTS.md"

// showConventions adds the AGENTS.md files, from the root down to each of the
// files, that the model doesn't have yet. With no files, that is the root's.
func (c *conversation) showConventions(files []string) {
	if !c.Conventions {
		return
	}
	var found []pal.Entry
	for _, name := range c.conventionsFor(files) {
		if entry, ok := c.readConventions(name); ok {
			found = append(found, entry)
		}
	}
	if len(found) > 0 {
		c.entries = append(c.entries, pal.Entry{Role: pal.User, Content: prompt.Conventions})
		c.entries = append(c.entries, found...)
	}
}

// conventionsFor lists the places that weren't tried before, each folder ahead of those in it.
func (c *conversation) conventionsFor(files []string) []string {
	folders := []string{"."}
	for _, file := range files {
		resolved, err := c.session.View().Check(file)
		if err != nil {
			continue
		}
		var above []string
		for dir := path.Dir(resolved); dir != "."; dir = path.Dir(dir) {
			above = append(above, dir)
		}
		slices.Reverse(above)
		folders = append(folders, above...)
	}
	var names []string
	for _, folder := range folders {
		if !c.searchedFolders[folder] {
			c.searchedFolders[folder] = true
			names = append(names, path.Join(folder, conventionsName))
		}
	}
	return names
}

func (c *conversation) readConventions(name string) (entry pal.Entry, ok bool) {
	view := c.session.View()
	resolved, err := view.Check(name)
	if err == nil && c.session.SeenWhole(resolved) {
		return entry, false
	}
	file, err := view.Read(name)
	switch {
	case err == nil, errors.Is(err, fs.ErrNotExist):
	case fault.From(err).Kind == fault.Refused: // as someone meant it to be
		c.step.Status(engine.LevelSteps, "conventions left out: "+fault.Headline(err))
	default:
		c.step.Note("note: conventions left out: " + fault.Headline(err))
	}
	if err != nil || strings.TrimSpace(file.Content) == "" {
		return entry, false
	}
	c.step.Note("conventions: " + name)
	if !c.session.Changeable(resolved) {
		c.session.Show(resolved)
	}
	c.tags.Avoid(file.Content)
	entry = pal.Entry{Role: pal.User, Path: name, Content: file.Content}
	if resolved != name { // such as a link to CLAUDE.md, which the trail must name too
		entry.Sources = []string{resolved}
	}
	return entry, !c.Earlier.holds(entry)
}
