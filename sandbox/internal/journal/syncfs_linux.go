package journal

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// openDisk gives a handle by which syncDisk covers every one of folders, or nil
// unless that is as sure as a sync of each file: they lie on one local file
// system, and the kernel reports write errors to syncfs (5.8 and later). It
// reports those that happen after the handle is opened.
func openDisk(root *os.Root, folders map[string]bool) *os.File {
	disk, err := root.Open(".")
	if err != nil {
		return nil
	}
	if !syncfsReportsErrors() || !isLocal(disk) || !onOneDevice(root, folders) {
		disk.Close()
		return nil
	}
	return disk
}

func syncDisk(disk *os.File) error { return unix.Syncfs(int(disk.Fd())) }

func syncfsReportsErrors() bool {
	var name unix.Utsname
	var major, minor int
	if unix.Uname(&name) == nil {
		_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &major, &minor)
	}
	return major > 5 || major == 5 && minor >= 8
}

func isLocal(disk *os.File) bool {
	var stat unix.Statfs_t
	if unix.Fstatfs(int(disk.Fd()), &stat) != nil {
		return false
	}
	kind := uint32(stat.Type)
	return kind == unix.EXT4_SUPER_MAGIC || kind == unix.XFS_SUPER_MAGIC || kind == unix.BTRFS_SUPER_MAGIC
}

func onOneDevice(root *os.Root, folders map[string]bool) bool {
	top, err := root.Stat(".")
	if err != nil {
		return false
	}
	for folder := range folders {
		if info, err := root.Stat(folder); err != nil || !sameDevice(top, info) {
			return false
		}
	}
	return true
}

func sameDevice(a, b fs.FileInfo) bool {
	return a.Sys().(*syscall.Stat_t).Dev == b.Sys().(*syscall.Stat_t).Dev
}
