// Package claudecode is the provider that runs the user's Claude Code program,
// with its own tools, settings and file attachments off.
//
//	provider := claudecode.New(claudecode.Options{Program: path, Version: version, Getenv: os.Getenv})
package claudecode

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/internal/adapt"
)

// MinVersion is the first version that can be told not to expand "@path" and
// "/command" in a prompt. Older ones would send files from anywhere on the machine.
const MinVersion = "2.1.248"

// Options says which program to run.
type Options struct {
	Program string // its path; empty means "claude"
	Version string // what "claude --version" printed; nothing is sent unless CheckVersion takes it
	// Getenv supplies the few variables that the program may see: its login, proxies and the like.
	Getenv func(string) string
}

// New makes a provider.
func New(options Options) pal.Provider {
	if options.Getenv == nil {
		options.Getenv = func(string) string { return "" }
	}
	return provider{options}
}

// CheckVersion takes what "claude --version" printed, and refuses a version before [MinVersion].
func CheckVersion(printed string) error {
	version := numbers(printed)
	if version == nil {
		return &pal.Error{Message: fmt.Sprintf("can't tell Claude Code's version from %q", adapt.Shorten(printed)), Hint: "check that claude --version works, or install Claude Code again"}
	}
	if slices.Compare(version, numbers(MinVersion)) < 0 {
		return &pal.Error{
			Message: fmt.Sprintf("this Claude Code (%d.%d.%d) would send any file that a text mentions as @path", version[0], version[1], version[2]),
			Hint:    "run claude update to get " + MinVersion + " or later",
		}
	}
	return nil
}

func numbers(printed string) []int {
	for word := range strings.FieldsSeq(printed) {
		var major, minor, patch int
		if _, err := fmt.Sscanf(word, "%d.%d.%d", &major, &minor, &patch); err == nil {
			return []int{major, minor, patch}
		}
	}
	return nil
}

type provider struct{ options Options }

func (p provider) Call(ctx context.Context, req pal.Request, wire pal.Wire) (pal.Response, error) {
	if err := CheckVersion(p.options.Version); err != nil {
		return pal.Response{}, err
	}
	process := p.process(req)
	process.Stdout = &progress{wire: wire}
	exit, err := wire.Run(ctx, process)
	if err != nil {
		return pal.Response{}, &pal.Error{Message: "claude did not finish: " + err.Error(), Hint: "check that claude works by itself: b3ubot doctor", Cause: err}
	}
	return response(req, exit)
}

const (
	systemFile = "system.txt"
	dumpFolder = "requests"
	note       = "The body is what the program was given. It adds text of its own: a line of system text, device ids, " +
		"its folder, the OS and the date. Its dumps of each request are close to the bytes sent, but not exact."
)

func (p provider) process(req pal.Request) pal.Process {
	argv := []string{
		cmp.Or(p.options.Program, "claude"), "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
		"--include-partial-messages", // without them a long reply looks like silence
		"--tools", "", "--system-prompt-file", systemFile, "--max-turns", "1", "--safe-mode", "--setting-sources", "",
		"--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
	}
	if req.Model != "" {
		argv = append(argv, "--model="+req.Model)
	}
	// With no system text the program would use its own, which tells of tools that are off.
	system := cmp.Or(adapt.Join(adapt.SystemWithSchema(req), toolInstructions(req.Tools)), "Answer the user's request.")
	return pal.Process{
		Argv: argv, Env: environment(p.options.Getenv, req.MaxTokens), Stdin: input(transcript(req.Context)),
		Files: map[string]string{systemFile: system}, Destination: destination(p.options.Getenv), Note: note, Collect: dumpFolder,
	}
}

// input marks the message as composed by a program, so that nothing in it is expanded.
func input(text string) []byte {
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct { // strings always encode
		Type     string  `json:"type"`
		Message  message `json:"message"`
		Composed bool    `json:"client_composed"`
	}{"user", message{"user", text}, true})
	return []byte(line.String())
}
