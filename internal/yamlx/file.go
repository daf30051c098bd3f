package yamlx

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// ReadFile reads a regular file of at most [MaxBytes], calling it name in
// errors. It never blocks on a pipe or a device.
func ReadFile(path, name string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, unreadable(name, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, unreadable(name, err)
	}
	if !info.Mode().IsRegular() {
		return nil, fault.New(fault.Usage, "%s is not a regular file", name).WithHint("use a YAML file, not a folder, pipe or device")
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, unreadable(name, err)
	}
	if len(data) > MaxBytes {
		return nil, tooLarge(name)
	}
	return data, nil
}

func unreadable(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		missing := fault.New(fault.Usage, "%s doesn't exist", name).WithHint("check the path")
		missing.Cause = fs.ErrNotExist
		return missing
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fault.New(fault.Usage, "can't read %s: %w", name, err).WithHint("check the path and the file's permissions")
}

func tooLarge(name string) *fault.Error {
	return fault.At(fault.Position{File: name}, "the file is larger than the limit of 1 MiB").
		WithHint("split it, or move long text into files of its own")
}

// Load parses data and decodes it into ptr, reporting the mistakes of both at
// once. A file whose `version` is later than 1 gets that one error alone.
func Load(name string, data []byte, ptr any) error {
	root, err := Parse(name, data)
	if root == nil {
		return err
	}
	if version := root.Get("version"); version != nil {
		if number, ok := plainValue(version.Text).(int); ok && number > 1 {
			return fault.List{fault.At(version.Pos, "this file is version %d, and this b3ubot reads version 1", number).
				WithHint("upgrade b3ubot")}
		}
	}
	return inOrder(append(fault.All(err), fault.All(Decode(root, ptr))...)).Err()
}
