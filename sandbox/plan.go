package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/b3ubot/b3ubot/internal/diff"
	"github.com/b3ubot/b3ubot/internal/spill"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox/internal/journal"
	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// Plan is the staged changes at one moment. Later staging doesn't alter it. A
// Plan literal with some of another's Changes serves for Diff and Lines only.
type Plan struct {
	Changes []Change // by path
	Digest  string   // the same for two plans that would write the same
	// Checked says that a command ran on these changes. The caller sets it, and it is saved with them.
	Checked bool

	files   []saved.File    // what is written, whatever a caller does to Changes
	changes func() []Change // makes Changes anew, which spares a large plan a second copy
	diff    func() string
	lines   func() (added, removed int)
}

// Change is what happens to one file. Before and After are exact, secrets
// included, and must not be modified; a link's content is its target.
type Change struct {
	Path         string
	From         string // the old path of a move
	Op           string // create, modify, delete or move
	Before       []byte
	After        []byte
	BeforeSHA256 string // "" for a create
	AfterSHA256  string // "" for a delete
	BeforeMode   fs.FileMode
	AfterMode    fs.FileMode
	Encoding     string   // for bytes that are neither UTF-8 nor marked by a BOM
	Confirm      string   // why a person must approve this very file, or ""
	Warnings     []string // things to know before approving, such as those of [View.Flag]
	Warning      string   // all of them in one line, or ""
	Items        []string // the items of a loop that made it: usually one, and none outside a loop
}

// Hunks lists the change's hunks as a patch prints them, for [Choice] to pick from.
func (c Change) Hunks() []string {
	var printed []string
	for _, hunk := range c.hunks() {
		printed = append(printed, hunk.String())
	}
	return printed
}

func (c Change) hunks() []diff.Hunk {
	return diff.Hunks(text.Display(spill.Use(c.Before), c.Encoding), text.Display(spill.Use(c.After), c.Encoding))
}

// Plan freezes everything that is staged in v and in the views it was forked from.
func (v *View) Plan() (*Plan, error) {
	state := &v.w.commits
	state.mu.Lock()
	defer state.mu.Unlock()
	// Entries never change, so the same entries make the same plan.
	if overlay := v.overlay(); state.plan == nil || !slices.Equal(overlay, state.planned) {
		plan := v.w.newPlan(state.filesOf(v.staged()))
		state.plan = new(*plan)
		state.plan.Changes = nil
		state.planned = overlay
		return plan, nil
	}
	plan := *state.plan
	plan.Changes = plan.changes()
	return &plan, nil
}

// Diff is the plan as a patch over the files' exact bytes, which git apply takes.
func (p *Plan) Diff() string {
	if p.diff == nil {
		return patchOf(p.Changes)
	}
	return p.diff()
}

// Lines counts the lines that the plan adds and removes.
func (p *Plan) Lines() (added, removed int) {
	if p.lines == nil {
		return countLines(p.Changes)
	}
	return p.lines()
}

func (w *Workspace) newPlan(files []saved.File) *Plan {
	changes := changesOf(files)
	digest := sha256.New()
	linked := map[int]string{}
	for i, c := range changes {
		if warning := w.linkWarning(c); warning != "" {
			linked[i] = warning
		}
		fmt.Fprintf(digest, "%q %q %s %s %o %o %q\n", c.Path, c.From, c.BeforeSHA256, c.AfterSHA256, c.BeforeMode, c.AfterMode, c.Confirm)
	}
	anew := func() []Change { return withWarnings(changesOf(files), linked) }
	return &Plan{
		Changes: withWarnings(changes, linked),
		Digest:  fmt.Sprintf("%x", digest.Sum(nil)),
		files:   files,
		changes: anew,
		diff:    sync.OnceValue(func() string { return patchOf(anew()) }),
		lines:   sync.OnceValues(func() (int, int) { return countLines(anew()) }),
	}
}

