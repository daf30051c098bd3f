package steps

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

type runArgs struct {
	Command engine.Command    `json:"command" required:"true" effect:"run" doc:"A list of words, or a line for sh in which each value arrives as data."`
	Env     map[string]string `json:"env" effect:"run" doc:"Further environment variables."`
	Dir     string            `json:"dir" effect:"run" doc:"The folder to start in. The default is the workspace."`
	Keep    []string          `json:"keep" effect:"stage" doc:"Globs of the files whose changes to stage. All other writes are discarded."`
}

func runAction() engine.Action {
	return engine.Define(engine.Spec{Name: "run", Doc: "Runs a confined command on a throwaway view of the staged files. A non-zero exit fails the step."}, run)
}

func run(ctx context.Context, step *engine.Step, args runArgs) (sandbox.CommandResult, error) {
	result, err := step.Run(ctx, sandbox.Command{Argv: args.Command, Env: args.Env, Dir: args.Dir, Keep: args.Keep})
	if err != nil || result.ExitCode == 0 {
		return result, err
	}
	return result, fault.New(fault.Failed, "the command exited with code %d%s", result.ExitCode, excerpt(result.Output)).
		WithHint("commands run without network, on a copy of the workspace; -vvv shows all their output")
}

// telling matches a line that says what went wrong, in the output of most compilers and test runners.
var telling = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*\S+\.\w+:\d+:(\d+:)? \S|^\s*[\w.]*(Error|error|Exception)(\[\w+\])?: |^\s*not ok `)
})

// excerpt ends a one-line message with the output's most telling line, and adds the last lines below that.
func excerpt(output string) string {
	const lastLines, lineWidth = 20, 300
	lines := strings.Split(strings.TrimSpace(output), "\n")
	for i, line := range lines {
		if len(line) > lineWidth {
			lines[i] = strings.ToValidUTF8(line[:lineWidth], "") + "..."
		}
	}
	best := lines[len(lines)-1]
	if i := slices.IndexFunc(lines, telling().MatchString); i >= 0 {
		best = lines[i]
	}
	switch {
	case best == "":
		return " and printed nothing"
	case len(lines) == 1:
		return ": " + best
	}
	return ": " + strings.TrimSpace(best) + "\n  " + strings.Join(lines[max(0, len(lines)-lastLines):], "\n  ")
}
