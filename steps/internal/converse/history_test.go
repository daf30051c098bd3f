package converse

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/diff"
)

var languages = map[string]string{
	".go": "Go", ".py": "Python", ".js": "JavaScript", ".ts": "TypeScript", ".c": "C", ".h": "C", ".rs": "Rust", ".java": "Java",
	".rb": "Ruby", ".sh": "shell", ".bash": "shell", ".md": "Markdown", ".yml": "YAML", ".yaml": "YAML", ".json": "JSON",
	".toml": "TOML", ".xml": "XML", "Makefile": "Make",
}

// realChange is one file's change in one commit.
type realChange struct {
	origin, path, language string
	before, after          string
}

// realChanges picks up to most changes from a repository's history, the same ones every time.
// It leaves out what a reply can't say, or a model isn't shown: changes to line endings, and bytes that aren't UTF-8.
func realChanges(t *testing.T, repository string, most int) (changes []realChange) {
	entries := slices.Collect(strings.Lines(gitLog(t, repository, "")))
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	blob := openBlobs(t, repository)
	for _, entry := range entries {
		if c, ok := readChange(repository, entry, blob); ok {
			changes = append(changes, c)
		}
		if len(changes) == most {
			break
		}
	}
	return changes
}

// gitLog lists each commit in format, and then the files that it modified.
func gitLog(t *testing.T, repository, format string) string {
	log, err := exec.Command("git", "-C", repository, "-c", "core.quotePath=false", "log", "--raw", "--no-abbrev", "--no-merges", "--no-renames", "--diff-filter=M", "--format="+format).Output()
	require.NoError(t, err, repository)
	return string(log)
}

// readChange takes one file's line of the log.
func readChange(repository, entry string, blob func(id string) string) (realChange, bool) {
	meta, name, _ := strings.Cut(strings.TrimSpace(entry), "\t")
	fields := strings.Fields(meta)
	language := languages[path.Ext(name)] + languages[path.Base(name)]
	if len(fields) != 5 || !strings.HasPrefix(fields[0], ":100") || language == "" {
		return realChange{}, false
	}
	c := realChange{origin: repository + " " + fields[3][:8] + " " + name, path: "src/" + path.Base(name), language: language}
	c.before, c.after = blob(fields[2]), blob(fields[3])
	return c, c.canBeSaid()
}

func (c realChange) canBeSaid() bool {
	both := c.before + c.after
	isPlain := utf8.ValidString(both) && !strings.ContainsAny(both, "\r\x00\ufeff") && len(both) <= 128<<10
	sameEnd := strings.HasSuffix(c.before, "\n") == strings.HasSuffix(c.after, "\n")
	return isPlain && sameEnd && c.before != c.after && strings.TrimSpace(c.before) != "" && strings.TrimSpace(c.after) != ""
}

// openBlobs gives a function that reads a blob, or gives "" for one that the repository lacks.
func openBlobs(t *testing.T, repository string) func(id string) string {
	git := exec.Command("git", "-C", repository, "cat-file", "--batch")
	in, err := git.StdinPipe()
	require.NoError(t, err)
	pipe, err := git.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, git.Start())
	t.Cleanup(func() {
		in.Close()
		_ = git.Wait()
	})
	out := bufio.NewReader(pipe)
	return func(id string) string {
		fmt.Fprintln(in, id)
		header, err := out.ReadString('\n')
		require.NoError(t, err)
		var size int
		if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
			return ""
		}
		data := make([]byte, size+1)
		_, err = io.ReadFull(out, data)
		require.NoError(t, err)
		return string(bytes.TrimSuffix(data, []byte("\n")))
	}
}

// whole is the new text as a reply gives it.
func (c realChange) whole() string { return strings.TrimSuffix(c.after, "\n") + "\n" }

// bare can't put a blank line on top of a file, since servers leave those where they took out the reasoning.
func (c realChange) bare() string {
	if strings.HasPrefix(c.after, "\n") && !strings.HasPrefix(c.before, "\n") {
		return ""
	}
	return c.whole()
}

var notOwnLine = regexp.MustCompile(`^[^\pL\d]*$|^(import|from|use|require|#include)\b|\brequire\(`)

// passesForSample is true of a new text that, with no block around it, is just like an example or a quotation:
// it keeps no line of the old one but brackets and imports, or it is only a stretch of that.
func (c realChange) passesForSample() bool {
	old := textLines(c.before)
	isKept := func(line string) bool {
		return !notOwnLine.MatchString(strings.TrimSpace(line)) && slices.Contains(old, line)
	}
	return !slices.ContainsFunc(textLines(c.after), isKept) || strings.Contains(c.before, strings.TrimSpace(c.after))
}

type replacement struct{ old, new string }

// replacements gives the change as edits in order. Each anchor has at least
// context lines on either side, and more until it is the only such run of lines.
func (c realChange) replacements(context int) (all []replacement) {
	now, after := textLines(c.before), textLines(c.after)
	for _, e := range diff.Edits(textLines(c.before), after) {
		from, to := e.NewStart, e.NewStart+e.OldEnd-e.OldStart // in now, where the earlier edits are made
		for margin := context; ; margin++ {
			start, end := max(from-margin, 0), min(to+margin, len(now))
			old := strings.Join(now[start:end], "\n")
			replaced := slices.Concat(now[start:from], after[e.NewStart:e.NewEnd], now[to:end])
			isAll := start == 0 && end == len(now)
			leavesBlank := len(replaced) > 0 && strings.Join(replaced, "") == ""
			dropsBlankEnd := len(replaced) == 0 && strings.HasSuffix(old, "\n")
			if isAll || strings.TrimSpace(old) != "" && !leavesBlank && !dropsBlankEnd && occursOnce(now, now[start:end]) {
				all = append(all, replacement{old, strings.Join(replaced, "\n")})
				break
			}
		}
		now = slices.Concat(now[:from], after[e.NewStart:e.NewEnd], now[to:])
	}
	return all
}

func occursOnce(lines, run []string) bool {
	n := 0
	for i := 0; i+len(run) <= len(lines); i++ {
		if slices.Equal(lines[i:i+len(run)], run) {
			n++
		}
	}
	return n == 1
}

func textLines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

// each joins what format makes of every replacement.
func (c realChange) each(context int, format func(r replacement) string) string {
	var text strings.Builder
	for _, r := range c.replacements(context) {
		text.WriteString(format(r))
	}
	return text.String()
}

func (c realChange) edits(context int) string {
	return c.each(context, func(r replacement) string { return edit(c.path, r.old, r.new) })
}

func (c realChange) patch() string {
	return diff.Unified(diff.File{Path: c.path, Op: diff.Modify, OldMode: 0o644, NewMode: 0o644, Old: c.before, New: c.after})
}

// hunks is the patch without its header.
func (c realChange) hunks() string { return c.patch()[strings.Index(c.patch(), "\n@@ ")+1:] }
