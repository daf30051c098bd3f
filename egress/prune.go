package egress

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/b3ubot/b3ubot/egress/internal/chain"
	"github.com/b3ubot/b3ubot/egress/internal/index"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/safefile"
)

// pruneBatch is how many records share one sync of the chain.
const pruneBatch = 128

// Pruning is the result of [Trail.Prune].
type Pruning struct {
	Records int
	Freed   int64   // in bytes
	Skipped []error // the records left as they are because they don't verify
}

// Prune drops the contents of the runs that started before the given time:
// inputs, prompts, bodies, replies, commands and notes. Each keeps its time,
// destinations, paths, totals and digest, and still verifies.
func (t *Trail) Prune(before time.Time) (Pruning, error) {
	runs, skipped, err := t.Query(Query{})
	if err != nil {
		return Pruning{}, err
	}
	all, err := t.readChain()
	if err != nil {
		return Pruning{}, err
	}
	p := pruner{Trail: t, links: linksByRun(all), result: Pruning{Skipped: skipped}}
	runs = slices.DeleteFunc(runs, func(run Run) bool {
		return run.Pruned || !run.Timestamp.Before(before) || t.store.hasJournal(run.ID)
	})
	for batch := range slices.Chunk(runs, pruneBatch) {
		if err := p.prune(batch); err != nil {
			return p.result, fault.New(fault.Failed, "can't prune the trail: %w", err).
				WithHint("check that %s is writable and has a little room, then prune again", t.store.home)
		}
	}
	p.sweep(before)
	if p.result.Records > 0 {
		_ = index.Drop(t.store.index()) // rebuilding costs less than updating so many rows
	}
	return p.result, nil
}

type pruner struct {
	*Trail
	links  map[string][]chain.Link
	result Pruning
}

// prune adds to the chain first, so that after a crash either form of a record verifies.
func (p *pruner) prune(runs []Run) error {
	var links []chain.Link
	var stubs [][]byte
	for _, run := range runs {
		stub, err := p.stub(run.ID)
		if err != nil {
			p.result.Skipped = append(p.result.Skipped, err)
			continue
		}
		sum := sha256.Sum256(stub)
		links = append(links, chain.Link{ID: run.ID, SHA256: hex.EncodeToString(sum[:]), Pruned: true})
		stubs = append(stubs, stub)
	}
	if err := chain.Append(p.store.chain(), links...); err != nil {
		return err
	}
	for i, link := range links {
		info, err := os.Stat(p.store.record(link.ID))
		if err != nil {
			return err
		}
		if err := safefile.Write(p.store.record(link.ID), stubs[i]); err != nil {
			return err
		}
		_ = os.Remove(p.store.resumeLock(link.ID)) // most runs have none, and a pruned one can't be resumed
		p.result.Records++
		p.result.Freed += max(0, info.Size()-int64(len(stubs[i])))
	}
	return nil
}

// stub is what stays of a record. One that doesn't verify gets none, or pruning would vouch for an edit.
func (p *pruner) stub(id string) ([]byte, error) {
	if p.links[id] == nil {
		return nil, fault.New(fault.Failed, "record %s is not in the hash chain", id).WithHint("see `b3ubot log verify`")
	}
	if _, err := p.checkRecord(id, p.links[id]); err != nil {
		return nil, err
	}
	record, traffic, err := p.Summarize(id)
	if err != nil {
		return nil, err
	}
	record.Pruned = &Pruned{At: time.Now().UTC().Truncate(time.Second), SHA256: p.links[id][0].SHA256, Traffic: traffic}
	record.Inputs = map[string]json.RawMessage{}
	record.Notes = map[string]json.RawMessage{}
	record.Calls = []RecordedCall{}
	record.Commands = []Command{}
	record.Error = ""
	// The reasons for failures and warnings quote files, commands and models.
	record.Failures = nil
	for i := range record.Changes {
		record.Changes[i].Warning = ""
	}
	return append(encodeRecord(record), '\n'), nil
}

// sweep removes the half-written records that kills have left. A young one may be a live run's.
func (p *pruner) sweep(before time.Time) {
	entries, _ := os.ReadDir(p.store.runs())
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".tmp-") {
			continue
		}
		info, err := entry.Info()
		old := err == nil && info.ModTime().Before(before) && time.Since(info.ModTime()) > time.Hour
		if old && os.Remove(filepath.Join(p.store.runs(), entry.Name())) == nil {
			p.result.Freed += info.Size()
		}
	}
}
