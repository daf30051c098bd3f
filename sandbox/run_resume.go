package sandbox

import (
	"context"

	"github.com/b3ubot/b3ubot/internal/lazy"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/results"
)

// reuseOrExecute takes a command's result from a resumed run where it still holds. fresh is
// what a new result starts from: its key, its scope and the stamp of the files.
func (v *View) reuseOrExecute(ctx context.Context, runner *confine.Runner, job confine.Job, c Command, fresh results.Result) (CommandResult, error) {
	saved, err := v.w.commands.log.Find(fresh.Key)
	if err != nil {
		return CommandResult{}, err
	}
	if saved != nil && !v.keptStillApplies(saved.Kept) {
		saved = nil
	}
	if saved != nil && stillHolds(saved, c, fresh) {
		return v.reuse(runner, job, saved)
	}
	fork := v.Fork()
	result, err := fork.execute(ctx, runner, job, &fresh)
	switch {
	case err != nil:
		return result, err
	case result.Obstacle != nil && result.Obstacle.Certain:
		// It isn't saved: a resumed run must try again, since the user may have followed the remedy.
	case saved != nil && standsFor(saved, fresh):
		saved.Scope = fresh.Scope
		saved.Files = fresh.Files
		v.w.noteUnsaved(v.w.commands.log.Add(*saved))
		return v.reuse(runner, job, saved)
	default:
		v.w.noteUnsaved(v.w.commands.log.Add(fresh))
	}
	return result, v.Merge(fork)
}

// stillHolds says that a pass does for the same files, and a failure if the work has moved on from it.
// Any other failure gets a second try, since the person may have mended its cause.
func stillHolds(saved *results.Result, c Command, now results.Result) bool {
	if saved.ExitCode == 0 {
		return now.Files.UnchangedSince(saved.Files)
	}
	return c.Scope == "" || saved.Superseded && !c.Retry
}

var durations = lazy.Regexp(`\b\d+(\.\d+)? ?(ms|s|secs?|seconds?)\b`)

// standsFor says that an old result is given in place of its rerun, because only
// the very same output finds the answer to a request that quoted it.
func standsFor(saved *results.Result, rerun results.Result) bool {
	if saved.ExitCode != 0 {
		return rerun.ExitCode != 0 && saved.Sent
	}
	// What a passing command prints may be data, which must be today's.
	sameButForTimings := durations().ReplaceAllString(saved.Output, "") == durations().ReplaceAllString(rerun.Output, "")
	return rerun.ExitCode == 0 && len(saved.Kept)+len(rerun.Kept) == 0 && sameButForTimings
}

func (v *View) reuse(runner *confine.Runner, job confine.Job, saved *results.Result) (CommandResult, error) {
	result := CommandResult{ExitCode: saved.ExitCode, Stdout: saved.Stdout, Stderr: saved.Stderr, Output: saved.Output, Reused: true}
	result.Obstacle = v.w.obstacle(runner, job, confine.Result{}, result)
	return result, v.stageKept(saved.Kept)
}

// NoteRequest says that a request to a model follows the commands that have run in a [Command.Scope].
func (w *Workspace) NoteRequest(scope string) {
	w.commands.mu.Lock()
	log := w.commands.log
	w.commands.mu.Unlock()
	if log != nil {
		w.noteUnsaved(log.NoteRequest(scope))
	}
}

func (w *Workspace) noteUnsaved(err error) {
	if err != nil {
		w.reportOnce(Event{Kind: Notice, Text: "can't save the results of commands, so resume would run them again: " + err.Error()})
	}
}
