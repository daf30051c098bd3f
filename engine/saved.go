package engine

import (
	"context"
	"strings"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/shell"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/sandbox"
)

// Apply writes the changes that a run saved, with no call to a provider. They
// pass the same gate and approval as any others, and this too is recorded.
// The id may be a unique prefix, or empty for the workspace's latest proposal that no
// resume or follow-up has superseded.
// See also [Options.Failed], [Options.Paths] and [Options.SkipChanged].
func Apply(ctx context.Context, id string, options Options) (Result, error) {
	s, err := openOffline(options)
	if err != nil {
		return Result{Outcome: outcomeOf(err)}, err
	}
	return s.Close(ctx, s.apply(ctx, id))
}

// Undo puts back what a run wrote. In all else it is like [Apply].
func Undo(ctx context.Context, id string, options Options) (Result, error) {
	options.SkipChanged = false
	s, err := openOffline(options)
	if err != nil {
		return Result{Outcome: outcomeOf(err)}, err
	}
	return s.Close(ctx, s.undo(ctx, id))
}

// SavedChanges are the changes of one earlier run.
type SavedChanges struct {
	RunID   string
	Changes []sandbox.Change
	Written bool     // they are what the run wrote, since nothing that it saved is still unwritten
	Checked bool     // a command ran on the unwritten changes
	Edited  []string // the unwritten changes whose files were edited since
}

// Changes gives what [Apply] would write for a run, or else what the run wrote.
// It records nothing. An empty id means the workspace's latest run with changes.
func Changes(id string, options Options) (SavedChanges, error) {
	s, err := openOffline(options)
	if err != nil {
		return SavedChanges{}, err
	}
	defer s.workspace.Close()
	named := id != ""
	found := false // the latest is enough, and telling a split costs a look at its record
	id, err = s.pickSaved("show", id, func(run sandbox.SavedRun) bool {
		if options.Failed {
			return run.HasAttempts
		}
		found = found || named || run.CanApply || run.HasHeld || run.CanUndo && !wrotePatches(s.options.Home, run.ID)
		return found
	})
	if err != nil {
		return SavedChanges{}, err
	}
	part := s.part(true)
	switch {
	case options.Written && named:
		part.WrittenBy = []string{id}
	case options.Written:
		if part.WrittenBy, err = writtenWith(s.options.Home, id); err != nil {
			return SavedChanges{}, err
		}
	}
	plan, written, err := s.workspace.SavedPlan(id, part)
	if err != nil {
		return SavedChanges{}, err
	}
	changes := SavedChanges{RunID: id, Changes: plan.Changes, Written: written, Checked: plan.Checked}
	if !written {
		changes.Edited = s.workspace.Edited(plan)
	}
	return changes, nil
}

func openOffline(options Options) (*Session, error) {
	options.Endpoint = pal.Endpoint{}
	options.Preview = false
	return Open(options)
}

// part is what the options pick from a run's saved changes. Only naming the run takes more than its proposal.
func (s *Session) part(named bool) sandbox.Part {
	part := sandbox.Part{Held: named, Failed: s.options.Failed}
	for _, typed := range s.options.Paths {
		part.Paths = append(part.Paths, fromDir(s.options.Dir, typed))
	}
	return part
}

func (s *Session) apply(ctx context.Context, prefix string) error {
	named := prefix != ""
	if s.options.Failed && !named {
		return fault.New(fault.Usage, "apply --failed needs the id of a run").WithHint("b3ubot diff --failed shows the latest attempts, and names their run")
	}
	id, err := s.pickToApply(prefix)
	if err != nil {
		return err
	}
	if err := s.beginActingOn("apply", id, s.partFlags()); err != nil {
		return err
	}
	var edited []string
	var others int
	skip := false
	part := s.part(named)
	part.SkipEdited = func(paths []string, rest int) (_ bool, err error) {
		edited, others = paths, rest
		skip, err = s.agreesToSkip(ctx, edited, others)
		return skip, err
	}
	restaged, err := s.workspace.RestagePart(id, part)
	if err != nil && len(edited) > 0 {
		return s.withWayAroundEdits(err, others)
	}
	if err != nil {
		return err
	}
	s.review.checked.Store(restaged.Checked)
	s.failEdited(edited)
	if restaged.LeftOut > 0 {
		s.status(LevelNormal, "left out, and still saved: %s", amount.Count(restaged.LeftOut, "file"))
		s.warnOfUncheckedPart()
	}
	return s.commitRestaged(ctx)
}

