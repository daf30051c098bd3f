//go:build unix

package journal

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// writable asks what an editor would be told. A rename needs no right to the
// file itself, and root has them all, so neither would notice.
func writable(path string, info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if ok && int(stat.Uid) == os.Geteuid() {
		return info.Mode()&0o200 != 0
	}
	return info.Mode()&0o222 != 0 && unix.Access(path, unix.W_OK) == nil
}

// keepOwner does what it may: only root can give a file away, but anyone can pick among their groups.
func keepOwner(file *os.File, was fs.FileInfo) {
	if stat, ok := was.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}

// HardLinks counts the names of the file at path; it is 0 if that can't be told.
func HardLinks(path string) int {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return 0
	}
	return int(stat.Nlink)
}
