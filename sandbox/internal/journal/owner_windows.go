package journal

import (
	"io/fs"
	"os"
	"syscall"
)

func writable(_ string, info fs.FileInfo) bool { return info.Mode()&0o200 != 0 }

// keepOwner has nothing to do: a new file takes its access rules from its folder.
func keepOwner(*os.File, fs.FileInfo) {}

// HardLinks counts the names of the file at path; it is 0 if that can't be told.
func HardLinks(path string) int {
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	var info syscall.ByHandleFileInformation
	if syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) != nil {
		return 0
	}
	return int(info.NumberOfLinks)
}
