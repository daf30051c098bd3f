package redact

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryKeywordIsFoundWhereverItStands(t *testing.T) {
	set := defaultRules()
	for i := range set.rules {
		for _, word := range set.rules[i].keywords {
			for _, around := range [][2]string{{"", ""}, {"#", ""}, {"", "#"}, {"### ", "z##"}} {
				hits := set.hits(around[0] + strings.ToUpper(word) + around[1])
				require.NotNil(t, hits, word)
				require.Contains(t, hits[i], len(around[0]), word)
			}
		}
	}
}

func TestACopyIsFoundOnceAtEveryOffset(t *testing.T) {
	const secret = "q7Zk2Lp9"
	v := newVault("")
	v.watch(secret, "rule")
	for at := range 3 * stride {
		want := []Finding{{Rule: "rule", Start: at, End: at + len(secret)}}
		require.Equal(t, want, v.copies(strings.Repeat(" ", at)+secret))
	}
}

func TestEveryRunWithinReachOfAKeywordIsFound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	longRun := regexp.MustCompile(`a{4,}`)
	for range 5000 {
		filter := prefilter{length: 4, needsKeyword: true}
		filter.class.add('a')
		filter.before.bytes = random.IntN(8)
		filter.after.bytes = random.IntN(8)
		var text []byte
		var hits []int
		for i := range random.IntN(80) {
			text = append(text, "aaa "[random.IntN(4)])
			if random.IntN(12) == 0 {
				hits = append(hits, i)
			}
		}
		var want []window
		for _, run := range longRun.FindAllIndex(text, -1) {
			inReach := func(hit int) bool { return run[0]-filter.before.bytes <= hit && hit < run[1]+filter.after.bytes }
			if slices.ContainsFunc(hits, inReach) {
				want = append(want, window{run[0], run[1]})
			}
		}
		require.Equal(t, want, slices.Collect(filter.runs(string(text), hits)), "%q at %v", text, hits)
	}
}

func TestALongTextIsJudgedAsAShortOne(t *testing.T) {
	command := "curl -u deploy:" + random(1, 20) + " https://example.com\n"
	for _, padding := range []string{"", strings.Repeat("Use curl for this.\n", 1000)} {
		padding += strings.Repeat("\n", 20) // beyond the reach of the last curl
		require.Len(t, defaultRules().find("", padding+command), 1)
		require.Empty(t, defaultRules().find("", padding+"lib"+command))
	}
}
