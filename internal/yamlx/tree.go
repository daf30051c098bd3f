package yamlx

import (
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// builder turns the parser's nodes into ours. An alias shares its anchor's
// node and only adds to the counts, so a bomb costs no more than its text.
type builder struct {
	src      *source
	anchors  map[*yaml.Node]*anchor
	nodes    int
	text     int
	deepest  int
	inFlow   bool // inside [] or {}
	mistakes fault.List
	limit    *fault.Error // the limit that was passed, which ends the work
}

// anchor is what an alias to a node adds. Its node is nil while it is being built.
type anchor struct {
	node                *Node
	nodes, text, height int
}

func build(src *source, documents []*yaml.Node) (*Node, fault.List) {
	if len(documents) == 0 {
		return &Node{Pos: src.at(1, 1, 1)}, nil
	}
	b := &builder{src: src, anchors: map[*yaml.Node]*anchor{}}
	root := b.node(documents[0], 1)
	if b.limit != nil {
		return nil, fault.List{b.limit}
	}
	if len(documents) > 1 {
		b.report(fault.At(src.at(documents[1].Line, documents[1].Column, 1), "a second YAML document starts here").
			WithHint(`remove the "---" above it, or move it to a file of its own`))
	}
	return root, b.mistakes
}

func (b *builder) report(mistake *fault.Error) {
	if len(b.mistakes) < maxMistakes {
		b.mistakes = append(b.mistakes, mistake)
	}
}

// count adds to the totals, and says whether they are within the limits.
func (b *builder) count(y *yaml.Node, nodes, text, depth int) bool {
	b.nodes += nodes
	b.text += text
	b.deepest = max(b.deepest, depth)
	pos := fault.Position{File: b.src.name, Line: y.Line, Column: y.Column}
	switch {
	case b.limit != nil:
	case depth > maxDepth:
		b.limit = tooDeep(pos)
	case b.nodes > maxNodes:
		b.limit = tooManyNodes(pos)
	case b.text > maxText:
		b.limit = fault.At(pos, "the file holds more than the limit of 32 MiB of text, once aliases are expanded").
			WithHint("use fewer aliases of long text")
	}
	return b.limit == nil
}

func tooManyNodes(pos fault.Position) *fault.Error {
	return fault.At(pos, "the file holds more than the limit of 200,000 values, once aliases are expanded").
		WithHint("split it, or use fewer aliases inside anchors")
}

func (b *builder) node(y *yaml.Node, depth int) *Node {
	if y.Kind == yaml.AliasNode {
		return b.alias(y, depth)
	}
	if y.Anchor == "" {
		return b.value(y, depth)
	}
	mark := &anchor{}
	b.anchors[y] = mark
	nodes, text, deepest := b.nodes, b.text, b.deepest
	b.deepest = 0
	node := b.value(y, depth)
	*mark = anchor{node: node, nodes: b.nodes - nodes, text: b.text - text, height: b.deepest - depth}
	b.deepest = max(b.deepest, deepest)
	return node
}

func (b *builder) alias(y *yaml.Node, depth int) *Node {
	mark, known := b.anchors[y.Alias]
	if known && mark.node != nil {
		b.count(y, mark.nodes, mark.text, depth+mark.height)
		return mark.node
	}
	pos := b.src.at(y.Line, y.Column, 1+utf8.RuneCountInString(y.Value))
	if known {
		b.report(fault.At(pos, "the alias *%s stands inside its own anchor", y.Value).WithHint("a value can't hold itself: remove the alias"))
	} else {
		b.report(fault.At(pos, "the anchor of *%s can't be used", y.Value).WithHint("write the value out here"))
	}
	return &Node{Pos: pos}
}

func (b *builder) value(y *yaml.Node, depth int) *Node {
	if y.Kind == yaml.ScalarNode {
		depth-- // only lists and maps are levels
	}
	if !b.count(y, 1, len(y.Value), depth) {
		return &Node{}
	}
	pos, rest := b.place(y)
	node := &Node{Pos: pos, source: b.src}
	if b.trapped(y, node, rest) {
		return node
	}
	outer := b.inFlow
	b.inFlow = y.Style&yaml.FlowStyle != 0
	switch y.Kind {
	case yaml.SequenceNode:
		node.Kind = List
		node.Items = make([]*Node, 0, min(len(y.Content), maxNodes))
		for i := 0; i < len(y.Content) && b.limit == nil; i++ {
			node.Items = append(node.Items, b.node(y.Content[i], depth+1))
		}
	case yaml.MappingNode:
		node.Kind = Map
		node.Pairs = b.pairs(y, depth)
	default:
		b.scalar(y, node, rest)
	}
	b.inFlow = outer
	return node
}

// place is where a value starts, past any anchor, and the rest of that line.
func (b *builder) place(y *yaml.Node) (fault.Position, string) {
	column := y.Column
	rest := b.src.rest(y.Line, y.Column)
	if after, ok := strings.CutPrefix(rest, "&"+y.Anchor); ok && y.Anchor != "" {
		if after = strings.TrimLeft(after, " \t"); after != "" {
			column, rest = column+len(rest)-len(after), after
		}
	}
	return b.src.at(y.Line, column, 1), rest
}

func (b *builder) scalar(y *yaml.Node, node *Node, rest string) {
	node.Kind = Scalar
	node.Text = y.Value
	node.Quoted = y.Style&^yaml.TaggedStyle != 0
	node.folded = !node.Quoted && strings.Contains(y.Value, " ") && !strings.HasPrefix(rest, y.Value)
	if !node.Quoted && y.Tag == "!!null" {
		node.Kind = Null
	}
	if y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 {
		typed := len(y.Value)
		if node.Quoted {
			typed += len(`""`)
		}
		node.Pos.Width = max(1, utf8.RuneCountInString(rest[:min(typed, len(rest))]))
	}
	if b.src.damaged && strings.ContainsRune(y.Value, utf8.RuneError) {
		b.report(fault.At(node.Pos, "this text is neither UTF-8 nor UTF-16").WithHint("save the file as UTF-8"))
	}
}

func (b *builder) pairs(y *yaml.Node, depth int) []Pair {
	pairs := make([]Pair, 0, min(len(y.Content)/2, maxNodes))
	seen := map[string]*Node{}
	var merged []*Node
	for i := 0; i+1 < len(y.Content) && b.limit == nil; i += 2 {
		key, value := b.node(y.Content[i], depth+1), b.node(y.Content[i+1], depth+1)
		switch first := seen[key.Text]; {
		case y.Content[i].Tag == "!!merge":
			merged = append(merged, b.mergeSources(value)...)
		case key.Kind == List || key.Kind == Map:
			b.report(fault.At(key.Pos, "a key must be text, not %s", key.Describe()).WithHint("put it in quotes"))
		case strings.HasPrefix(key.Text, noBreak) && !key.Quoted:
			b.report(fault.At(key.Pos, "a no-break space is used as an indent").WithHint("type the indent again with plain spaces"))
		case first != nil:
			b.report(fault.At(key.Pos, "the key %q is repeated: it is on line %d and on line %d", shorten(key.Text), first.Pos.Line, key.Pos.Line).
				WithHint(`keep one of them, or start a new list item with "- "`))
		default:
			seen[key.Text] = key
			pairs = append(pairs, Pair{key, value})
		}
	}
	if b.limit != nil {
		return nil
	}
	for _, from := range merged {
		for _, pair := range from.Pairs {
			if seen[pair.Key.Text] == nil {
				seen[pair.Key.Text] = pair.Key
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs
}

func (b *builder) mergeSources(value *Node) []*Node {
	sources := []*Node{value}
	if value.Kind == List {
		sources = value.Items
	}
	for _, from := range sources {
		if from.Kind != Map {
			b.report(fault.At(from.Pos, `"<<" merges maps, not %s`, from.Describe()).WithHint("give it the alias of a map, as in <<: *defaults"))
		}
	}
	return sources
}
