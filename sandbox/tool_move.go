package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"strings"
)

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
	entry.Delete()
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
