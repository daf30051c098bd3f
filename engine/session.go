package engine

import (
	"encoding/json"
	"os"
	"sync"
	"sync/atomic"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/config"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/sandbox"
)

// Session is the life of one run: it opens the workspace, keeps the record,
// asks for approval and gives the outcome. [Run], [Apply] and [Undo] each use
// one, and so can a command whose work is no recipe:
//
//	session, err := engine.Open(options)
//	if err = session.Begin(engine.Task{Name: "tidy"}); err == nil {
//		// stage changes in session.Workspace().View(), and then
//		_, err = session.Commit(ctx)
//	}
//	result, err := session.Close(ctx, err)
type Session struct {
	options   Options
	id        string
	task      Task
	workspace *sandbox.Workspace
	redactor  redactor
	door      *egress.Door // nil until the record begins, and in a preview
	review    review
	acted     atomic.Bool // something was sent, run or written
	delivered bool        // by [Session.Deliver], or would have been but for a dry run

	resumable    bool             // b3ubot resume can go on from it
	writeCommand string           // writes, later, the changes that it didn't; "" if nothing can
	savedUnder   string           // the run whose paid work the changes are; "" if they are none
	savedDigest  string           // of the plan that was last saved
	skipped      []sandbox.Change // left out of its commits
	edited       []string         // those among them that were left out for an edit

	mu     sync.Mutex
	result Result
}

// Task says in a run's record what the run does.
type Task struct {
	Name   string // as b3ubot log shows it
	Source string // where it is defined, if anywhere
	Parent string // the run that it resumes or acts on
	// Repeatable means that doing it again costs nothing, so changes that aren't written aren't saved.
	Repeatable bool
}

// Open opens the workspace and its policy. It leaves no record before [Session.Begin].
func Open(options Options) (*Session, error) { return openSession(options, nil) }

func openSession(options Options, resumes []string) (*Session, error) {
	var err error
	if options.Home, err = homeOf(options); err != nil {
		return nil, err
	}
	s := &Session{options: options, id: egress.NewID(), result: Result{Usage: &pal.Usage{}}}
	if s.workspace, err = sandbox.Open(s.sandboxOptions(resumes)); err != nil {
		return nil, err
	}
	s.redactor.session = s
	return s, nil
}

func homeOf(options Options) (string, error) {
	if options.Home != "" {
		return options.Home, nil
	}
	return config.Home(os.Getenv)
}

func (s *Session) sandboxOptions(resumes []string) sandbox.Options {
	options := sandbox.Options{
		Root:       s.options.Workspace,
		Home:       s.options.Home,
		Encoding:   s.options.Encoding,
		Resumes:    resumes,
		BuildCache: s.options.BuildCache,
		Report:     s.onSandboxEvent,
	}
	if !s.options.Preview {
		options.RunID = s.id
	}
	endpoint := s.options.Endpoint
	if endpoint.Provider != nil && !endpoint.Offline {
		options.Provider = endpoint.Name
		options.Remote = !egress.Local(endpoint)
	}
	if endpoint.Key != "" {
		options.Secrets = []string{endpoint.Key}
	}
	if endpoint.Secrets != nil {
		options.Secrets = append(options.Secrets, endpoint.Secrets()...)
	}
	return options
}

// Begin starts the record. From here on, even a kill leaves one. What is read before it isn't recorded.
func (s *Session) Begin(task Task) error { return s.begin(task, egress.Options{}) }

// begin takes in header what only the record of a recipe has.
func (s *Session) begin(task Task, header egress.Options) (err error) {
	s.task = task
	s.noteWideWorkspace()
	if !task.Repeatable {
		s.writeCommand = "b3ubot apply " + s.id
		s.savedUnder = s.id
	}
	if s.options.Preview {
		return nil
	}
	header.Home = s.options.Home
	header.Workspace = s.workspace.Root()
	header.ID = s.id
	header.Parent = task.Parent
	header.Endpoint = s.options.Endpoint
	header.Scan = s.redactor.outgoing
	header.Recipe.Name = task.Name
	header.Recipe.Source = task.Source
	header.Settings.Model = s.options.Endpoint.Model
	header.Settings.Effort = s.options.Endpoint.Effort
	header.Settings.MaxTokens = s.options.Endpoint.MaxTokens
	header.Settings.Encoding = s.options.Encoding
	header.Settings.MockFile = s.options.MockFile
	header.Settings.DryRun = s.options.DryRun
	header.Settings.OnlyFailed = s.options.Failed && s.options.Resume != ""
	header.Settings.Parallel = s.options.Parallel
	s.door, err = egress.Open(header)
	return err
}

// ID is the run's id.
func (s *Session) ID() string { return s.id }

// Workspace is the run's only way to files.
func (s *Session) Workspace() *sandbox.Workspace { return s.workspace }

// Door is the run's only way out, and its record. It is nil before [Session.Begin], and in a preview.
func (s *Session) Door() *egress.Door { return s.door }

// record adds facts to the record, if there is one.
func (s *Session) record(facts egress.Facts) {
	if s.door != nil {
		s.door.Add(facts)
	}
}

// note keeps one of the engine's own notes in the record.
func (s *Session) note(name string, value any) {
	data, _ := json.Marshal(value) // they hold only texts and finite numbers
	s.record(egress.Facts{Notes: map[string]json.RawMessage{name: data}})
}

func (s *Session) onSandboxEvent(event sandbox.Event) {
	switch event.Kind {
	case sandbox.Read:
		s.status(LevelTrace, "read %s", event.Path)
		s.record(egress.Facts{FilesRead: []egress.FileRead{{Path: event.Path, SHA256: event.SHA256}}})
	case sandbox.Redacted:
		s.record(egress.Facts{Redactions: s.redactor.mention(event)})
	case sandbox.Notice:
		s.status(LevelNormal, "%s", event.Text)
	}
}
