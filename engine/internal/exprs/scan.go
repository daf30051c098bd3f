package exprs

import "strings"

// span is a run of literal text, or the source of one expression.
type span struct {
	text   string
	offset int
	isExpr bool
}

// scan splits text at its expressions. "$${{" is a literal "${{".
func scan(text string) ([]span, *Problem) {
	var spans []span
	literal := func(from, to int) {
		if from < to {
			spans = append(spans, span{text: text[from:to], offset: from})
		}
	}
	for at := 0; ; {
		found := strings.Index(text[at:], opener)
		if found < 0 {
			literal(at, len(text))
			return spans, nil
		}
		start := at + found
		body := start + len(opener)
		if start > at && text[start-1] == '$' {
			literal(at, start-1)
			literal(start, body)
			at = body
			continue
		}
		length := closing(text[body:])
		if length < 0 {
			return nil, &Problem{start, len(opener), "this expression is never closed", "end it with }} and close its quotes, or write $${{ for a literal ${{"}
		}
		if strings.TrimSpace(text[body:body+length]) == "" {
			return nil, &Problem{start, len(opener) + length + len(closer), "this expression is empty", "put a value in it, or write $${{ for a literal ${{"}
		}
		literal(at, start)
		spans = append(spans, span{text: text[body : body+length], offset: body, isExpr: true})
		at = body + length + len(closer)
	}
}

// closing finds the "}}" that stands outside strings and braces, or gives -1.
func closing(source string) int {
	var quote byte
	depth := 0
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case quote != 0 && quote != '`' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case strings.HasPrefix(source[i:], closer):
			return i
		}
	}
	return -1
}
