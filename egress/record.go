package egress

import (
	"encoding/json"
	"time"

	"github.com/b3ubot/b3ubot/pal"
)

const formatVersion = 1

// The outcomes that the trail gives by itself.
const (
	running     = "running"
	interrupted = "interrupted"
)

// Record is one run, as kept in runs/<id>.json.
type Record struct {
	Version       int                        `json:"version"`
	ID            string                     `json:"id"`
	Timestamp     time.Time                  `json:"timestamp"`
	Outcome       string                     `json:"outcome"` // "running" while the run is under way
	Parent        string                     `json:"parent"`  // the run that this one resumes or acts on
	WorkspaceRoot string                     `json:"workspace_root"`
	Provider      string                     `json:"provider"`
	Recipe        Recipe                     `json:"recipe"`
	Used          []Recipe                   `json:"used,omitempty"` // the sub-recipes, however deep
	Settings      Settings                   `json:"settings"`
	Error         string                     `json:"error,omitempty"`
	FailedItems   int                        `json:"failed_items,omitempty"`
	UntriedItems  int                        `json:"untried_items,omitempty"` // left for a resume
	Pruned        *Pruned                    `json:"pruned,omitempty"`
	Inputs        map[string]json.RawMessage `json:"inputs"`
	Calls         []RecordedCall             `json:"calls,omitzero"`
	FilesRead     []FileRead                 `json:"files_read,omitzero"`
	Redactions    []Redaction                `json:"redactions,omitzero"`
	Commands      []Command                  `json:"commands,omitzero"`
	Changes       []Change                   `json:"changes,omitzero"`
	Failures      []Failure                  `json:"failures,omitempty"`
	Notes         map[string]json.RawMessage `json:"notes,omitzero"`
}

// Recipe names what was run.
type Recipe struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	SHA256 string `json:"sha256"`
}

// Settings are the choices that a resumed run repeats.
type Settings struct {
	Model    string `json:"model,omitempty"`
	Encoding string `json:"encoding,omitempty"`
	MockFile string `json:"mock_file,omitempty"`
	DryRun   bool   `json:"dry_run,omitempty"`
	Parallel int    `json:"parallel,omitempty"`
	// OnlyFailed says that the items which had passed were taken as they were.
	OnlyFailed bool `json:"only_failed,omitempty"`
	// Continues is the run whose conversation this one follows up.
	Continues string `json:"continues,omitempty"`
	Effort    string `json:"effort,omitempty"`
	MaxTokens int    `json:"max_tokens,omitempty"`
	// StartedAt is what the recipe saw as started_at.
	StartedAt string `json:"started_at,omitempty"`
}

// Pruned stands for the contents that [Trail.Prune] dropped from a record.
type Pruned struct {
	At      time.Time `json:"at"`
	SHA256  string    `json:"sha256"` // of the record as it was
	Traffic Traffic   `json:"traffic"`
}

// RecordedCall is one call to a model, or one fetch, with all its attempts.
type RecordedCall struct {
	Step        string        `json:"step"`
	Turn        int           `json:"turn,omitempty"`
	Model       string        `json:"model"`
	System      string        `json:"system"`
	SentContext []pal.Entry   `json:"sent_context"`
	Key         string        `json:"key,omitempty"`    // what a resumed run must match to reuse the answer
	Reused      bool          `json:"reused,omitempty"` // answered from an earlier run: nothing was sent
	Attempts    []Attempt     `json:"attempts,omitzero"`
	Response    *pal.Response `json:"response,omitempty"` // nil if none came
	Usage       *pal.Usage    `json:"usage,omitempty"`    // nil if unknown
	Error       string        `json:"error,omitempty"`
	// Redacted says that secrets were taken out of Response, which then can't be reused.
	Redacted bool `json:"redacted,omitempty"`
}

// Attempt is one sending. It was on disk first, so after a kill it may have no result.
type Attempt struct {
	At          time.Time `json:"at"`
	Destination string    `json:"destination"`
	// Body holds the exact bytes. If they aren't UTF-8 it is empty, and RawBody holds them.
	Body    string `json:"body"`
	RawBody []byte `json:"body_base64,omitempty"`
	Status  int    `json:"status,omitempty"` // of the HTTP reply
	Error   string `json:"error,omitempty"`

	// For a program: its command line, the files that it was given, and those that it left.
	Argv      []string          `json:"argv,omitempty"`
	Files     map[string]string `json:"files,omitempty"`
	Note      string            `json:"note,omitempty"`
	ExitCode  *int              `json:"exit_code,omitempty"`
	Collected map[string]string `json:"collected,omitempty"`
}

// Bytes is the body, however it is stored.
func (a Attempt) Bytes() []byte {
	if a.RawBody != nil {
		return a.RawBody
	}
	return []byte(a.Body)
}

// FileRead is a file whose content entered a run.
type FileRead struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	// AfterLastSend is set by the trail when no attempt followed.
	AfterLastSend bool `json:"after_last_send,omitempty"`
}

// Redaction is a secret that was replaced by a placeholder.
type Redaction struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Rule string `json:"rule"`
}

// Command is a confined command that a run ran.
type Command struct {
	Argv     []string `json:"argv"`
	ExitCode int      `json:"exit_code"`
	// Hidden names what the command could not read, as "*.ext", "name" or "/path".
	// The trail keeps it with the first command only; see [Record.Hidden].
	Hidden []string `json:"hidden,omitempty"`
	// Unhidden is set by the trail: the names in that first list which this command could read.
	Unhidden []string `json:"unhidden,omitempty"`
	// Revealed lists the Secret paths that the user's config let it see.
	Revealed []string `json:"revealed,omitempty"`
	// OpenLoopback means that the user's config let it reach other programs on this machine.
	OpenLoopback bool `json:"open_loopback,omitempty"`
	// AfterLastSend is set by the trail when no attempt followed.
	AfterLastSend bool `json:"after_last_send,omitempty"`
}

// Change is a file that a run changed, or proposed to.
type Change struct {
	Path         string `json:"path"`
	From         string `json:"from,omitempty"`
	Op           string `json:"op"`
	BeforeSHA256 string `json:"before_sha256"`
	AfterSHA256  string `json:"after_sha256"`
	Warning      string `json:"warning,omitempty"` // what the person was told to look out for
}

// Failure is an item of a loop that failed, and why.
type Failure struct {
	Item  string `json:"item"`
	Error string `json:"error"`
}
