package redact

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
)

// invent writes a random text that re matches, so that no secret stands in this repository.
func invent(rng *rand.Rand, re *syntax.Regexp) string {
	var b strings.Builder
	times := 1
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 && rng.IntN(2) == 0 {
			return strings.ToLower(string(re.Rune))
		}
		return string(re.Rune)
	case syntax.OpCharClass:
		var chars []rune
		for i := 0; i < len(re.Rune); i += 2 {
			for c := re.Rune[i]; c <= min(re.Rune[i+1], '~'); c++ {
				if c >= ' ' || c == '\n' || c == '\t' {
					chars = append(chars, c)
				}
			}
		}
		return string(chars[rng.IntN(len(chars))])
	case syntax.OpAnyChar:
		return " "
	case syntax.OpAnyCharNotNL:
		return string(rune('a' + rng.IntN(26)))
	case syntax.OpAlternate:
		return invent(rng, re.Sub[rng.IntN(len(re.Sub))])
	case syntax.OpQuest:
		times = rng.IntN(2)
	case syntax.OpStar, syntax.OpPlus:
		times = 1 + rng.IntN(12)
	case syntax.OpRepeat:
		if times = re.Min + rng.IntN(30); re.Max >= 0 {
			times = min(re.Max, re.Min+rng.IntN(min(30, re.Max-re.Min+1)))
		}
	}
	for range times {
		for _, sub := range re.Sub {
			b.WriteString(invent(rng, sub))
		}
	}
	return b.String()
}

func TestFindsWhatGitleaksFinds(t *testing.T) {
	detector, err := detect.NewDetectorDefaultConfig()
	require.NoError(t, err)
	paths := map[string]string{
		"freemius-secret-key": "a.php", "hashicorp-tf-password": "a.tf",
		"kubernetes-secret-yaml": "a.yaml", "nuget-config-password": "nuget.config",
	}
	layouts := []string{"# %s\n\nfirst line\n%s\nlast line\n", "%s\n%s", "%s {\"a\": \"%s\"}", "%s\r\n\tx = '%s';\r\n"}
	rng := rand.New(rand.NewPCG(1, 2))
	kinds, secrets := map[string]bool{}, 0
	var missed []string

	for i := range defaultRules().rules {
		rule := &defaultRules().rules[i]
		if rule.load(); rule.source == "" {
			continue // it names files and reads no text
		}
		tree, err := syntax.Parse(rule.source, syntax.Perl)
		require.NoError(t, err)
		for i := range 24 {
			// The keyword stands far off, since that is all that gitleaks asks.
			text := fmt.Sprintf(layouts[i%len(layouts)], rule.keywords[0]+strings.Repeat(" .", 150), invent(rng, tree))
			path := cmp.Or(paths[rule.id], "a.txt")
			want := detector.Detect(detect.Fragment{Raw: text, FilePath: path}) //nolint:staticcheck // v8 has no other way in
			found := defaultRules().find(path, text)
			if len(want) == 0 {
				require.Empty(t, found, "gitleaks finds nothing in %q", text)
			}
			r := New(Options{})
			redacted, _ := r.Redact(path, text)
			for _, w := range want {
				kinds[w.RuleID] = true
				secrets++
				secret := strings.Trim(w.Secret, `"'`)
				require.True(t, slices.ContainsFunc(found, func(f Finding) bool {
					return f.Rule == w.RuleID && strings.Contains(text[f.Start:f.End], secret)
				}), "%s finds %q in %q", w.RuleID, w.Secret, text)
			}
			again, _ := New(Options{}).Redact(path, redacted)
			require.Equal(t, redacted, again)
			restored, _, err := r.Restore(redacted, text)
			require.NoError(t, err)
			require.Equal(t, text, restored)
		}
		if !kinds[rule.id] {
			missed = append(missed, rule.id)
		}
	}
	t.Logf("%d secrets of %d kinds; no sample for %v", secrets, len(kinds), missed)
	require.Empty(t, missed)
}

func TestRulesLoadAsGitleaksLoadsThem(t *testing.T) {
	detector, err := detect.NewDetectorDefaultConfig()
	require.NoError(t, err)
	set := newRuleSet()
	sameList := func(want *config.Allowlist, got *allowlist) {
		got.load()
		require.Len(t, got.regexes.sources, len(want.Regexes))
		require.Len(t, got.paths.sources, len(want.Paths))
		require.Equal(t, slices.Sorted(slices.Values(want.StopWords)), slices.Compact(slices.Sorted(slices.Values(got.stopwords))))
	}
	require.Len(t, detector.Config.Allowlists, 1)
	sameList(detector.Config.Allowlists[0], &set.global)
	require.Len(t, set.rules, len(detector.Config.Rules))
	for i := range set.rules {
		got := &set.rules[i]
		got.load()
		want := detector.Config.Rules[got.id]
		require.ElementsMatch(t, want.Keywords, got.keywords, got.id)
		require.Equal(t, got.source == "", len(got.keywords) == 0, "%s would never run", got.id)
		require.Len(t, got.allowlists, len(want.Allowlists), got.id)
		for j, list := range want.Allowlists {
			sameList(list, got.allowlists[j])
		}
	}
}

func TestUnknownRuleKeysAreNotIgnored(t *testing.T) {
	for _, table := range []string{"skipReport = true", "[[rules.required]]\nid = 'a'"} {
		require.Panics(t, func() { new(rule).parse(table) })
	}
}
