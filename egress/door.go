// Package egress is the only door out of the machine, and the trail of what
// went through it.
//
//	door, err := egress.Open(egress.Options{Home: home, Workspace: root, Endpoint: endpoint})
//	reply, err := door.Call(ctx, egress.Call{Step: "steps[1]", Request: req})
//	err = door.Close(egress.End{Outcome: "no_change"})
//
// Every request is synced to disk before it is sent, and one that can't be
// recorded is not sent. [OpenTrail] reads the records back.
package egress

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/b3ubot/b3ubot/egress/internal/prefix"
	"github.com/b3ubot/b3ubot/egress/internal/retry"
	"github.com/b3ubot/b3ubot/egress/internal/scrub"
	"github.com/b3ubot/b3ubot/egress/internal/trim"
	"github.com/b3ubot/b3ubot/egress/internal/wal"
	"github.com/b3ubot/b3ubot/egress/internal/wire"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
)

// Options describe a run to its [Door].
type Options struct {
	Home      string
	Workspace string
	ID        string // from [NewID]; left empty, a new one
	Parent    string
	Endpoint  pal.Endpoint
	Recipe    Recipe
	Used      []Recipe
	Inputs    map[string]json.RawMessage
	Settings  Settings
	// Resumes lists the runs whose answered calls may be reused.
	Resumes []string
	// Redact replaces the secrets in a text. Its error stops a request, and is
	// ignored for text that is only stored. It may call [Door.Add], and is first
	// called before [Open] returns.
	Redact func(text string) (string, error)
	// Scan, if set, stands in for Redact. It also gives the secrets that it found, and the door records them.
	Scan func(text string) (string, []Redaction, error)
	// Watch hears of progress, from any goroutine. It may be nil.
	Watch func(Activity)
}

// scrubber hands to record what the options' Scan finds.
func (o Options) scrubber(record func([]Redaction)) *scrub.Scrubber {
	if o.Scan == nil {
		return scrub.New(o.Endpoint, o.Redact)
	}
	return scrub.New(o.Endpoint, func(text string) (string, error) {
		clean, found, refusal := o.Scan(text)
		record(found)
		return clean, refusal
	})
}

// Activity is a piece of a reply arriving, or the start of a wait.
type Activity struct {
	Streamed int       // new characters
	RetryAt  time.Time // when the next try is due
	Text     string    // why it waits; empty if a wait was explained a moment ago
}

// Facts are what a record holds besides calls.
type Facts struct {
	FilesRead  []FileRead
	Redactions []Redaction
	Commands   []Command
	Changes    []Change
	Failures   []Failure
	Notes      map[string]json.RawMessage // a later note replaces one of its name
}

// End is how a run ended.
type End struct {
	Outcome      string `json:"outcome"`
	Error        string `json:"error,omitempty"`
	FailedItems  int    `json:"failed_items,omitempty"`
	UntriedItems int    `json:"untried_items,omitempty"`
}

// Door records and sends one run's calls. It is safe for goroutines.
type Door struct {
	id        string
	endpoint  pal.Endpoint
	watch     func(Activity)
	store     store
	lock      *flock.Flock
	journal   *wal.Writer
	scrub     *scrub.Scrubber
	answers   *answers
	transport *http.Transport

	throttle   *retry.Throttle
	prefixes   *prefix.Tracker
	growth     trim.Growth
	calls      atomic.Int64
	lastNotice atomic.Pointer[time.Time] // when a wait was last explained
	reached    atomic.Bool               // the server has answered at least once
	hidden     hiddenSoFar
	closing    sync.Once
	closed     error
}

// Open starts a run's record. It also finishes the records of runs that were killed.
func Open(o Options) (*Door, error) {
	d := &Door{
		id: cmp.Or(o.ID, NewID()), endpoint: o.Endpoint, watch: o.Watch, store: store{o.Home},
		transport: wire.NewTransport(), throttle: retry.NewThrottle(), prefixes: prefix.New(),
	}
	d.scrub = o.scrubber(func(found []Redaction) { d.Add(Facts{Redactions: found}) })
	if o.Home == "" || !validID(d.id) {
		return nil, fault.New(fault.Usage, "can't keep a record of run %q in folder %q", d.id, o.Home).
			WithHint("give a home folder, and an id from NewID")
	}
	if d.watch == nil {
		d.watch = func(Activity) {}
	}
	if err := d.store.prepare(); err != nil {
		return nil, d.store.unwritable(err)
	}
	_ = d.store.recoverAll() // another run's trouble doesn't stop this one; `log` reports it
	var err error
	if d.answers, err = loadAnswers(d.store, o.Resumes, o.Recipe); err != nil {
		return nil, err
	}
	if err := d.begin(o); err != nil {
		d.answers.close()
		return nil, d.store.unwritable(err)
	}
	return d, nil
}

