package egress

import "os"

// writable makes a file in dir, since only trying tells what its access list allows.
func writable(dir string) error {
	file, err := os.CreateTemp(dir, ".probe-")
	if err != nil {
		return err
	}
	file.Close()
	return os.Remove(file.Name())
}
