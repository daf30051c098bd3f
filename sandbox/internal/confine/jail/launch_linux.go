package jail

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// Kinds lists this system's kinds, the best first.
func Kinds() []Kind { return []Kind{Namespaces, Landlock} }

// executable works even after the file was replaced, or where its path can't be reached.
func executable() (string, error) { return "/proc/self/exe", nil }

func supervisorAttr(kind Kind) *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Setsid: true}
	if kind != Namespaces {
		return attr
	}
	attr.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC
	// The child shares b3ubot's memory until it executes, as Go's children do without CLONE_NEWUSER. Copying the page
	// tables costs more as a run grows. The parent sleeps meanwhile and can't write UidMappings, so [mapIDs] does.
	attr.Cloneflags |= unix.CLONE_VM | unix.CLONE_VFORK
	// An overlay works on its layers with the rights of whoever mounted it.
	attr.AmbientCaps = []uintptr{
		unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_RAW, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN, unix.CAP_SETFCAP,
	}
	return attr
}

func launch(spec *Spec) (int, error) {
	if err := sealDescriptors("/proc/self/fd"); err != nil {
		return 0, err
	}
	if spec.Kind == Namespaces { // before PR_SET_DUMPABLE, which gives the files in /proc/self to root
		if err := mapIDs(spec); err != nil {
			return 0, err
		}
	}
	// The program has the same user, and must not look into its supervisor.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return 0, err
	}
	if spec.Kind == Namespaces {
		return launchInNamespaces(spec)
	}
	return launchUnderLandlock(spec)
}

// mapIDs gives the supervisor its caller's user and group, and no other.
func mapIDs(spec *Spec) error {
	write := func(name, text string) error { return os.WriteFile("/proc/self/"+name, []byte(text), 0) }
	same := func(id int) string { return fmt.Sprintf("%d %[1]d 1", id) }
	err := errors.Join(write("uid_map", same(spec.User)), write("setgroups", "deny"), write("gid_map", same(spec.Group)))
	return doing("entering a user namespace", err)
}

// spawnRestricted starts the program from a thread that first gives up its
// rights and then ends. The supervisor's other threads keep theirs.
func spawnRestricted(spec *Spec, restrict func() error) (pid int, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		var program string
		if program, err = spec.program(); err != nil {
			return
		}
		if err = dropPrivileges(); err != nil {
			return
		}
		if err = restrict(); err == nil {
			pid, err = spawn(spec, program, spec.Argv)
		}
	}()
	<-done
	return pid, err
}

// dropPrivileges leaves this thread no capability, and no way to gain one by executing a file, even as root.
func dropPrivileges() error {
	var none [2]unix.CapUserData
	err := errors.Join(
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]),
	)
	return doing("dropping capabilities", err)
}

func doing(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", what, err)
}
