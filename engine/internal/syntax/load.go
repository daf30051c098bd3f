package syntax

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

// maxDepth is how deep sub-recipes may nest.
const maxDepth = 16

// Finder gives the recipe that a use step in caller names.
type Finder func(caller Source, ref string) (Source, error)

// Offer is an action that a recipe may use. Most go unused, and declaring them all would slow every start.
type Offer struct {
	Name    string
	Declare func() *Action
}

// Load reads and checks a recipe and all that it uses. The error is a [fault.List].
func Load(source Source, actions []Offer, find Finder) (*Recipe, error) {
	l := &loader{actions: map[string]func() *Action{}, find: find, loaded: map[string]*Recipe{}}
	for _, action := range actions {
		l.actions[action.Name] = sync.OnceValue(action.Declare)
		l.words = append(l.words, action.Name)
	}
	l.words = append(l.words, "steps", "use")
	recipe := l.load(source)
	if len(l.mistakes) > 0 {
		return nil, inFileOrder(l.mistakes)
	}
	recipe.Warnings = inFileOrder(append(l.warnings, warnOfUnwritten(recipe.Steps)...))
	return recipe, nil
}

type loader struct {
	actions  map[string]func() *Action
	words    []string // that can be a step's action
	find     Finder
	loaded   map[string]*Recipe
	open     []Source // being loaded, outermost first
	mistakes fault.List
	warnings fault.List
}

// action gives nil for a word that names none.
func (l *loader) action(word string) *Action {
	if declare := l.actions[word]; declare != nil {
		return declare()
	}
	return nil
}

func (l *loader) fail(pos fault.Position, format string, args ...any) *fault.Error {
	mistake := fault.At(pos, format, args...)
	l.mistakes = append(l.mistakes, mistake)
	return mistake
}

func (l *loader) add(mistake *fault.Error) {
	if mistake != nil {
		l.mistakes = append(l.mistakes, mistake)
	}
}

func (s Source) key() string { return s.Origin + "\x00" + cmp.Or(s.Path, s.Name) }

// File is the name that positions in the recipe carry.
func (s Source) File() string {
	if s.Path == "" || s.Origin == "" {
		return cmp.Or(s.Path, s.Name+".yaml")
	}
	return s.Origin
}

// load gives nil for a file that isn't YAML at all.
func (l *loader) load(source Source) *Recipe {
	if recipe, done := l.loaded[source.key()]; done {
		return recipe
	}
	l.open = append(l.open, source)
	defer func() { l.open = l.open[:len(l.open)-1] }()

	root, err := yamlx.Parse(source.File(), source.Data)
	l.mistakes = append(l.mistakes, fault.All(err)...)
	var recipe *Recipe
	if root != nil {
		recipe = l.recipe(source, root)
	}
	l.loaded[source.key()] = recipe
	return recipe
}

// use loads the sub-recipe that ref names, or gives nil.
func (l *loader) use(ref *yamlx.Node) *Recipe {
	if l.find == nil {
		l.fail(ref.Pos, "there is nowhere to look for the recipe %q", ref.Text).WithHint("set LoadOptions.Use")
		return nil
	}
	source, err := l.find(l.open[len(l.open)-1], ref.Text)
	if err != nil {
		mistake := fault.From(err)
		mistake.Kind = fault.Usage
		mistake.Pos = ref.Pos
		l.add(mistake)
		return nil
	}
	if start := slices.IndexFunc(l.open, func(s Source) bool { return s.key() == source.key() }); start >= 0 {
		l.fail(ref.Pos, "recipes use each other in a cycle: %s", chain(append(slices.Clone(l.open[start:]), source))).
			WithHint("remove one of these uses; until repeats steps")
		return nil
	}
	below := 0
	if known := l.loaded[source.key()]; known != nil {
		below = known.depth
	}
	if len(l.open)+below > maxDepth {
		l.fail(ref.Pos, "sub-recipes nest deeper than the limit of %d", maxDepth).WithHint("move some of their steps into the caller")
		return nil
	}
	return l.load(source)
}

func chain(sources []Source) string {
	names := make([]string, len(sources))
	for i, source := range sources {
		names[i] = source.Name
	}
	return strings.Join(names, " -> ")
}

// inFileOrder orders mistakes as the files do, and drops repeats, as an anchor used twice would give.
func inFileOrder(mistakes fault.List) fault.List {
	slices.SortStableFunc(mistakes, func(a, b *fault.Error) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
	})
	return slices.CompactFunc(mistakes, func(a, b *fault.Error) bool { return a.Pos == b.Pos })
}

// keys checks that node is a map of known keys, and tells whether it is a map.
func (l *loader) keys(node *yamlx.Node, what string, known []string) bool {
	if !l.isMap(node, what, "its keys are "+strings.Join(known, ", ")) {
		return false
	}
	for _, pair := range node.Pairs {
		if !slices.Contains(known, pair.Key.Text) && !isExtension(pair.Key) {
			l.fail(pair.Key.Pos, "unknown key %q in %s", pair.Key.Text, what).WithHint("%s", hintForKey(what, pair.Key.Text, known))
		}
	}
	return true
}

// isMap tells whether node is a map, and complains if it is anything else but empty.
func (l *loader) isMap(node *yamlx.Node, what, hint string) bool {
	if !absent(node) && node.Kind != yamlx.Map {
		l.fail(node.Pos, "%s needs a map, not %s", what, node.Describe()).WithHint("%s", hint)
	}
	return node != nil && node.Kind == yamlx.Map
}

// text gives the scalar under a key, or "".
func (l *loader) text(parent *yamlx.Node, key string) string {
	node := parent.Get(key)
	if absent(node) {
		return ""
	}
	if node.Kind != yamlx.Scalar {
		l.fail(node.Pos, "%s needs text, not %s", key, node.Describe()).WithHint("put the text in quotes")
	}
	return node.Text
}

func absent(node *yamlx.Node) bool { return node == nil || node.Kind == yamlx.Null }

func isExtension(key *yamlx.Node) bool { return strings.HasPrefix(key.Text, "x-") }

// keyPos is where a key of the map stands.
func keyPos(node *yamlx.Node, key string) fault.Position {
	for _, pair := range node.Pairs {
		if pair.Key.Text == key {
			return pair.Key.Pos
		}
	}
	return node.Pos
}
