package sandbox

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
)

// Expand turns paths, folders, globs and "!" excludes into text files, each
// once, in the order of the patterns. A path that exists is never a glob.
//
// A pattern that finds nothing is an error. Unless it holds * or ?,
// errors.Is(err, fs.ErrNotExist) holds for one that doesn't exist.
func (v *View) Expand(ctx context.Context, patterns []string) ([]string, error) {
	x := expansion{view: v, taken: map[string]bool{}, files: []string{}}
	includes, err := x.takeExcludes(patterns)
	if err != nil {
		return nil, err
	}
	for _, pattern := range includes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := x.add(ctx, pattern); err != nil {
			return nil, err
		}
	}
	if len(x.files) == 0 && len(patterns) > 0 {
		return nil, fault.New(fault.Usage, "%s leaves no file", strings.Join(patterns, " ")).
			WithHint("an exclude only takes away: add a folder or glob, or exclude less")
	}
	return x.files, nil
}

type expansion struct {
	view     *View
	excludes []string
	files    []string
	taken    map[string]bool // by resolved path
}

func (x *expansion) takeExcludes(patterns []string) (includes []string, err error) {
	for _, pattern := range patterns {
		excluded, negated := strings.CutPrefix(pattern, "!")
		if !negated || x.view.exists(pattern) {
			includes = append(includes, pattern)
			continue
		}
		excluded = x.view.w.fromRoot(excluded)
		if err := glob.Check(excluded); err != nil {
			return nil, err
		}
		x.excludes = append(x.excludes, glob.AnyDepth(excluded))
	}
	return includes, nil
}

// fromRoot makes an absolute pattern relative, in a form that matches only at the top.
func (w *Workspace) fromRoot(pattern string) string {
	if rel, err := filepath.Rel(w.opts.Root, pattern); err == nil {
		return "./" + filepath.ToSlash(rel)
	}
	return pattern
}

func (v *View) exists(path string) bool {
	target, err := v.pass(path, gate.Request{})
	return err == nil && target.Type != gate.Missing
}

func (x *expansion) excluded(rel string) bool { return glob.AnyCovers(x.excludes, rel) }

func (x *expansion) take(file gate.Target) {
	if !x.taken[file.Path] {
		x.taken[file.Path] = true
		x.files = append(x.files, file.Typed)
	}
}

func (x *expansion) add(ctx context.Context, pattern string) error {
	if glob.IsPattern(pattern) && !x.view.exists(pattern) {
		err := x.addGlob(ctx, pattern)
		if err != nil && fault.From(err).Kind == fault.Usage && !strings.ContainsAny(pattern, "*?{") {
			_, refusal := x.view.Check(pattern) // its brackets may be part of a name that the gate refuses
			return cmp.Or(refusal, err)
		}
		return err
	}
	if x.excluded(path.Clean(filepath.ToSlash(pattern))) { // such as a file that the shell's own glob brought
		return nil
	}
	target, err := x.view.pass(pattern, gate.Request{})
	switch {
	case err != nil || x.excluded(target.Typed):
		return err
	case target.Type == gate.Missing:
		return x.view.missing(ctx, target.Typed)
	case target.Type == gate.Dir:
		return x.addTree(ctx, pattern, target, "")
	}
	x.take(target)
	return x.view.requireText(target)
}

// requireText refuses a binary file. A migration names each file several times, so one that
// was text isn't opened again. Should it have turned binary since, reading it says so.
func (v *View) requireText(file gate.Target) error {
	if _, known := v.w.texts.Load(file.Path); known && v.layer.Get(file.Path) == nil {
		return nil
	}
	binary, err := v.startsBinary(file.Path)
	if binary {
		return aboutFile(file.Typed, text.ErrBinary)
	}
	if err == nil {
		v.noteText(file.Path)
	}
	return err
}

// noteText passes over a staged file, which says nothing about the one on disk.
func (v *View) noteText(rel string) {
	if v.layer.Get(rel) == nil {
		v.w.texts.Store(rel, true)
	}
}
