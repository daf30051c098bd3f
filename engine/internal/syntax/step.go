package syntax

import (
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/engine/internal/exprs"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

// status are the fields that every result has.
var status = map[string]*exprs.Type{"ok": exprs.Bool, "error": exprs.Text, "skipped": exprs.Skipped}

// ResultOf is the type of a step's result with these fields of its own.
func ResultOf(fields map[string]*exprs.Type) *exprs.Type { return exprs.Object(fields).With(status) }

var stepKeys = Keys(StepWords)

// steps reads the list under the steps key of parent. Expressions are left for
// the checker, which needs the results of later steps to give "previous" a type.
func (l *loader) steps(parent *yamlx.Node) []*Step {
	node := parent.Get("steps")
	if node == nil || node.Kind != yamlx.List || len(node.Items) == 0 {
		l.fail(keyPos(parent, "steps"), "steps needs a list of at least one step").WithHint("under \"steps:\", start each step with a dash, as in \"- print: Hello\"")
		return nil
	}
	steps := make([]*Step, len(node.Items))
	for i, item := range node.Items {
		steps[i] = l.step(item)
	}
	return steps
}

func (l *loader) step(node *yamlx.Node) *Step {
	step := &Step{Pos: node.Pos, Body: exprs.Any, Result: exprs.Any}
	switch node.Kind {
	case yamlx.Scalar:
		if !slices.Contains(l.words, node.Text) {
			l.fail(node.Pos, "unknown action %s", node.Describe()).WithHint("%s", l.hintForBare(node.Text))
			return step
		}
		node = &yamlx.Node{Kind: yamlx.Map, Pos: node.Pos, Pairs: []yamlx.Pair{{Key: node, Value: &yamlx.Node{Kind: yamlx.Null, Pos: node.Pos}}}}
	case yamlx.List, yamlx.Null:
		l.fail(node.Pos, "a step needs an action, not %s", node.Describe()).WithHint("write it as \"- ACTION: ARGUMENTS\"")
		return step
	}
	mistakes := len(l.mistakes)
	if pair, found := l.actionOf(node); found {
		step.Pos = pair.Key.Pos
		step.Word = pair.Key.Text
		l.body(step, node, pair.Value)
	}
	if step.Action != nil && len(l.mistakes) == mistakes { // a mistyped or misplaced key would be reported as missing too
		l.missingArgs(step)
	}
	l.control(step, node)
	return step
}

func (l *loader) hintForBare(text string) string {
	if end := strings.IndexAny(text, ": "); end > 0 && slices.Contains(l.words, text[:end]) {
		return "write \"" + text[:end] + ": " + strings.TrimLeft(text[end:], ": ") + "\", with a colon and a space"
	}
	return fault.Suggest(text, l.words)
}

// actionOf finds a step's one action, and reports its unknown keys.
func (l *loader) actionOf(node *yamlx.Node) (action yamlx.Pair, found bool) {
	var unknown []*yamlx.Node
	for _, pair := range node.Pairs {
		switch key := pair.Key.Text; {
		case slices.Contains(stepKeys, key) && l.actions[key] == nil || isExtension(pair.Key):
		case !slices.Contains(l.words, key):
			unknown = append(unknown, pair.Key)
		case found:
			l.fail(pair.Key.Pos, "a step has one action, and this one has %s on line %d", action.Key.Text, action.Key.Pos.Line).
				WithHint("start a new step with \"- %s:\"", key)
		default:
			action = pair
			found = true
		}
	}
	for _, key := range unknown {
		l.fail(key.Pos, "unknown key %q in a step", key.Text).WithHint("%s", l.hintForStepKey(key.Text, action.Key))
	}
	if !found && len(unknown) == 0 {
		l.fail(node.Pos, "this step has no action").WithHint("add one of: %s", strings.Join(l.words, ", "))
	}
	return action, found
}

func (l *loader) body(step *Step, node, value *yamlx.Node) {
	switch step.Word {
	case "steps":
		step.Steps = l.steps(node)
		step.Effects = effectsOf(step.Steps)
		step.Body = ResultOf(map[string]*exprs.Type{"steps": resultsOf(step.Steps)})
	case "use":
		l.useStep(step, value)
	default:
		step.Action = l.action(step.Word)
		step.Args = l.args(step, value)
		step.Effects = l.actionEffects(step)
		step.Body = step.Action.Result
	}
	step.Result = step.Body
}

func resultsOf(steps []*Step) *exprs.Type {
	results := &exprs.Type{Kind: exprs.ObjectKind, Fields: map[string]*exprs.Type{}, Noun: "step"}
	for _, step := range steps {
		if step.ID != "" {
			results.Fields[step.ID] = step.Result
		}
	}
	return results
}

func (l *loader) control(step *Step, node *yamlx.Node) {
	step.Name = l.text(node, "name")
	if id := node.Get("id"); id != nil {
		l.name(id, "an id")
		step.ID = id.Text
		step.idPos = id.Pos
	}
	step.Continue = l.fixed(paramFor(StepWords, "on_error"), node.Get("on_error")) == "continue"
	step.If = l.condition(node, "if")
	step.Until = l.condition(node, "until")
	step.Each = l.controlValue(node, "each")
	step.Parallel = l.controlValue(node, "parallel")
	step.MaxRounds = l.controlValue(node, "max_rounds")
	step.Timeout = l.controlValue(node, "timeout")
	step.Sample = l.controlValue(node, "sample")
	step.Owns = l.controlValue(node, "owns")

	for _, key := range []string{"parallel", "sample", "owns"} {
		if l.controlValue(node, key) != nil && step.Each == nil {
			l.fail(keyPos(node, key), "%s needs each", key).WithHint("add each: LIST, or remove %s", key)
		}
	}
	if step.MaxRounds != nil && node.Get("until") == nil {
		l.fail(keyPos(node, "max_rounds"), "max_rounds needs until").WithHint("add until: CONDITION, or remove max_rounds")
	}
	if step.Until != nil && step.Word != "steps" && step.Word != "" {
		l.fail(keyPos(node, "until"), "until repeats a group, not a single %s", step.Word).WithHint("put the %s in a list under \"steps:\"", step.Word)
		step.Until = nil
	}
	if step.Each != nil && step.Body.Known() {
		step.Each.Param.Required = true
		step.item = step.Body.With(map[string]*exprs.Type{"item": exprs.Any})
		items := exprs.ListOf(step.item)
		step.Result = ResultOf(map[string]*exprs.Type{"items": items, "failed": items, "unchanged": items})
	}
}

func (l *loader) controlValue(parent *yamlx.Node, key string) *Binding {
	if node := parent.Get(key); node != nil && l.actions[key] == nil {
		return &Binding{Param: paramFor(StepWords, key), node: node}
	}
	return nil
}

func (l *loader) condition(parent *yamlx.Node, key string) *Condition {
	node := parent.Get(key)
	if node == nil {
		return nil
	}
	if node.Kind != yamlx.Scalar {
		l.fail(keyPos(parent, key), "%s needs an expression, not %s", key, node.Describe()).WithHint("write one, in quotes if it starts with [ or {")
		return nil
	}
	return &Condition{Node: node}
}
