package cli

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/text"
)

// maxStdin is the limit on a file read whole.
const maxStdin = 32 << 20

// readDashes replaces the value "-" by standard input: its lines for a list, else its text.
func readDashes(ctx context.Context, recipe *engine.Recipe, options engine.Options) error {
	read := false
	for _, input := range recipe.Inputs {
		values := options.Inputs[input.Name]
		at := slices.Index(values, "-")
		if at < 0 {
			continue
		}
		if read || slices.Contains(values[at+1:], "-") {
			return fault.New(fault.Usage, "standard input can be read only once, and - is given twice").WithHint("give the other value itself")
		}
		read = true
		piped, err := pipedValues(ctx, input, options.Encoding)
		if err != nil {
			return err
		}
		options.Inputs[input.Name] = slices.Concat(values[:at], piped, values[at+1:])
	}
	return nil
}

func pipedValues(ctx context.Context, input engine.Input, encoding string) ([]string, error) {
	content, err := readStdin(ctx, encoding)
	mayBeEmpty := !isList(input) && input.Default != nil
	switch {
	case err != nil:
		return nil, err
	case strings.TrimSpace(content) == "" && !mayBeEmpty:
		return nil, fault.New(fault.Usage, "standard input is empty, so --%s has no value", flagName(input.Name)).WithHint("check the command before the pipe")
	case isList(input):
		return strings.FieldsFunc(content, func(r rune) bool { return r == '\n' }), nil
	}
	return []string{content}, nil
}

// readStdin gives the text less its last newline, as $(...) would.
func readStdin(ctx context.Context, encoding string) (string, error) {
	var raw []byte
	done := make(chan error, 1)
	go func() {
		var err error
		raw, err = io.ReadAll(io.LimitReader(os.Stdin, maxStdin+1))
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil {
			return "", fault.New(fault.Usage, "standard input can't be read: %w", err).WithHint("pipe the text in, or give the value itself")
		}
	}
	if len(raw) > maxStdin {
		return "", fault.New(fault.Usage, "standard input is over the limit of 32 MiB").WithHint("save it as a file, which read_file can page through")
	}
	file, err := text.Decode(raw, encoding)
	if err != nil {
		return "", fault.New(fault.Usage, "standard input isn't text").WithHint("pipe in text, and name its encoding with --encoding if it isn't UTF-8")
	}
	return strings.TrimSuffix(file.Text, "\n"), nil
}
