// Package converse holds one call step's conversation with a model: the tool
// loop, the reading of the reply, and the tries that it gets to repair it.
//
//	result, err := converse.Run(ctx, step, converse.Ask{Prompt: "Add a docstring", Format: prompt.Auto, Edit: paths})
//
// Requests depend only on the Ask, the files and the earlier replies, so a
// resumed run repeats them byte for byte.
package converse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps/internal/check"
	"github.com/b3ubot/b3ubot/steps/internal/editor"
	"github.com/b3ubot/b3ubot/steps/internal/prompt"
	"github.com/b3ubot/b3ubot/steps/internal/repair"
	"github.com/b3ubot/b3ubot/steps/internal/reply"
	"github.com/b3ubot/b3ubot/steps/internal/schema"
	"github.com/b3ubot/b3ubot/steps/internal/tools"
)

// maxRepairs is how many more tries a model gets after a reply that can't be used.
const maxRepairs = 2

// Step is the part of a step's handle that a conversation uses.
type Step interface {
	tools.Step
	Files() *sandbox.View
	Call(context.Context, pal.Request) (pal.Response, error)
	ContextWindow(model string) int
	Reject() (askAgain bool)
	Remark(text string)
	Note(text string)
	Level() int
	OnRevise(engine.Reviser)
}

// Ask is what to put to the model.
type Ask struct {
	Prompt      string
	System      string
	Files, Edit []string // paths, folders and globs
	Context     []string
	Format      prompt.Format // None if the reply's text changes no file
	Schema      *schema.Schema
	Tools       []tools.Tool
	MaxTurns    int
	Model       string
	MaxTokens   int

	Attach      []string     // images and PDFs
	Conventions bool         // send the AGENTS.md files
	Protect     []string     // globs of the files that can't be changed
	Check       *check.Check // nil if there is none
	Rounds      int          // the most replies that the check may turn down
	Earlier     Earlier
}

// Result is how a conversation ended.
type Result struct {
	Text    string
	JSON    any
	Changed []string
	Usage   pal.Usage // of all its calls; the cost is nil if that of any is unknown
}

type conversation struct {
	Ask
	step      Step
	work      *sandbox.View   // the changes of the rounds that have ended
	session   *editor.Session // those of this round, over them
	box       tools.Box
	task      prompt.Task
	tags      reply.Tags
	suffix    string            // of the tags, as the model was last told
	cutLines  map[string]string // by path, the unfinished last line of the latest page
	entries   []pal.Entry
	usage     pal.Usage
	sizeLimit int // of a request in bytes, once one has proved too large
	calls     int
	repairs   int // how many of this round's replies were sent back as unusable
	queries   int // and as doubtful

	protected       []string // the files of Edit that are read-only
	callsBefore     int      // those of earlier rounds
	answered        answeredCalls
	searchedFolders map[string]bool // for conventions
}

// Run asks, and stages what the model changes: all of it, or on an error none. With
// a check, a failed attempt stays staged, for a person to finish. Result.Usage is always set.
func Run(ctx context.Context, step Step, ask Ask) (Result, error) {
	noteProtectedChanges(step, ask)
	t := &thread{ask: ask}
	result, err := t.turn(ctx, step)
	// Feedback could change a JSON value that later steps have already acted on.
	if err == nil && len(result.Changed)+len(ask.Earlier.Changed) > 0 && ask.Schema == nil {
		step.OnRevise(t.revise)
	}
	return result, err
}

// noteProtectedChanges is for a follow-up. The person may want the earlier change, such as a new test, so it stays.
func noteProtectedChanges(step Step, ask Ask) {
	if len(ask.Earlier.Changed) == 0 {
		return
	}
	guard := editor.New(step.Files())
	guard.Protect(ask.Protect)
	for _, path := range step.Files().Changed() {
		if guard.Protected(path) {
			step.Note("note: " + path + " is read-only from here on, but keeps the earlier run's change")
		}
	}
}

func newConversation(step Step, ask Ask) *conversation {
	c := &conversation{
		Ask:             ask,
		step:            step,
		work:            step.Files().Fork(),
		cutLines:        map[string]string{},
		answered:        answeredCalls{},
		searchedFolders: map[string]bool{},
	}
	c.session = editor.New(c.work.Fork())
	c.session.Protect(ask.Protect)
	c.box = tools.Box{Tools: ask.Tools, Handle: tools.Handle{Step: step, Editor: c.session}, TakesBlocks: ask.Format != prompt.None}
	return c
}

