//go:build linux || darwin

package confine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/glob"
)

// gitConfig lets a test commit in a repository of its own, without telling it who the user is.
const gitConfig = "[user]\n\tname = b3ubot\n\temail = b3ubot@localhost\n"

// fillHome puts what tools expect into the command's empty home folder. The workspace will show at viewDir.
func (c *command) fillHome(viewDir string) error {
	home := c.scratch.path(homeFolder)
	links, files := c.tools.Poetry.At(viewDir)
	files[".gitconfig"] = gitConfig
	var made []string // nothing is made through one of these links, and so in the user's real folder
	for _, link := range slices.Concat(c.tools.HomeLinks, links) {
		if glob.InsideAny(link.Path, made) {
			continue
		}
		path := filepath.Join(home, link.Path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.Symlink(link.Target, path)); err == nil {
			made = append(made, link.Path)
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	for name, content := range files {
		if glob.InsideAny(name, made) {
			continue
		}
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// javaOptions move Java's home and temporary folders, which it takes from the system and not from HOME and TMPDIR.
func javaOptions(home, temp string) string {
	options := []string{"-Duser.home=" + home, "-Djava.io.tmpdir=" + temp}
	for i, option := range options {
		if strings.ContainsAny(option, " \t'") {
			options[i] = `"` + option + `"`
		}
	}
	return strings.Join(options, " ")
}
