package yamlx

import (
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// This file finds what is valid YAML and yet not what its writer meant.

// trapped reports such a value, whose line goes on with rest. It makes node
// the text that was meant, so that no second error follows from the first.
func (b *builder) trapped(y *yaml.Node, node *Node, rest string) bool {
	if len(b.mistakes) >= maxMistakes {
		return false
	}
	message, meant := findTrap(y, rest)
	if message == "" {
		return false
	}
	if message == tagMessage && b.inFlow {
		meant = meant[:max(1, flowPlainEnd(meant))]
	}
	node.Pos.Width = max(1, utf8.RuneCountInString(meant))
	mistake := fault.At(node.Pos, "%s", message).WithHint("put the value in quotes: %s", quote(meant))
	b.report(mistake)
	switch {
	case strings.HasPrefix(meant, "!!"), meant[0] == '!' && y.Kind != yaml.ScalarNode:
		mistake.Hint = "remove the tag, or " + mistake.Hint
		return false
	case strings.HasPrefix(meant, "{{"):
		mistake.Hint = "for an expression write $" + meant + "; for text, " + mistake.Hint
	}
	node.Kind = Scalar
	node.Text = meant
	node.Quoted = true
	return true
}

const (
	tagMessage   = `a value that starts with "!" is read as a YAML tag, and tags aren't allowed`
	aliasMessage = `a value that starts with "*" is read as a YAML alias`
	braceMessage = `a value that starts with "{{" is read as a map`
	colonMessage = `a value that holds ": " needs quotes`
	hashMessage  = `" #" starts a comment, which cuts this value short`
)

func findTrap(y *yaml.Node, rest string) (message, meant string) {
	block := y.Kind != yaml.ScalarNode && y.Style&yaml.FlowStyle == 0
	// An empty value takes its place from the next key, whose "!" is not its own.
	hasText := y.Value != "" || y.Kind != yaml.ScalarNode || rest == "!"
	bareTag := !block && hasText && strings.HasPrefix(rest, "!") // the parser drops a lone "!" in silence
	switch {
	case y.Style&yaml.TaggedStyle != 0, bareTag:
		if !strings.HasPrefix(rest, "!") {
			return tagMessage, "!" + strings.TrimPrefix(y.Tag, "!")
		}
		return tagMessage, valueIn(rest)
	case y.Kind == yaml.MappingNode && strings.HasPrefix(rest, "{{"):
		return braceMessage, throughBraces(rest)
	case y.Kind == yaml.MappingNode && block && splitsExpression(y.Content[0], rest):
		return colonMessage, valueIn(rest)
	case y.Kind == yaml.ScalarNode && y.Style == 0 && y.Value != "" && cutByComment(y.Value, rest):
		return hashMessage, valueIn(rest)
	}
	return "", ""
}

// splitsExpression tells whether a map's first key is only the part of an expression before a ": ".
func splitsExpression(key *yaml.Node, rest string) bool {
	start := strings.LastIndex(key.Value, "${{")
	if key.Style != 0 || start < 0 || strings.HasSuffix(key.Value[:start], "$") {
		return false
	}
	return !strings.Contains(key.Value[start:], "}}") && strings.Contains(rest, "}}")
}

// cutByComment says whether the comment after a plain value reads as more of
// it: it closes a bracket that the value left open, or it is "#12" or "#${{".
func cutByComment(value, rest string) bool {
	after, ok := strings.CutPrefix(rest, value)
	if !ok {
		return false
	}
	comment, ok := strings.CutPrefix(strings.TrimLeft(after, " \t"), "#")
	if !ok || comment == "" {
		return false
	}
	if _, isText := plainValue(value).(string); isText && (isDigit(comment[0]) || strings.HasPrefix(comment, "${{")) {
		return true
	}
	return unclosed(value) > 0 && unclosed(comment) < 0
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func unclosed(text string) int {
	open := 0
	for i := range len(text) {
		open += bracket(text[i])
	}
	return open
}

func bracket(c byte) int {
	switch c {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// valueIn is the rest of a line as its writer saw it: up to a "# " that stands outside brackets.
func valueIn(rest string) string {
	open := 0
	for i := range len(rest) {
		open += bracket(rest[i])
		if open <= 0 && (strings.HasPrefix(rest[i:], " # ") || rest[i:] == " #") {
			rest = rest[:i]
			break
		}
	}
	return strings.TrimRight(rest, " \t")
}

// throughBraces is rest up to the bracket that closes its first.
func throughBraces(rest string) string {
	open := 0
	for i := range len(rest) {
		if open += bracket(rest[i]); open == 0 {
			return rest[:i+1]
		}
	}
	return valueIn(rest)
}

// quote writes text as a YAML scalar, in whichever quotes need no escapes.
func quote(text string) string {
	if !strings.ContainsAny(text, `"\`) {
		return `"` + text + `"`
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// listSlip finds the lines of a list that YAML took for one text, since a dash
// or the space after it is missing, or a line is indented too far. An item is alone if it stands for a list of one.
func listSlip(item *Node, alone bool) *fault.Error {
	stuckDash := alone && !item.Quoted && strings.HasPrefix(item.Text, "-") && strings.HasPrefix(strings.TrimSpace(item.Pos.Source), item.Text)
	if !item.folded && !stuckDash {
		return nil
	}
	return fault.At(item.Pos, "YAML reads this as the one text %s, not as a list", item.Describe()).
		WithHint(`start each item with a dash and a space, all at the same indent; put quotes around one that really is a single text`)
}