func withWarnings(changes []Change, byIndex map[int]string) []Change {
	for i, warning := range byIndex {
		c := &changes[i]
		c.Warnings = append(slices.Clip(c.Warnings), warning)
		c.Warning = strings.Join(c.Warnings, "; ")
	}
	return changes
}

// filesOf leaves out what a resumed run has already written.
func (s *commitState) filesOf(entries []stage.Entry) []saved.File {
	files := make([]saved.File, 0, len(entries))
	for _, e := range entries {
		f := fileOf(e)
		if written, resumed := s.resumed[e.Path]; resumed {
			if saved.Same(written, f.New) {
				continue
			}
			if !saved.SameBytes(written, f.Old) {
				f.Old = written // this run never saw the later edit, so the commit must refuse
			}
		}
		files = append(files, f)
	}
	return files
}

func fileOf(e stage.Entry) saved.File {
	f := saved.File{
		Path: saved.Path(e.Path), From: saved.Path(e.From), Old: contentOf(e.Base), New: contentOf(e.State),
		Encoding: e.Encoding, Confirm: e.Confirm, Items: e.Items, Warnings: e.Warnings,
	}
	if f.New != nil {
		f.New.Umask = e.Created && f.Old == nil
	}
	return f
}

func contentOf(s stage.State) *saved.Content {
	if !s.Exists {
		return nil
	}
	return saved.NewContent(s.Data, s.Mode)
}

func stateOf(c *saved.Content) stage.State {
	if c == nil {
		return stage.State{}
	}
	return stage.State{Exists: true, Data: c.Data, Mode: c.Mode}
}

// changesOf joins the two halves of each move.
func changesOf(files []saved.File) []Change {
	gone := map[saved.Path]saved.File{}
	moved := map[string]bool{} // the old paths, which aren't listed as deletions too
	for _, f := range files {
		if f.New == nil {
			gone[f.Path] = f
		}
	}
	changes := make([]Change, 0, len(files))
	for _, f := range files {
		c := Change{Path: string(f.Path), Op: diff.Modify, Encoding: f.Encoding, Confirm: f.Confirm, Items: f.Items}
		c.Warnings = f.Warnings
		c.Warning = strings.Join(f.Warnings, "; ")
		switch source, isMove := gone[f.From]; {
		case f.New == nil:
			c.Op = diff.Delete
		case f.Old == nil && isMove:
			c.Op = diff.Move
			c.From = string(f.From)
			c.Confirm = cmp.Or(f.Confirm, source.Confirm)
			c.Items = saved.JoinItems(source.Items, f.Items)
			f.Old = source.Old
			moved[c.From] = true
		case f.Old == nil:
			c.Op = diff.Create
		}
		if f.Old != nil {
			c.Before, c.BeforeSHA256, c.BeforeMode = f.Old.Data, f.Old.SHA256, f.Old.Mode
		}
		if f.New != nil {
			c.After, c.AfterSHA256, c.AfterMode = f.New.Data, f.New.SHA256, f.New.Mode
		}
		changes = append(changes, c)
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return moved[c.Path] })
}

func (w *Workspace) linkWarning(c Change) string {
	if c.Op == diff.Modify || c.Op == diff.Move {
		if names := journal.HardLinks(filepath.Join(w.opts.Root, cmp.Or(c.From, c.Path))); names > 1 {
			return fmt.Sprintf("one of %d hard links to a file; writing splits it from the others, which keep the old content", names)
		}
	}
	return ""
}

func patchOf(changes []Change) string {
	var patch strings.Builder
	for _, c := range changes {
		patch.WriteString(diff.Unified(diff.File{
			Path: c.Path, From: c.From, Op: c.Op,
			OldMode: c.BeforeMode, NewMode: c.AfterMode,
			Old: text.InPlace(spill.Use(c.Before)), New: text.InPlace(spill.Use(c.After)),
		}))
	}
	return patch.String()
}

func countLines(changes []Change) (added, removed int) {
	for _, c := range changes {
		plus, minus := diff.Count(c.hunks())
		added += plus
		removed += minus
	}
	return added, removed
}
