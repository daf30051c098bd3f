package jail

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// route is a checked way to one of the program's own listeners.
type route struct {
	to unix.Sockaddr
	// pin is a descriptor that keeps the address from passing to another program
	// until the connection is made: the listener, or the file of a Unix socket.
	pin int
	tcp netip.AddrPort // zero for a Unix socket
}

// connect answers connect(). It replies from a goroutine, since a listener with a full queue makes it wait.
func (s *sockets) connect(n *notification, reply func(error)) {
	s.dropClosed()
	name, socket := s.find(n)
	if socket == nil {
		reply(whyNoCopy(n))
		return
	}
	way, err := s.routeFor(n, socket.family)
	if err != nil {
		reply(err)
		return
	}
	if socket.family == unix.AF_UNIX && isNonBlocking(socket.fd) {
		// This fails at once if the queue is full, and the program may then try the same socket again.
		err := unix.Connect(socket.fd, way.to)
		unix.Close(way.pin)
		if err == nil {
			unix.Close(socket.fd)
			delete(s.copies, name)
		}
		reply(err)
		return
	}
	// A copy of a connected socket would keep the peer from seeing it close.
	delete(s.copies, name)
	go way.dial(socket, reply)
}

func isNonBlocking(fd int) bool {
	flags, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	return flags&unix.O_NONBLOCK != 0
}

// whyNoCopy tells a socket that is connected already, which programs ask in order to learn that, from a UDP one.
func whyNoCopy(n *notification) error {
	protocol := make([]byte, 32)
	size, err := unix.Getxattr(descriptorPath(n.thread, int(int32(n.args[0]))), "system.sockprotoname", protocol)
	switch {
	case err != nil:
		return unix.ENOTSOCK
	case strings.HasPrefix(string(protocol[:size]), "TCP"), strings.HasPrefix(string(protocol[:size]), "UNIX"):
		return unix.EISCONN
	}
	return unix.ENETUNREACH
}

func (s *sockets) routeFor(n *notification, family int) (route, error) {
	size := int(int32(n.args[2]))
	if size < 2 || size > unix.SizeofSockaddrAny {
		return route{}, unix.EINVAL
	}
	raw, err := readMemory(n.thread, n.args[1], size)
	switch {
	case err != nil:
		return route{}, err
	case len(raw) < size:
		return route{}, unix.EFAULT
	case int(binary.NativeEndian.Uint16(raw)) != family:
		return route{}, unix.EAFNOSUPPORT
	case family == unix.AF_UNIX:
		return s.unixRoute(n.thread, string(raw[2:]))
	case family == unix.AF_INET && size >= 8:
		return s.tcpRoute(family, netip.AddrFrom4([4]byte(raw[4:])), binary.BigEndian.Uint16(raw[2:]))
	case family == unix.AF_INET6 && size >= 24:
		return s.tcpRoute(family, netip.AddrFrom16([16]byte(raw[8:])).Unmap(), binary.BigEndian.Uint16(raw[2:]))
	}
	return route{}, unix.EINVAL
}

// tcpRoute fails as a network namespace would. While the program listens on an address, no other program can.
func (s *sockets) tcpRoute(family int, host netip.Addr, port uint16) (route, error) {
	switch host {
	case netip.IPv4Unspecified():
		host = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case netip.IPv6Unspecified():
		host = netip.IPv6Loopback()
	}
	if !host.IsLoopback() {
		return route{}, unix.ENETUNREACH
	}
	var to unix.Sockaddr = &unix.SockaddrInet6{Addr: host.As16(), Port: int(port)}
	if family == unix.AF_INET {
		to = &unix.SockaddrInet4{Addr: host.As4(), Port: int(port)}
	}
	target := netip.AddrPortFrom(host, port)
	for _, listener := range s.copies {
		if listensAt(listener.fd, target) {
			return route{to: to, tcp: target}.pinning(listener.fd)
		}
	}
	refused.add(port)
	return route{}, unix.ECONNREFUSED
}

