package egress

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// Trail reads the records in a b3ubot home.
type Trail struct {
	store    store
	problems fault.List // journals that couldn't be finished
}

// OpenTrail opens the trail in home, which need not exist. It finishes the
// records of runs that were killed, as interrupted, and leaves live runs alone.
func OpenTrail(home string) (*Trail, error) {
	if home == "" {
		return nil, fault.New(fault.Usage, "the trail has no home folder").WithHint("set B3UBOT_HOME")
	}
	s := store{home}
	return &Trail{store: s, problems: s.recoverAll()}, nil
}

// Resolve gives the one run, finished or under way, whose id starts with prefix.
func (t *Trail) Resolve(prefix string) (id string, err error) {
	if validID(prefix) && exists(t.store.record(prefix)) {
		return prefix, nil
	}
	ids, err := t.allIDs()
	if err != nil {
		return "", err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool {
		return len(id) < len(prefix) || !strings.EqualFold(id[:len(prefix)], prefix)
	})
	switch {
	case len(ids) == 0 || prefix == "":
		return "", noSuchRun(prefix)
	case len(ids) > 1:
		return "", fault.New(fault.Usage, "%d runs have an id that starts with %q", len(ids), prefix).
			WithHint("type more of it; the latest are %s", strings.Join(ids[max(0, len(ids)-3):], ", "))
	}
	return ids[0], nil
}

func noSuchRun(id string) error {
	err := fault.New(fault.Usage, "there is no run %q", id).WithHint("list the runs with `b3ubot log`")
	err.Cause = fs.ErrNotExist
	return err
}

// ids lists the finished runs.
func (t *Trail) ids() ([]string, error) {
	ids, err := listIDs(t.store.runs(), recordSuffix)
	if err != nil {
		return nil, fault.New(fault.Failed, "can't list the trail: %w", err).
			WithHint("check that %s is a folder that you can read", t.store.runs())
	}
	return ids, nil
}

// allIDs lists, in order, the runs that are finished or under way.
func (t *Trail) allIDs() ([]string, error) {
	live, _ := listIDs(t.store.live(), journalSuffix) // first, so that one that ends meanwhile isn't missed
	ids, err := t.ids()
	return slices.Compact(slices.Sorted(slices.Values(append(ids, live...)))), err
}

// Read loads a whole record. For a run that is under way, it is the record so far.
func (t *Trail) Read(id string) (*Record, error) {
	calls := []RecordedCall{}
	record, err := t.Walk(id, func(call RecordedCall) { calls = append(calls, call) })
	if err != nil {
		return nil, err
	}
	record.Calls = calls
	return record, nil
}

// Walk is [Trail.Read] for a record of any size. It leaves Calls empty, and
// hands them one by one to visit, which may be nil.
func (t *Trail) Walk(id string, visit func(RecordedCall)) (*Record, error) {
	return t.decode(id, func(calls *json.Decoder) error {
		if visit == nil {
			return skipValue(calls)
		}
		var call RecordedCall
		if err := calls.Decode(&call); err != nil {
			return err
		}
		visit(call)
		return nil
	})
}

func (t *Trail) decode(id string, call func(*json.Decoder) error) (*Record, error) {
	r, err := t.Open(id)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	record, err := decodeRecord(r, call)
	return record, unreadable(t.store.record(id), err)
}

// Open gives a record's JSON as it is stored.
func (t *Trail) Open(id string) (io.ReadCloser, error) {
	if !validID(id) {
		return nil, noSuchRun(id)
	}
	// The journal goes only once the record is there, so in this order one is found.
	journal, journalErr := os.Open(t.store.journal(id))
	file, err := os.Open(t.store.record(id))
	if journalErr == nil {
		if err != nil {
			return soFar(journal)
		}
		journal.Close()
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, noSuchRun(id)
	}
	if err != nil {
		return nil, unreadable(t.store.record(id), err)
	}
	return file, nil
}

// soFar streams the record that a journal would make now, and closes the journal.
func soFar(journal *os.File) (io.ReadCloser, error) {
	d, err := readDraft(journal)
	if err != nil {
		journal.Close()
		return nil, unreadable(journal.Name(), err)
	}
	r, w := io.Pipe()
	go func() {
		defer journal.Close()
		w.CloseWithError(d.write(w, End{Outcome: running}))
	}()
	return r, nil
}

// Latest finds a workspace's newest finished run that keep accepts, or nil. A
// nil keep accepts any. Records come without their calls; damaged ones are skipped.
func (t *Trail) Latest(workspace string, keep func(*Record) bool) (*Record, error) {
	ids, err := t.ids()
	if err != nil {
		return nil, err
	}
	slices.Sort(ids)
	for _, id := range slices.Backward(ids) {
		if head, err := t.head(id); err != nil || head.WorkspaceRoot != workspace {
			continue
		}
		if record, err := t.Walk(id, nil); err == nil && (keep == nil || keep(record)) {
			return record, nil
		}
	}
	return nil, nil
}

// head reads only the fields of a record that come before its inputs.
func (t *Trail) head(id string) (*Record, error) {
	file, err := t.Open(id)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	record, err := decodeHead(file)
	if err != nil {
		return nil, unreadable(t.store.record(id), err)
	}
	record.ID = id
	return record, nil
}
