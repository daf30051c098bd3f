package jail

import (
	"encoding/binary"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// resets is a raw socket that gathers the refusals in the program's network namespace, or -1.
var resets = -1

// watchRefusals listens beside the program, so that none of its calls is slowed or
// changed. It serves only to explain a failure, so it may fail itself.
func watchRefusals() {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_RAW|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, unix.IPPROTO_TCP)
	if err != nil {
		return
	}
	// The answer to a dial that nobody takes is the one packet with the sequence number 0.
	const sequence = ipHeader + 4
	if attachFilter(fd, load(sequence), jump(unix.BPF_JEQ, 0, 0, 1), decide(ipHeader+2), decide(0)) != nil {
		unix.Close(fd)
		return
	}
	resets = fd
}

// ipHeader is the size of the header before a TCP packet, which starts with its sender's port.
const ipHeader = 20

func refusedPorts() []uint16 {
	var packet [ipHeader + 2]byte
	// The program's processes may still be dialling, so the count is bounded.
	for range 10_000 {
		if n, _ := unix.Read(resets, packet[:]); n != len(packet) {
			break
		}
		refused.add(binary.BigEndian.Uint16(packet[ipHeader:]))
	}
	return refused.all()
}

// refused holds, in a supervisor, the loopback ports that its program dialled and had no listener on.
var refused portList

type portList struct {
	mu    sync.Mutex
	ports []uint16
}

// mostPorts keeps the report small when a program scans for a port.
const mostPorts = 256

func (l *portList) add(port uint16) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.ports) < mostPorts && !slices.Contains(l.ports, port) {
		l.ports = append(l.ports, port)
	}
}

func (l *portList) all() []uint16 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.ports)
}
