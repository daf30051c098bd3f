package exprs

import (
	"context"
	"strings"
)

const (
	opener = "${{"
	closer = "}}"
)

// Template is a text with expressions in it.
type Template struct{ Parts []Part }

// Part is literal text, or else an expression.
type Part struct {
	Text string
	Expr *Expr
}

// Parse checks every expression in text.
func Parse(text string, scope Scope) (*Template, []*Problem) {
	spans, problem := scan(text)
	if problem != nil {
		return &Template{Parts: []Part{{Expr: &Expr{Type: Any}}}}, []*Problem{problem}
	}
	template := &Template{}
	var problems []*Problem
	for _, s := range spans {
		if !s.isExpr {
			template.Parts = append(template.Parts, Part{Text: s.text})
			continue
		}
		e, found := compile(s.text, s.offset, scope)
		template.Parts = append(template.Parts, Part{Expr: e})
		problems = append(problems, found...)
	}
	return template, problems
}

// ParseCondition checks one expression, written with or without the braces.
func ParseCondition(text string, scope Scope) (*Expr, []*Problem) {
	if !strings.Contains(text, opener) {
		return compile(text, 0, scope)
	}
	template, problems := Parse(text, scope)
	if e := template.Lone(); e != nil {
		return e, problems
	}
	if e, bare := compile(text, 0, scope); len(bare) == 0 { // the braces were inside a string
		return e, nil
	}
	return &Expr{Type: Any}, []*Problem{{
		Length:  len(text),
		Message: "a condition is one expression, but this has text outside the braces",
		Hint:    "remove the ${{ and }}",
	}}
}

// Literal gives the text of a template that holds no expression.
func (t *Template) Literal() (string, bool) {
	var text strings.Builder
	for _, part := range t.Parts {
		if part.Expr != nil {
			return "", false
		}
		text.WriteString(part.Text)
	}
	return text.String(), true
}

// Lone gives the one expression of a template that holds nothing else but white space, or nil.
func (t *Template) Lone() *Expr {
	var lone *Expr
	for _, part := range t.Parts {
		switch {
		case part.Expr != nil && lone == nil:
			lone = part.Expr
		case part.Expr != nil || strings.TrimSpace(part.Text) != "":
			return nil
		}
	}
	return lone
}

// Type is the type of what Eval gives.
func (t *Template) Type() *Type {
	if lone := t.Lone(); lone != nil {
		return lone.Type
	}
	return Text
}

// Eval gives a lone expression's value as it is, and anything else as text.
// White space around a lone expression is kept only if its value is text.
func (t *Template) Eval(ctx context.Context, env Env) (any, error) {
	return t.eval(ctx, env, true)
}

// EvalText is Eval for a place that takes text, where white space is always kept.
func (t *Template) EvalText(ctx context.Context, env Env) (any, error) {
	return t.eval(ctx, env, false)
}

func (t *Template) eval(ctx context.Context, env Env, keepType bool) (any, error) {
	lone := t.Lone() != nil
	var out strings.Builder
	for _, part := range t.Parts {
		if part.Expr == nil {
			out.WriteString(part.Text)
			continue
		}
		value, err := part.Expr.Eval(ctx, env)
		if _, isText := value.(string); err != nil || lone && (value == nil || len(t.Parts) == 1 || keepType && !isText) {
			return value, err
		}
		text, err := part.Expr.AsText(value)
		if err != nil {
			return nil, err
		}
		if out.Len()+len(text) > MaxSize {
			return nil, part.Expr.whole("this text is over the limit of 32 MiB", "work on smaller parts, with each or read_chunks")
		}
		out.WriteString(text)
	}
	return out.String(), nil
}

// AsText is the expression's value as it reads inside text, where nil is a mistake.
func (e *Expr) AsText(value any) (string, error) {
	if value == nil {
		return "", e.whole(strings.TrimSpace(e.source)+" is nil, which can't be part of a text", `give it a fallback with ?? ""`)
	}
	text, err := ToText(value)
	if err != nil {
		return "", e.problem(err, "check for a division by zero")
	}
	return text, nil
}
