package jail

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

var linkCalls = []uint32{unix.SYS_LINKAT}

func openCalls() map[uint32]uint32 { return map[uint32]uint32{unix.SYS_OPENAT: 2} }

func oldAttributeCalls() map[uint32]attributeCall { return nil }
