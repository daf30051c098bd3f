package share

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/internal/cli/catalog"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

// The most that is read from one repository.
const (
	maxFiles = 500
	maxBytes = 16 << 20
)

// files holds texts by their path in a source's folder.
type files map[string]string

// picker takes a repository's recipes, their tests, the prompts that they name
// and the licence. Nothing else lands in the workspace, where other tools might run it.
type picker struct {
	tree   map[string]blob
	read   func(blob) (string, error)
	notice func(format string, args ...any)

	root        string // of the recipes, ending in a slash, or ""
	paths       []string
	taken       files
	count, size int
}

func pick(tree map[string]blob, read func(blob) (string, error), notice func(string, ...any)) (files, error) {
	p := &picker{tree: tree, read: read, notice: notice, taken: files{}, paths: slices.Sorted(maps.Keys(tree))}
	for _, p.root = range []string{catalog.Folder + "/", "recipes/", ""} {
		for _, file := range p.under() {
			if err := p.takeRecipe(file); err != nil {
				return nil, err
			}
		}
		if len(p.taken) > 0 {
			return p.taken, p.finish()
		}
	}
	return nil, fault.New(fault.Usage, "the repository holds no recipe").
		WithHint("it needs YAML files with `steps`, in %s/, in recipes/ or at its top", catalog.Folder)
}

// under lists the paths from the root, less hidden ones such as CI workflows.
func (p *picker) under() []string {
	var found []string
	for _, full := range p.paths {
		if file, ok := strings.CutPrefix(full, p.root); ok && !strings.Contains("/"+file, "/.") {
			found = append(found, file)
		}
	}
	return found
}

func (p *picker) takeRecipe(file string) error {
	if !catalog.IsRecipe(file) {
		return nil
	}
	content, ok, err := p.text(p.root + file)
	if !ok {
		return err
	}
	// One that doesn't parse is taken if it may be a recipe, so that its mistakes are shown.
	root, _ := yamlx.Parse(file, []byte(content))
	brokenRecipe := root == nil && strings.Contains("\n"+content, "\nsteps:")
	if root.Get("steps") == nil && !brokenRecipe {
		return nil
	}
	p.taken[file] = content
	stem := strings.TrimSuffix(file, path.Ext(file))
	wanted := []string{stem + ".test.yaml", stem + ".test.yml"}
	for _, prompt := range catalog.PromptFiles(root.Get("steps")) {
		wanted = append(wanted, p.prompts(file, prompt)...)
	}
	for _, other := range wanted {
		if err := p.take(p.root+other, other); err != nil {
			return err
		}
	}
	return nil
}

// prompts lists the files that a recipe's prompt_file may name. An expression in it stands for any name.
func (p *picker) prompts(recipe, typed string) []string {
	pattern := path.Join(path.Dir(recipe), regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllString(typed, "*"))
	found := slices.DeleteFunc(p.under(), func(file string) bool {
		matched, _ := path.Match(pattern, file) // a name that is no pattern is compared as it is
		named := matched || file == pattern
		isPrompt := slices.Contains([]string{".md", ".txt", ".prompt"}, strings.ToLower(path.Ext(file)))
		return !named || !isPrompt
	})
	if len(found) == 0 {
		p.notice("%s names the prompt %s, which is not a .md, .txt or .prompt file among the recipes, and isn't copied", recipe, typed)
	}
	return found
}

func (p *picker) take(full, file string) error {
	if _, have := p.taken[file]; have {
		return nil
	}
	content, ok, err := p.text(full)
	if ok {
		p.taken[file] = content
	}
	return err
}

// text reads a file as UTF-8 with LF. One that is missing or can't be taken is not ok.
func (p *picker) text(full string) (content string, ok bool, err error) {
	b, exists := p.tree[full]
	skip := func(why string) (string, bool, error) {
		p.notice("left out %s: %s", full, why)
		return "", false, nil
	}
	switch {
	case !exists:
		return "", false, nil
	case b.isLink:
		return skip("it is a symbolic link")
	case b.size > yamlx.MaxBytes:
		return skip("it is over the limit of 1 MiB")
	case !catalog.ValidFile(strings.TrimPrefix(full, p.root)):
		return skip("its name isn't one that every system can hold")
	}
	p.count++
	p.size += b.size
	if p.count > maxFiles || p.size > maxBytes {
		return "", false, fault.New(fault.Usage, "the repository's recipes are over the limit of %d files or 16 MiB", maxFiles).
			WithHint("keep them in a recipes/ folder, or in a repository of their own")
	}
	raw, err := p.read(b)
	if err != nil {
		return "", false, err
	}
	file, err := text.Decode([]byte(raw), "")
	if err != nil || !strings.HasPrefix(file.Encoding, "utf-") || !utf8.ValidString(file.Text) {
		return skip("it is not UTF-8 or UTF-16 text")
	}
	return file.Text, true, nil
}

// finish adds the licence, which copies must keep, and refuses names that some disks can't tell apart.
func (p *picker) finish() error {
	for _, name := range []string{"LICENSE", "LICENSE.md", "LICENSE.txt", "LICENCE", "COPYING", "NOTICE"} {
		if err := p.take(name, name); err != nil {
			return err
		}
	}
	seen := map[string]string{}
	for _, file := range slices.Sorted(maps.Keys(p.taken)) {
		if other, clash := seen[strings.ToLower(file)]; clash {
			return fault.New(fault.Usage, "the repository holds both %s and %s", other, file).WithHint("ask its owner to rename one")
		}
		seen[strings.ToLower(file)] = file
	}
	return nil
}