func (s *Session) pickToApply(prefix string) (string, error) {
	if prefix != "" {
		return s.pickSaved("apply", prefix, func(run sandbox.SavedRun) bool { return run.CanApply || run.HasHeld || run.HasAttempts })
	}
	standing, err := s.standingProposal()
	if err != nil {
		return "", err
	}
	return s.pickSaved("apply", "", func(run sandbox.SavedRun) bool { return run.ID == standing })
}

// partFlags are the flags that pick the same part again.
func (s *Session) partFlags() []string {
	var flags []string
	if s.options.Failed {
		flags = append(flags, "--failed")
	}
	for _, path := range s.options.Paths {
		flags = append(flags, "--path", path)
	}
	if s.options.SkipChanged {
		flags = append(flags, "--skip-changed")
	}
	return flags
}

func (s *Session) undo(ctx context.Context, prefix string) error {
	id, err := s.pickSaved("undo", prefix, func(run sandbox.SavedRun) bool { return run.CanUndo })
	if err != nil {
		return err
	}
	if err := s.beginActingOn("undo", id, nil); err != nil {
		return err
	}
	if err := s.workspace.Restage(id, true); err != nil {
		return err
	}
	return s.commitRestaged(ctx)
}

func (s *Session) beginActingOn(verb, id string, flags []string) error {
	// The changes stay saved under the run that this one acts on, so they need no second copy.
	if err := s.Begin(Task{Name: verb, Source: "command", Parent: id, Repeatable: true}); err != nil {
		return err
	}
	s.writeCommand = shell.Show(append([]string{"b3ubot", verb, id}, flags...))
	if verb == "apply" {
		s.savedUnder = id
	}
	s.status(LevelNormal, "%sing run %s", verb, id)
	return nil
}

func (s *Session) commitRestaged(ctx context.Context) error {
	if _, err := s.Commit(ctx); err != nil {
		return err
	}
	if len(s.result.Written)+len(s.result.Saved)+len(s.result.Failed) == 0 {
		s.status(LevelNormal, "the files are already as this %s would leave them", s.task.Name)
	}
	return nil
}

// pickSaved finds the one fitting run whose id starts with prefix, or with no prefix the latest.
func (s *Session) pickSaved(verb, prefix string, fits func(sandbox.SavedRun) bool) (string, error) {
	saved, err := s.workspace.Saved()
	if err != nil {
		return "", err
	}
	var matches []string
	for _, run := range saved {
		named := run.ID == prefix // even if it has nothing to give, so that the refusal can say why
		if named || fits(run) && strings.HasPrefix(run.ID, prefix) {
			matches = append(matches, run.ID)
		}
	}
	switch {
	case len(matches) == 0:
		return "", s.noSavedRun(verb, prefix, saved)
	case len(matches) > 1 && prefix != "":
		return "", fault.New(fault.Usage, "%s is the start of %d runs", prefix, len(matches)).WithHint("type more of the id, as in %s", matches[0])
	}
	return matches[0], nil
}

func (s *Session) noSavedRun(verb, prefix string, saved []sandbox.SavedRun) error {
	root := s.workspace.Root()
	if prefix != "" {
		return fault.New(fault.Usage, "no run %s in %s has changes to %s", prefix, root, verb).
			WithHint("b3ubot log lists the runs, each with its workspace and outcome; b3ubot resume gets back those of one that was killed")
	}
	err := fault.New(fault.Usage, "there is nothing to %s in %s", verb, root)
	switch {
	case verb == "undo":
		return err.WithHint("b3ubot log lists the runs of every workspace")
	case s.options.Failed:
		return err.WithHint("no run here has saved an attempt that failed")
	case len(saved) > 0 && saved[0].HasHeld && verb == "apply":
		return err.WithHint("skipped or unfinished work needs its run: b3ubot apply %s", saved[0].ID)
	case len(saved) > 0 && saved[0].HasAttempts:
		return err.WithHint("the latest run has attempts that didn't pass: b3ubot diff %s --failed shows them", saved[0].ID)
	}
	return err.WithHint("a run with --dry-run, or one that you decline, saves its changes for this")
}
