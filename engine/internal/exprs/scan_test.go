package exprs

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type noNames struct{}

func (noNames) Name(string) any   { return nil }
func (noNames) Step(string) any   { return nil }
func (noNames) StepIDs() []string { return nil }

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{
		"plain", "${{ 1 }}", `a ${{ "}}" }} $${{ b }}`, "${{ {a: {b: `\\`}}}}", "$$${{", "${{ 'é\\'' }}${{",
		"${{ let x = map(1..3, {n: #}); filter(x, .n > 1)[0]?.n ?? first([]) }}", "${{ if true { 1 } else { 2 } }}",
	} {
		f.Add(seed)
	}
	scope := Scope{Steps: Object(map[string]*Type{})}
	f.Fuzz(func(t *testing.T, text string) {
		escaped, problems := Parse(strings.ReplaceAll(text, opener, "$"+opener), scope)
		require.Empty(t, problems)
		literal, isLiteral := escaped.Literal()
		require.True(t, isLiteral)
		require.Equal(t, text, literal, "any text can be written literally")

		template, problems := Parse(text, scope)
		for _, problem := range problems {
			require.NotEmpty(t, problem.Hint)
			require.GreaterOrEqual(t, problem.Offset, 0)
		}
		if len(problems) == 0 {
			first, err := template.Eval(t.Context(), noNames{})
			second, again := template.Eval(t.Context(), noNames{})
			require.Equal(t, err == nil, again == nil)
			require.Equal(t, fmt.Sprint(first), fmt.Sprint(second), "an expression gives the same each time")
		}
	})
}
