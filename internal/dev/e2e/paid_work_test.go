//go:build unix

package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/dev/testserver"
)

// changedPaths are the files in what "b3ubot diff" prints.
func (u *user) changedPaths(args ...string) (paths []string) {
	u.t.Helper()
	for _, change := range u.report(0, append([]string{"diff"}, args...)...).Changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// editingMigration has item1.txt changed by hand while the model answers about the last file.
func editingMigration(t *testing.T, change func(path string) error) *migration {
	j := &migration{user: newUser(t, jobFiles()), answered: map[string]int{}}
	j.use("openai", testserver.StartFunc(func(request testserver.Request) reply {
		if string(jobFile.Find(request.Body)) == "item5.txt" {
			assert.NoError(t, change(filepath.Join(j.dir, "item1.txt")))
		}
		return j.answer(request)
	}))
	return j
}

func editByHand(path string) error { return os.WriteFile(path, []byte("by hand\n"), 0o644) }

func TestOneEditedFileStrandsNoOther(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(string) error{"edited": editByHand, "deleted": os.Remove} {
		for _, skipFirst := range []bool{true, false} {
			parallel(t, name, func(t *testing.T) {
				j := editingMigration(t, change)
				refused := j.report(3, migrate("--yes", "--parallel", "1")...)
				assert.Contains(t, refused.Error.Hint, "b3ubot apply "+refused.RunID+" --skip-changed writes the other 4 files; b3ubot resume "+refused.RunID)
				assert.Contains(t, j.report(3, "apply", "--yes").Error.Hint, "--skip-changed")
				if skipFirst {
					skipped := j.report(5, "apply", "--yes", "--skip-changed")
					assert.Len(t, skipped.Changes, 4)
					assert.Equal(t, "item1.txt", skipped.Failed[0].Item)
					assert.Equal(t, []string{"item1.txt"}, j.changedPaths(refused.RunID))
				}

				j.run(0, "resume", "--yes")

				want, asked := jobFiles(1, 2, 3, 4, 5), 2
				if name == "deleted" {
					delete(want, "item1.txt")
					asked = 1
				}
				assert.Equal(t, want, j.tree())
				assert.Equal(t, map[string]int{"item1.txt": asked, "item2.txt": 1, "item3.txt": 1, "item4.txt": 1, "item5.txt": 1}, j.answered)
			})
		}
	}
}

func TestARefusedCommitListsTheEditedFiles(t *testing.T) {
	t.Parallel()
	j := editingMigration(t, func(path string) error {
		return errors.Join(editByHand(path), os.Remove(filepath.Join(filepath.Dir(path), "item3.txt")))
	})

	refused := j.report(3, migrate("--yes", "--parallel", "1")...)

	assert.Contains(t, refused.Error.Message, "\n2 files changed meanwhile: item1.txt, item3.txt")
	assert.Contains(t, refused.Error.Hint, "--skip-changed writes the other 3 files")
}

func TestAFileDeletedBeforeItsTurnStaysDeleted(t *testing.T) {
	t.Parallel()
	j := &migration{user: newUser(t, jobFiles()), answered: map[string]int{}}
	j.use("openai", testserver.StartFunc(func(request testserver.Request) reply {
		assert.NoError(t, os.RemoveAll(filepath.Join(j.dir, "item5.txt")))
		return j.answer(request)
	}))
	j.run(5, migrate("--yes", "--parallel", "1")...)
	j.run(0, "resume", "--yes")
	assert.Equal(t, files{"item1.txt": "new\n", "item2.txt": "new\n", "item3.txt": "new\n", "item4.txt": "new\n"}, j.tree())
	assert.NotContains(t, j.answered, "item5.txt")
}

func TestADryRunIsResumedOnlyForAnEditedFile(t *testing.T) {
	t.Parallel()
	j := newMigration(t, "openai", nil)
	id := j.report(0, migrate("--dry-run")...).RunID
	j.run(2, "resume", id)
	j.write("item1.txt", "by hand\n")
	j.run(5, "apply", "--yes", "--skip-changed")
	assert.Contains(t, lastLine(j.run(0, "resume").stderr), "1 file saved for b3ubot apply, 4 answers reused, 1 call")
	j.run(0, "apply", "--yes")
	assert.Equal(t, jobFiles(1, 2, 3, 4, 5), j.tree())
}

func TestResumeGetsPastAnEditToAFileThatItHadWritten(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"a.txt": "old\n", "b.txt": "old\n"})
	u.use("openai", testserver.StartFunc(func(request testserver.Request) reply {
		switch body := string(request.Body); {
		case strings.Contains(body, "b.txt"):
			return reject
		case strings.Contains(body, "by hand"):
			return reply{Text: writeBlock("a.txt", "newer\nby hand\n")}
		case strings.Contains(body, "Once more"):
			return reply{Text: writeBlock("a.txt", "newer\n")}
		}
		return reply{Text: writeBlock("a.txt", "new\n")}
	}))
	u.run(5, migrate("--yes")...)
	u.write("a.txt", "new\nby hand\n")
	u.run(3, "resume", "--yes", "--set", "intent=Once more")
	for range 2 {
		u.run(5, "resume", "--yes")
		assert.Equal(t, "newer\nby hand\n", u.read("a.txt"))
	}
}

