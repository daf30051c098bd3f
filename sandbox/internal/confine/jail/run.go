//go:build linux || darwin

package jail

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// grace is how long a supervisor may take to end its processes.
const grace = 5 * time.Second

// Run runs the program to its end, or to ctx's, and returns when none of its
// processes is left. One that a signal ended has the code 128 + that signal.
func Run(ctx context.Context, spec *Spec, stdout, stderr io.Writer) (int, error) {
	self, err := executable()
	if err != nil {
		return 0, err
	}
	reports, reporter, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer reports.Close()
	defer reporter.Close()
	cmd := exec.CommandContext(ctx, self)
	cmd.Args, cmd.Env, cmd.Dir = []string{supervisorName}, []string{"GOMAXPROCS=2"}, "/"
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = stdout, stderr, []*os.File{reporter}
	cmd.SysProcAttr, cmd.WaitDelay = supervisorAttr(spec.Kind), grace
	if err := start(cmd, spec); err != nil {
		return 0, cmp.Or(ctx.Err(), err)
	}
	reporter.Close()
	waitErr := cmd.Wait()
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	return readReport(reports, waitErr)
}

// start hands over the spec as a gob, which unlike JSON keeps bytes that aren't UTF-8.
func start(cmd *exec.Cmd, spec *Spec) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(spec); err != nil {
		return err
	}
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	cmd.Cancel = lifeline.Close
	if err := cmd.Start(); err != nil {
		return &Error{Confining, "can't start a supervisor: " + cmp.Or(errors.Unwrap(err), err).Error()}
	}
	// A supervisor that is already gone shows in its missing report.
	_, _ = lifeline.Write(encoded.Bytes())
	return nil
}

// report is the supervisor's last word: the exit code, or the stage that failed and why.
func report(w io.Writer, code int, err *Error) {
	if err != nil {
		fmt.Fprintf(w, "%d %q\n", err.Stage, err.Message)
		return
	}
	fmt.Fprintf(w, "%d %q\n", code, "")
}

func readReport(r io.Reader, waitErr error) (int, error) {
	var number int
	var message string
	if _, err := fmt.Fscanf(r, "%d %q", &number, &message); err != nil {
		if waitErr != nil {
			err = waitErr
		}
		return 0, fmt.Errorf("its supervisor ended early: %w", err)
	}
	if message != "" {
		return 0, &Error{Stage(number), message}
	}
	return number, nil
}
