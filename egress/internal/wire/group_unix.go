//go:build unix

package wire

import (
	"os/exec"
	"syscall"
)

// runGroup runs cmd in a session of its own, where it can't read the terminal,
// and leaves none of its processes behind.
func runGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err := cmd.Run()
	if cmd.Process != nil {
		_ = cmd.Cancel() // fails when the group is gone already
	}
	return err
}
