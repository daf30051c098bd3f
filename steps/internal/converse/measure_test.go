package converse

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/steps/internal/prompt"
	"github.com/b3ubot/b3ubot/steps/internal/tools"
)

// slipsPerChange keeps the run short. The kinds take turns, so each meets the same share of the changes.
const slipsPerChange = 8

// outcome is how one replay ended.
type outcome string

const (
	atOnce     outcome = "right at once"
	askedAgain outcome = "right when asked again"
	refused    outcome = "refused"
	wrong      outcome = "written wrongly"
	silent     outcome = "no change"
	sample     outcome = "read as a sample"      // a whole file that nothing tells from an example or an excerpt
	flagged    outcome = "staged with a warning" // only of an answer
)

type tally map[outcome]int

func (t tally) total() int {
	return t[atOnce] + t[askedAgain] + t[refused] + t[wrong] + t[silent] + t[sample] + t[flagged]
}

func (t tally) String() string {
	return fmt.Sprintf("%6d %8d %12d %8d %6d %7d %7d", t.total(), t[atOnce], t[askedAgain], t[refused], t[wrong], t[silent], t[sample])
}

type measurement struct {
	tallies  map[string]tally
	nextSlip int
}

func (m *measurement) add(result outcome, keys ...string) {
	for _, key := range keys {
		if m.tallies[key] == nil {
			m.tallies[key] = tally{}
		}
		m.tallies[key][result]++
	}
}

// measuredRepositories also gives how many changes to take from each.
func measuredRepositories(t *testing.T) (repositories []string, most int) {
	repositories = filepath.SplitList(os.Getenv("B3UBOT_TEST_REPOS"))
	if len(repositories) == 0 {
		t.Skip("set B3UBOT_TEST_REPOS to git repositories, separated as in PATH; B3UBOT_TEST_CHANGES (200) is how many changes each gives")
	}
	most, err := strconv.Atoi(cmp.Or(os.Getenv("B3UBOT_TEST_CHANGES"), "200"))
	require.NoError(t, err)
	return repositories, most
}

// TestRepliesOnRealHistory replays real commits' changes as a model's replies. An honest
// reply is repeated when it goes back; a slip is followed by the right reply.
func TestRepliesOnRealHistory(t *testing.T) {
	repositories, most := measuredRepositories(t)
	m := &measurement{tallies: map[string]tally{}}
	for _, repository := range repositories {
		for _, change := range realChanges(t, repository, most) {
			t.Run("", func(t *testing.T) { m.replayAll(t, change) })
		}
	}
	report := fmt.Sprintf("%-40s %6s %8s %12s %8s %6s %7s %7s\n", "", "all", "at once", "asked again", "refused", "wrong", "silent", "sample")
	for _, key := range slices.Sorted(maps.Keys(m.tallies)) {
		report += fmt.Sprintf("%-40s %v\n", key, m.tallies[key])
	}
	t.Log("\n" + report)
	honest, slipped := m.tallies["all honest"], m.tallies["all slips"]
	require.NotZero(t, honest.total())
	assert.Zero(t, honest[refused]+honest[wrong]+honest[silent], "honest replies that failed")
	assert.LessOrEqual(t, honest[askedAgain]*100, honest.total(), "over 1% of honest replies cost a second call")
	assert.Zero(t, slipped[silent], "slips that ended as no change")
	assert.LessOrEqual(t, slipped[wrong]*100, slipped.total(), "over 1% of slips were written wrongly")
	assert.GreaterOrEqual(t, slipped[atOnce]*100, slipped.total()*40, "under 40% of slips needed no second call")
}

// newMeasuredBench holds the file before its change.
func newMeasuredBench(t *testing.T, c realChange) *bench {
	b := newBench(t, files{c.path: c.before})
	if !b.showsAsIs(c.path, c.before) {
		t.Skip("the model would see placeholders for secrets")
	}
	if _, err := b.view.Writable(c.path); err != nil {
		t.Skip("the file is protected")
	}
	return b
}

func (b *bench) showsAsIs(path, content string) bool {
	file, err := b.view.Read(path)
	return err == nil && file.Content == content
}

func (m *measurement) replayAll(t *testing.T, c realChange) {
	if !newBench(t, files{c.path: c.after}).showsAsIs(c.path, c.after) {
		t.Skip("the change adds a secret")
	}
	b := newMeasuredBench(t, c)
	for _, f := range honestForms {
		text := f.reply(c)
		if text == "" {
			continue
		}
		response := f.response(text)
		result := b.replay(c, f, response, response)
		m.add(result, "all honest", "honest: "+f.name, "honest in "+c.language)
		b.logUnless(result == atOnce, "honest", result, f, c)
	}
	for range slipsPerChange {
		f := slips[m.nextSlip%len(slips)]
		m.nextSlip++
		text := f.reply(c)
		if text == "" {
			continue
		}
		right := say(c.edits(2))
		result := b.replay(c, f, f.response(text), right)
		m.add(result, "all slips", "slip: "+f.name)
		b.logUnless(result == atOnce || result == askedAgain, "slip", result, f, c)
	}
}

// replay gives the first response, and the second each time that one goes back.
func (b *bench) replay(c realChange, f form, first, second pal.Response) outcome {
	start := b.view
	b.view = start.Fork()
	defer func() { b.view = start }()
	b.statuses = nil
	ask := Ask{Format: prompt.Auto, Edit: []string{c.path}}
	if f.tool {
		ask.Tools, ask.MaxTurns = tools.All(), 10
	}
	result := atOnce
	b.respond = func(request pal.Request) pal.Response {
		switch last := request.Context[len(request.Context)-1]; {
		case len(b.requests) == 1:
			return first
		case last.Role == pal.ToolResult && !last.IsError:
			return say("Done.")
		}
		result = askedAgain
		return second
	}
	_, err := b.run(ask)
	switch staged := b.staged(); {
	case err != nil:
		return refused
	case len(staged) == 0 && f.unmarked && c.passesForSample():
		return sample
	case len(staged) == 0:
		return silent
	case maps.Equal(staged, files{c.path: c.after}):
		return result
	case f.unmarked && len(c.after)*2 < len(c.before) && strings.Contains(b.warnings(), "placed from a code sample"):
		return sample
	}
	return wrong
}

func (b *bench) logUnless(expected bool, kind string, result outcome, f form, c realChange) {
	if !expected {
		b.t.Logf("%s, %s (%s): %s: %s", kind, result, f.name, c.origin, strings.Join(b.statuses, "; "))
	}
}
