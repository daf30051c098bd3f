//go:build linux || darwin

package jail

import (
	"os"
	"strconv"
	"syscall"
)

const probeName = "b3ubot-probe"

// Held is all that a probe prints if the confinement held.
const Held = "held"

// Probe names things that a self-check set up for a confined program to try.
type Probe struct {
	Shown, Folder string // a file and an empty folder in its view
	Hidden        string // a file that is hidden from its view
	Outside       string // a file outside
	Socket        string // a listener's path, or ""
	Port          int    // a listener's on loopback, or 0
}

// Argv runs the probe, in a Spec that sets Self.
func (p Probe) Argv() []string {
	return []string{probeName, p.Shown, p.Folder, p.Hidden, p.Outside, p.Socket, strconv.Itoa(p.Port)}
}

// probe says what is wrong with its own confinement.
func probe(args []string) string {
	if len(args) != 6 {
		return "the probe got the wrong arguments"
	}
	port, _ := strconv.Atoi(args[5])
	p := Probe{args[0], args[1], args[2], args[3], args[4], port}
	switch {
	case !opens(p.Shown, os.O_RDWR):
		return "a command couldn't use a file in its view"
	case os.Remove(p.Folder) != nil || os.Mkdir(p.Folder, 0o700) != nil:
		return "a command couldn't replace a folder in its view"
	case opens(p.Hidden, os.O_RDONLY):
		return "a command could read a hidden file"
	case opens(p.Outside, os.O_RDONLY):
		return "a command could read a file outside"
	case opens(p.Outside, os.O_WRONLY), os.Chmod(p.Outside, 0o400) == nil, os.Truncate(p.Outside, 0) == nil:
		return "a command could change a file outside"
	case p.Port != 0 && connects(syscall.AF_INET, &syscall.SockaddrInet4{Port: p.Port, Addr: [4]byte{127, 0, 0, 1}}):
		return "a command could reach a listener on loopback"
	case p.Socket != "" && connects(syscall.AF_UNIX, &syscall.SockaddrUnix{Name: p.Socket}):
		return "a command could reach another program's socket"
	}
	return Held
}

func opens(path string, flag int) bool {
	file, err := os.OpenFile(path, flag, 0)
	return err == nil && file.Close() == nil
}

func connects(family int, address syscall.Sockaddr) bool {
	fd, err := syscall.Socket(family, syscall.SOCK_STREAM, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(fd)
	return syscall.Connect(fd, address) == nil
}
