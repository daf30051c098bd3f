//go:build linux && !amd64 && !arm64

package jail

// auditArch is zero where there is no filter, so that commands are refused.
const auditArch = 0

var linkCalls []uint32

func openCalls() map[uint32]uint32 { return nil }

func oldAttributeCalls() map[uint32]attributeCall { return nil }