// listensAt asks in this order because a socket's address can change only while it isn't listening.
func listensAt(fd int, target netip.AddrPort) bool {
	if !isBoundTo(fd, target.Addr(), int(target.Port())) {
		return false
	}
	listening, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_ACCEPTCONN)
	return err == nil && listening != 0
}

func isBoundTo(fd int, host netip.Addr, port int) bool {
	address, _ := unix.Getsockname(fd)
	var own netip.Addr
	switch address := address.(type) {
	case *unix.SockaddrInet4:
		if address.Port == port {
			own = netip.AddrFrom4(address.Addr)
		}
	case *unix.SockaddrInet6:
		if address.Port == port {
			own = netip.AddrFrom16(address.Addr).Unmap()
		}
	}
	switch own {
	case netip.IPv4Unspecified():
		return host.Is4()
	case netip.IPv6Unspecified():
		onlyIPv6, err := unix.GetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY)
		return host.Is6() || err == nil && onlyIPv6 == 0
	}
	return own == host
}

// unixRoute takes a socket's file only from the folders that the program writes, where no other program has one.
func (s *sockets) unixRoute(thread uint32, name string) (route, error) {
	if abstract, ok := strings.CutPrefix(name, "\x00"); ok {
		return s.abstractRoute("@" + abstract)
	}
	name, _, _ = strings.Cut(name, "\x00")
	file, err := unix.Open(pathFor(thread, unix.AT_FDCWD, name), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return route{}, err
	}
	handle := ownDescriptorPath(file)
	if !isInside(handle, s.writable) {
		unix.Close(file)
		return route{}, unix.EACCES
	}
	return route{to: &unix.SockaddrUnix{Name: handle}, pin: file}, nil
}

// abstractRoute takes a name with @ for its leading NUL. A socket keeps such a name until it is closed.
func (s *sockets) abstractRoute(name string) (route, error) {
	for _, listener := range s.copies {
		if listener.family == unix.AF_UNIX && rawName(listener.fd) == "\x00"+name[1:] {
			return route{to: &unix.SockaddrUnix{Name: name}}.pinning(listener.fd)
		}
	}
	return route{}, unix.ECONNREFUSED
}

// rawName is a Unix socket's whole name. unix.Getsockname would cut it at a NUL, and so confuse two names.
func rawName(fd int) string {
	var address [unix.SizeofSockaddrAny]byte
	size := uint32(len(address))
	_, _, errno := unix.Syscall(unix.SYS_GETSOCKNAME, uintptr(fd), uintptr(unsafe.Pointer(&address)), uintptr(unsafe.Pointer(&size)))
	if errno != 0 {
		return ""
	}
	return string(address[2:size])
}

func (r route) pinning(listener int) (route, error) {
	var err error
	r.pin, err = unix.FcntlInt(uintptr(listener), unix.F_DUPFD_CLOEXEC, 0)
	return r, err
}

// dial connects a socket and then closes the copy.
func (r route) dial(socket *socketCopy, reply func(error)) {
	defer unix.Close(r.pin)
	defer unix.Close(socket.fd)
	returned := make(chan struct{})
	go func() {
		defer close(returned)
		err := unix.Connect(socket.fd, r.to)
		for errors.Is(err, unix.EINTR) {
			err = unix.Connect(socket.fd, r.to)
		}
		reply(err)
	}()
	const often = 10 * time.Millisecond
	for {
		select {
		case <-returned:
			if !isConnecting(socket.fd) {
				return
			}
			time.Sleep(often)
		case <-time.After(often):
		}
		// TCP tries a full queue again for minutes, and by then the port may be another program's.
		if isConnecting(socket.fd) && !listensAt(r.pin, r.tcp) {
			_ = unix.Shutdown(socket.fd, unix.SHUT_RDWR)
		}
	}
}

func isConnecting(fd int) bool {
	info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO)
	return err == nil && info.State == unix.BPF_TCP_SYN_SENT
}