func (c *conversation) converse(ctx context.Context) (Result, error) {
	var doubted *pal.Response // the last reply, if it went back only to be confirmed
	for {
		response, err := c.callWithin(ctx)
		if doubted != nil && errors.Is(err, fault.ErrBudget) {
			c.step.Status(engine.LevelNormal, "the budget leaves no call for that, so the reply stands, with a warning")
			response, err = *doubted, nil
		}
		doubted = nil
		if err != nil {
			return Result{}, err
		}
		if len(response.ToolCalls) > 0 {
			if err := c.useTools(ctx, response); err != nil && (c.outOfTurns() || !c.shouldAskAnew(ctx, err)) {
				return Result{}, err
			}
			continue
		}
		result, err := c.applyReply(ctx, response.Text)
		if err == nil {
			c.entries = append(c.entries, said(response.Text))
			return result, nil
		}
		if mistake, ok := repair.Find(err); ok && mistake.Doubtful {
			doubted = &response
		}
		if err := c.askAgain(response.Text, err); err != nil && !c.shouldAskAnew(ctx, err) {
			c.showUnusable(response.Text)
			return Result{}, err
		}
	}
}

// shouldAskAnew tells whether the reply that caused err is an earlier run's, and so worth asking for anew.
func (c *conversation) shouldAskAnew(ctx context.Context, err error) bool {
	return !repair.IsFatal(ctx, err) && c.step.Reject()
}

func (c *conversation) request() pal.Request {
	request := pal.Request{Model: c.Model, System: prompt.System(c.task), Context: slices.Clone(c.entries), MaxTokens: c.MaxTokens}
	for _, tool := range c.Tools {
		request.Tools = append(request.Tools, tool.Spec())
	}
	if c.Schema != nil && c.Format == prompt.None { // a provider that enforced it would leave no room for blocks
		request.Schema = c.Schema.JSON
	}
	return request
}

func (c *conversation) call(ctx context.Context) (pal.Response, error) {
	c.announceSuffix()
	response, err := c.step.Call(ctx, c.request())
	if err == nil || response.Usage != nil { // a request that was turned away costs nothing, and is no turn
		c.count(response.Usage)
	}
	response.Text = reply.OpenThink(response.Text, func() string { return c.Prompt + c.shown() })
	return response, err
}

// announceSuffix tells the model how to end its tags. After the first call that takes a
// message, since a provider binds the model's reasoning to the system text.
func (c *conversation) announceSuffix() {
	suffix := c.tags.Suffix()
	switch {
	case c.calls == 0:
		c.task.Suffix = suffix
	case suffix != c.suffix && (c.Format == prompt.Auto || c.Format == prompt.Edits):
		c.entries = append(c.entries, pal.Entry{Role: pal.User, Content: fmt.Sprintf(newSuffix, suffix)})
	}
	c.suffix = suffix
}

const newSuffix = "A file holds tags like those of your blocks. From here on, end the name of every tag in a block in %[1]s, " +
	"as in write_file%[1]s and old_string%[1]s. Other tags are part of the files' text."

func (c *conversation) count(usage *pal.Usage) {
	if usage == nil {
		usage = &pal.Usage{}
	}
	c.usage.InputTokens += usage.InputTokens
	c.usage.OutputTokens += usage.OutputTokens
	switch {
	case c.calls == 0 || usage.CostUSD == nil:
		c.usage.CostUSD = usage.CostUSD
	case c.usage.CostUSD != nil:
		c.usage.CostUSD = new(*c.usage.CostUSD + *usage.CostUSD)
	}
	c.calls++
}

// said is a reply as it goes back to the model. Some providers refuse an empty one.
func said(text string) pal.Entry {
	return pal.Entry{Role: pal.Assistant, Content: cmp.Or(strings.TrimRight(reply.StripThink(text), " \t\r\n"), "(nothing)")}
}

// showCreated shows a file that an earlier step made, of which a model with no tools could not know.
func (c *conversation) showCreated(resolved string) {
	if file, err := c.session.View().Read(resolved); err == nil {
		c.show(file.Path, file.Content)
		c.session.Give(resolved)
	}
}

func emptyReply() error {
	return fault.New(fault.Failed, "the model's reply was empty").WithHint("run it again, or try another --model")
}
