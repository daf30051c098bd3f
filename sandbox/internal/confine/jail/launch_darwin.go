package jail

import (
	"os"
	"path/filepath"
	"syscall"
)

// Kinds lists this system's kinds, the best first.
func Kinds() []Kind { return []Kind{Seatbelt} }

func executable() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func supervisorAttr(Kind) *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func launch(spec *Spec) (int, error) {
	if err := sealDescriptors("/dev/fd"); err != nil {
		return 0, err
	}
	program, err := spec.program()
	if err != nil {
		return 0, err
	}
	if spec.Self {
		spec.Read = append(spec.Read, Mount{From: program})
	}
	argv := seatbeltArgv(spec, program)
	return spawn(spec, argv[0], argv)
}

// endAll ends the program's process group. macOS has no way to adopt a process that left it.
func endAll(_ Kind, pid int) { _ = syscall.Kill(-pid, syscall.SIGKILL) }

func seatbeltArgv(spec *Spec, program string) []string {
	profile, params := SeatbeltProfile(spec)
	argv := []string{"/usr/bin/sandbox-exec", "-p", profile}
	for _, param := range params {
		argv = append(argv, "-D", param)
	}
	if spec.Self {
		// sandbox-exec can't set a program's name, which the probe is known by.
		return append(append(argv, "--", "/bin/bash", "-c", `exec -a "$1" "$0" "${@:2}"`, program), spec.Argv...)
	}
	return append(append(argv, "--", program), spec.Argv[1:]...)
}
