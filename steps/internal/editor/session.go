// Package editor stages a model's changes, under the rule that it must have
// seen what it changes: it changes only a file that it was given or has read,
// and replaces or deletes only one that it saw whole.
//
//	session := editor.New(view.Fork())
//	session.Give(resolved)
//	err := session.Apply(ctx, parsedReply)
//
// Blocks in a reply and write tools pass the same checks. A doubtful change goes
// back once, and is staged with a flag if the model sends it again.
package editor

import (
	"context"

	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps/internal/reply"
)

// Session is what a model has staged, and what it has seen. It is for one goroutine.
type Session struct {
	base      *sandbox.View // as the session found it
	view      *sandbox.View
	seen      map[string]seenFile  // by resolved path
	toolEdits map[reply.Block]bool // those that tools have made, or the last round
	applied   []reply.Block        // by this round's reply
	protected []string             // folded globs
	// texts are the files that a trial wrote, by resolved path. Reading them back would be recorded as a read.
	texts    map[string]string
	suspects []suspect // in a trial's edits
	doubts   doubts
}

// New starts a session that stages in view.
func New(view *sandbox.View) *Session {
	return &Session{
		base:      view.Fork(),
		view:      view,
		seen:      map[string]seenFile{},
		toolEdits: map[reply.Block]bool{},
		doubts:    doubts{asked: map[topic]int{}},
	}
}

// EndRound makes the changes so far the start of the next reply. If that
// repeats an edit of this one's, it changes nothing, where it would miss its anchor.
func (s *Session) EndRound() {
	s.base = s.view.Fork()
	clear(s.toolEdits)
	for _, block := range s.applied {
		s.toolEdits[block] = block.Op != reply.Write
	}
	s.applied = nil
}

// View has the changes so far. A write to it bypasses the session's checks.
func (s *Session) View() *sandbox.View { return s.view }

// Exists tries a write in a fork that is thrown away. Unlike a read, that needs
// no permission to read, guesses at no other path, and brings no content into the run.
func (s *Session) Exists(ctx context.Context, path string) bool {
	result, err := s.view.Fork().WriteFile(ctx, sandbox.WriteFileArgs{Path: path})
	return err != nil || !result.Created
}

// Read gives a file's text. A missing file is no error.
func (s *Session) Read(ctx context.Context, path string) (content string, exists bool, err error) {
	file, err := s.view.Read(path)
	if err != nil && !s.Exists(ctx, path) {
		return "", false, nil
	}
	return file.Content, true, err
}

// Text is empty for a file that is missing, or that may be written but not read.
func (s *Session) Text(path string) string { return textIn(s.view, path) }

func textIn(view *sandbox.View, path string) string {
	file, _ := view.Read(path)
	return file.Content
}
