// Package shell turns a command line with values in it into an argv for sh, so
// that no value is ever read as shell text.
//
//	argv, err := shell.Argv([]shell.Piece{
//		{Text: "go vet "},
//		{Words: []string{"it's $(here)"}, IsData: true},
//	})
//
// Values travel as arguments of their own. The script names them through
// variables, which sh expands but doesn't parse.
package shell

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// Piece is a stretch of a command line: shell text, or a value.
type Piece struct {
	Text      string
	IsCommand bool // Text is a whole command that a person typed, which more words may follow
	Words     []string
	IsData    bool // Words is a value: one word, or one for each element of a list
}

// A value's place is held by its number between two private-use characters,
// which the parser takes for ordinary letters of a word but not of a name.
const (
	markOpen  = "\uF8F0"
	markClose = "\uF8F1"
)

// Argv gives the arguments that run the line. Each value arrives as data,
// whatever quotes stand around it; where it can't, the error is a Usage fault.
func Argv(pieces []Piece) ([]string, error) {
	line, values, err := mark(pieces)
	if err != nil {
		return nil, err
	}
	if len(values) == 0 {
		return []string{"sh", "-c", line}, nil
	}
	file, err := parse(line)
	if err != nil {
		return nil, fault.New(fault.Usage, "the command line doesn't parse: %w", err).
			WithHint("check its quotes, and that each value stands where a word can")
	}
	script, err := rewrite(line, file, values)
	if err != nil {
		return nil, err
	}
	var words []string
	for _, value := range values {
		words = append(words, value.words...)
	}
	return append([]string{"sh", "-c", preamble(len(words)) + script, "sh"}, words...), nil
}

// value is one piece of data in a marked line.
type value struct {
	words      []string
	first      int // the number of its first word among the arguments
	start, end int // of its mark
}

func mark(pieces []Piece) (string, []value, error) {
	var line strings.Builder
	var values []value
	next := 1
	for i, piece := range pieces {
		if strings.Contains(piece.Text+strings.Join(piece.Words, ""), "\x00") {
			return "", nil, fault.New(fault.Usage, "a command line can't hold a NUL character").
				WithHint("stage the data with write_file, and pass the file's path")
		}
		switch {
		case piece.IsData:
			start := line.Len()
			fmt.Fprint(&line, markOpen, len(values), markClose)
			values = append(values, value{piece.Words, next, start, line.Len()})
			next += len(piece.Words)
		case piece.IsCommand && i < len(pieces)-1:
			line.WriteString(openEnded(piece.Text))
		default:
			line.WriteString(piece.Text)
		}
	}
	return line.String(), values, nil
}

// parse takes bash's grammar, since sh is bash on many systems and bash
// evaluates text in more places.
func parse(line string) (*syntax.File, error) {
	return syntax.NewParser(syntax.KeepComments(true), syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(line), "")
}

// openEnded drops the newline, semicolon or comment that ends a command, which
// would turn the words after it into a command of their own or swallow them.
func openEnded(command string) string {
	command = strings.TrimRight(command, " \t\r\n")
	file, err := parse(command)
	if err != nil || len(file.Stmts) == 0 || hasHereDoc(file) {
		return command
	}
	last := file.Stmts[len(file.Stmts)-1]
	if last.Semicolon.IsValid() && !last.Background {
		return command[:last.Semicolon.Offset()]
	}
	return command[:last.End().Offset()]
}

func hasHereDoc(file *syntax.File) (found bool) {
	syntax.Walk(file, func(node syntax.Node) bool {
		if redirect, ok := node.(*syntax.Redirect); ok && redirect.Hdoc != nil {
			found = true
		}
		return !found
	})
	return found
}

// preamble moves the arguments into variables, out of reach of the line's own
// functions, "set" and "shift". Variable 0 is empty and stands for an empty list.
func preamble(words int) string {
	var b strings.Builder
	b.WriteString(variable(0) + "=")
	for n := 1; n <= words; n++ {
		fmt.Fprintf(&b, " %s=${%d}", variable(n), n)
	}
	return b.String() + "; set --; "
}

func variable(n int) string { return fmt.Sprintf("_b%d", n) }

func expansion(n int) string { return "${" + variable(n) + "}" }
