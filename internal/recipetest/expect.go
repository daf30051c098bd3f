package recipetest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/diff"
	"github.com/b3ubot/b3ubot/internal/fault"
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
	case e.Outcome == "" && e.Error == "" && got.err != nil:
		problems = append(problems, "the outcome is "+outcome)
	}
	if len(problems) > 0 && got.err != nil {
		problems = append(problems, described(got.err))
	}
	var failed, reasons []string
	for _, item := range got.result.Failed {
		failed, reasons = append(failed, item.Item), append(reasons, item.Item+": "+item.Error)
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
	for _, path := range e.Absent {
		if _, err := root.Lstat(path); err == nil {
			problems = append(problems, path+" exists")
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
		} else if !reflect.DeepEqual(decoded(actual), decoded(e.Outputs[name])) {
			problems = append(problems, fmt.Sprintf("the output %s is %s, not %s", name, actual, e.Outputs[name]))
		}
	}
	return problems
}

func decoded(data json.RawMessage) (value any) {
	_ = json.Unmarshal(data, &value) // an empty value stays nil
	return value
}

func sameSet(what string, wanted, actual []string) []string {
	wanted, actual = slices.Compact(slices.Sorted(slices.Values(wanted))), slices.Compact(slices.Sorted(slices.Values(actual)))
	if slices.Equal(wanted, actual) {
		return nil
	}
	return []string{fmt.Sprintf("%s is [%s], not [%s]", what, strings.Join(actual, ", "), strings.Join(wanted, ", "))}
}

func sameText(what, wanted, actual string) []string {
	if wanted == actual {
		return nil
	}
	patch := diff.Unified(diff.File{Path: "text", Op: "modify", Old: wanted, New: actual})
	return []string{what + " differs (- expected, + actual):\n" + trimEnd(patch[strings.Index(patch, "@@"):])}
}

func described(err error) string {
	if hint := fault.From(err).Hint; hint != "" {
		return err.Error() + "\nhint: " + hint
	}
	return err.Error()
}
