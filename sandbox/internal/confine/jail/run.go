//go:build linux || darwin

package jail

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// grace is how long a supervisor may take to end its processes.
const grace = 5 * time.Second

// Turn waits until the program may start, and gives what to call when it has ended.
type Turn func(ctx context.Context) (done func(), err error)

// Run runs the program to its end, or to ctx's, and returns when none of its
// processes is left. Its jail is built while it waits for its turn.
func Run(ctx context.Context, spec *Spec, turn Turn, stdout, stderr io.Writer) (Exit, error) {
	self, err := executable()
	if err != nil {
		return Exit{}, err
	}
	reports, reporter, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer reports.Close()
	defer reporter.Close()
	cmd := exec.CommandContext(ctx, self)
	cmd.Args = []string{supervisorName}
	cmd.Env = []string{"GOMAXPROCS=2"}
	cmd.Dir = "/"
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.ExtraFiles = []*os.File{reporter}
	cmd.SysProcAttr = supervisorAttr(spec.Kind)
	cmd.WaitDelay = grace
	input, err := start(cmd, spec)
	if err != nil {
		return Exit{}, cmp.Or(ctx.Err(), err)
	}
	reporter.Close()
	var lastWord []byte
	if done, err := turn(ctx); err == nil { // only ctx can end the wait
		_, _ = input.Write([]byte{goAhead})
		lastWord, _ = io.ReadAll(reports) // it ends before the kernel has taken the jail down
		done()
	}
	waitErr := cmd.Wait()
	if ctx.Err() != nil {
		return Exit{}, ctx.Err()
	}
	return readReport(bytes.NewReader(lastWord), waitErr)
}

// start leaves the supervisor's input open: its end is the order to stop.
func start(cmd *exec.Cmd, spec *Spec) (io.Writer, error) {
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	cmd.Cancel = input.Close
	if err := cmd.Start(); err != nil {
		return nil, &Error{Confining, "can't start a supervisor: " + cmp.Or(errors.Unwrap(err), err).Error()}
	}
	// A supervisor that is already gone shows in its missing report.
	_, _ = io.WriteString(input, encode(spec))
	return input, nil
}

// report is the supervisor's last word: the exit code, or the stage that failed and why.
func report(w io.Writer, exit Exit, err *Error) {
	if err != nil {
		fmt.Fprintf(w, "%d false %q\n", err.Stage, err.Message)
		return
	}
	fmt.Fprintf(w, "%d %t %q\n", exit.Code, exit.NoHardLinks, "")
	for _, port := range exit.Refused {
		fmt.Fprintln(w, port)
	}
}

func readReport(r *bytes.Reader, waitErr error) (Exit, error) {
	var exit Exit
	var message string
	if _, err := fmt.Fscanf(r, "%d %t %q", &exit.Code, &exit.NoHardLinks, &message); err != nil {
		return Exit{}, fmt.Errorf("its supervisor ended early: %w", cmp.Or(waitErr, err))
	}
	if message != "" {
		return Exit{}, &Error{Stage(exit.Code), message}
	}
	for {
		var port uint16
		if _, err := fmt.Fscan(r, &port); err != nil {
			return exit, nil
		}
		exit.Refused = append(exit.Refused, port)
	}
}
