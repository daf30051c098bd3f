// Package fault is the one shape of an error that reaches a person: what
// happened, where, and what to do next.
//
//	return fault.New(fault.Usage, "%s is a binary file", path).WithHint("name a text file")
package fault

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Kind decides a run's outcome and the exit code.
type Kind int

// The kinds of error.
const (
	Failed      Kind = iota // a provider, a reply, a step, a budget or the disk
	Usage                   // bad usage, or an invalid recipe, config or policy
	Refused                 // scope, policy or permissions said no
	Declined                // not approved, or nobody to ask
	Rejected                // a recipe's own verdict
	Interrupted             // Ctrl+C or SIGTERM
)

// ErrBudget is the cause of an error for a call that a budget refused.
var ErrBudget = errors.New("the budget allows no further call")

// Position is a place in a file. Line and Column count from 1, Column and Width in characters.
type Position struct {
	File   string
	Line   int
	Column int
	Width  int
	Source string // the text of the line
}

// String is "file:line:column", less the parts that are unknown.
func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Error names a cause and a next action.
type Error struct {
	Kind    Kind
	Message string
	Hint    string
	Flags   []string // what the hint asks to add to the command line, which only a person can do
	Pos     Position
	Fatal   bool // ends the run even under "on_error: continue"
	Advice  bool // a warning about what may well be meant: check shows it, and a run does not
	Cause   error
}

// New formats an error. A %w verb sets its cause.
func New(kind Kind, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Kind: kind, Message: err.Error(), Cause: errors.Unwrap(err)}
}

// At formats a mistake in a file that a person wrote.
func At(pos Position, format string, args ...any) *Error {
	err := New(Usage, format, args...)
	err.Pos = pos
	return err
}

// WithHint sets the next action and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// WithFlags notes the flags that the hint names, and returns e.
func (e *Error) WithFlags(flags ...string) *Error {
	e.Flags = flags
	return e
}

// AsFatal marks e as one that a recipe can't catch, and returns it.
func (e *Error) AsFatal() *Error {
	e.Fatal = true
	return e
}

func (e *Error) Error() string {
	if e.Pos.File == "" {
		return e.Message
	}
	return e.Pos.String() + ": " + e.Message
}

func (e *Error) Unwrap() error { return e.Cause }

// From gives a copy of the Error in err, or wraps a plain error. Of a List it gives the first.
func From(err error) *Error {
	if found, ok := errors.AsType[*Error](err); ok {
		clone := *found
		return &clone
	}
	if errors.Is(err, context.Canceled) {
		return &Error{Kind: Interrupted, Message: "interrupted", Fatal: true, Cause: err}
	}
	return &Error{Kind: Failed, Message: err.Error(), Cause: err}
}

// Headline is the first line of an error's message, without its position.
func Headline(err error) string {
	line, _, _ := strings.Cut(From(err).Message, "\n")
	return line
}

// Explain gives an error as plain text, with its hint on a line below.
func Explain(err error) string {
	if hint := From(err).Hint; hint != "" {
		return err.Error() + "\nhint: " + hint
	}
	return err.Error()
}

// List is several mistakes found at once.
type List []*Error

// All gives every Error in err, which may be nil.
func All(err error) List {
	if err == nil {
		return nil
	}
	if list, ok := errors.AsType[List](err); ok {
		return list
	}
	return List{From(err)}
}

// Err is nil for an empty list, and the list otherwise.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, err := range l {
		lines[i] = err.Error()
	}
	return strings.Join(lines, "\n")
}

func (l List) Unwrap() []error {
	errs := make([]error, len(l))
	for i, err := range l {
		errs[i] = err
	}
	return errs
}
