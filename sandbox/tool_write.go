package sandbox

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// WriteFileArgs are the arguments of [View.WriteFile].
type WriteFileArgs struct {
	Path    string `json:"path" required:"true" effect:"stage" doc:"The file to create or replace, relative to the workspace."`
	Content string `json:"content" required:"true" doc:"The file's whole new text."`
}

// WriteFileResult is the result of [View.WriteFile].
type WriteFileResult struct {
	Path    string `json:"path" doc:"The file that was staged; for a link, its target."`
	Created bool   `json:"created" doc:"Whether the file is new."`
}

// WriteFile stages a file's whole text. One that exists keeps its encoding,
// line endings and mode; a new one follows .editorconfig.
func (v *View) WriteFile(_ context.Context, args WriteFileArgs) (WriteFileResult, error) {
	target, err := v.passWrite(args.Path, false)
	if err != nil {
		return WriteFileResult{}, err
	}
	if strings.HasSuffix(args.Path, "/") {
		return WriteFileResult{}, isFolder(args.Path, "name a file; its folders are made as needed")
	}
	swap, err := v.draft(target)
	if err != nil {
		return WriteFileResult{}, err
	}
	created := !swap.New.Exists
	file, err := v.w.template(swap.New)
	if err == nil {
		err = v.stageText(swap, file, args.Content)
	}
	if err != nil {
		return WriteFileResult{}, err
	}
	return WriteFileResult{Path: swap.New.Path, Created: created}, nil
}

// template is the file whose form new text takes.
func (w *Workspace) template(entry *stage.Entry) (*text.File, error) {
	if entry.Exists {
		return decode(entry)
	}
	return text.New(w.editorConfig(entry.Path)), nil
}

// stageText puts the secrets back into content, and stages it in the form of file.
func (v *View) stageText(swap stage.Swap, file *text.File, content string) error {
	entry := swap.New
	if len(content) > maxWhole {
		return tooLarge(entry.Path)
	}
	restored, secrets, err := v.w.redactor.Restore(content, file.Text)
	if err != nil {
		return aboutFile(entry.Path, err)
	}
	data, err := file.Encode(restored)
	if err != nil {
		return aboutFile(entry.Path, err)
	}
	next := stage.State{Exists: true, Data: data, Mode: entry.Mode}
	if !entry.Exists {
		next.Mode = newFileMode
	}
	if next.Equal(entry.State) {
		return nil
	}
	if slices.ContainsFunc(secrets, func(secret string) bool { return !strings.Contains(file.Text, secret) }) {
		entry.Confirm = cmp.Or(entry.Confirm, "it gains a secret that it didn't hold before")
	}
	if entry.State, entry.Shown = next, ""; len(secrets) > 0 {
		entry.Shown = asStored(file, content, entry.Encoding)
	}
	return v.layer.Put(swap)
}

// asStored is how content reads once it has taken the form of file.
func asStored(file *text.File, content, encoding string) string {
	if data, err := file.Encode(content); err == nil {
		if stored, err := text.Decode(data, encoding); err == nil {
			return stored.Text
		}
	}
	return content
}

// EditFileArgs are the arguments of [View.EditFile].
type EditFileArgs struct {
	Path          string `json:"path" required:"true" effect:"read,stage" doc:"The file to change, relative to the workspace."`
	OldString     string `json:"old_string" required:"true" doc:"The exact text to replace, with enough around it to be unique."`
	NewString     string `json:"new_string" required:"true" doc:"The text to put in its place."`
	ExpectedCount int    `json:"expected_count" default:"1" doc:"How often old_string occurs; all are replaced."`
	// Forgiving also takes an anchor that differs in trailing space or a uniform indent, if it fits one place.
	Forgiving bool `json:"-"`
}

// EditFileResult is the result of [View.EditFile].
type EditFileResult struct {
	Path    string `json:"path" doc:"The file that was staged; for a link, its target."`
	Lines   []int  `json:"lines" doc:"The line at which each replacement starts."`
	Snippet string `json:"snippet" doc:"The changed text, with two lines on either side."`
}

