// Package chain keeps the hash chain that records join as they end.
//
//	err := chain.Append(path, chain.Link{ID: id, SHA256: digest})
//	all, err := chain.Read(path)
//
// The file holds one JSON link a line. Each names the digest of the line before
// it, so the digest of the last line, the head, vouches for all of them.
package chain

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/b3ubot/b3ubot/internal/safefile"
)

const version = 1

// ErrNewer is the error for a chain that a later release has written to.
var ErrNewer = errors.New("the hash chain was written by a newer b3ubot")

// Link vouches for one record.
type Link struct {
	Version  int    `json:"version"`
	ID       string `json:"id"`
	SHA256   string `json:"sha256"`           // of the record's file
	Pruned   bool   `json:"pruned,omitempty"` // the digest is of what pruning left
	Previous string `json:"previous"`         // the digest of the line before
}

// Chain is a whole file of links.
type Chain struct {
	Links  []Link
	Heads  []string // the digest of each line
	Broken []int    // the numbers of lines that are no link, or don't follow the line before
}

// Read loads the chain. A missing file is an empty chain, and a last line that
// a crash tore is left out.
func Read(path string) (Chain, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Chain{}, err
	}
	var c Chain
	previous := ""
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		link, err := parse(line)
		if errors.Is(err, ErrNewer) {
			return Chain{}, err
		}
		if err != nil || link.Previous != previous {
			c.Broken = append(c.Broken, len(c.Heads)+1)
		}
		if err == nil {
			c.Links = append(c.Links, link)
		}
		previous = digest(line)
		c.Heads = append(c.Heads, previous)
	}
	return c, nil
}

// Check tells whether a link could be added, and changes nothing.
func Check(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	_, _, err = tail(file)
	return err
}

// Append adds links and syncs them. It reads only the chain's last line, and
// may be called from several processes at once.
func Append(path string, links ...Link) error {
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	head, end, err := tail(file)
	if err != nil {
		return err
	}
	// What follows the last newline is a torn link, and is written over.
	if _, err := file.WriteAt(encode(head, links), end); err != nil {
		return err
	}
	if err := file.Sync(); err != nil || end > 0 {
		return err
	}
	return safefile.SyncDir(filepath.Dir(path))
}

func encode(head string, links []Link) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	for _, link := range links {
		start := out.Len()
		link.Version, link.Previous = version, head
		_ = encoder.Encode(link) // plain fields, into memory
		head = digest(out.Bytes()[start:])
	}
	return out.Bytes()
}

// tail finds the digest of the last whole line, and where that line ends.
func tail(file *os.File) (head string, end int64, err error) {
	info, err := file.Stat()
	if err != nil {
		return "", 0, err
	}
	for window := int64(1 << 10); ; window *= 8 {
		start := max(0, info.Size()-window)
		data := make([]byte, info.Size()-start)
		if _, err := file.ReadAt(data, start); err != nil {
			return "", 0, err
		}
		data = data[:bytes.LastIndexByte(data, '\n')+1]
		from := bytes.LastIndexByte(data[:max(0, len(data)-1)], '\n') + 1
		switch {
		case from == 0 && start > 0:
			continue
		case len(data) == 0:
			return "", 0, nil
		}
		if _, err := parse(data[from:]); errors.Is(err, ErrNewer) {
			return "", 0, err
		}
		return digest(data[from:]), start + int64(len(data)), nil
	}
}

func parse(line []byte) (Link, error) {
	var link Link
	err := json.Unmarshal(line, &link)
	switch {
	case link.Version > version:
		return Link{}, ErrNewer
	case err == nil && link.ID == "":
		return Link{}, errors.New("a link names no run")
	}
	return link, err
}

func digest(line []byte) string {
	sum := sha256.Sum256(bytes.TrimRight(line, "\r\n"))
	return hex.EncodeToString(sum[:])
}
