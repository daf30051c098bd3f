package egress

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"slices"
	"time"

	"github.com/b3ubot/b3ubot/egress/internal/index"
	"github.com/b3ubot/b3ubot/egress/internal/pattern"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// Query picks runs. Its zero value picks all.
type Query struct {
	// File is a path or a gitignore pattern, in any workspace. Only runs that
	// sent a matching file, or may have, are picked.
	File string
	Dir  string // the folder where File was typed, if any
	// Secret says that File is of a kind that no command can read.
	Secret   bool
	Provider string
	Since    time.Time
}

// Match says how a run bears on [Query.File].
type Match string

// The kinds of match.
const (
	Sent    Match = "sent"     // the file was attached, or returned by a model's tool
	MayHave Match = "may_have" // a step read it, or a command could, before something was sent
)

// Run is a line of the log.
type Run struct {
	ID            string    `json:"id"`
	Timestamp     time.Time `json:"timestamp"`
	WorkspaceRoot string    `json:"workspace_root"`
	Provider      string    `json:"provider"`
	Recipe        string    `json:"recipe"`
	Outcome       string    `json:"outcome"`
	Pruned        bool      `json:"pruned,omitempty"`
	Traffic       Traffic   `json:"traffic"`
	Match         Match     `json:"match,omitempty"`
	Matched       []string  `json:"matched,omitempty"` // the files behind Match; none if only a command is
}

// Query lists runs, newest first, those under way included. A record that is
// damaged or too new is skipped, and named in skipped.
func (t *Trail) Query(q Query) (runs []Run, skipped []error, err error) {
	s := search{Query: q}
	if q.File != "" {
		if s.file, err = pattern.New(q.File, q.Dir); err != nil {
			return nil, nil, fault.New(fault.Usage, "can't search for %q: %w", q.File, err).WithHint("give one path, or one pattern such as '*.sql'")
		}
	}
	hits, err := t.candidates(s)
	if err != nil {
		return nil, nil, err
	}
	runs = make([]Run, 0, len(hits))
	skipped = t.problems.Unwrap()
	for _, hit := range hits {
		run, err := t.run(hit)
		if err == nil && s.picks(&run) {
			runs = append(runs, run)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errNoRun) {
			skipped = append(skipped, err)
		}
	}
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Or(b.Timestamp.Compare(a.Timestamp), cmp.Compare(b.ID, a.ID)) })
	return runs, skipped, nil
}

// candidates lists the live runs first, so that one that ends meanwhile isn't missed.
func (t *Trail) candidates(s search) ([]index.Hit, error) {
	live, _ := listIDs(t.store.live(), journalSuffix)
	var hits []index.Hit
	var err error
	if exists(t.store.runs()) {
		source := index.Source{Dir: t.store.runs(), List: t.ids, Path: t.store.record, Load: t.row}
		hits, err = index.Find(t.store.index(), source, s.filter())
	}
	unindexed := live
	if err != nil {
		if unindexed, err = t.allIDs(); err != nil {
			return nil, err
		}
	}
	hits = slices.DeleteFunc(hits, func(hit index.Hit) bool { return slices.Contains(live, hit.ID) })
	for _, id := range unindexed {
		hits = append(hits, index.Hit{ID: id})
	}
	return hits, nil
}

// run takes the index's summary if there is one, and else reads the record.
func (t *Trail) run(hit index.Hit) (Run, error) {
	if run, ok := unpackRun(hit.Summary); ok {
		return run, nil
	}
	record, traffic, err := t.Summarize(hit.ID)
	if err != nil {
		return Run{}, err
	}
	return Run{
		ID: hit.ID, Timestamp: record.Timestamp.UTC(), WorkspaceRoot: record.WorkspaceRoot, Provider: record.Provider,
		Recipe: record.Recipe.Name, Outcome: record.Outcome, Pruned: record.Pruned != nil, Traffic: traffic,
	}, nil
}

func (t *Trail) row(id string) index.Row {
	run, err := t.run(index.Hit{ID: id})
	if err != nil {
		return index.Row{}
	}
	row := index.Row{Time: run.Timestamp.Unix(), Provider: run.Provider, AnyPath: run.Traffic.AfterCommand, Summary: packRun(run)}
	for _, file := range slices.Concat(run.Traffic.Sent, run.Traffic.MayHave) {
		row.Paths = append(row.Paths, pattern.Key(run.WorkspaceRoot, file))
	}
	return row
}

// search is a compiled [Query].
type search struct {
	Query
	file *pattern.Pattern
}

func (s search) filter() index.Filter {
	filter := index.Filter{Provider: s.Provider, Since: math.MinInt64, AnyPath: !s.Secret}
	if !s.Since.IsZero() {
		filter.Since = s.Since.Unix()
	}
	if s.file != nil {
		filter.Needles = s.file.Needles()
	}
	return filter
}

// picks decides, and fills in the run's match.
func (s search) picks(run *Run) bool {
	if s.Provider != "" && run.Provider != s.Provider || run.Timestamp.Before(s.Since.Truncate(time.Second)) {
		return false
	}
	if s.file == nil {
		return true
	}
	if run.Matched = s.matching(run, run.Traffic.Sent); len(run.Matched) > 0 {
		run.Match = Sent
		return true
	}
	run.Match = MayHave
	if run.Matched = s.matching(run, run.Traffic.MayHave); len(run.Matched) > 0 {
		return true
	}
	commandCouldRead := run.Traffic.AfterCommand && !s.Secret
	return commandCouldRead && s.file.Within(run.WorkspaceRoot, run.Traffic.Hidden)
}

func (s search) matching(run *Run, files []string) (matched []string) {
	for _, file := range files {
		if s.file.Match(run.WorkspaceRoot, file) {
			matched = append(matched, file)
		}
	}
	return matched
}
