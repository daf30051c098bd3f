package sandbox

import (
	"context"
	"errors"

	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox/internal/excerpt"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
)

// FileInfoArgs are the arguments of [View.FileInfo].
type FileInfoArgs struct {
	Path string `json:"path" required:"true" effect:"read" doc:"The file or folder, relative to the workspace."`
}

// FileInfoResult is the result of [View.FileInfo].
type FileInfoResult struct {
	Path       string `json:"path" doc:"The path that is described."`
	Exists     bool   `json:"exists" doc:"Whether anything is there."`
	Type       string `json:"type" doc:"One of file and dir; a link counts as its target."`
	Size       int64  `json:"size" doc:"A file's size in bytes."`
	LinesCount int    `json:"lines_count" doc:"A text file's number of lines."`
	Encoding   string `json:"encoding" doc:"Such as utf-8, utf-16le, unknown-8bit or binary."`
	Newline    string `json:"newline" doc:"One of lf, crlf, cr, mixed and none."`
}

// FileInfo describes a path. One that doesn't exist is no error. Only a model's
// call is rescued, since a recipe asks in order to learn whether this very path exists.
func (v *View) FileInfo(ctx context.Context, args FileInfoArgs) (FileInfoResult, error) {
	target, err := v.pass(args.Path, gate.Request{})
	if err != nil {
		return FileInfoResult{}, err
	}
	if target.Type == gate.Missing && v.capped {
		if rescued, err := v.locate(ctx, args.Path); err == nil {
			target = rescued
		}
	}
	info := FileInfoResult{Path: target.Typed, Exists: target.Type != gate.Missing, Type: typeNames[target.Type]}
	if target.Type == gate.Dir || target.Blocked {
		return info, nil
	}
	// This also notes that a missing file was missing, should the run go on to create it.
	if err = v.describe(target.Path, &info); errors.Is(err, errTooLarge) {
		err = v.w.describeHuge(ctx, target.Path, &info)
	}
	if errors.Is(err, text.ErrBinary) {
		info.Encoding = "binary"
		return info, nil
	}
	return info, err
}

func (v *View) describe(rel string, info *FileInfoResult) error {
	entry, err := v.current(rel)
	if err != nil {
		return err
	}
	info.Exists = entry.Exists
	if !entry.Exists {
		info.Type = ""
		return nil
	}
	info.Type = typeNames[gate.File]
	info.Size = int64(len(entry.Data))
	file, err := decode(entry)
	if err != nil {
		return err
	}
	info.LinesCount = excerpt.CountLines(file.Text)
	info.Encoding = file.Encoding
	info.Newline = file.Newline
	return nil
}

func (w *Workspace) describeHuge(ctx context.Context, rel string, info *FileInfoResult) error {
	stat, err := w.root.Lstat(rel)
	if err != nil {
		return gate.Unreadable(rel, err)
	}
	info.Size = stat.Size()
	file, err := w.openHuge(rel)
	if err != nil {
		return err
	}
	defer file.Close()
	info.Encoding = file.head.Encoding
	info.Newline = file.head.Newline
	info.LinesCount, err = file.countLines(ctx)
	return aboutFile(rel, err)
}