// EditFile stages the replacement of exact text. Unless it occurs as often as
// expected, nothing is staged, and the error shows what the file holds.
func (v *View) EditFile(ctx context.Context, args EditFileArgs) (EditFileResult, error) {
	count, err := positive("expected_count", args.ExpectedCount, 1)
	if err != nil {
		return EditFileResult{}, err
	}
	swap, doc, err := v.draftEdit(ctx, args.Path)
	if err != nil {
		return EditFileResult{}, err
	}
	replaced, err := text.Replace(doc.Redacted(), text.Edit{Old: args.OldString, New: args.NewString, Count: count, Forgiving: args.Forgiving})
	if err != nil {
		return EditFileResult{}, aboutFile(swap.New.Path, err)
	}
	if err := v.stageText(swap, doc.file, replaced.Text); err != nil {
		return EditFileResult{}, err
	}
	for i, line := range replaced.Lines {
		replaced.Lines[i] = doc.FileLine(line)
	}
	return EditFileResult{Path: swap.New.Path, Lines: replaced.Lines, Snippet: replaced.Snippet}, nil
}

// draftEdit starts a change to a text file, and reads it: a snippet or a near miss will show some of it.
func (v *View) draftEdit(ctx context.Context, path string) (swap stage.Swap, doc *document, err error) {
	target, err := v.passWrite(path, false)
	if err == nil {
		_, err = v.pass(path, gate.Request{})
	}
	if err == nil {
		swap, err = v.draft(target)
	}
	if err != nil {
		return swap, nil, err
	}
	if !swap.New.Exists {
		return swap, nil, v.missing(ctx, target.Typed)
	}
	if doc, err = v.w.loadDocument(swap.New); err != nil {
		return swap, nil, err
	}
	return swap, doc, v.w.discloseAll(doc)
}

// DeleteFileArgs are the arguments of [View.DeleteFile].
type DeleteFileArgs struct {
	Path string `json:"path" required:"true" effect:"stage" doc:"The file to delete, relative to the workspace."`
}

// DeleteFileResult is the result of [View.DeleteFile].
type DeleteFileResult struct {
	Path string `json:"path" doc:"The file whose deletion was staged."`
}

// DeleteFile stages the deletion of one file. On a link it acts on the link.
func (v *View) DeleteFile(ctx context.Context, args DeleteFileArgs) (DeleteFileResult, error) {
	swap, err := v.draftAt(args.Path)
	if err != nil {
		return DeleteFileResult{}, err
	}
	entry := swap.New
	if !entry.Exists {
		return DeleteFileResult{}, v.missing(ctx, entry.Path)
	}
	entry.State, entry.Shown, entry.From = stage.State{}, "", ""
	return DeleteFileResult{Path: entry.Path}, v.layer.Put(swap)
}

// MoveFileArgs are the arguments of [View.MoveFile].
type MoveFileArgs struct {
	Path string `json:"path" required:"true" effect:"read,stage" doc:"The file to move, relative to the workspace."`
	To   string `json:"to" required:"true" effect:"stage" doc:"Its new path, which must be free."`
}

// MoveFileResult is the result of [View.MoveFile].
type MoveFileResult struct {
	Path string `json:"path" doc:"Where the file was."`
	To   string `json:"to" doc:"Where it is now."`
}

// MoveFile stages the move of one file, bytes and mode unchanged. On a link it acts on the link.
func (v *View) MoveFile(ctx context.Context, args MoveFileArgs) (MoveFileResult, error) {
	if strings.HasSuffix(args.To, "/") {
		return MoveFileResult{}, isFolder(args.To, "give the file's whole new path")
	}
	source, dest, err := v.stageMove(args.Path, args.To)
	if errors.Is(err, fs.ErrNotExist) {
		err = v.missing(ctx, args.Path)
	}
	if err != nil {
		return MoveFileResult{}, err
	}
	return MoveFileResult{Path: source.New.Path, To: dest.New.Path}, nil
}
