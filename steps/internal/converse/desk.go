package converse

import (
	"context"
	"maps"

	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps/internal/elision"
	"github.com/b3ubot/b3ubot/steps/internal/reply"
)

// desk is what a model has staged, and what it has seen. A model changes only
// what it was given or has read, and replaces or deletes only what it saw
// whole. Blocks and write tools pass the same checks.
type desk struct {
	view  *sandbox.View
	known map[string]knowledge // by resolved path
}

func newDesk(view *sandbox.View) desk {
	return desk{view: view.Fork(), known: map[string]knowledge{}}
}

// apply stages all of the blocks, or none.
func (d desk) apply(ctx context.Context, blocks []reply.Block) error {
	for _, block := range blocks { // first, so that a miss in one block can't hide a refusal of the next
		if _, err := d.view.Writable(block.Path); err != nil {
			return misfit(ctx, block.Path, err)
		}
	}
	trial := desk{view: d.view.Fork(), known: maps.Clone(d.known)}
	for _, block := range blocks {
		if err := trial.applyBlock(ctx, block); err != nil {
			if _, ok := asMiss(err); ok {
				return err
			}
			return misfit(ctx, block.Path, err)
		}
	}
	return d.view.Merge(trial.view)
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

func errorOf[R any](_ R, err error) error { return err }

// guard runs the tool that args are for, if the model may.
func (d desk) guard(ctx context.Context, args any, run func() error) error {
	switch args := args.(type) {
	case sandbox.WriteFileArgs:
		return d.write(ctx, args, run)
	case sandbox.EditFileArgs:
		return d.edit(ctx, args, run)
	case sandbox.DeleteFileArgs:
		return d.delete(ctx, args, run)
	case sandbox.MoveFileArgs:
		return d.move(ctx, args, run)
	}
	return run()
}

func (d desk) write(ctx context.Context, args sandbox.WriteFileArgs, run func() error) error {
	resolved, err := d.mayChange(ctx, args.Path, "replace")
	if err != nil {
		return err
	}
	old, _, err := d.read(ctx, resolved)
	if err != nil {
		return err
	}
	if line, found := elision.Find(args.Path, old, args.Content); found {
		return dropsCode(args.Path, line)
	}
	if err := run(); err != nil {
		return err
	}
	d.known[resolved] = knowledge{changeable: true, whole: true}
	return nil
}

// edit checks before it runs the tool, whose error for a missed anchor quotes the file.
func (d desk) edit(ctx context.Context, args sandbox.EditFileArgs, run func() error) error {
	resolved, err := d.mayChange(ctx, args.Path, "")
	if err != nil {
		return err
	}
	if line, found := elision.Find(args.Path, args.OldString, args.NewString); found {
		return dropsCode(args.Path, line)
	}
	if err := run(); err != nil {
		return err
	}
	d.known[resolved] = knowledge{changeable: true, whole: d.known[resolved].whole} // the pages read so far have shifted
	return nil
}

func (d desk) delete(ctx context.Context, args sandbox.DeleteFileArgs, run func() error) error {
	if _, err := d.mayChange(ctx, args.Path, "delete"); err != nil {
		return err
	}
	return run()
}

func (d desk) move(ctx context.Context, args sandbox.MoveFileArgs, run func() error) error {
	from, err := d.mayChange(ctx, args.Path, "")
	if err != nil {
		return err
	}
	if err := run(); err != nil { // it never overwrites
		return err
	}
	to, err := d.view.Writable(args.To)
	if err == nil {
		d.known[to] = d.known[from]
	}
	return err
}

// mayChange passes a path that doesn't exist: the tool creates it, or says so.
// wholly is the verb for a change that loses the whole file, or "".
func (d desk) mayChange(ctx context.Context, path, wholly string) (resolved string, err error) {
	if resolved, err = d.view.Writable(path); err != nil {
		return "", err
	}
	k := d.known[resolved]
	changeable := k.changeable || d.view.Created(resolved)
	if changeable && (k.whole || wholly == "") || !d.exists(ctx, resolved) {
		return resolved, nil
	}
	if !changeable {
		return "", outOfScope("%s exists, and is neither one of the files to change nor one that was read with a tool", path)
	}
	return "", outOfScope("%s has not been seen whole, which it takes to %s it; edit it, or read all of it first", path, wholly)
}

// exists tries a write in a fork that is thrown away. Unlike a read, that needs
// no permission to read, guesses at no other path, and brings no content into the run.
func (d desk) exists(ctx context.Context, path string) bool {
	result, err := d.view.Fork().WriteFile(ctx, sandbox.WriteFileArgs{Path: path})
	return err != nil || !result.Created
}

func (d desk) read(ctx context.Context, path string) (content string, exists bool, err error) {
	file, err := d.view.Read(path)
	if err != nil && !d.exists(ctx, path) {
		return "", false, nil
	}
	return file.Content, true, err
}
