package egress

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/b3ubot/b3ubot/egress/internal/wal"
)

// The kinds of line in a journal. Those of facts are named for their list in the record.
const (
	kindRun       = "run"
	kindCall      = "call"
	kindAttempt   = "attempt"
	kindResult    = "result"
	kindAnswer    = "answer"
	kindRead      = "files_read"
	kindRedaction = "redactions"
	kindCommand   = "commands"
	kindChange    = "changes"
	kindFailure   = "failures"
	kindNotes     = "notes"
	kindEnd       = "end"
)

// errNoRun is the error for a journal with no whole line: its run died at birth.
var errNoRun = errors.New("it names no run")

// draft is a journal, sorted into the shape of a record. It holds where the
// pieces stand and not their text, and splices them without parsing.
type draft struct {
	file     *os.File
	head     *Record
	end      *End
	calls    map[int]*draftCall
	facts    map[string][]wal.Span
	notes    map[string]json.RawMessage
	lastSend int64 // the offset of the last attempt

	out *bufio.Writer
	err error
}

type draftCall struct {
	head, answer wal.Span
	attempts     []draftAttempt // in order
}

type draftAttempt struct {
	number int
	pieces []wal.Span
}

func (c *draftCall) attempt(number int) *draftAttempt {
	i, found := slices.BinarySearchFunc(c.attempts, number, func(a draftAttempt, number int) int { return a.number - number })
	if !found {
		c.attempts = slices.Insert(c.attempts, i, draftAttempt{number: number})
	}
	return &c.attempts[i]
}

// readDraft sorts an open journal, which must stay open until the draft is written.
func readDraft(file *os.File) (*draft, error) {
	d := &draft{
		file: file, calls: map[int]*draftCall{}, facts: map[string][]wal.Span{}, notes: map[string]json.RawMessage{},
	}
	if err := wal.Scan(file, d.sort); err != nil {
		return nil, err
	}
	switch {
	case d.head != nil:
		return d, nil
	case len(d.calls)+len(d.facts) > 0:
		return nil, errors.New("its first line is lost")
	}
	return nil, errNoRun
}

func (d *draft) sort(key wal.Key, data []byte, at wal.Span) error {
	switch key.Kind {
	case kindRun:
		err := json.Unmarshal(data, &d.head)
		if d.head != nil && d.head.Version > formatVersion {
			return fmt.Errorf("%w (version %d)", errNewer, d.head.Version)
		}
		return err
	case kindEnd:
		return json.Unmarshal(data, &d.end)
	case kindNotes:
		return json.Unmarshal(data, &d.notes)
	case kindCall:
		d.call(key).head = at
	case kindAnswer:
		d.call(key).answer = at
	case kindAttempt, kindResult:
		attempt := d.call(key).attempt(key.Attempt)
		attempt.pieces = append(attempt.pieces, at)
		if key.Kind == kindAttempt {
			d.lastSend = at.Offset
		}
	default:
		d.facts[key.Kind] = append(d.facts[key.Kind], at)
	}
	return nil
}

func (d *draft) call(key wal.Key) *draftCall {
	if d.calls[key.Call] == nil {
		d.calls[key.Call] = &draftCall{}
	}
	return d.calls[key.Call]
}

// write streams the record, with a line for each call, attempt and fact. It
// ends as otherwise says, unless the journal knows better.
func (d *draft) write(w io.Writer, otherwise End) error {
	d.out = bufio.NewWriterSize(w, 32<<10)
	end := cmp.Or(d.end, &otherwise)
	d.head.Outcome = end.Outcome
	d.head.Error = end.Error
	d.head.FailedItems = end.FailedItems
	d.head.UntriedItems = end.UntriedItems
	head := encodeRecord(d.head)
	d.text(string(head[:len(head)-1]))
	numbers := slices.Sorted(maps.Keys(d.calls))
	d.list("calls", len(numbers), func(i int) { d.writeCall(d.calls[numbers[i]]) })
	for _, kind := range []string{kindRead, kindRedaction, kindCommand, kindChange} {
		d.list(kind, len(d.facts[kind]), func(i int) { d.writeFact(kind, d.facts[kind][i]) })
	}
	if failures := d.facts[kindFailure]; len(failures) > 0 {
		d.list(kindFailure, len(failures), func(i int) { d.writeFact(kindFailure, failures[i]) })
	}
	d.text(",\n\"notes\":" + string(encode(d.notes)) + "}\n")
	return cmp.Or(d.err, d.out.Flush())
}

func (d *draft) writeCall(call *draftCall) {
	d.text("{")
	d.fields(call.head, `"step":""`)
	d.list("attempts", len(call.attempts), func(i int) {
		separator := "{"
		for _, piece := range call.attempts[i].pieces {
			d.text(separator)
			d.fields(piece, "")
			separator = ","
		}
		d.text("}")
	})
	d.text(",\n")
	d.fields(call.answer, `"response":null,"usage":null`)
	d.text("}")
}

func (d *draft) writeFact(kind string, at wal.Span) {
	d.text("{")
	d.fields(at, "")
	if at.Offset > d.lastSend && (kind == kindRead || kind == kindCommand) {
		d.text(`,"after_last_send":true`)
	}
	d.text("}")
}

func (d *draft) list(name string, length int, item func(i int)) {
	d.text(",\n\"" + name + "\":[")
	for i := range length {
		if i > 0 {
			d.text(",")
		}
		d.text("\n")
		item(i)
	}
	d.text("]")
}

// fields copies an object less its braces, or writes missing if there is none.
func (d *draft) fields(at wal.Span, missing string) {
	if at.Length < len("{}") {
		d.text(missing)
		return
	}
	inside := int64(at.Length - len("{}"))
	if _, err := io.CopyN(d.out, io.NewSectionReader(d.file, at.Offset+1, inside), inside); err != nil {
		d.err = err
	}
}

func (d *draft) text(s string) { _, _ = d.out.WriteString(s) }
