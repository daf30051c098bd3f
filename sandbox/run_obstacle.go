package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/b3ubot/b3ubot/sandbox/internal/confine"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/diagnose"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
)

// Obstacle is something that confinement kept from a command that failed, such as
// a hidden file or the user's database. It is an error, so that it can be another's cause.
type Obstacle struct {
	Reason string // a clause, such as ".env.test is hidden from commands"
	Remedy string
	// Certain means that no edit is likely to help: the command's last words were
	// about it, or it has failed in just the same way before in this run.
	Certain bool
}

func (o *Obstacle) Error() string { return o.Reason }

// obstacle works out whether confinement made a command fail. It is nil if nothing points to that.
func (w *Workspace) obstacle(runner *confine.Runner, job confine.Job, ended confine.Result, result CommandResult) *Obstacle {
	if result.ExitCode == 0 {
		return nil
	}
	failure := runner.Describe(job, ended)
	failure.ExitCode = result.ExitCode
	failure.Output = result.Output
	failure.Config = w.configPath()
	failure.WhyHidden = w.whyHidden
	found := diagnose.Find(failure)
	if found == nil {
		return nil
	}
	same := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", job.Argv, found.Reason, diagnose.Errors(result.Output)))
	_, repeated := w.commands.failures.LoadOrStore(same, true)
	return &Obstacle{Reason: found.Reason, Remedy: found.Remedy, Certain: found.Last || repeated}
}

func (w *Workspace) configPath() string {
	return cmp.Or(w.config.Path, filepath.Join(w.opts.Home, "config.yaml"))
}

// whyHidden gives the reason that commands don't see a path, and the remedy.
func (w *Workspace) whyHidden(rel string) (reason, remedy string) {
	info, err := w.root.Lstat(rel)
	isDir := err == nil && info.IsDir()
	hidden := rel + " is hidden from commands"
	if hiding, _ := w.gate.HiddenIfRevealed(rel, isDir, nil); hiding == gate.Denied {
		return hidden + " by policy", "leave out the tests that need it, or change the policy"
	}
	switch {
	case err == nil && info.Mode()&(fs.ModeSocket|fs.ModeNamedPipe|fs.ModeDevice) != 0:
		return hidden + ", as is every socket, pipe and device", "have the check start a server of its own"
	case w.isHistory(rel) && w.historyRule() != "":
		return hidden + ", and can't be revealed while policy hides files: " + w.historyRule(), "use a check that doesn't need git's history"
	case w.gate.Revealable(rel) && !slices.Contains(w.listedToReveal(), rel):
		return hidden, fmt.Sprintf("if the check may see it, list %s under commands.reveal in %s", filepath.Join(w.opts.Root, rel), w.configPath())
	}
	return hidden + ", by the recipe's permissions or as a hard link to a hidden file", "let the recipe's permissions read it, or make it a file of its own"
}