func TestThePromptOffersToSkipEditedFiles(t *testing.T) {
	t.Parallel()
	const offer = "Go on with the other 4 files?"
	j := editingMigration(t, editByHand)
	p := j.onTerminal(migrate("--parallel", "1")...)
	p.answer("Apply the changes to 5 files?", "y")
	p.answer(offer, "n")
	p.wait(3)
	assert.Equal(t, "old\n", j.read("item2.txt"))

	p = j.onTerminal("apply")
	p.answer(offer, "y")
	p.expect("Apply the changes to 4 files?")
	j.write("item2.txt", "by hand\n")
	p.press("y\n")
	p.answer("Go on with the other 3 files?", "y")
	assert.Contains(t, lastLine(p.wait(5)), "3 files written")

	want := jobFiles(3, 4, 5)
	want["item1.txt"], want["item2.txt"] = "by hand\n", "by hand\n"
	assert.Equal(t, want, j.tree())
}

func TestApplyIsOfferedOnlyForSavedFilesThatItWouldWrite(t *testing.T) {
	t.Parallel()
	j := editingMigration(t, editByHand)
	p := j.onTerminal(migrate("--parallel", "1")...)
	p.answer("Apply the changes to 5 files?", "y")
	p.answer("Go on with the other 4 files?", "y")
	out := p.wait(5)
	assert.Contains(t, out, "shows the 1 file still saved")
	assert.NotContains(t, out, "b3ubot apply")

	p = newUser(t, files{"../r.yaml": "steps: [{write_file: {path: a.txt, content: a}}, {fail: stop}]"}).onTerminal("run", "../r.yaml")
	assert.Regexp(t, `1 file still saved, and b3ubot apply \w+ writes that`, p.wait(6))
}

func TestWhatIsSkippedAtThePromptStaysSaved(t *testing.T) {
	t.Parallel()
	before := numbered("line %d\r", 30)
	u := newUser(t, files{"a.txt": before, "b.txt": "b\n"})
	u.says("openai", editBlock("a.txt", "line 2\nline 3", "second\nline 3")+editBlock("a.txt", "line 29", "last but one")+writeBlock("b.txt", "B\n"))
	p := u.onTerminal("ask", ".", "Change them")
	p.answer("Apply the changes to 2 files?", "f")
	p.answer("(1/2)", "h")
	p.answer("(1/2)", "n")
	p.answer("(2/2)", "y")
	p.answer("(2/2)", "n")
	screen := p.wait(0)
	id := u.lastRecord().ID
	assert.Contains(t, screen, "b3ubot apply "+id)

	rest := u.run(0, "diff").stdout
	assert.Contains(t, rest, "+second")
	assert.NotContains(t, rest, "+last but one")
	assert.Contains(t, u.run(2, "apply", "--yes").stderr, "b3ubot apply "+id)
	u.run(0, "apply", id, "--yes")
	assert.Equal(t, files{"a.txt": strings.NewReplacer("line 2\r", "second\r", "line 29", "last but one").Replace(before), "b.txt": "B\n"}, u.tree())
	assert.Contains(t, u.run(2, "apply", id, "--yes").stderr, "already written")
	u.run(0, "undo", id, "--yes")
	assert.Equal(t, files{"a.txt": before, "b.txt": "b\n"}, u.tree())
}

