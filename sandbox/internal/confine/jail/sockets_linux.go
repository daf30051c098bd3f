package jail

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// sockets gives a program without a network namespace a loopback of its own.
//
// The supervisor makes each socket, ties it to the loopback interface, hands it
// over and keeps a copy. The program binds by itself, but can't listen or connect:
// the supervisor does those on its copy. It reads an address once and connects to
// what it has checked, so a program gains nothing by changing it meanwhile.
//
// Taking the program's own socket with pidfd_getfd would spare the copies, but
// Docker forbids that call.
type sockets struct {
	notifier int
	writable []Mount
	copies   map[string]*socketCopy // by the socket's name in /proc, as "socket:[123]"
}

// socketCopy is a socket that isn't connected: a listener, or one that may yet be connected.
type socketCopy struct {
	fd       int
	family   int
	lastSeen string // the program's descriptor for it, as a path in /proc
}

// addDescriptor is the kernel's struct seccomp_notif_addfd.
type addDescriptor struct {
	id       uint64
	_        uint32
	source   uint32
	_        uint32
	newFlags uint32
}

// open answers socket(), and gives the program's new descriptor. The filter has checked the arguments.
func (s *sockets) open(n *notification) (int, error) {
	family := int(int32(n.args[0]))
	kind := int(int32(n.args[1]))
	fd, err := unix.Socket(family, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	isDatagram := kind&socketType == unix.SOCK_DGRAM
	if family != unix.AF_UNIX {
		// Only a privileged process can undo this, so even a listener on 0.0.0.0 is out of other machines' reach.
		err = unix.BindToDevice(fd, "lo")
	}
	if isDatagram && err == nil {
		err = disable(fd)
	}
	var theirs int
	if err == nil {
		theirs, err = s.handOver(n, fd, kind&unix.SOCK_CLOEXEC)
	}
	if err != nil || isDatagram {
		unix.Close(fd)
		return theirs, err
	}
	s.copies[nameOf(ownDescriptorPath(fd))] = &socketCopy{fd, family, descriptorPath(n.thread, theirs)}
	return theirs, nil
}

// disable leaves a UDP socket unable to send or receive. No filter can check where
// sendmsg sends to, but programs need such a socket to list interfaces, and Gradle to start.
func disable(fd int) error {
	// On a socket that isn't connected, this takes effect although it reports an error.
	if err := unix.Shutdown(fd, unix.SHUT_WR); err != nil && !errors.Is(err, unix.ENOTCONN) {
		return err
	}
	if err := attachFilter(fd, decide(0)); err != nil {
		return err
	}
	return unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_LOCK_FILTER, 1)
}

func attachFilter(fd int, program ...unix.SockFilter) error {
	return unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})
}

func (s *sockets) handOver(n *notification, fd, flags int) (int, error) {
	request := addDescriptor{id: n.id, source: uint32(fd), newFlags: uint32(flags)}
	return ioctl(s.notifier, unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request))
}

// find gives the copy of the socket in a call's first argument, or nil.
func (s *sockets) find(n *notification) (name string, c *socketCopy) {
	name = nameOf(descriptorPath(n.thread, int(int32(n.args[0]))))
	return name, s.copies[name]
}

// listen answers listen(). Left to the program, a call that is about to fail would
// for a moment make its socket look like the listener on another program's port.
func (s *sockets) listen(n *notification) error {
	s.dropClosed()
	if _, socket := s.find(n); socket != nil {
		return unix.Listen(socket.fd, int(int32(n.args[1])))
	}
	return unix.EINVAL
}

// dropClosed closes the copies of sockets that the program has closed, which frees their ports.
func (s *sockets) dropClosed() {
	missing := maps.Clone(s.copies)
	maps.DeleteFunc(missing, func(name string, c *socketCopy) bool { return nameOf(c.lastSeen) == name })
	// One search can miss a socket that is passed to a new process meanwhile.
	for range 2 {
		if len(missing) > 0 {
			findDescriptors(missing)
		}
	}
	for name, c := range missing {
		unix.Close(c.fd)
		delete(s.copies, name)
	}
}

// findDescriptors takes out of missing each socket that one of the program's processes has open.
func findDescriptors(missing map[string]*socketCopy) {
	for _, p := range descendants() {
		dir := fmt.Sprintf("/proc/%d/fd/", p.id)
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := nameOf(dir + entry.Name())
			if c := missing[name]; c != nil {
				c.lastSeen = dir + entry.Name()
				delete(missing, name)
			}
		}
	}
}
