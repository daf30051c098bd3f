package engine

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/engine/internal/syntax"
	"github.com/b3ubot/b3ubot/internal/shell"
	"github.com/b3ubot/b3ubot/sandbox"
)

// Run runs a confined command on the staged files. A non-zero exit is not an error.
func (s *Step) Run(ctx context.Context, command sandbox.Command) (sandbox.CommandResult, error) {
	return s.RunOn(ctx, s.frame.layer.view, command)
}

// RunOn is [Step.Run] on a fork of [Step.Files], for changes that may never be staged.
func (s *Step) RunOn(ctx context.Context, view *sandbox.View, command sandbox.Command) (sandbox.CommandResult, error) {
	err := s.may(syntax.Runs, "Runs")
	if err == nil && len(command.Keep) > 0 {
		err = s.may(syntax.Stages, "Stages")
	}
	if err != nil {
		return sandbox.CommandResult{}, err
	}
	r := s.frame.run
	command.Key = s.frame.key + command.Key
	s.frame.thread.place(&command)
	shown := s.announceCommand(command)
	r.meter.beginCommand(shown)
	result, err := r.Run(ctx, view, command)
	r.meter.endCommand(shown)
	if err == nil && s.frame.inEach {
		err = r.obstructions.add(result)
	}
	if err != nil {
		return result, err
	}
	r.review.checked.Store(true)
	if result.ExitCode != 0 {
		s.frame.thread.failed.Store(true)
	}
	if result.Output != "" {
		s.frame.status(LevelTrace, "%s", strings.TrimRight(result.Output, "\n"))
	}
	return result, nil
}

func (s *Step) announceCommand(command sandbox.Command) (shown string) {
	if typedIn := filepath.ToSlash(filepath.Clean(s.frame.run.options.Dir)); typedIn != "." && command.Dir == "" {
		s.Note("note: commands start at the workspace's root, not in " + typedIn)
	}
	shown = shell.Show(command.Argv)
	level := s.Level()
	if shown == s.lastCommand { // a check may run dozens of times
		level = LevelSteps
	}
	s.lastCommand = shown
	s.frame.status(level, "$ %s", shown)
	return shown
}

// Run runs a confined command on a view of the workspace, and records it. A non-zero exit is not an error.
func (s *Session) Run(ctx context.Context, view *sandbox.View, command sandbox.Command) (sandbox.CommandResult, error) {
	s.acted.Store(true)
	result, err := s.runOrStandIn(ctx, view, command)
	if err != nil {
		result.ExitCode = -1
	}
	s.record(egress.Facts{Commands: []egress.Command{{
		Argv:         command.Argv,
		ExitCode:     result.ExitCode,
		Hidden:       result.Hidden,
		Revealed:     result.Revealed,
		OpenLoopback: result.OpenLoopback,
	}}})
	return result, err
}

func (s *Session) runOrStandIn(ctx context.Context, view *sandbox.View, command sandbox.Command) (sandbox.CommandResult, error) {
	if s.options.StandIn != nil {
		if result := s.options.StandIn(command); result != nil {
			return *result, nil
		}
	}
	return s.workspace.Run(ctx, view, command)
}