func TestApplyTakesAPartByPath(t *testing.T) {
	t.Parallel()
	original := files{"web/[id].txt": "old\n", "web/b.txt": "old\n", "api/from.txt": "old\n"}
	u := newUser(t, original)
	u.needCommands()
	u.write("../r.yaml", `steps:
  - write_file: {path: "web/[id].txt", content: "new\n"}
  - write_file: {path: web/b.txt, content: "new\n"}
  - move_file: {path: api/from.txt, to: lib/to.txt}
  - run: "true"
`)
	id := u.report(0, "run", "../r.yaml").RunID
	assert.Contains(t, u.run(2, "apply", "--yes", "--path", "nothing/*").stderr, "no change of run "+id+" matches")
	u.run(2, "apply", "--yes", "--path", "web/[")

	inWeb := u.command("apply", "-C", u.dir, "--yes", "--quiet", "--path", "[id].txt")
	inWeb.Dir = filepath.Join(u.dir, "web")
	out, err := inWeb.CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Contains(t, string(out), "this part is unchecked")
	u.write("web/[id].txt", "new\nand by hand\n") // no obstacle to the rest
	assert.Equal(t, []string{"lib/to.txt", "web/b.txt"}, u.changedPaths(id))

	assert.Contains(t, u.report(4, "apply", "--path", "api").Error.Hint, "b3ubot apply "+id+" --path api --yes")
	u.run(0, "apply", "--yes", "--path", "api")
	u.run(0, "apply", "--yes")
	assert.Equal(t, files{"web/[id].txt": "new\nand by hand\n", "web/b.txt": "new\n", "lib/to.txt": "old\n"}, u.tree())
	assert.Contains(t, u.run(0, "diff", id).stderr, "3 files written by run "+id)
}

func TestARunThatGoesWrongKeepsWhatItStaged(t *testing.T) {
	t.Parallel()
	u := newUser(t, nil)
	u.write("../r.yaml", "steps:\n  - on_error: continue\n    steps: [{write_file: {path: a, content: x}}, {fail: no}]\n")
	id := u.report(6, "run", "../r.yaml").RunID
	u.run(2, "apply", "--yes")
	u.run(0, "apply", id, "--yes")
	assert.Equal(t, files{"a": "x"}, u.tree())

	j := newMigration(t, "openai", map[string]reply{"item1.txt": stall})
	p := j.start(migrate("--yes", "--parallel", "2")...)
	await(t, j.stalled, "the first call")
	require.Eventually(t, func() bool { return j.answersRecorded() == 4 }, patience, patience/1000)
	p.signal(syscall.SIGINT)
	p.wait(130)
	assert.Subset(t, j.changedPaths(), []string{"item2.txt", "item3.txt", "item4.txt"}, "those after the item that was stopped")
}

func (j *migration) answersRecorded() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.answered)
}

// hardMigration has a check, and a model that gets item2.txt and item4.txt right only if it is the big one or is told how.
func hardMigration(t *testing.T) (*migration, []string) {
	j := &migration{user: newUser(t, jobFiles()), answered: map[string]int{}}
	j.needCommands()
	j.use("openai", testserver.StartFunc(func(request testserver.Request) reply {
		answer, body := j.answer(request), string(request.Body)
		name := jobFile.FindString(body)
		if (name == "item2.txt" || name == "item4.txt") && !strings.Contains(body, `"big"`) && !strings.Contains(body, "Mind "+name[4:5]) {
			answer.Text = writeBlock(name, "nearly\n")
		}
		return answer
	}))
	return j, migrate("--rounds", "1", "--check", `grep -q new "$FILE" || { echo "$FILE:1: stale"; exit 1; }`)
}

func TestFailedAttemptsAreKeptApart(t *testing.T) {
	t.Parallel()
	j, args := hardMigration(t)
	p := j.onTerminal(args...)
	p.expect("2 items like item2.txt: gave up")
	p.answer("Apply the changes to 3 files?", "n")
	p.wait(4)
	record := j.lastRecord()
	require.Len(t, record.Failures, 2)
	assert.Contains(t, record.Failures[1].Error, "item4.txt:1: stale")
	assert.Contains(t, j.run(0, "log", "show").stdout, "2 items like item2.txt: gave up")

	assert.Equal(t, []string{"item2.txt", "item4.txt"}, j.changedPaths("--failed"))
	j.run(0, "apply", record.ID, "--yes")
	assert.Equal(t, jobFiles(1, 3, 5), j.tree())
	j.run(2, "apply", "--failed", "--yes")
	j.run(0, "apply", record.ID, "--failed", "--path", "item4.txt", "--yes")
	assert.Equal(t, "nearly\n", j.read("item4.txt"))
	assert.Equal(t, []string{"item2.txt"}, j.changedPaths(record.ID, "--failed"))

	j.run(0, "log", "prune", "--older-than", "0s")
	j.assertNotUnderHome("stale")
	j.assertNotUnderHome("nearly")
}

