package term

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/diff"
	"github.com/b3ubot/b3ubot/sandbox"
)

// revisions are the answers that ask for a different change.
func (r *review) revisions() []action {
	var actions []action
	if r.q.CanRevise {
		actions = append(actions, action{option{"revise", "tell the model what to do differently"}, "revise", r.takeFeedback})
	}
	if r.q.CanEdit && len(r.editable()) > 0 {
		actions = append(actions, action{option{"edit", "finish the change yourself, in $VISUAL or $EDITOR"}, "", r.editByHand})
	}
	return actions
}

func (r *review) takeFeedback(ctx context.Context) error {
	r.say(r.paint(Bold, "What should be different?") + " ")
	line, err := r.readLine(ctx)
	if err != nil {
		return err
	}
	if r.answer.Feedback = strings.TrimSpace(strings.ToValidUTF8(line, "")); r.answer.Feedback == "" {
		return errAskAgain
	}
	return errAnswered
}

func (r *review) editable() []sandbox.Change {
	return slices.DeleteFunc(slices.Clone(r.q.Changes), func(c sandbox.Change) bool {
		return c.Op == diff.Delete || c.AfterMode&fs.ModeSymlink != 0
	})
}

func (r *review) editByHand(ctx context.Context) error {
	editor := cmp.Or(strings.TrimSpace(r.t.opts.Getenv("VISUAL")), strings.TrimSpace(r.t.opts.Getenv("EDITOR")))
	if editor == "" {
		r.say(r.t.warning(r.keys.screen, "neither VISUAL nor EDITOR names an editor; answer n, set one, and edit the files after b3ubot apply"))
		return errAskAgain
	}
	changes, err := r.chooseToEdit(ctx)
	if err != nil {
		return err
	}
	edited, err := r.t.editCopies(ctx, editor, changes)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		r.say(r.t.warning(r.keys.screen, "the editor "+editor+" failed ("+err.Error()+"), so the change is as it was"))
	case len(edited) == 0:
		r.say("The editor changed nothing. If it returned at once, make it wait, as in EDITOR='code --wait'.\n")
	default:
		r.answer.Edited = edited
		return errAnswered
	}
	return errAskAgain
}

// chooseToEdit takes all of a few files, and asks which of many.
func (r *review) chooseToEdit(ctx context.Context) ([]sandbox.Change, error) {
	const few = 5
	changes := r.editable()
	if len(changes) <= few {
		return changes, nil
	}
	r.say(r.paint(Bold, "Edit which file?") + " [its path, or a part of it] ")
	line, err := r.readLine(ctx)
	if err != nil {
		return nil, err
	}
	line = strings.TrimSpace(line)
	if i := slices.IndexFunc(changes, func(c sandbox.Change) bool { return c.Path == line }); i >= 0 {
		return changes[i : i+1], nil
	}
	changes = slices.DeleteFunc(changes, func(c sandbox.Change) bool { return !strings.Contains(c.Path, line) })
	if len(changes) == 0 || len(changes) > few {
		r.say("That names no changed file, or too many; l lists them.\n")
		return nil, errAskAgain
	}
	return changes, nil
}

// editCopies opens private copies of staged files in an editor, and gives the bytes of those that it changed.
func (t *Terminal) editCopies(ctx context.Context, editor string, changes []sandbox.Change) (map[string][]byte, error) {
	dir, err := os.MkdirTemp("", "b3ubot-edit-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) // the copies may hold secrets
	copies := make([]string, len(changes))
	for i, c := range changes {
		copies[i] = filepath.Join(dir, filepath.FromSlash(c.Path))
		if err := cmp.Or(os.MkdirAll(filepath.Dir(copies[i]), 0o700), os.WriteFile(copies[i], c.After, 0o600)); err != nil {
			return nil, err
		}
	}
	if err := t.runEditor(ctx, editor, copies); err != nil {
		return nil, err
	}
	edited := map[string][]byte{}
	for i, c := range changes {
		content, err := os.ReadFile(copies[i])
		if err != nil {
			return nil, err
		}
		if !bytes.Equal(content, c.After) {
			edited[c.Path] = content
		}
	}
	return edited, nil
}

// runEditor gives the editor the terminal itself, since standard input and output may be pipes.
func (t *Terminal) runEditor(ctx context.Context, editor string, files []string) error {
	tty, err := t.opts.OpenTTY()
	if err != nil {
		return err
	}
	defer tty.Close()
	// As in git, the variable may hold arguments. The files' names never pass through a shell's parser.
	argv := append([]string{"/bin/sh", "-c", editor + ` "$@"`, "sh"}, files...)
	if runtime.GOOS == "windows" {
		argv = append(windowsWords(editor), files...)
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout = filesOf(tty)
	cmd.Stderr = cmd.Stdout
	return cmd.Run()
}

// windowsWords splits a command whose program may stand in quotes, as those under "Program Files" do.
func windowsWords(command string) []string {
	if quoted, ok := strings.CutPrefix(command, `"`); ok {
		program, rest, _ := strings.Cut(quoted, `"`)
		return append([]string{program}, strings.Fields(rest)...)
	}
	return strings.Fields(command)
}
