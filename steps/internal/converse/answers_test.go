package converse

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// realAnswer is what people wrote about a file, without changing it.
type realAnswer struct {
	kind, text string
	about      realChange // only its text before counts
}

// TestAnswersOnRealHistory gives texts that change nothing as a model's replies, and repeats those that go back.
func TestAnswersOnRealHistory(t *testing.T) {
	repositories, most := measuredRepositories(t)
	m := &measurement{tallies: map[string]tally{}}
	for _, repository := range repositories {
		changes := realChanges(t, repository, most)
		for _, answer := range slices.Concat(commitMessages(t, repository, most/2), manualSections(changes, most/2)) {
			t.Run("", func(t *testing.T) { m.replayAnswer(t, answer) })
		}
	}
	report := fmt.Sprintf("%-40s %6s %8s %12s %8s %7s %7s\n", "", "all", "at once", "asked again", "refused", "flagged", "staged")
	for _, key := range slices.Sorted(maps.Keys(m.tallies)) {
		n := m.tallies[key]
		report += fmt.Sprintf("%-40s %6d %8d %12d %8d %7d %7d\n", key, n.total(), n[atOnce], n[askedAgain], n[refused], n[flagged], n[wrong])
	}
	t.Log("\n" + report)
	require.NotZero(t, m.tallies["all answers"].total())
	assert.Zero(t, m.tallies["all answers"][wrong], "answers that were staged with no warning")
}

func (m *measurement) replayAnswer(t *testing.T, a realAnswer) {
	b := newMeasuredBench(t, a.about)
	_, err := b.run(editing(a.about.path), say(a.text))
	result := atOnce
	switch {
	case err != nil:
		result = refused
	case b.warnings() != "":
		result = flagged
	case len(b.staged()) > 0:
		result = wrong
	case len(b.requests) > 1:
		result = askedAgain
	}
	m.add(result, "all answers", a.kind)
	b.logUnless(result == atOnce, "answer", result, form{name: fmt.Sprintf("%.60q", a.text)}, a.about)
}

// commitMessages pairs the bodies of the latest commits each with the first file that it changed, as it left it.
func commitMessages(t *testing.T, repository string, most int) (answers []realAnswer) {
	const shortest = 100
	blob := openBlobs(t, repository)
	for commit := range strings.SplitSeq(gitLog(t, repository, "%x00%b%x01"), "\x00") {
		body, entries, _ := strings.Cut(commit, "\x01")
		if len(body) < shortest || len(answers) == most {
			continue
		}
		entry, _, _ := strings.Cut(strings.TrimSpace(entries), "\n")
		if c, ok := readChange(repository, entry, blob); ok {
			c.before = c.after
			answers = append(answers, realAnswer{kind: "commit messages", text: body, about: c})
		}
	}
	return answers
}

// manualSections pairs the sections of the Markdown files among changes each with the other file that has most of its words.
func manualSections(changes []realChange, most int) (answers []realAnswer) {
	var sources []realChange
	var vocabularies []map[string]bool
	sections := map[string]bool{}
	for _, c := range changes {
		if path.Ext(c.path) != ".md" {
			sources = append(sources, c)
			vocabularies = append(vocabularies, vocabulary(c.before))
			continue
		}
		for _, section := range strings.Split(c.after, "\n##")[1:] {
			if _, body, _ := strings.Cut(section, "\n"); strings.TrimSpace(body) != "" {
				sections[strings.Trim(body, "\n")] = true
			}
		}
	}
	texts := slices.Sorted(maps.Keys(sections))
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	for _, text := range texts[:min(most, len(texts))] {
		kind := "manual sections without a fence"
		if strings.Contains(text, "```") {
			kind = "manual sections with a fence"
		}
		isOnlyCode := strings.HasPrefix(text, "```") && strings.Index(text, "\n```") == len(text)-len("\n```")
		if len(sources) > 0 && !isOnlyCode { // which is how a file is given
			answers = append(answers, realAnswer{kind: kind, text: text, about: sources[closest(vocabulary(text), vocabularies)]})
		}
	}
	return answers
}

func vocabulary(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		words[word] = true
	}
	return words
}

// closest gives the index of the vocabulary that has most of words.
func closest(words map[string]bool, vocabularies []map[string]bool) int {
	shared := make([]int, len(vocabularies))
	for i, other := range vocabularies {
		for word := range words {
			if other[word] {
				shared[i]++
			}
		}
	}
	return slices.Index(shared, slices.Max(shared))
}
