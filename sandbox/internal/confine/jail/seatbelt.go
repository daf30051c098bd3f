package jail

import (
	"fmt"
	"strings"
)

// seatbeltBase denies all but what any program needs. It allows no network
// operation, and of the system's services only the one that names users.
const seatbeltBase = `(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.maxfilesperproc" "kern.usrstack64" "kern.version" "sysctl.proc_translated" "vm.loadavg"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read-metadata)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
`

// seatbeltProfile gives the profile for a spec, and the NAME=path parameters that
// it refers to. Paths travel as parameters so that none can alter the profile's text.
func seatbeltProfile(spec *Spec) (profile string, params []string) {
	var text strings.Builder
	text.WriteString(seatbeltBase)
	allow := func(operations, prefix string, mounts []Mount) {
		for i, mount := range mounts {
			fmt.Fprintf(&text, "(allow %s (subpath (param \"%s%d\")))\n", operations, prefix, i)
			params = append(params, fmt.Sprintf("%s%d=%s", prefix, i, mount.From))
		}
	}
	allow("file-read* file-map-executable", "READ", spec.Read)
	allow("file-read* file-map-executable file-write* file-link", "WRITE", spec.Write)
	return text.String(), params
}

// SeatbeltArgv gives the command that runs a program under sandbox-exec.
func SeatbeltArgv(spec *Spec, program string) []string {
	profile, params := seatbeltProfile(spec)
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
