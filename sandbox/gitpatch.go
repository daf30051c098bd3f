package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/b3ubot/b3ubot/internal/bulk"
	"github.com/b3ubot/b3ubot/internal/diff"
	"github.com/b3ubot/b3ubot/internal/git"
	"github.com/b3ubot/b3ubot/internal/redact"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
)

// gitDiffer prints git's changes itself. Both versions of a file are redacted
// whole before they are compared, so no hunk can show a part of a secret.
type gitDiffer struct {
	v         *View
	repo      *git.Repo
	blobs     *git.Blobs
	omitsBulk bool

	attributes map[string]git.Attributes // by the repository's path
	indexed    map[string]git.Indexed    // of the filtered files
	unfiltered map[string]bool           // the files that have lost their filter
	leftOut    leftOut
}

// gitPatch is the diff of one file.
type gitPatch struct {
	path, from string
	text       string
	hasContent bool
	secrets    []redact.Finding
	converted  bool // the work tree's bytes differ, perhaps only by git's own conversion
	mayDiffer  bool // it has no text, and is listed among the paths all the same
}

// report tells the run what the patch's text discloses.
func (p gitPatch) report(w *Workspace) error {
	if !p.hasContent || p.text == "" {
		return nil
	}
	w.noteRead(p.path, "")
	w.noteRead(p.from, "")
	shown := redact.Placeholders(p.text)
	return w.disclose(p.path, slices.DeleteFunc(p.secrets, func(f redact.Finding) bool { return !shown[f.Placeholder] }))
}

// patches covers changes, which are those among all that may be read.
func (d *gitDiffer) patches(ctx context.Context, changes, all []git.Change) (patches []gitPatch, err error) {
	if len(changes) == 0 {
		return nil, nil
	}
	if d.attributes, err = d.repo.Attributes(ctx, all); err != nil {
		return nil, err
	}
	if err := d.findUnfiltered(ctx, all); err != nil {
		return nil, err
	}
	if err := d.lookUpFiltered(ctx, changes); err != nil {
		return nil, err
	}
	if d.blobs, err = d.repo.Blobs(ctx); err != nil {
		return nil, err
	}
	defer d.blobs.Close()
	return d.compareAll(ctx, changes)
}

func (d *gitDiffer) compareAll(ctx context.Context, changes []git.Change) ([]gitPatch, error) {
	var patches []gitPatch
	var doubtful []git.Change
	size := 0
	for _, change := range changes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		patch, err := d.patch(change)
		if err != nil {
			return nil, err
		}
		size += len(patch.text)
		if size > maxWhole {
			return nil, diffTooLarge()
		}
		if patch.converted {
			doubtful = append(doubtful, change)
		}
		if patch.text != "" || patch.mayDiffer {
			patches = append(patches, patch)
		}
	}
	unchanged, err := d.repo.Unchanged(ctx, doubtful)
	same := map[string]bool{}
	for path, is := range unchanged {
		rel, _ := d.repo.Local(path)
		same[rel] = is
	}
	d.leftOut[omittedGenerated] = slices.DeleteFunc(d.leftOut[omittedGenerated], func(path string) bool { return same[path] })
	return slices.DeleteFunc(patches, func(p gitPatch) bool { return same[p.path] }), err
}

func (d *gitDiffer) patch(change git.Change) (gitPatch, error) {
	file := d.describe(change)
	patch := gitPatch{path: file.Path, from: file.From}
	switch {
	case change.Conflicted:
		return patch.noting("The file has unresolved conflicts"), nil
	case change.Old.IsSubmodule() || change.New.IsSubmodule():
		return d.submodulePatch(patch, change), nil
	case d.unfiltered[change.New.Path]:
		return d.unfilteredPatch(patch), nil
	case d.isFiltered(change):
		return d.filteredPatch(patch, change)
	}
	before, oldErr := d.content(change.Old)
	after, newErr := d.content(change.New)
	inPlace := file.Op == diff.Modify && file.OldMode == file.NewMode
	switch err := errors.Join(oldErr, newErr); {
	case errors.Is(err, git.ErrTooLarge), errors.Is(err, errTooLarge):
		patch.converted = inPlace && change.New.Hash == ""
		return patch.noting("The file is too large to compare"), nil
	case err != nil:
		return patch, err
	case inPlace && bytes.Equal(before, after):
		return patch, nil
	}
	patch = d.compare(patch, change, file, before, after)
	patch.converted = inPlace && change.New.Hash == "" && file.NewMode.IsRegular()
	return patch, nil
}