func (d *Door) begin(o Options) (err error) {
	var inInputs []Redaction // recorded after the head, which must come first
	inputs := o.scrubber(func(found []Redaction) { inInputs = append(inInputs, found...) }).Values(o.Inputs)
	head := Record{
		Version: formatVersion, ID: d.id, Timestamp: time.Now().UTC().Truncate(time.Second), Parent: o.Parent,
		WorkspaceRoot: o.Workspace, Provider: o.Endpoint.Name, Recipe: o.Recipe, Settings: o.Settings,
		Used: o.Used, Inputs: inputs,
	}
	if d.lock, d.journal, err = d.store.create(d.id); err != nil {
		return err
	}
	d.note(wal.Key{Kind: kindRun}, head)
	d.Add(Facts{Redactions: inInputs})
	if err := d.journal.Flush(); err != nil {
		_ = d.journal.Close()
		_ = d.store.discard(d.id)
		d.store.release(d.lock)
		return err
	}
	return nil
}

// Path is where the record will be once the door is closed.
func (d *Door) Path() string { return d.store.record(d.id) }

// Add keeps facts in the record. They are on disk with or before the next
// attempt; a failure to write them fails that attempt, or [Door.Close].
func (d *Door) Add(facts Facts) {
	for _, file := range facts.FilesRead {
		d.note(wal.Key{Kind: kindRead}, FileRead{Path: file.Path, SHA256: file.SHA256})
	}
	for _, redaction := range facts.Redactions {
		d.note(wal.Key{Kind: kindRedaction}, redaction)
	}
	for _, command := range facts.Commands {
		kept := Command{Argv: d.scrub.Messages(command.Argv), ExitCode: command.ExitCode}
		kept.Revealed = command.Revealed
		kept.OpenLoopback = command.OpenLoopback
		kept.Hidden, kept.Unhidden = d.hidden.note(command)
		d.note(wal.Key{Kind: kindCommand}, kept)
	}
	for _, change := range facts.Changes {
		change.Warning = d.scrub.Message(change.Warning)
		d.note(wal.Key{Kind: kindChange}, change)
	}
	for _, failure := range facts.Failures {
		d.note(wal.Key{Kind: kindFailure}, Failure{Item: d.scrub.Stored(failure.Item), Error: d.scrub.Message(failure.Error)})
	}
	if len(facts.Notes) > 0 {
		d.note(wal.Key{Kind: kindNotes}, d.scrub.Values(facts.Notes))
	}
	if len(facts.Commands)+len(facts.Changes)+len(facts.Notes) > 0 {
		_ = d.journal.Flush() // these should outlive a kill; the journal remembers a failure
	}
}

// Close turns the journal into the run's record, and adds that to the hash
// chain. If it fails, the next command to open the trail tries again.
func (d *Door) Close(end End) error {
	d.closing.Do(func() {
		defer d.store.release(d.lock)
		d.transport.CloseIdleConnections()
		d.answers.close()
		end.Outcome = cmp.Or(end.Outcome, interrupted)
		end.Error = d.scrub.Message(end.Error)
		d.note(wal.Key{Kind: kindEnd}, end)
		if err := cmp.Or(d.journal.Close(), d.store.finish(d.id, end)); err != nil {
			d.closed = d.store.unwritable(err)
		}
	})
	return d.closed
}

func (d *Door) note(key wal.Key, value any) { d.journal.Append(key, encode(value)) }

// Local tells whether what is sent to an endpoint stays on this machine.
func Local(endpoint pal.Endpoint) bool {
	address := origin(endpoint)
	return endpoint.Offline || address != nil && wire.Loopback(address.Hostname())
}

// origin is nil for an endpoint that has no address.
func origin(endpoint pal.Endpoint) *url.URL {
	address, err := url.Parse(endpoint.URL)
	if err != nil || address.Host == "" {
		return nil
	}
	return address
}
