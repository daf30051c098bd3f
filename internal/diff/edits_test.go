package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// changed checks that edits lead from a to b, and counts the lines that they add and remove.
func changed(t testing.TB, a, b []string, edits []Edit) int {
	t.Helper()
	var got []string
	next, count := 0, 0
	for i, e := range edits {
		require.True(t, i == 0 || e.OldStart > next, "edits must not touch")
		got = append(append(got, a[next:e.OldStart]...), b[e.NewStart:e.NewEnd]...)
		next, count = e.OldEnd, count+e.OldEnd-e.OldStart+e.NewEnd-e.NewStart
	}
	require.True(t, slices.Equal(b, append(got, a[next:]...)), "the edits don't give the new text")
	return count
}

// shortest is the textbook quadratic answer.
func shortest(a, b []string) int {
	row := make([]int, len(b)+1)
	for _, x := range a {
		diagonal := 0
		for j, y := range b {
			best := max(row[j], row[j+1])
			if x == y {
				best = diagonal + 1
			}
			diagonal, row[j+1] = row[j+1], best
		}
	}
	return len(a) + len(b) - 2*row[len(b)]
}

func randomLines(rng *rand.Rand, n, kinds int) []string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = strconv.Itoa(rng.IntN(kinds)) + "\n"
	}
	return lines
}

func distinctLines(n int, prefix string) []string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = prefix + strconv.Itoa(i) + "\n"
	}
	return lines
}

// sourceLike has the repeats of real code: braces, blank lines and stock statements.
func sourceLike(rng *rand.Rand, n int) []string {
	stock := []string{"\n", "}\n", "\t}\n", "\tif err != nil {\n", "\t\treturn err\n"}
	lines := make([]string, n)
	for i := range lines {
		if lines[i] = fmt.Sprintf("\tvalue%d := compute(%d)\n", i, rng.IntN(1000)); rng.IntN(5) < 2 {
			lines[i] = stock[rng.IntN(len(stock))]
		}
	}
	return lines
}

// edited deletes, inserts or replaces a line at each of n places.
func edited(rng *rand.Rand, lines []string, n int) []string {
	places := map[int]bool{}
	for _, i := range rng.Perm(len(lines))[:n] {
		places[i] = true
	}
	var out []string
	for i, line := range lines {
		switch kind := rng.IntN(3); {
		case !places[i]:
			out = append(out, line)
		case kind == 0:
			out = append(out, lines[rng.IntN(len(lines))], line)
		case kind == 1:
			out = append(out, "\tedited"+strconv.Itoa(i)+"()\n")
		}
	}
	return out
}

func TestEditsAreShortest(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		kinds := 1 + rng.IntN(8)
		a, b := randomLines(rng, rng.IntN(1+rng.IntN(40)), kinds), randomLines(rng, rng.IntN(1+rng.IntN(40)), kinds)
		require.Equal(t, shortest(a, b), changed(t, a, b, Edits(a, b)), "%q\n%q", a, b)
	}
}

func TestEditsPastTheExactSearchStayClose(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, size := range [][3]int{{4000, 4000, 2}, {4000, 4000, 30}, {6000, 300, 5}, {40, 6000, 3}} {
		a, b := randomLines(rng, size[0], size[2]), randomLines(rng, size[1], size[2])
		edits := Edits(a, b)
		assert.LessOrEqual(t, changed(t, a, b, edits), shortest(a, b)*115/100, "%v", size)
		assert.Equal(t, edits, Edits(a, b))
	}
}

func TestLargeChanges(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	code, repeats, million := sourceLike(rng, 50_000), randomLines(rng, 50_000, 3), distinctLines(1_200_000, "")
	reversed := distinctLines(20_000, "")
	slices.Reverse(reversed)
	for _, c := range []struct {
		name string
		a, b []string
		most int
	}{
		{"an edit in every third line", code, edited(rng, code, 16_000), 22_000},
		{"a moved block", code, slices.Concat(code[:100], code[6100:], code[100:6100]), 12_000},
		{"a moved block of repeated lines", repeats, slices.Concat(repeats[6000:], repeats[:6000]), 12_000},
		{"reversed", distinctLines(20_000, ""), reversed, 39_998},
		{"a million distinct lines", million, slices.Concat([]string{"x"}, million, []string{"y"}), 2},
	} {
		assert.LessOrEqual(t, changed(t, c.a, c.b, Edits(c.a, c.b)), c.most, c.name)
	}
}

func TestAnAddedBlockIsShownWhole(t *testing.T) {
	block := func(name string) string { return "// Doc.\nfunc " + name + "() {\n\treturn\n}\n\n" }
	var added strings.Builder
	for _, line := range Hunks(block("a")+block("c"), block("a")+block("b")+block("c"))[0].Lines {
		if line.Kind == Added {
			added.WriteString(line.Text)
		}
	}
	assert.Equal(t, block("b"), added.String())
}

func TestLoneCREndsLinesOnlyWithoutLF(t *testing.T) {
	assert.Equal(t, []string{"a\r", "b"}, Lines("a\rb"))
	assert.Equal(t, []string{"a\rb\n"}, Lines("a\rb\n"))
}
