package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// edit replaces a stretch of the marked line.
type edit struct {
	start, end int
	text       string
}

// rewriter replaces each mark with the expansion that suits its place.
type rewriter struct {
	line     string
	values   []value
	edits    []edit
	placed   map[int]bool
	unquoted map[*syntax.Redirect]bool
}

func rewrite(line string, file *syntax.File, values []value) (string, error) {
	r := &rewriter{line: line, values: values, placed: map[int]bool{}, unquoted: map[*syntax.Redirect]bool{}}
	if strings.Count(line, markOpen) != len(values) {
		return "", refuse("in a line that holds the character U+F8F0")
	}
	var path []syntax.Node
	var err error
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			path = path[:len(path)-1]
			return true
		}
		path = append(path, node)
		err = cmp.Or(err, r.visit(path))
		return true
	})
	if err == nil && len(r.placed) != len(values) {
		err = refuse("there")
	}
	if err != nil {
		return "", err
	}
	return r.apply(), nil
}

// visit places the values in the last node of path.
func (r *rewriter) visit(path []syntax.Node) error {
	text := literalText(path[len(path)-1])
	for {
		_, rest, found := strings.Cut(text, markOpen)
		if !found {
			return nil
		}
		var number string
		number, text, _ = strings.Cut(rest, markClose)
		n, err := strconv.Atoi(number)
		if err != nil {
			return refuse("there")
		}
		if err := r.place(n, path); err != nil {
			return err
		}
	}
}

func literalText(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.Lit:
		return node.Value
	case *syntax.SglQuoted:
		return node.Value
	case *syntax.Comment:
		return node.Text
	}
	return ""
}

// place records the edit for value n.
func (r *rewriter) place(n int, path []syntax.Node) error {
	if r.placed[n] {
		return nil
	}
	r.placed[n] = true
	v := r.values[n]
	if _, ok := path[len(path)-1].(*syntax.Comment); ok {
		r.edits = append(r.edits, edit{v.start, v.end, ""})
		return nil
	}
	at, err := locate(path)
	if err != nil {
		return err
	}
	literal := at.quote == "'" || at.hereDoc != nil && isQuoted(at.hereDoc.Word)
	if !literal && endsInEscape(r.line[:v.start]) {
		return refuse(`right after a \ or a $`)
	}
	if at.hereDoc != nil {
		r.edits = append(r.edits, edit{v.start, v.end, v.expansions(" ")})
		return r.unquote(at.hereDoc)
	}
	r.edits = append(r.edits, v.edit(at))
	return nil
}

func endsInEscape(text string) bool {
	trimmed, dollar := strings.CutSuffix(text, "$")
	escaped := (len(trimmed)-len(strings.TrimRight(trimmed, `\`)))%2 == 1
	return dollar != escaped
}

// edit closes the quotes around the value, expands it in quotes of its own and opens them again.
func (v value) edit(at position) edit {
	text := `"` + v.expansions(" ") + `"`
	switch {
	case at.splits && len(v.words) == 0:
		text = expansion(0)
	case at.splits:
		text = `"` + v.expansions(`" "`) + `"`
	}
	if at.alone {
		return edit{v.start - 1, v.end + 1, text}
	}
	return edit{v.start, v.end, at.quote + text + at.quote}
}

func (v value) expansions(separator string) string {
	if len(v.words) == 0 {
		return expansion(0)
	}
	parts := make([]string, len(v.words))
	for i := range parts {
		parts[i] = expansion(v.first + i)
	}
	return strings.Join(parts, separator)
}

// unquote turns a here-document that expands nothing into one that expands
// only the values, by escaping the rest of its body.
func (r *rewriter) unquote(doc *syntax.Redirect) error {
	if !isQuoted(doc.Word) || r.unquoted[doc] {
		return nil
	}
	r.unquoted[doc] = true
	start, end := int(doc.Word.Pos().Offset()), int(doc.Word.End().Offset())
	name := strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace(r.line[start:end])
	if !syntax.ValidName(name) {
		return refuse("in a here-document whose end word isn't a plain name")
	}
	r.edits = append(r.edits, edit{start, end, name})
	for i := int(doc.Hdoc.Pos().Offset()); i < min(int(doc.Hdoc.End().Offset()), len(r.line)); i++ {
		if strings.IndexByte("$`\\", r.line[i]) >= 0 {
			r.edits = append(r.edits, edit{i, i + 1, `\` + r.line[i:i+1]})
		}
	}
	return nil
}

func isQuoted(word *syntax.Word) bool {
	return word.Lit() == "" || strings.Contains(word.Lit(), `\`)
}

func (r *rewriter) apply() string {
	slices.SortFunc(r.edits, func(a, b edit) int { return a.start - b.start })
	var script strings.Builder
	done := 0
	for _, e := range r.edits {
		script.WriteString(r.line[done:e.start] + e.text)
		done = e.end
	}
	return script.String() + r.line[done:]
}
