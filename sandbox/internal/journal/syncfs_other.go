//go:build !linux

package journal

import (
	"errors"
	"os"
)

// openDisk gives nil: only Linux can sync one file system and report its errors.
func openDisk(*os.Root, map[string]bool) *os.File { return nil }

func syncDisk(*os.File) error { return errors.ErrUnsupported }
