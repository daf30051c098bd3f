package converse

import (
	"context"

	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps/internal/elision"
)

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
	if line, found := elision.Find(args.Path, textIn(d.view, resolved), args.Content); found {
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
	if line, found := elision.FindInEdit(args.Path, args.OldString, args.NewString, func() string { return textIn(d.view, resolved) }); found {
		return dropsCode(args.Path, line)
	}
	if err := run(); err != nil {
		return err
	}
	k := d.known[resolved]
	k.pages = nil // they have shifted
	d.known[resolved] = k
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
	if err == nil && !d.exists(ctx, from) { // else a link moved, and may now lead elsewhere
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
	if changeable && (k.whole && !k.undelivered || wholly == "") || !d.exists(ctx, resolved) {
		return resolved, nil
	}
	if !changeable {
		return "", outOfScope("%s exists, and is neither one of the files to change nor one that was read with a tool", path)
	}
	m := outOfScope("%s has not been seen whole, which it takes to %s it", path, wholly)
	if m.advice = "edit it, or look at all of it first"; d.view.Created(resolved) {
		m.unseen = resolved
	}
	return "", m
}
