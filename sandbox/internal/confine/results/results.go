// Package results keeps what a run's commands gave, so that a resumed run
// sends the same requests, whatever timings the output held.
//
//	log := results.Open(home, run, resumes)
//	saved, err := log.Find(key)
//	err = log.Add(results.Result{Key: key, Stdout: "ok"})
//
// Each run has one file of JSON lines. It isn't synced: a line lost in a crash
// only means that the command runs again.
package results

import (
	"bufio"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/mirror"
	"github.com/b3ubot/b3ubot/sandbox/internal/saved"
)

const (
	version  = 1
	fileName = "commands.jsonl"
)

// Result is a finished command. Its output is redacted.
type Result struct {
	Version  int    `json:"version"`
	Key      string `json:"key"`
	ExitCode int    `json:"exit_code"`
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	Output   string `json:"output,omitempty"` // only if it isn't Stdout followed by Stderr
	Kept     []Kept `json:"kept,omitempty"`

	Files      mirror.Stamp `json:"files,omitzero"`  // those that it saw beneath the staged ones
	Scope      string       `json:"scope,omitempty"` // the line of work that it is part of
	Sent       bool         `json:"sent,omitempty"`  // a request followed it in that scope
	Superseded bool         `json:"-"`               // and another command followed that request
}

// Kept is a change that a command made and its step kept.
type Kept struct {
	Path         saved.Path  `json:"path"`
	BeforeSHA256 string      `json:"before_sha256"`
	Deleted      bool        `json:"deleted,omitempty"`
	Mode         fs.FileMode `json:"mode,omitempty"`
	Data         []byte      `json:"data,omitempty"`
}

// Log writes one run's results, and reads those of the runs that it resumes. It is safe for goroutines.
type Log struct {
	home, run string
	index     func() (map[string]*span, error)
	mu        sync.Mutex
}

// span is where a line stands, so that memory holds no output.
type span struct {
	path             string
	offset, size     int64
	sent, superseded bool
}

// Open touches no disk.
func Open(home, run string, resumes []string) *Log {
	return &Log{home: home, run: run, index: sync.OnceValues(func() (map[string]*span, error) {
		index := map[string]*span{}
		for _, earlier := range resumes {
			if err := scan(pathOf(home, earlier), index); err != nil {
				return nil, err
			}
		}
		return index, nil
	})}
}

func pathOf(home, run string) string {
	return filepath.Join(saved.Dir(home), url.QueryEscape(run), fileName)
}

// scan passes over a file or a line that can't be read, such as the last one after a kill.
func scan(path string, index map[string]*span) error {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	order := newOrder()
	reader := bufio.NewReader(file)
	for offset := int64(0); err == nil; {
		var line []byte
		line, err = reader.ReadBytes('\n')
		var head struct {
			Version int
			Key     string
			Scope   string
		}
		switch whole := json.Unmarshal(line, &head) == nil; {
		case whole && head.Key == "":
			order.request(head.Scope)
		case whole:
			// Results from before scopes existed may all have been sent.
			index[head.Key] = &span{path: path, offset: offset, size: int64(len(line)), sent: head.Scope == ""}
			order.command(head.Scope, index[head.Key])
		}
		if head.Version > version {
			return fault.New(fault.Usage, "%s is of version %d, and this b3ubot reads only version %d", path, head.Version, version).
				WithHint("upgrade b3ubot to use it; the file is left as it is").AsFatal()
		}
		offset += int64(len(line))
	}
	return nil
}

// Find gives the latest result that a resumed run saved under key, or nil.
func (l *Log) Find(key string) (*Result, error) {
	index, err := l.index()
	at, ok := index[key]
	if !ok {
		return nil, err
	}
	file, err := os.Open(at.path)
	if err != nil {
		return nil, nil
	}
	defer file.Close()
	var result Result
	line := make([]byte, at.size)
	if _, err := file.ReadAt(line, at.offset); err != nil || json.Unmarshal(line, &result) != nil {
		return nil, nil
	}
	if result.Output == "" {
		result.Output = result.Stdout + result.Stderr
	}
	result.Sent = result.Sent || at.sent
	result.Superseded = at.superseded
	return &result, nil
}

// Add saves a result. A run without an id can't be resumed, and saves none.
func (l *Log) Add(result Result) error {
	result.Version = version
	if result.Output == result.Stdout+result.Stderr {
		result.Output = ""
	}
	return l.append(result)
}

func (l *Log) append(line any) error {
	if l.run == "" {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	path := pathOf(l.home, l.run)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(line), file.Close())
}

// Prune removes the results of every run that last saved one before that time.
// Those of a newer version stay, and are the error once the others are gone.
func Prune(home string, before time.Time) (err error) {
	dir := saved.Dir(home)
	entries, _ := os.ReadDir(dir)
	var refusal error
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name(), fileName)
		if info, statErr := os.Stat(path); statErr == nil && info.ModTime().Before(before) {
			if newer := scan(path, map[string]*span{}); newer != nil {
				refusal = newer
				continue
			}
			err = errors.Join(err, os.Remove(path))
			_ = os.Remove(filepath.Dir(path))
		}
	}
	if err != nil {
		return fault.New(fault.Failed, "can't remove old results of commands: %w", err).WithHint("check the permissions of %s", dir)
	}
	return refusal
}
