package editor

import (
	"context"
	"errors"
	"io/fs"

	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps/internal/doubt"
	"github.com/b3ubot/b3ubot/steps/internal/elision"
	"github.com/b3ubot/b3ubot/steps/internal/repair"
	"github.com/b3ubot/b3ubot/steps/internal/reply"
)

// WriteFile is the view's, for a file that is new or was seen whole.
func (s *Session) WriteFile(ctx context.Context, args sandbox.WriteFileArgs) (result sandbox.WriteFileResult, err error) {
	err = s.byTool(ctx, doubt.Written, func(trial *Session) (err error) {
		result, err = trial.write(ctx, args)
		return err
	})
	return result, err
}

func (s *Session) write(ctx context.Context, args sandbox.WriteFileArgs) (result sandbox.WriteFileResult, err error) {
	resolved, err := s.mayChange(ctx, args.Path, "replace")
	if err != nil {
		return result, err
	}
	if line, found := elision.Find(args.Path, s.Text(resolved), args.Content); found {
		return result, repair.DropsCode(args.Path, line)
	}
	if result, err = s.view.WriteFile(ctx, args); err != nil {
		return result, err
	}
	s.texts[resolved] = args.Content
	s.Give(resolved)
	return result, nil
}

// EditFile is the view's, for a file that was seen. A block that repeats the edit is then passed over.
func (s *Session) EditFile(ctx context.Context, args sandbox.EditFileArgs) (result sandbox.EditFileResult, err error) {
	err = s.byTool(ctx, doubt.Edited, func(trial *Session) (err error) {
		if result, err = trial.edit(ctx, args); err != nil {
			return err
		}
		return s.checkSuspects(trial)
	})
	if err == nil {
		s.toolEdits[reply.Block{Op: reply.Edit, Path: args.Path, Old: args.OldString, New: args.NewString}] = true
	}
	return result, err
}

// edit checks before it edits, since the error for a missed anchor quotes the file.
func (s *Session) edit(ctx context.Context, args sandbox.EditFileArgs) (result sandbox.EditFileResult, err error) {
	resolved, err := s.mayChange(ctx, args.Path, "")
	if err != nil {
		return result, err
	}
	if line, found := elision.FindInEdit(args.Path, args.OldString, args.NewString, func() string { return s.Text(resolved) }); found {
		s.suspects = append(s.suspects, suspect{path: args.Path, resolved: resolved, line: line})
	}
	if result, err = s.view.EditFile(ctx, args); err != nil {
		return result, s.mayQuote(args.Path, err)
	}
	s.texts[resolved] = result.Text
	file := s.seen[resolved]
	file.pages = nil // they have shifted
	s.seen[resolved] = file
	return result, nil
}

// DeleteFile is the view's, for a file that was seen whole.
func (s *Session) DeleteFile(ctx context.Context, args sandbox.DeleteFileArgs) (sandbox.DeleteFileResult, error) {
	if _, err := s.mayChange(ctx, args.Path, "delete"); err != nil {
		return sandbox.DeleteFileResult{}, err
	}
	return s.view.DeleteFile(ctx, args)
}

// MoveFile is the view's, for a file that was seen.
func (s *Session) MoveFile(ctx context.Context, args sandbox.MoveFileArgs) (result sandbox.MoveFileResult, err error) {
	from, err := s.mayChange(ctx, args.Path, "")
	if err != nil {
		return result, err
	}
	if s.Protected(args.To) {
		return result, readOnly(args.To)
	}
	if result, err = s.view.MoveFile(ctx, args); err != nil { // it never overwrites
		return result, err
	}
	to, err := s.view.Writable(args.To)
	if err == nil && !s.Exists(ctx, from) { // else a link moved, and may now lead elsewhere
		s.seen[to] = s.seen[from]
	}
	return result, err
}

// mayChange passes a path that doesn't exist: the tool creates it, or says so.
// wholeVerb is the verb for a change that loses the whole file, or "".
func (s *Session) mayChange(ctx context.Context, path, wholeVerb string) (resolved string, err error) {
	if resolved, err = s.view.Writable(path); err != nil {
		return "", err
	}
	if s.Protected(path) {
		return "", readOnly(path)
	}
	file := s.seen[resolved]
	changeable := file.changeable || s.view.Created(resolved)
	seenEnough := wholeVerb == "" || file.whole && !file.undelivered
	if changeable && seenEnough || !s.Exists(ctx, resolved) {
		return resolved, nil
	}
	if !changeable {
		return "", repair.OutOfScope("%s exists, and is neither one of the files to change nor one that was read with a tool", path)
	}
	mistake := repair.OutOfScope("%s has not been seen whole, which it takes to %s it", path, wholeVerb)
	mistake.Advice = "edit it, or look at all of it first"
	if s.view.Created(resolved) {
		mistake.Unseen = resolved
	}
	return "", mistake
}

// quotingError is an error whose message may hold some of a file's text.
type quotingError struct {
	error
	path string
}

func (e quotingError) Unwrap() error { return e.error }

func (s *Session) mayQuote(path string, err error) error {
	resolved, refusal := s.view.Check(path)
	if refusal != nil || errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return quotingError{error: err, path: resolved}
}

// QuotedBy lists the files that an error from a Session may quote, so that the trail can name them.
func QuotedBy(err error) []string {
	if mistake, ok := repair.Find(err); ok && mistake.Doubtful {
		return mistake.Sources
	}
	if quoting, ok := errors.AsType[quotingError](err); ok {
		return []string{quoting.path}
	}
	return nil
}

// suspect is a line that reads as a placeholder in one edit.
type suspect struct{ path, resolved, line string }

// checkSuspects judges them once all of a trial's edits are made, as it would the file given whole.
func (s *Session) checkSuspects(trial *Session) error {
	for _, found := range trial.suspects {
		file := elision.File{Path: found.path, Before: s.Text(found.resolved), After: trial.Text(found.resolved)}
		if !elision.Clears(file, found.line) {
			return repair.DropsCode(found.path, found.line)
		}
	}
	return nil
}
