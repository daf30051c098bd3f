package jail

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

func pathFor(thread uint32, folder int32, name string) string {
	proc := fmt.Sprintf("/proc/%d/", thread)
	if rest, ok := strings.CutPrefix(name, "/proc/self/"); ok {
		return proc + rest
	}
	if strings.HasPrefix(name, "/") {
		return name
	}
	start := proc + "cwd"
	if folder != unix.AT_FDCWD {
		start = fmt.Sprintf("%sfd/%d", proc, folder)
	}
	if name == "" {
		return start
	}
	return start + "/" + name
}

// readMemory gives up to size bytes of a thread's memory.
func readMemory(thread uint32, address uint64, size int) ([]byte, error) {
	fd, err := unix.Open(fmt.Sprintf("/proc/%d/mem", thread), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, unix.EPERM
	}
	defer unix.Close(fd)
	data := make([]byte, size)
	n, err := unix.Pread(fd, data, int64(address))
	if err != nil {
		return nil, unix.EFAULT
	}
	return data[:n], nil
}

func readString(thread uint32, address uint64) (string, error) {
	if address == 0 {
		return "", nil
	}
	data, err := readMemory(thread, address, unix.PathMax)
	text, _, ended := bytes.Cut(data, []byte{0})
	if err == nil && !ended {
		err = unix.ENAMETOOLONG
	}
	return string(text), err
}

// isInside reports whether the file behind a descriptor's path in /proc lies in one of the folders.
func isInside(handle string, folders []Mount) bool {
	path, err := os.Readlink(handle)
	return err == nil && slices.ContainsFunc(folders, func(m Mount) bool { return strings.HasPrefix(path+"/", m.From+"/") })
}

func descriptorPath(thread uint32, fd int) string { return fmt.Sprintf("/proc/%d/fd/%d", thread, fd) }

func ownDescriptorPath(fd int) string { return fmt.Sprintf("/proc/self/fd/%d", fd) }

func nameOf(descriptor string) string {
	name, _ := os.Readlink(descriptor)
	return name
}
