package sandbox

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/walk"
)

func (x *expansion) addGlob(ctx context.Context, pattern string) error {
	// The folders at the start are literal while they exist, as in app/[id]/*.tsx.
	names := strings.Split(filepath.ToSlash(pattern), "/")
	literal := 0
	for literal < len(names)-1 && (!glob.IsPattern(names[literal]) || x.view.exists(strings.Join(names[:literal+1], "/"))) {
		literal++
	}
	base, err := x.view.pass(strings.Join(append(names[:literal:literal], "."), "/"), gate.Request{})
	if err != nil {
		return err
	}
	filter := norm.NFC.String(path.Join(names[literal:]...))
	switch {
	case !glob.IsPattern(filter), !strings.ContainsAny(pattern, "*?") && glob.Check(filter) != nil:
		return x.view.missing(ctx, pattern)
	case base.Type != gate.Dir:
		return x.noMatch(ctx, pattern, base, "")
	}
	if err := glob.Check(filter); err != nil {
		return err
	}
	return x.addTree(ctx, pattern, base, filter)
}

// addTree adds the text files beneath a folder: those that a glob covers, or with "" all.
func (x *expansion) addTree(ctx context.Context, pattern string, base gate.Target, filter string) error {
	var files, links gathered[gate.Target]
	t := &walkSpec{wants: func(entry walk.Entry) bool {
		rel := beneath(base.Path, entry.Path)
		return !x.excluded(path.Join(base.Typed, rel)) && (filter == "" || glob.Reaches(filter, rel, entry.Type == gate.Dir))
	}}
	t.visit = func(entry walk.Entry) error {
		if file, ok := x.textFile(t, entry); ok {
			file.Typed = path.Join(base.Typed, beneath(base.Path, entry.Path))
			if entry.Type == gate.Link {
				links.add(file)
			} else {
				files.add(file)
			}
		}
		return nil
	}
	if err := x.view.walk(ctx, base.Path, t); err != nil {
		return err
	}
	if len(files.items)+len(links.items) == 0 {
		return x.noMatch(ctx, pattern, base, t.skips())
	}
	x.takeSorted(files.items, links.items)
	if skips := t.skips(); skips != "" {
		x.view.w.reportOnce(Event{Kind: Notice, Text: "skipped in " + pattern + ": " + skips})
	}
	return nil
}

// takeSorted takes a walk's files by name, and a link only if its target isn't among them.
func (x *expansion) takeSorted(files, links []gate.Target) {
	start := len(x.files)
	slices.SortFunc(links, func(a, b gate.Target) int { return strings.Compare(a.Typed, b.Typed) })
	for _, file := range slices.Concat(files, links) {
		x.take(file)
	}
	slices.Sort(x.files[start:])
}

func beneath(dir, rel string) string {
	if dir == "." {
		return rel
	}
	return rel[len(dir)+1:]
}

// textFile resolves an entry of a walk, if it is a text file or a link to one.
func (x *expansion) textFile(t *walkSpec, entry walk.Entry) (file gate.Target, ok bool) {
	file = gate.Target{Path: entry.Path, Type: entry.Type}
	var binary bool
	var err error
	switch entry.Type {
	case gate.File:
		binary, err = x.view.w.startsBinary(entry.Path, entry.Open)
	case gate.Link:
		if file, err = x.view.pass(entry.Path, gate.Request{}); file.Type == gate.File {
			binary, err = x.view.startsBinary(file.Path)
		}
	}
	switch {
	case err != nil:
		t.skip(skippedUnreadable)
	case binary:
		t.skip(skippedBinary)
	case file.Type == gate.File:
		x.view.noteText(file.Path)
		return file, true
	}
	return file, false
}

func (x *expansion) noMatch(ctx context.Context, pattern string, base gate.Target, skips string) error {
	err := fault.New(fault.Usage, "%s matches no text file", pattern).
		WithHint("what git ignores is left out unless it is named; check the pattern, or name a file")
	if glob.IsPattern(pattern) && !strings.ContainsAny(pattern, "*?") {
		err.Cause = fs.ErrNotExist
	}
	if skips != "" {
		err.Message += " (skipped: " + skips + ")"
		return err
	}
	all, walkErr := x.view.visiblePaths(ctx)
	if walkErr != nil {
		return walkErr
	}
	if base.Type == gate.Missing {
		return withNear(err, base.Typed, all)
	}
	deeper := path.Join(base.Path, "**", path.Base(pattern))
	if len(x.excludes) == 0 && strings.Contains(pattern, "*") && slices.ContainsFunc(all, func(p string) bool { return glob.Covers(deeper, p) }) {
		return err.WithHint("did you mean %s?", deeper)
	}
	return withNear(err, path.Clean(pattern), keep(all, func(p string) bool { return p != base.Typed }))
}
