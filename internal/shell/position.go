package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// position is how sh reads the place where a value stands.
type position struct {
	quote   string           // the quote character around it, if any
	alone   bool             // nothing else is inside those quotes
	splits  bool             // several words may stand here
	hereDoc *syntax.Redirect // it is in this one's body
}

func refuse(where string) error {
	return fault.New(fault.Usage, "a value can't arrive as data %s", where).
		WithHint("pass it as an argument of its own or through env; only an input of type command is shell text")
}

// locate reads the position off the nodes that lead to a literal with a value in it.
func locate(nodes []syntax.Node) (position, error) {
	for i, node := range nodes[:len(nodes)-1] {
		if where := evaluates(node, nodes[i+1]); where != "" {
			return position{}, refuse(where)
		}
	}
	var at position
	last := len(nodes) - 1
	if single, ok := nodes[last].(*syntax.SglQuoted); ok {
		if single.Dollar {
			return at, refuse("inside $'...'")
		}
		at.quote = "'"
		at.alone = isOneMark(single.Value)
	} else if double, ok := nodes[last-1].(*syntax.DblQuoted); ok {
		at.quote = `"`
		at.alone = !double.Dollar && len(double.Parts) == 1 && isOneMark(literalText(nodes[last]))
		last--
	}
	word, ok := nodes[last-1].(*syntax.Word)
	if !ok {
		return at, refuse("as a name")
	}
	switch owner := nodes[last-2].(type) {
	case *syntax.CallExpr, *syntax.WordIter, *syntax.ArrayElem:
		at.splits = true
	case *syntax.Redirect:
		if owner.Hdoc == word {
			at.hereDoc = owner
		}
	}
	return at, nil
}

func isOneMark(text string) bool {
	return strings.LastIndex(text, markOpen) == 0 && strings.HasSuffix(text, markClose)
}

// evaluates says where child stands if node runs its text as code, and "" otherwise.
func evaluates(node, child syntax.Node) string {
	const arithmetic, index = "in arithmetic", "as an index or offset"
	switch node := node.(type) {
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
		return arithmetic
	case *syntax.BinaryTest:
		return when(node.Op >= syntax.TsEql && node.Op <= syntax.TsGtr, arithmetic)
	case *syntax.UnaryTest:
		return when(node.Op == syntax.TsVarSet || node.Op == syntax.TsRefVar, "as a name")
	case *syntax.ParamExp:
		return when(node.Index == child || node.Slice != nil, index)
	case *syntax.ArrayElem:
		return when(node.Index == child, index)
	case *syntax.Assign:
		return when(node.Index == child || node.Naked, "as a name")
	case *syntax.DeclClause:
		return when(slices.ContainsFunc(node.Args, isOption), "in a declaration with options")
	case *syntax.Redirect:
		return when(node.Word == child && (node.Op == syntax.Hdoc || node.Op == syntax.DashHdoc), "as a here-document's end word")
	case *syntax.CallExpr:
		return scriptArgument(node.Args, child)
	}
	return ""
}

func when(condition bool, where string) string {
	if condition {
		return where
	}
	return ""
}

func isOption(arg *syntax.Assign) bool {
	return arg.Naked && arg.Value != nil && strings.HasPrefix(arg.Value.Lit(), "-")
}

// scriptArgument finds the arguments that eval, trap and a nested shell parse again.
func scriptArgument(args []*syntax.Word, child syntax.Node) string {
	at := slices.IndexFunc(args, func(arg *syntax.Word) bool { return arg == child })
	if at < 1 {
		return ""
	}
	words := make([]string, at)
	for i := range words {
		words[i] = args[i].Lit()
	}
	for len(words) > 1 && (words[0] == "command" || words[0] == "builtin") {
		words = words[1:]
	}
	name := words[0]
	isTrapAction := name == "trap" && len(words) == 1 // its later arguments are signals
	if name == "eval" || name == "alias" || isTrapAction {
		return "in the text of " + name
	}
	option := words[len(words)-1]
	isScript := strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--") && strings.Contains(option, "c")
	return when(isScript && followsShell(words), "in the script of a nested shell")
}

// followsShell reports whether words end in a shell's name and its options.
func followsShell(words []string) bool {
	for i, word := range slices.Backward(words) {
		isOptionValue := i > 0 && strings.HasPrefix(words[i-1], "-") && strings.HasSuffix(words[i-1], "o")
		if !strings.HasPrefix(word, "-") && !isOptionValue {
			return slices.Contains([]string{"sh", "bash", "dash", "ash", "ksh", "zsh"}, path.Base(word))
		}
	}
	return false
}
