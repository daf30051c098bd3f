package recipetest

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox"
)

// Command is a scripted result, which a recipe gets in place of running a command.
type Command struct {
	Command  string            `json:"command" required:"true" doc:"A part of the command line that this answers."`
	Env      map[string]string `json:"env" doc:"Answer only if the step gives the command these variables."`
	ExitCode int               `json:"exit_code" doc:"The exit code. The default is 0."`
	Stdout   string            `json:"stdout" doc:"Standard output."`
	Stderr   string            `json:"stderr" doc:"Standard error."`
}

func (c Command) fits(command sandbox.Command) bool {
	for name, value := range c.Env {
		if command.Env[name] != value {
			return false
		}
	}
	return strings.Contains(strings.Join(command.Argv, " "), c.Command)
}

// commandScript answers as the mock does: with the first unused result that fits, or else the last that does.
type commandScript struct {
	results []Command

	mu   sync.Mutex
	used []bool
}

func newCommandScript(results []Command) *commandScript {
	return &commandScript{results: results, used: make([]bool, len(results))}
}

// answer gives nil for a command that is really to run.
func (s *commandScript) answer(command sandbox.Command) (result *sandbox.CommandResult) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, scripted := range s.results {
		if !scripted.fits(command) {
			continue
		}
		result = &sandbox.CommandResult{
			ExitCode: scripted.ExitCode,
			Stdout:   scripted.Stdout,
			Stderr:   scripted.Stderr,
			Output:   scripted.Stdout + scripted.Stderr,
		}
		if !s.used[i] {
			s.used[i] = true
			break
		}
	}
	return result
}

// unused catches a mistyped command, which would otherwise run for real in silence.
func (s *commandScript) unused() (problems []string) {
	for i, scripted := range s.results {
		if !s.used[i] {
			problems = append(problems, fmt.Sprintf("the scripted result %d, for %q, was never used", i+1, scripted.Command))
		}
	}
	return problems
}

// runCheck runs expect.check, confined, on the files as the recipe left them.
func runCheck(ctx context.Context, line string, where sandbox.Options) []string {
	const mostOutput = 2 << 10
	result, err := runConfined(ctx, line, where)
	switch {
	case err != nil:
		return []string{"the check can't run: " + fault.Explain(err)}
	case result.ExitCode != 0:
		return []string{trimEnd(fmt.Sprintf("the check exited with code %d\n%s", result.ExitCode, text.Excerpt(result.Output, mostOutput)))}
	}
	return nil
}

func runConfined(ctx context.Context, line string, where sandbox.Options) (sandbox.CommandResult, error) {
	workspace, err := sandbox.Open(where)
	if err != nil {
		return sandbox.CommandResult{}, err
	}
	defer workspace.Close()
	return workspace.Run(ctx, workspace.View(), sandbox.Command{Argv: []string{"sh", "-c", line}})
}
