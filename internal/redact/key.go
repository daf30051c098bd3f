package redact

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/b3ubot/b3ubot/internal/safefile"
)

const keyFile = "placeholder-key.json"

type storedKey struct {
	Version int    `json:"version"`
	Salt    []byte `json:"salt"`
}

// loadKey gives the home's key, making it if there is none. Redaction must not
// fail, so a file that can't be made or understood is left as it is and this
// run gets a key of its own, which only costs a later resume its reuse.
func loadKey(home string) []byte {
	fresh := make([]byte, 32)
	_, _ = rand.Read(fresh) // documented never to fail
	if home == "" {
		return fresh
	}
	path := filepath.Join(home, keyFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		data, err = createKey(path, fresh)
	}
	var stored storedKey
	if err != nil || json.Unmarshal(data, &stored) != nil || stored.Version != 1 || len(stored.Salt) < len(fresh) {
		return fresh
	}
	return stored.Salt
}

// createKey gives the file's content, which another run may have written first.
func createKey(path string, key []byte) ([]byte, error) {
	if err := safefile.MkdirAll(filepath.Dir(path)); err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	if data, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		return data, err
	}
	data, err := json.Marshal(storedKey{Version: 1, Salt: key})
	if err != nil {
		return nil, err
	}
	return data, safefile.Write(path, data)
}
