package jail

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

var linkCalls = []uint32{unix.SYS_LINK, unix.SYS_LINKAT}

// openCalls maps the calls that open a file to the argument with their flags.
func openCalls() map[uint32]uint32 { return map[uint32]uint32{unix.SYS_OPEN: 1, unix.SYS_OPENAT: 2} }

// oldAttributeCalls are those that newer architectures go without.
func oldAttributeCalls() map[uint32]attributeCall {
	return map[uint32]attributeCall{
		unix.SYS_CHMOD:     {byPath, setMode, 0},
		unix.SYS_CHOWN:     {byPath, setOwner, 0},
		unix.SYS_LCHOWN:    {byLink, setOwner, 0},
		unix.SYS_UTIME:     {byPath, setTimes(0), 0},
		unix.SYS_UTIMES:    {byPath, setTimes(1000), 0},
		unix.SYS_FUTIMESAT: {byFolder, setTimes(1000), 0},
	}
}
