package providers

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/cli/providers/canned"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/yamlx"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/mock"
)

const mockHint = "give --mock a YAML file with a list of replies, or a run's record from the trail"

func openMock(file string) (pal.Endpoint, error) {
	endpoint := pal.Endpoint{Name: Mock, Provider: canned.Demo(), Offline: true, Model: "scripted", Price: &pal.Price{}}
	if file == "" {
		return endpoint, nil
	}
	found, err := readRecord(file)
	switch {
	case err != nil:
	case found != nil:
		endpoint.Provider, err = found.replay(file)
	default:
		endpoint.Provider, err = readScript(file)
	}
	return endpoint, err
}

func readScript(file string) (pal.Provider, error) {
	data, err := yamlx.ReadFile(file, file)
	if err != nil {
		return nil, err
	}
	var script struct {
		Version int          `json:"version"`
		Replies []mock.Reply `json:"replies"`
	}
	if err := yamlx.Load(file, data, &script); err != nil {
		return nil, err
	}
	if len(script.Replies) == 0 {
		return nil, fault.New(fault.Usage, "%s holds no replies", file).WithHint(mockHint)
	}
	return mock.New(script.Replies), nil
}

// Record is what a replay needs of a run's record, which may be far larger than YAML may be.
type Record struct {
	Version int               `json:"version"`
	Outcome string            `json:"outcome"`
	Recipe  egress.Recipe     `json:"recipe"`
	Used    []egress.Recipe   `json:"used"`
	Calls   []canned.Exchange `json:"calls"`
}

// Replayed gives the record that a choice replays, or nil. What is wrong with the file is for [Open] to say.
func Replayed(c Choice) *Record {
	if c.MockFile == "" {
		return nil
	}
	found, _ := readRecord(c.MockFile)
	return found
}

// readRecord gives nil for a file that isn't a record.
func readRecord(file string) (*Record, error) {
	f, err := openRegular(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var head bytes.Buffer
	text := transform.NewReader(f, unicode.BOMOverride(transform.Nop))
	_, _ = io.CopyN(&head, text, 512) // a failure to read shows again below
	if start := bytes.TrimSpace(head.Bytes()); !bytes.HasPrefix(start, []byte("{")) || !bytes.Contains(start, []byte(`"version"`)) {
		return nil, nil
	}
	var found Record
	err = json.NewDecoder(io.MultiReader(&head, text)).Decode(&found)
	switch {
	case found.Version > 1:
		return nil, fault.New(fault.Usage, "%s is a record of version %d, from a newer b3ubot", file, found.Version).WithHint("upgrade b3ubot to replay it")
	case err != nil:
		return nil, fault.New(fault.Usage, "%s is not a whole record: %w", file, err).WithHint(mockHint)
	case found.Outcome == "":
		return nil, nil
	}
	return &found, nil
}

func openRegular(file string) (*os.File, error) {
	info, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.Usage, "%s does not exist", file).WithHint(mockHint)
	}
	if err == nil && !info.Mode().IsRegular() {
		return nil, fault.New(fault.Usage, "%s is not a regular file", file).WithHint(mockHint)
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, fault.New(fault.Usage, "can't read the replies: %w", err).WithHint(mockHint)
	}
	return f, nil
}

func (r *Record) replay(file string) (pal.Provider, error) {
	var answered []canned.Exchange
	for _, call := range r.Calls {
		if call.Response.Stop != "" && len(call.Context) > 0 {
			answered = append(answered, call)
		}
	}
	if len(answered) == 0 {
		return nil, fault.New(fault.Usage, "the record %s holds no replies: the run got none, or it has been pruned", file).
			WithHint("pick another run from b3ubot log")
	}
	return canned.Replay(answered), nil
}
