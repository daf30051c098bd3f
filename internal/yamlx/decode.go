package yamlx

import (
	"cmp"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/shape"
)

// Checker is a struct with rules of its own. [Decode] calls it with the map
// that it has just filled it from, and adds its mistakes to the rest.
type Checker interface {
	CheckYAML(n *Node) fault.List
}

// Decode fills the value at ptr from n, by the tags that package shape reads.
// Unknown keys are mistakes unless they start with "x-". A string keeps the
// text as typed, one value counts as a list of one, and a key with no value
// counts as left out. The error is a [fault.List].
func Decode(n *Node, ptr any) error {
	if n == nil {
		n = &Node{}
	}
	var d decoder
	d.value(n, reflect.ValueOf(ptr).Elem(), "")
	return inOrder(d.mistakes).Err()
}

type decoder struct{ mistakes fault.List }

func (d *decoder) report(mistakes ...*fault.Error) {
	d.mistakes = append(d.mistakes, mistakes[:min(len(mistakes), maxMistakes-len(d.mistakes))]...)
}

func (d *decoder) mismatch(n *Node, name, want, example string) {
	if name == "" {
		name = "the file"
	}
	d.report(fault.At(n.Pos, "%s must be %s, not %s", name, want, n.Describe()).WithHint("%s", example))
}

// value decodes n, which messages call name.
func (d *decoder) value(n *Node, into reflect.Value, name string) {
	switch target := into.Addr().Interface().(type) {
	case **Node:
		*target = n
	case *json.RawMessage:
		*target = n.JSON()
	case *any:
		*target = n.Value()
	case *Located:
		*target = Located{Text: d.text(n, name), Pos: n.Pos}
	case *time.Duration:
		*target = d.duration(n, name)
	default:
		d.byKind(n, into, name)
	}
}

func (d *decoder) byKind(n *Node, into reflect.Value, name string) {
	switch kind := into.Kind(); {
	case kind == reflect.String:
		into.SetString(d.text(n, name))
	case kind == reflect.Struct:
		d.object(n, into, name)
	case n.Kind == Null:
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.value(n, into.Elem(), name)
	case kind == reflect.Slice:
		d.list(n, into, name)
	case kind == reflect.Map:
		d.entries(n, into, name)
	case kind == reflect.Bool:
		value, ok := n.Bool()
		into.SetBool(value)
		if !ok {
			d.mismatch(n, name, "true or false", "write true, false, yes or no")
		}
	default:
		d.number(n, into, name)
	}
}

func (d *decoder) text(n *Node, name string) string {
	if n.Kind == List || n.Kind == Map {
		d.mismatch(n, name, "text", `put it in quotes if it starts with a bracket or holds ": "`)
	}
	return n.Text
}

func (d *decoder) number(n *Node, into reflect.Value, name string) {
	digits := strings.ReplaceAll(n.Text, "_", "")
	if into.CanFloat() {
		value, err := strconv.ParseFloat(digits, 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			d.mismatch(n, name, "a number", "write digits alone, such as 2.5")
			return
		}
		into.SetFloat(value)
		return
	}
	switch value, err := strconv.ParseInt(digits, 10, 64); {
	case err == nil && into.CanInt() && !into.OverflowInt(value):
		into.SetInt(value)
	case err == nil && into.CanUint() && value >= 0 && !into.OverflowUint(uint64(value)):
		into.SetUint(uint64(value))
	default:
		d.mismatch(n, name, "a whole number", "write digits alone, such as 10")
	}
}

func (d *decoder) duration(n *Node, name string) time.Duration {
	value, err := time.ParseDuration(n.Text)
	if n.Kind != Null && (err != nil || value < 0) {
		d.mismatch(n, name, "a length of time", "write it with a unit, such as 90s, 5m or 1h")
		return 0
	}
	return value
}

func (d *decoder) list(n *Node, into reflect.Value, name string) {
	items := n.Items
	if n.Kind != List {
		items = []*Node{n}
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if mistake := listSlip(item, n.Kind != List); mistake != nil {
			d.report(mistake)
			into.SetZero()
			return
		}
		d.value(item, into.Index(i), "an item of "+cmp.Or(name, "the list"))
	}
}

func (d *decoder) entries(n *Node, into reflect.Value, name string) {
	if n.Kind != Map {
		d.mismatch(n, name, "a map", `write it as "name: value" lines`)
		return
	}
	into.Set(reflect.MakeMapWithSize(into.Type(), len(n.Pairs)))
	for _, pair := range n.Pairs {
		entry := reflect.New(into.Type().Elem()).Elem()
		d.value(pair.Value, entry, shorten(pair.Key.Text))
		into.SetMapIndex(reflect.ValueOf(pair.Key.Text).Convert(into.Type().Key()), entry)
	}
}

func (d *decoder) object(n *Node, into reflect.Value, name string) {
	fields := shape.Fields(into.Type())
	if n.Kind != Map && n.Kind != Null {
		d.mismatch(n, name, "a map", `write it as "key: value" lines; its keys are `+strings.Join(names(fields), ", "))
		return
	}
	shape.SetDefaults(into.Addr())
	var misspelt []string
	for _, pair := range n.Pairs {
		key := pair.Key.Text
		if i := slices.IndexFunc(fields, func(f shape.Field) bool { return f.Name == key }); i >= 0 {
			d.field(pair.Value, into.FieldByIndex(fields[i].Index), fields[i])
		} else if !strings.HasPrefix(key, "x-") && len(d.mistakes) < maxMistakes {
			d.report(fault.At(pair.Key.Pos, "unknown key %q%s", shorten(key), within(name)).WithHint("%s", fault.Suggest(key, names(fields))))
			misspelt = append(misspelt, fault.Near(key, names(fields))...)
		}
	}
	for _, field := range fields {
		if field.Required && leftOut(n.Get(field.Name)) && !slices.Contains(misspelt, field.Name) {
			d.report(fault.At(n.Pos, "%q is missing%s", field.Name, within(name)).WithHint("add %s: with a value", field.Name))
		}
	}
	if checker, ok := into.Addr().Interface().(Checker); ok {
		d.report(checker.CheckYAML(n)...)
	}
}

func (d *decoder) field(n *Node, into reflect.Value, field shape.Field) {
	if leftOut(n) && field.Type != reflect.TypeFor[*Node]() {
		return
	}
	d.value(n, into, field.Name)
	if field.Choices == nil {
		return
	}
	for _, chosen := range append([]*Node{n}, n.Items...) {
		if (chosen.Kind == Scalar || chosen.Kind == Null) && !slices.Contains(field.Choices, chosen.Text) {
			d.report(fault.At(chosen.Pos, "%s can't be %s", field.Name, chosen.Describe()).WithHint("%s", fault.Suggest(chosen.Text, field.Choices)))
		}
	}
}

func leftOut(n *Node) bool { return n == nil || n.Kind == Null && n.Text == "" }

func names(fields []shape.Field) []string {
	list := make([]string, len(fields))
	for i, field := range fields {
		list[i] = field.Name
	}
	return list
}

func within(name string) string {
	if name == "" {
		return ""
	}
	return " in " + name
}