func (d *gitDiffer) describe(change git.Change) diff.File {
	file := diff.File{Op: diff.Modify, OldMode: change.Old.Mode(), NewMode: change.New.Mode()}
	file.Path, _ = d.repo.Local(change.New.Path)
	file.From, _ = d.repo.Local(change.Old.Path)
	switch {
	case !change.Old.Exists():
		file.Op = diff.Create
	case !change.New.Exists():
		file.Op = diff.Delete
	case file.From != file.Path:
		file.Op = diff.Move
	}
	return file
}

func (d *gitDiffer) content(side git.Side) ([]byte, error) {
	if !side.Exists() {
		return nil, nil
	}
	if side.Hash != "" {
		return d.blobs.Read(side)
	}
	rel, err := d.inWorkTree(side)
	if err != nil {
		return nil, err
	}
	state, err := d.v.w.readDisk(rel)
	return state.Data, err
}

// inWorkTree passes a file through the gate as it is on disk, whatever the run has staged.
func (d *gitDiffer) inWorkTree(side git.Side) (resolved string, err error) {
	rel, _ := d.repo.Local(side.Path)
	target, err := d.v.w.gate.Pass(rel, gate.Request{NoFollow: true, Rights: d.v.rights})
	return target.Path, err
}

func (d *gitDiffer) compare(patch gitPatch, change git.Change, file diff.File, before, after []byte) gitPatch {
	if !bytes.Equal(before, after) {
		older, oldErr := text.Decode(before, d.v.w.encodingOf(file.From))
		newer, newErr := text.Decode(after, d.v.w.encodingOf(file.Path))
		if oldErr != nil || newErr != nil {
			return patch.noting("Binary files differ")
		}
		if older.Text != newer.Text {
			if d.omitsBulk && d.isGenerated(change, older.Text, newer.Text) {
				return d.generatedPatch(patch, older.Text, newer.Text)
			}
			patch.hasContent = true
			file.Old, file.New, patch.secrets = d.redactBoth(file, older.Text, newer.Text)
		}
	}
	if file.Op != diff.Move {
		file.From = ""
	}
	if patch.text = diff.Unified(file); patch.text == "" {
		return patch.noting("Only the line endings or the encoding changed")
	}
	if d.omitsBulk {
		patch.text = new(bulk.Blobs).Shrink(patch.text) // a diff is only read, so nothing needs putting back
	}
	return patch
}

// redactBoth scans the old text again if need be: a secret that only the new one gives away is hidden in both.
func (d *gitDiffer) redactBoth(file diff.File, before, after string) (older, newer string, secrets []redact.Finding) {
	_, inOld := d.v.w.scan(file.From, before)
	_, inNew := d.v.w.scan(file.Path, after)
	if len(inNew) > 0 {
		_, inOld = d.v.w.scan(file.From, before)
	}
	return redactKeepingLines(before, inOld), redactKeepingLines(after, inNew), slices.Concat(inNew, inOld)
}

// redactKeepingLines leaves blank lines for those of a long secret, so that the hunks' line numbers are the file's.
func redactKeepingLines(content string, secrets []redact.Finding) string {
	return redact.Replace(content, secrets, func(secret redact.Finding) string {
		return secret.Placeholder + strings.Repeat("\n", strings.Count(content[secret.Start:secret.End], "\n"))
	})
}

// noting makes the patch a header and a sentence, for a change that has no lines to show.
func (p gitPatch) noting(sentence string) gitPatch {
	p.text = fmt.Sprintf("diff --git %s %s\n%s\n", quotedIfOdd("a/"+p.from), quotedIfOdd("b/"+p.path), sentence)
	return p
}

func quotedIfOdd(path string) string {
	if quoted := strconv.Quote(path); quoted != `"`+path+`"` {
		return quoted
	}
	return path
}