func TestResumeFailedPaysOnlyForTheFailedItems(t *testing.T) {
	t.Parallel()
	for _, first := range []string{"--yes", "--dry-run"} {
		parallel(t, first, func(t *testing.T) {
			j, args := hardMigration(t)
			id := j.report(5, append(args, first)...).RunID
			j.write("AGENTS.md", "This changes every request.\n")

			tuned := j.report(5, "resume", "--failed", "--set", "intent=Mind 2", "--yes")
			assert.JSONEq(t, `["item4.txt"]`, string(tuned.Outputs["failed"]))
			j.run(5, "resume", id, "--yes") // the same again, for nothing
			j.run(0, "resume", id, "--failed", "--model", "big", "--yes")
			if first == "--dry-run" {
				j.run(0, "apply", "--yes")
			}

			require.NoError(t, os.Remove(filepath.Join(j.dir, "AGENTS.md")))
			assert.Equal(t, jobFiles(1, 2, 3, 4, 5), j.tree())
			assert.Equal(t, map[string]int{"item1.txt": 1, "item2.txt": 2, "item3.txt": 1, "item4.txt": 3, "item5.txt": 1}, j.answered)
		})
	}
}

func TestResumeFailedLeavesUntriedItemsForLater(t *testing.T) {
	t.Parallel()
	j := newMigration(t, "openai", map[string]reply{"item2.txt": reject, "item3.txt": {Status: 401}})
	j.run(1, migrate("--yes", "--parallel", "1")...)
	j.mend("item2.txt")
	j.mend("item3.txt")
	assert.Contains(t, j.run(5, "resume", "--failed", "--model", "big", "--yes").stderr, "never tried: 3 items")
	assert.Equal(t, jobFiles(1, 2), j.tree())
	assert.Contains(t, j.run(2, "resume", "--failed").stderr, "without --failed")
	j.run(0, "resume", "--yes")
	j.assertDone()
}

func TestResumeFailedKeepsTheResultsOfThePassedItems(t *testing.T) {
	t.Parallel()
	j := newMigration(t, "openai", map[string]reply{"item2.txt": reject})
	j.write("../r.yaml", `steps:
  - {id: all, each: [item1.txt, item2.txt], on_error: continue, call: "About ${{ item }}"}
outputs:
  texts: ${{ map(steps.all.items, len(.text) > 0) }}
`)
	j.run(5, "run", "../r.yaml")
	j.mend("item2.txt")
	assert.JSONEq(t, `[true, true]`, string(j.report(0, "resume", "--failed", "--model", "big").Outputs["texts"]))
	assert.Equal(t, map[string]int{"item1.txt": 1, "item2.txt": 1}, j.answered)
}

func TestResumeFailedAnswersForWhatEarlierResultsQuote(t *testing.T) {
	t.Parallel()
	j := newMigration(t, "openai", map[string]reply{"item2.txt": reject})
	j.write("../r.yaml", `steps:
  - {id: all, each: [item1.txt, item2.txt], on_error: continue, call: {prompt: Sum up, files: "${{ item }}"}}
  - call: Join ${{ map(steps.all.items, .text) }}
`)
	j.run(5, "run", "../r.yaml")
	j.write(".b3ubot/policy.yaml", "deny: [item1.txt]\n")
	assert.Contains(t, j.report(3, "resume", "--failed", "--model", "big").Error.Message, "item1.txt")

	j.write(".b3ubot/policy.yaml", "deny: []\n")
	j.mend("item2.txt")
	id := j.report(0, "resume", "--failed", "--model", "big").RunID
	assert.Contains(t, j.run(0, "log", "--file", "item1.txt").stdout, id)
}

func TestResumeFailedAnswersForWhatAnEarlierLoopsCommandsPrinted(t *testing.T) {
	t.Parallel()
	j := newMigration(t, "openai", map[string]reply{"item2.txt": reject})
	j.needCommands()
	j.write("notes.sql", "rows\n")
	j.write("../r.yaml", `steps:
  - {id: notes, each: [notes.sql], run: "cat ${{ item }}"}
  - {each: [item2.txt], on_error: continue, call: "About ${{ item }}, given ${{ steps.notes.items[0].output }}"}
`)
	j.run(5, "run", "../r.yaml")
	j.mend("item2.txt")
	j.write(".b3ubot/policy.yaml", "deny: [notes.sql]\n")
	assert.Contains(t, j.run(3, "resume", "--failed").stderr, "policy now hides")

	j.write(".b3ubot/policy.yaml", "deny: []\n")
	id := j.report(0, "resume", "--failed").RunID
	assert.Contains(t, j.run(0, "log", "--file", "notes.sql").stdout, id)
}

