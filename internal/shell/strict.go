package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

var strictBash = []string{"bash", "-eo", "pipefail", "-c"}

// InBash gives the arguments that run a line in bash, which stops at the first
// command that fails. Anything but a line for sh stays as it is.
func InBash(argv []string) []string {
	if !isLine(argv) {
		return argv
	}
	inBash := slices.Concat(strictBash, argv[2:])
	if name := len(strictBash) + 1; name < len(inBash) {
		inBash[name] = "bash" // $0, which starts its messages
	}
	return inBash
}

// IgnoresFailure reports whether sh would go on to a script's next line after one that fails.
func IgnoresFailure(script string) bool {
	file, err := parse(script)
	if err != nil {
		return false
	}
	return ignoresFailure(script, file.Stmts)
}

func ignoresFailure(script string, list []*syntax.Stmt) bool {
	for i, statement := range list {
		if setsErrexit(statement) {
			return false
		}
		for _, body := range bodiesOf(statement.Cmd) {
			if ignoresFailure(script, body) {
				return true
			}
		}
		if i == len(list)-1 || !canFailUnnoticed(statement) {
			continue
		}
		next := list[i+1]
		looksAtIt := strings.Contains(script[next.Pos().Offset():next.End().Offset()], "$?")
		if next.Pos().Line() > statement.End().Line() && !looksAtIt {
			return true
		}
	}
	return false
}

func bodiesOf(command syntax.Command) (bodies [][]*syntax.Stmt) {
	switch command := command.(type) {
	case *syntax.ForClause:
		bodies = append(bodies, command.Do)
	case *syntax.WhileClause:
		bodies = append(bodies, command.Do)
	case *syntax.IfClause:
		for branch := command; branch != nil; branch = branch.Else {
			bodies = append(bodies, branch.Then)
		}
	case *syntax.CaseClause:
		for _, item := range command.Items {
			bodies = append(bodies, item.Stmts)
		}
	case *syntax.Block:
		bodies = append(bodies, command.Stmts)
	case *syntax.Subshell:
		bodies = append(bodies, command.Stmts)
	}
	return bodies
}

// setsErrexit also takes "set +e", by which an author says that failures are expected.
func setsErrexit(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || call.Args[0].Lit() != "set" {
		return false
	}
	return slices.ContainsFunc(call.Args[1:], func(word *syntax.Word) bool {
		flag := word.Lit()
		return flag == "errexit" || strings.IndexAny(flag, "-+") == 0 && strings.Contains(flag, "e")
	})
}

func canFailUnnoticed(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.FuncDecl, *syntax.DeclClause:
		return false
	case *syntax.BinaryCmd:
		return command.Op != syntax.OrStmt
	case *syntax.CallExpr:
		if len(command.Args) == 0 || slices.Contains([]string{"echo", "printf", "set", "trap", "true", ":"}, command.Args[0].Lit()) {
			return false
		}
	}
	return !statement.Background
}

// BashHint is the remedy for a line that [NeedsBash].
const BashHint = `the line needs bash, and runs in sh: write bash -c '...' around it, or give a recipe's run step "shell: bash"`

var bashOnly = lazy.Regexp(`(?m)^sh: (\d+: )?(` +
	`(source|\[\[|declare|typeset|shopt|pushd|popd|let|mapfile|readarray|function): not found|` +
	`set: Illegal option -o pipefail|Bad substitution|Syntax error: ("\(" unexpected|redirection unexpected|Bad for loop variable))`)

// NeedsBash reports whether sh complained of something in its line that bash understands.
func NeedsBash(stderr string) bool { return bashOnly().MatchString(stderr) }
