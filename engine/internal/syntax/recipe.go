package syntax

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/b3ubot/b3ubot/engine/internal/exprs"
	"github.com/b3ubot/b3ubot/engine/internal/values"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

// Version is the newest version of the recipe language.
const Version = 1

func (l *loader) recipe(source Source, root *yamlx.Node) *Recipe {
	if root.Kind != yamlx.Map {
		pos := cmp.Or(root.Pos, fault.Position{File: source.File()})
		l.fail(pos, "a recipe is a map with a steps key, but this file holds %s", root.Describe()).
			WithHint("start it with \"steps:\"; b3ubot recipes new NAME writes a starter")
		return nil
	}
	if !l.version(root.Get("version")) {
		return nil
	}
	if expressionBytes(root) > maxExpressionBytes {
		l.fail(root.Pos, "the recipe is over the limit of 2 MiB of text with expressions, once aliases are expanded").WithHint("repeat steps with each or use, not with aliases")
		return nil
	}
	l.keys(root, "a recipe", Keys(RecipeWords))
	recipe := &Recipe{
		Source:      source,
		Name:        cmp.Or(l.text(root, "name"), source.Name),
		Description: strings.TrimSpace(l.text(root, "description")),
		Inputs:      l.inputs(root.Get("inputs")),
		Permissions: l.permissions(root.Get("permissions")),
		Steps:       l.steps(root),
	}
	recipe.Effects = effectsOf(recipe.Steps)
	recipe.depth = depthOf(recipe.Steps)
	c := newChecker(l, recipe.Inputs)
	reads := &lastReads{byField: map[exprs.ResultField]int{}}
	c.scope.OnRead = reads.note
	for _, step := range recipe.Steps {
		c.steps([]*Step{step})
		reads.current++
	}
	l.outputs(recipe, c, root.Get("outputs"))
	reads.mark(recipe.Steps)
	return recipe
}

// maxExpressionBytes bounds the work of checking. Only aliases can take a file past it.
const maxExpressionBytes = 2 << 20

func expressionBytes(node *yamlx.Node) int {
	size := 0
	if strings.Contains(node.Text, "${{") {
		size = len(node.Text)
	}
	for _, item := range node.Items {
		size += expressionBytes(item)
	}
	for _, pair := range node.Pairs {
		if key := pair.Key.Text; key == "if" || key == "until" {
			size += len(pair.Value.Text)
		} else {
			size += expressionBytes(pair.Value)
		}
	}
	return size
}

func (l *loader) version(node *yamlx.Node) (usable bool) {
	if absent(node) {
		return true
	}
	switch version, err := strconv.ParseFloat(node.Text, 64); {
	case err == nil && version > Version:
		l.fail(node.Pos, "this recipe is of version %s, and this b3ubot reads version %d", node.Text, Version).WithHint("install a newer b3ubot")
		return false
	case version != Version:
		l.fail(node.Pos, "version can't be %s", node.Describe()).WithHint("write %d, or leave it out", Version)
	}
	return true
}

func (l *loader) permissions(node *yamlx.Node) Permissions {
	if !l.keys(node, "permissions", Keys(PermissionWords)) {
		return Permissions{}
	}
	return Permissions{Read: l.globs(node, "read"), Write: l.globs(node, "write")}
}

func (l *loader) globs(parent *yamlx.Node, key string) []string {
	node := parent.Get(key)
	if node == nil {
		return nil
	}
	items := node.Items
	globs := []string{}
	if node.Kind == yamlx.Scalar || node.Kind == yamlx.Map {
		items = []*yamlx.Node{node}
	}
	for _, item := range items {
		switch {
		case item.Kind != yamlx.Scalar || !doublestar.ValidatePattern(item.Text):
			l.fail(item.Pos, "%s needs globs, not %s", key, item.Describe()).WithHint(`write a list such as ["docs/**", README.md]`)
		case strings.Contains(item.Text, "${{"):
			l.fail(item.Pos, "permissions can't hold expressions: they are known before a run").WithHint("write the widest glob that the recipe needs")
		}
		globs = append(globs, item.Text)
	}
	return globs
}

func (l *loader) outputs(recipe *Recipe, c *checker, node *yamlx.Node) {
	recipe.outputs = &exprs.Type{Kind: exprs.ObjectKind, Fields: map[string]*exprs.Type{}, Noun: "output"}
	if !l.isMap(node, "outputs", "write each as NAME: VALUE") {
		return
	}
	for _, pair := range node.Pairs {
		output := Binding{Param: values.Param{Name: pair.Key.Text, Kind: values.Data}, node: pair.Value}
		c.bind(&output)
		recipe.Outputs = append(recipe.Outputs, output)
		recipe.outputs.Fields[pair.Key.Text] = exprs.Bounded(output.Value.Type)
	}
}

func depthOf(steps []*Step) int {
	depth := 0
	for _, step := range steps {
		if step.Use != nil {
			depth = max(depth, step.Use.depth+1)
		}
		depth = max(depth, depthOf(step.Steps))
	}
	return depth
}