func TestAFamilyIsResumedOneAtATimeWhicheverRunIsNamed(t *testing.T) {
	t.Parallel()
	j := newMigration(t, "openai", map[string]reply{"item2.txt": stall, "item4.txt": stall})
	p := j.start(migrate("--yes", "--parallel", "1")...)
	await(t, j.stalled, "the call for item2.txt")
	p.signal(syscall.SIGKILL)
	p.wait(killed)
	first := j.lastRecord().ID
	j.mend("item2.txt")

	p = j.start("resume", first, "--yes")
	await(t, j.stalled, "the call for item4.txt")
	assert.Contains(t, j.run(2, "resume", first, "--yes").stderr, "still under way")
	assert.Contains(t, j.run(2, "resume", "--yes").stderr, "is being resumed already")
	p.signal(syscall.SIGKILL)
	p.wait(killed)
	j.mend("item4.txt")

	j.run(6, "resume", first, "--set", "intent= ") // a false start finishes nothing
	j.run(0, "resume", first, "--yes")
	assert.Contains(t, j.run(2, "resume", first, "--yes").stderr, "finished it")
	j.assertDone()
}

func TestFixKeepsItsEditsAndResumeChecksAgain(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"a.txt": "old\n"})
	u.needCommands()
	server := u.says("openai", writeBlock("a.txt", "half\n"), writeBlock("a.txt", "new\n"))
	id := u.report(1, "run", "fix", "--file", "a.txt", "--rounds", "2", "--check", "cat module && grep new a.txt", "--yes").RunID
	assert.Contains(t, u.run(0, "diff", id).stdout, "+new")
	assert.Contains(t, u.run(0, "diff", id, "--failed").stdout, "+new")
	u.run(2, "apply", "--yes")

	u.run(1, "resume", "--yes")
	u.write("module", "installed\n")
	u.run(0, "resume", "--yes")
	assert.Equal(t, "new\n", u.read("a.txt"))
	assert.Len(t, server.Requests(), 2)
}

func TestResumeReusesAPassOnlyForTheSameFiles(t *testing.T) {
	t.Parallel()
	u := newUser(t, files{"dep.txt": "fine\n", "out.txt": "old\n"})
	u.needCommands()
	u.use("openai", testserver.Start(reject))
	u.write("../r.yaml", `steps:
  - {id: check, run: "od -An -N8 -tx8 /dev/urandom; grep -q fine dep.txt"}
  - print: ${{ steps.check.stdout }}
  - write: {path: out.txt, content: "new\n"}
  - call: Hello
`)
	output := func(args ...string) string { return noiseOf(u.run(1, append(args, "--yes")...).stdout) }
	first := output("run", "../r.yaml")
	assert.Equal(t, first, output("resume"), "what the run itself wrote doesn't count")
	u.write("other.txt", "")
	second := output("resume")
	assert.NotEqual(t, first, second)
	assert.Equal(t, second, output("resume"))
	u.write("dep.txt", "oops\n")
	assert.Contains(t, u.run(1, "resume").stderr, "exited with code 1")
}

func noiseOf(stdout string) string { return strings.Fields(stdout)[0] }

func TestItemsMayCreateTheSameFile(t *testing.T) {
	t.Parallel()
	u := newUser(t, nil)
	u.write("../r.yaml", `steps:
  - each: [a, b, c, other]
    parallel: 4
    on_error: continue
    write_file: {path: helper.js, content: '${{ item == "other" ? "differs" : "same" }}'}
  - write:
`)
	report := u.report(5, "run", "../r.yaml", "--yes")
	assert.Equal(t, files{"helper.js": "same"}, u.tree())
	require.Len(t, report.Failed, 1)
	assert.Contains(t, report.Failed[0].Error, "conflict")
	assert.Contains(t, u.run(0, "diff", "--failed").stdout, "+differs")
}

func TestMigrateListsWhatTheModelLeftUnchanged(t *testing.T) {
	t.Parallel()
	j := newMigration(t, "openai", map[string]reply{"item2.txt": {Text: "I can't."}})
	j.needCommands()
	report := j.report(0, migrate("--yes", "--check", "true")...)
	assert.JSONEq(t, `["item2.txt"]`, string(report.Outputs["unchanged"]))
	assert.Equal(t, jobFiles(1, 3, 4, 5), j.tree())
}
