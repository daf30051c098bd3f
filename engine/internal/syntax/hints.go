package syntax

import (
	"cmp"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/engine/internal/exprs"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/lazy"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

const chosenByUser = "remove it: the person who runs a recipe chooses that, with --provider and --model"

// habits answer the keys that people bring from GitHub Actions and Ansible, by where they stand.
var habits = map[string]map[string]string{
	"a recipe": {
		"on":       "remove it: a recipe runs when someone calls b3ubot run",
		"jobs":     "a recipe has no jobs; put steps at the top",
		"tasks":    `write "steps"`,
		"env":      "declare an input, or give a run step its env",
		"vars":     "declare an input with a default",
		"provider": chosenByUser,
		"model":    chosenByUser,
	},
	"input": {
		"required": "remove it: an input is required unless it has a default",
		"options":  `write "choices"`,
		"enum":     `write "choices"`,
	},
	"call": {"provider": chosenByUser},
	"a step": {
		"when":              `write "if"`,
		"register":          `write "id"; the result is then steps.ID`,
		"loop":              `write "each"`,
		"with_items":        `write "each"`,
		"for":               `write "each"`,
		"foreach":           `write "each"`,
		"block":             `write "steps"`,
		"debug":             `write "print"`,
		"echo":              `write "print"`,
		"shell":             `write "run: COMMAND"; it always goes to sh`,
		"retries":           `write "max_rounds", with until`,
		"ignore_errors":     `write "on_error: continue"`,
		"continue-on-error": `write "on_error: continue"`,
		"timeout-minutes":   `write "timeout", with a unit, as in 5m`,
		"working-directory": `write "dir" under "run:", beside "command"`,
		"needs":             "remove it: steps run in order",
	},
}

func hintForKey(where, key string, known []string) string {
	if strings.HasPrefix(where, "input ") {
		where = "input"
	}
	return cmp.Or(habits[where][key], fault.Suggest(key, known))
}

var typeHabits = map[string]string{
	"integer": "write int", "boolean": "write bool", "float": "write number", "text": "write string", "str": "write string",
	"array": "write list", "file": "write path", "files": "write paths", "choice": "remove the type, and list the values under choices",
}

// hintForStepKey is for an unknown key in a step, whose action may be nil.
func (l *loader) hintForStepKey(key string, action *yamlx.Node) string {
	if action != nil && slices.Contains(l.argNames(action.Text), key) {
		return "indent it under \"" + action.Text + ":\", as one of its arguments"
	}
	if action != nil {
		return hintForKey("a step", key, stepKeys)
	}
	for _, word := range slices.Backward(l.words) {
		owns := slices.Contains(l.argNames(word), key)
		if owns && !slices.ContainsFunc(l.words, func(other string) bool { return other != word && slices.Contains(l.argNames(other), key) }) {
			return "it is an argument of " + word + ": indent it under \"" + word + ":\""
		}
	}
	return hintForKey("a step", key, slices.Concat(l.words, stepKeys))
}

var bareName = lazy.Regexp(`(?:^|[^$])(\{\{|\$\{)\s*((inputs|steps)\.(\w+)[\w.]*|item\b[\w.]*)\s*\}`)

// warnOfLookalikes warns of text that names a value in scope in another tool's braces, and so would stay as it is.
func (c *checker) warnOfLookalikes(node *yamlx.Node) {
	for _, item := range node.Items {
		c.warnOfLookalikes(item)
	}
	for _, pair := range node.Pairs {
		c.warnOfLookalikes(pair.Value)
	}
	if strings.Count(node.Text, "{") == 2*strings.Count(node.Text, "${{") {
		return
	}
	m := bareName().FindStringSubmatchIndex(node.Text)
	if m == nil || !c.inScope(node.Text, m) {
		return
	}
	name := node.Text[m[4]:m[5]]
	c.warnings = append(c.warnings, fault.At(node.Within(m[2], m[5]-m[2]), "%s stays as plain text here", name).WithHint("for its value, write ${{ %s }}", name))
}

// inScope tells whether a match of bareName names something that exists.
func (c *checker) inScope(text string, m []int) bool {
	if m[6] < 0 {
		return text[m[2]] == '{' && c.scope.Names["item"] != nil // ${item} may well be the shell's
	}
	owners := map[string]*exprs.Type{"inputs": c.scope.Names["inputs"], "steps": c.scope.Steps}
	return owners[text[m[6]:m[7]]].Fields[text[m[8]:m[9]]] != nil
}
