package cli

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/internal/cli/catalog"
	"github.com/b3ubot/b3ubot/internal/config"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/spill"
	"github.com/b3ubot/b3ubot/sandbox"
)

// place is where a command works. Its paths are absolute and free of links.
type place struct {
	home      string
	workspace string
	cwd       string
}

func (g globalFlags) place() (place, error) {
	home, err := config.Home(os.Getenv)
	if err != nil {
		return place{}, err
	}
	spill.Enable(home)
	cwd, err := folder(".")
	if err != nil {
		return place{}, fault.New(fault.Usage, "the current folder can't be used: %w", err).WithHint("change to a folder that exists")
	}
	if g.workspace == "" {
		return place{home: home, workspace: sandbox.FindRoot(cwd), cwd: cwd}, nil
	}
	workspace, err := folder(g.workspace)
	if err != nil {
		return place{}, fault.New(fault.Usage, "the workspace %s isn't a folder that exists", g.workspace).WithHint("check the path after --workspace")
	}
	return place{home: home, workspace: workspace, cwd: cwd}, nil
}

// inPlace makes a command's RunE of a function that needs to know where it works.
func (a *app) inPlace(run func(*cobra.Command, []string, place) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		where, err := a.place()
		if err != nil {
			return err
		}
		return run(command, args, where)
	}
}

func folder(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(absolute); err == nil && !info.IsDir() {
		return "", os.ErrInvalid
	}
	return filepath.EvalSymlinks(absolute)
}

// dir is the folder, relative to the workspace, that typed paths start from.
func (p place) dir() string {
	if rel, err := filepath.Rel(p.workspace, p.cwd); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return "."
}

func (p place) catalog() catalog.Catalog {
	return catalog.Catalog{Workspace: p.workspace, Home: p.home, Dir: p.cwd}
}
