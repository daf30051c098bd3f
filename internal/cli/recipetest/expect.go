package recipetest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/b3ubot/b3ubot/internal/diff"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

// problems lists how a run differs from what is expected.
func (e *Expect) problems(got *observed) []string {
	problems := slices.Concat(e.ending(got), e.files(got), e.outputs(got))
	if e.Sent != nil {
		problems = append(problems, sameSet("sent", e.Sent, got.sent)...)
	}
	if e.Printed != nil {
		problems = append(problems, sameText("printed", trimEnd(*e.Printed)+"\n", trimEnd(got.printed)+"\n")...)
	}
	return problems
}

func trimEnd(text string) string { return strings.TrimRight(text, " \t\n") }

func (e *Expect) ending(got *observed) []string {
	var problems []string
	outcome := string(got.result.Outcome)
	switch {
	case e.Outcome != "" && e.Outcome != outcome:
		problems = append(problems, fmt.Sprintf("the outcome is %s, not %s", outcome, e.Outcome))
	case e.Error != "" && (got.err == nil || !strings.Contains(got.err.Error(), e.Error)):
		problems = append(problems, fmt.Sprintf("the run didn't end with an error that holds %q", e.Error))
	case e.Error == "" && got.err != nil && fault.From(got.err).Kind == fault.Usage:
		problems = append(problems, "the recipe didn't start; to expect that, give error")
	case e.Outcome == "" && e.Error == "" && got.err != nil:
		problems = append(problems, "the outcome is "+outcome)
	}
	if len(problems) > 0 && got.err != nil {
		problems = append(problems, fault.Explain(got.err))
	}
	var failed, reasons []string
	for _, item := range got.result.Failed {
		failed = append(failed, item.Item)
		reasons = append(reasons, item.Item+": "+item.Error)
	}
	if differs := sameSet("failed", e.Failed, failed); differs != nil {
		problems = slices.Concat(problems, differs, reasons)
	}
	return problems
}

func (e *Expect) files(got *observed) []string {
	root, err := os.OpenRoot(got.workspace)
	if err != nil {
		return []string{err.Error()}
	}
	defer root.Close()
	var problems []string
	for _, path := range slices.Sorted(maps.Keys(e.Files)) {
		if content, err := root.ReadFile(path); err != nil {
			problems = append(problems, path+" doesn't exist")
		} else {
			problems = append(problems, sameText(path, e.Files[path], string(content))...)
		}
	}
	problems = slices.Concat(problems, lookFor(root, e.Contains, true), lookFor(root, e.Lacks, false))
	for _, path := range e.Absent {
		if _, err := root.Lstat(path); err == nil {
			problems = append(problems, path+" exists")
		} else if matches, _ := doublestar.Glob(root.FS(), path); len(matches) > 0 { // a name that is no glob matches nothing
			problems = append(problems, matches[0]+" exists")
		}
	}
	return problems
}

// lookFor lists the texts that are missing from their files, or else those that are in them. LF also stands for CRLF.
func lookFor(root *os.Root, texts map[string][]string, wanted bool) (problems []string) {
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		data, err := root.ReadFile(path)
		if err != nil {
			problems = append(problems, path+" doesn't exist")
			continue
		}
		content := text.Display(data, "")
		withLF := strings.ReplaceAll(content, "\r\n", "\n")
		for _, part := range texts[path] {
			switch holds := strings.Contains(content, part) || strings.Contains(withLF, part); {
			case wanted && !holds:
				problems = append(problems, fmt.Sprintf("%s doesn't hold %q", path, part))
			case !wanted && holds:
				problems = append(problems, fmt.Sprintf("%s holds %q", path, part))
			}
		}
	}
	return problems
}

func (e *Expect) outputs(got *observed) []string {
	var problems []string
	for _, name := range slices.Sorted(maps.Keys(e.Outputs)) {
		actual, exists := got.result.Outputs[name]
		if !exists {
			problems = append(problems, "there is no output "+name)
		} else if !matchesJSON(e.typedOutputs.Get(name), actual) {
			problems = append(problems, fmt.Sprintf("the output %s is %s, not %s", name, actual, e.Outputs[name]))
		}
	}
	return problems
}

// matchesJSON tells whether a value as typed stands for a JSON one. As with inputs, 1.10 may be text and yes may be true.
func matchesJSON(typed *yamlx.Node, actual json.RawMessage) bool {
	var items []json.RawMessage
	var entries map[string]json.RawMessage
	switch typed.Kind {
	case yamlx.List:
		return json.Unmarshal(actual, &items) == nil && items != nil && slices.EqualFunc(typed.Items, items, matchesJSON)
	case yamlx.Map:
		return json.Unmarshal(actual, &entries) == nil && entries != nil && len(entries) == len(typed.Pairs) &&
			!slices.ContainsFunc(typed.Pairs, func(pair yamlx.Pair) bool { return !matchesJSON(pair.Value, entries[pair.Key.Text]) })
	}
	var got, plain any
	if json.Unmarshal(actual, &got) != nil || json.Unmarshal(typed.JSON(), &plain) != nil {
		return false
	}
	truth, isBool := typed.Bool()
	unquoted := typed.Kind == yamlx.Scalar && !typed.Quoted
	otherReading := got == typed.Text || isBool && got == truth
	return got == plain || unquoted && otherReading
}

func sameSet(what string, wanted, actual []string) []string {
	wanted = slices.Compact(slices.Sorted(slices.Values(wanted)))
	actual = slices.Compact(slices.Sorted(slices.Values(actual)))
	if slices.Equal(wanted, actual) {
		return nil
	}
	return []string{fmt.Sprintf("%s is [%s], not [%s]", what, strings.Join(actual, ", "), strings.Join(wanted, ", "))}
}

func sameText(what, wanted, actual string) []string {
	if wanted == actual {
		return nil
	}
	patch := diff.Unified(diff.File{Path: "text", Op: diff.Modify, Old: wanted, New: actual})
	return []string{what + " differs (- expected, + actual):\n" + trimEnd(patch[strings.Index(patch, "@@"):])}
}
