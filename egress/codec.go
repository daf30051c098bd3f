package egress

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/jsonx"
)

var errNewer = errors.New("it was written by a newer b3ubot")

// encode gives one line of JSON.
func encode(value any) []byte {
	data, err := jsonx.Marshal(value)
	if err != nil {
		panic(err) // only the trail's own types come here, their raw JSON made valid by scrub
	}
	return data
}

// encodeRecord writes a missing parent as null.
func encodeRecord(record *Record) []byte {
	return bytes.Replace(encode(record), []byte(`"parent":""`), []byte(`"parent":null`), 1)
}

// decodeRecord reads all of a record but its calls, which may not fit in
// memory. Each time that call runs, it must take one value from the decoder.
func decodeRecord(r io.Reader, call func(*json.Decoder) error) (*Record, error) {
	decoder := json.NewDecoder(r)
	record := &Record{}
	if err := record.decodeFields(decoder, "", call); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows its end")
	}
	if record.Version < 1 || record.ID == "" {
		return nil, errors.New("it has no version or no id")
	}
	return record, nil
}

// decodeHead reads a record up to its inputs, which with its calls are nearly all of it.
func decodeHead(r io.Reader) (*Record, error) {
	record := &Record{}
	if err := record.decodeFields(json.NewDecoder(r), "inputs", skipValue); err != nil && !errors.Is(err, errStopped) {
		return nil, err
	}
	return record, nil
}

var errStopped = errors.New("the wanted fields have been read")

// decodeFields ends with errStopped at the field stopAt, if that is not empty.
func (r *Record) decodeFields(decoder *json.Decoder, stopAt string, call func(*json.Decoder) error) error {
	fields := r.fields()
	return eachIn(decoder, '{', func() error {
		name, err := decoder.Token()
		switch {
		case err != nil:
			return err
		case stopAt != "" && name == stopAt:
			return errStopped
		case name == "calls":
			return eachIn(decoder, '[', func() error { return call(decoder) })
		case fields[name] == nil:
			return skipValue(decoder)
		}
		if err := decoder.Decode(fields[name]); err != nil || r.Version <= formatVersion {
			return err
		}
		return fmt.Errorf("%w (version %d)", errNewer, r.Version)
	})
}

// fields says where each of a record's values goes.
func (r *Record) fields() map[json.Token]any {
	return map[json.Token]any{
		"version": &r.Version, "id": &r.ID, "timestamp": &r.Timestamp, "outcome": &r.Outcome, "parent": &r.Parent,
		"workspace_root": &r.WorkspaceRoot, "provider": &r.Provider, "recipe": &r.Recipe, "settings": &r.Settings,
		"error": &r.Error, "failed_items": &r.FailedItems, "pruned": &r.Pruned, "inputs": &r.Inputs,
		"files_read": &r.FilesRead, "redactions": &r.Redactions, "commands": &r.Commands, "changes": &r.Changes,
		"failures": &r.Failures, "untried_items": &r.UntriedItems, "notes": &r.Notes, "used": &r.Used,
	}
}

// eachIn runs member for each member of the object or array that comes next.
func eachIn(decoder *json.Decoder, open json.Delim, member func() error) error {
	token, err := decoder.Token()
	if err != nil || token == nil {
		return err
	}
	if token != open {
		return fmt.Errorf("expected %q at byte %d", open.String(), decoder.InputOffset())
	}
	for decoder.More() {
		if err := member(); err != nil {
			return err
		}
	}
	_, err = decoder.Token()
	return err
}

func skipValue(decoder *json.Decoder) error { return decoder.Decode(&ignored{}) }

type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

// unreadable explains why a file of the trail can't be used. It passes nil on.
func unreadable(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errNewer):
		return fault.New(fault.Usage, "can't read %s: %w", path, err).WithHint("upgrade b3ubot; the file is left as it is")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("it ends too soon")
	}
	return fault.New(fault.Failed, "%s is damaged or can't be read: %w", path, err).
		WithHint("restore it from a backup; `b3ubot log verify` checks the others")
}
