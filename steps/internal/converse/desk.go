package converse

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps/internal/elision"
	"github.com/b3ubot/b3ubot/steps/internal/reply"
)

// desk is what a model has staged, and what it has seen. A model changes only
// what it was given or has read, and replaces or deletes only what it saw
// whole. Blocks and write tools pass the same checks.
type desk struct {
	base  *sandbox.View // as the step found it
	view  *sandbox.View
	known map[string]knowledge // by resolved path
	edits map[reply.Block]bool // those that tools have made
}

func newDesk(view *sandbox.View) desk {
	return desk{base: view, view: view.Fork(), known: map[string]knowledge{}, edits: map[reply.Block]bool{}}
}

// apply stages all of the blocks, or none.
func (d desk) apply(ctx context.Context, blocks []reply.Block) error {
	for _, block := range blocks { // first, so that a miss in one block can't hide a refusal of the next
		if _, err := d.view.Writable(block.Path); err != nil {
			return misfit(ctx, err, nil)
		}
	}
	trial := desk{view: d.view.Fork(), known: maps.Clone(d.known)}
	for _, block := range blocks {
		if d.edits[block] { // the model is saying what it did
			continue
		}
		if err := trial.applyBlock(ctx, block); err != nil {
			return misfit(ctx, err, d.quotedBy(block.Path, block.Op == reply.Edit, err))
		}
	}
	if len(blocks) > 1 || len(d.view.Changed()) > 0 {
		if err := d.checkCarried(trial.view); err != nil {
			return err
		}
	}
	return d.view.Merge(trial.view)
}

// checkCarried finds a placeholder that no one operation shows, as in a rename or a split.
func (d desk) checkCarried(after *sandbox.View) error {
	paths := slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.view.Changed(), after.Changed()))))
	files := make([]elision.File, len(paths))
	for i, path := range paths {
		files[i] = elision.File{Path: path, Before: textIn(d.base, path), After: textIn(after, path)}
	}
	if path, line, found := elision.FindAcross(files); found {
		return dropsCode(path, line)
	}
	return nil
}

func (d desk) applyBlock(ctx context.Context, block reply.Block) error {
	switch block.Op {
	case reply.Write:
		args := sandbox.WriteFileArgs{Path: block.Path, Content: block.New}
		return d.guard(ctx, args, func() error { return errorOf(d.view.WriteFile(ctx, args)) })
	case reply.Delete:
		args := sandbox.DeleteFileArgs{Path: block.Path}
		return d.guard(ctx, args, func() error { return errorOf(d.view.DeleteFile(ctx, args)) })
	}
	args := sandbox.EditFileArgs{Path: block.Path, OldString: block.Old, NewString: block.New, ExpectedCount: 1, Forgiving: true}
	return d.guard(ctx, args, func() error { return errorOf(d.view.EditFile(ctx, args)) })
}

// quotedBy names the file if err may quote it, as the error for a missed anchor does.
func (d desk) quotedBy(path string, isEdit bool, err error) []string {
	resolved, checkErr := d.view.Check(path)
	if !isEdit || checkErr != nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return []string{resolved}
}

func errorOf[R any](_ R, err error) error { return err }

// exists tries a write in a fork that is thrown away. Unlike a read, that needs
// no permission to read, guesses at no other path, and brings no content into the run.
func (d desk) exists(ctx context.Context, path string) bool {
	result, err := d.view.Fork().WriteFile(ctx, sandbox.WriteFileArgs{Path: path})
	return err != nil || !result.Created
}

// textIn is empty for a file that is missing, or that may be written but not read.
func textIn(view *sandbox.View, path string) string {
	file, _ := view.Read(path)
	return file.Content
}

func (d desk) read(ctx context.Context, path string) (content string, exists bool, err error) {
	file, err := d.view.Read(path)
	if err != nil && !d.exists(ctx, path) {
		return "", false, nil
	}
	return file.Content, true, err
}
