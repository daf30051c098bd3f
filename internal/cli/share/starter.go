package share

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/b3ubot/b3ubot/internal/cli/catalog"
	"github.com/b3ubot/b3ubot/internal/fault"
)

var (
	//go:embed starter/starter.yaml
	starterRecipe string
	//go:embed starter/starter.test.yaml
	starterTest string
)

// New writes a commented recipe and its test into the workspace's folder.
func New(ctx context.Context, o Options, name string) (Result, error) {
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".yaml"), ".yml")
	isOdd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && r != '-' && r != '_'
	}
	if !catalog.ValidName(name) || strings.ContainsFunc(name, isOdd) {
		return Result{}, fault.New(fault.Usage, "%q can't be a recipe's name", name).WithHint("use letters, digits, - and _, as in add-tests")
	}
	base := catalog.Folder + "/" + name
	for _, file := range []string{base + ".yaml", base + ".yml", base + ".test.yaml"} {
		if _, err := os.Lstat(filepath.Join(o.Catalog.Workspace, file)); err == nil {
			return Result{}, fault.New(fault.Usage, "%s already exists", file).WithHint("edit it, or choose another name")
		}
	}
	return run(ctx, o, "new", offline, func(j *job) error {
		if found, err := o.Catalog.Use(catalog.Found{}, name); err == nil {
			j.notice("in this workspace, it will hide the recipe %s (%s)", name, found.Source)
		}
		if err := j.write(ctx, base+".yaml", strings.ReplaceAll(starterRecipe, "starter", name)); err != nil {
			return err
		}
		return j.write(ctx, base+".test.yaml", strings.ReplaceAll(starterTest, "starter", name))
	})
}
