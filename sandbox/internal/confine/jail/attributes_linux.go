package jail

import (
	"encoding/binary"
	"maps"

	"golang.org/x/sys/unix"
)

// attributeCall is a system call that changes a file's mode, owner or times,
// which Landlock allows anywhere. The supervisor opens the file, checks that it
// is a writable one, and changes it through that descriptor, so the caller can't
// swap the path after the check.
type attributeCall struct {
	naming naming
	change func(path string, args []uint64, thread uint32) error
	flags  int // the argument with AT_ flags, or 0
}

// naming is how a call's first arguments name its file.
type naming int

const (
	byPath naming = iota
	byLink
	byDescriptor
	byFolder // a descriptor and a path
)

func attributeCalls() map[uint32]attributeCall {
	calls := map[uint32]attributeCall{
		unix.SYS_FCHMOD:    {byDescriptor, setMode, 0},
		unix.SYS_FCHMODAT:  {byFolder, setMode, 0},
		unix.SYS_FCHMODAT2: {byFolder, setMode, 3},
		unix.SYS_FCHOWN:    {byDescriptor, setOwner, 0},
		unix.SYS_FCHOWNAT:  {byFolder, setOwner, 4},
		unix.SYS_UTIMENSAT: {byFolder, setTimes(1), 3},
	}
	maps.Copy(calls, oldAttributeCalls())
	return calls
}

func (c attributeCall) perform(n *notification, writable []Mount) error {
	fd, err := c.open(n)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	handle := ownDescriptorPath(fd)
	if !isInside(handle, writable) {
		return unix.EPERM
	}
	if c.naming == byFolder {
		return c.change(handle, n.args[2:], n.thread)
	}
	return c.change(handle, n.args[1:], n.thread)
}

// open finds the file as the calling thread would.
func (c attributeCall) open(n *notification) (int, error) {
	folder, address := int32(n.args[0]), n.args[1]
	switch c.naming {
	case byPath, byLink:
		folder, address = unix.AT_FDCWD, n.args[0]
	case byDescriptor:
		address = 0
	}
	name, err := readString(n.thread, address)
	if err != nil {
		return 0, err
	}
	var flags uint64
	if c.flags != 0 {
		flags = n.args[c.flags]
	}
	namesNothing := name == "" && address != 0
	if namesNothing && flags&unix.AT_EMPTY_PATH == 0 {
		return 0, unix.ENOENT
	}
	mode := unix.O_PATH | unix.O_CLOEXEC
	if name != "" && (c.naming == byLink || flags&unix.AT_SYMLINK_NOFOLLOW != 0) {
		mode |= unix.O_NOFOLLOW
	}
	return unix.Open(pathFor(n.thread, folder, name), mode, 0)
}

func setMode(path string, args []uint64, _ uint32) error {
	return unix.Chmod(path, uint32(args[0])&0o7777)
}

func setOwner(path string, args []uint64, _ uint32) error {
	return unix.Chown(path, int(int32(args[0])), int(int32(args[1])))
}

func setSize(path string, args []uint64, _ uint32) error { return unix.Truncate(path, int64(args[0])) }

// setTimes reads two times, each of seconds and a fraction in units of so many nanoseconds; 0 means no fraction.
func setTimes(unit int64) func(string, []uint64, uint32) error {
	return func(path string, args []uint64, thread uint32) error {
		if args[0] == 0 {
			return unix.UtimesNanoAt(unix.AT_FDCWD, path, nil, 0)
		}
		data, err := readMemory(thread, args[0], 32)
		if err != nil {
			return err
		}
		var words [4]int64
		_, _ = binary.Decode(append(data, make([]byte, 32)...), binary.NativeEndian, &words)
		if unit == 0 {
			words = [4]int64{words[0], 0, words[1], 0}
		}
		times := make([]unix.Timespec, 2)
		for i := range times {
			assign(&times[i].Sec, words[2*i])
			assign(&times[i].Nsec, words[2*i+1]*unit)
		}
		return unix.UtimesNanoAt(unix.AT_FDCWD, path, times, 0)
	}
}

// assign sets a field whose width depends on the architecture.
func assign[T int32 | int64](field *T, value int64) { *field = T(value) }
