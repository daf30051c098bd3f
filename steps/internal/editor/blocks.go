package editor

import (
	"context"
	"slices"

	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps/internal/elision"
	"github.com/b3ubot/b3ubot/steps/internal/repair"
	"github.com/b3ubot/b3ubot/steps/internal/reply"
)

// Apply stages all of a reply's blocks, or none.
func (s *Session) Apply(ctx context.Context, r reply.Reply) error {
	blocks := withoutIdleEdits(r.Blocks)
	for _, block := range blocks { // first, so that a mistake in one block can't hide a refusal of the next
		if _, err := s.view.Writable(block.Path); err != nil {
			return repair.From(ctx, err, nil)
		}
	}
	trial := s.trial()
	for _, block := range blocks {
		if s.toolEdits[block] { // the model is saying what it did
			continue
		}
		if err := trial.applyBlock(ctx, block); err != nil {
			return repair.From(ctx, err, QuotedBy(err))
		}
	}
	if err := s.checkSuspects(trial); err != nil {
		return err
	}
	if len(blocks) > 1 || len(s.view.Changed()) > 0 {
		if err := s.checkAcrossFiles(trial.view); err != nil {
			return err
		}
	}
	found, err := s.checkReply(ctx, trial, r)
	if err != nil {
		return err
	}
	s.applied = blocks
	return s.accept(trial, found)
}

// withoutIdleEdits drops the edits that change nothing. If there are no others they stay, and fail.
func withoutIdleEdits(blocks []reply.Block) []reply.Block {
	busy := slices.DeleteFunc(slices.Clone(blocks), func(block reply.Block) bool { return block.Op == reply.Edit && block.Old == block.New })
	if len(busy) == 0 {
		return blocks
	}
	return busy
}

func (s *Session) applyBlock(ctx context.Context, block reply.Block) (err error) {
	switch block.Op {
	case reply.Write:
		_, err = s.write(ctx, sandbox.WriteFileArgs{Path: block.Path, Content: block.New})
	case reply.Delete:
		_, err = s.DeleteFile(ctx, sandbox.DeleteFileArgs{Path: block.Path})
	default:
		_, err = s.edit(ctx, sandbox.EditFileArgs{Path: block.Path, OldString: block.Old, NewString: block.New, ExpectedCount: 1, Forgiving: true})
	}
	return err
}

// checkAcrossFiles finds a placeholder that no one operation shows, as in a rename or a split.
func (s *Session) checkAcrossFiles(after *sandbox.View) error {
	paths := slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.view.Changed(), after.Changed()))))
	files := make([]elision.File, len(paths))
	for i, path := range paths {
		files[i] = elision.File{Path: path, Before: textIn(s.base, path), After: textIn(after, path)}
	}
	if path, line, found := elision.FindAcross(files); found {
		return repair.DropsCode(path, line)
	}
	return nil
}
