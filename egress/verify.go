package egress

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/egress/internal/chain"
	"github.com/b3ubot/b3ubot/egress/internal/index"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// shortestHead is the least of a kept digest that is worth comparing.
const shortestHead = 16

// Verification is the result of [Trail.Verify].
type Verification struct {
	Records int // those that match the chain
	Pruned  int // how many of them have been pruned
	// Head vouches for the whole trail so far. It is empty for an empty trail.
	Head     string
	Problems []error
}

// Verify finds the records that were edited, removed or added behind the hash
// chain's back. If kept is an earlier Head, it also finds a chain that has
// been cut short or rewritten since.
func (t *Trail) Verify(kept string) (Verification, error) {
	if kept != "" && len(kept) < shortestHead {
		return Verification{}, fault.New(fault.Usage, "%q is too short for a head digest", kept).
			WithHint("give at least %d digits of one that `b3ubot log verify` printed", shortestHead)
	}
	// In this order, a run that ends meanwhile is seen as live or in the chain.
	ids, err := t.ids()
	if err != nil {
		return Verification{}, err
	}
	live, _ := listIDs(t.store.live(), journalSuffix)
	all, err := t.readChain()
	if err != nil {
		return Verification{}, err
	}
	v := Verification{Problems: t.problems.Unwrap()}
	v.checkChain(all, strings.ToLower(kept), t.store.chain())
	links := linksByRun(all)
	for _, id := range slices.Sorted(maps.Keys(links)) {
		v.count(t.checkRecord(id, links[id]))
	}
	slices.Sort(ids)
	for _, id := range ids {
		if links[id] == nil && !slices.Contains(live, id) {
			v.Problems = append(v.Problems, fault.New(fault.Failed, "record %s is not in the hash chain: it was added, or the chain was cut short", id).
				WithHint("compare %s and %s with a backup", t.store.record(id), t.store.chain()))
		}
	}
	if len(v.Problems) > 0 {
		_ = index.Drop(t.store.index()) // so that the log shows the records as they are now
	}
	return v, nil
}

func (t *Trail) readChain() (chain.Chain, error) {
	all, err := chain.Read(t.store.chain())
	if errors.Is(err, chain.ErrNewer) {
		err = errNewer
	}
	return all, unreadable(t.store.chain(), err)
}

func (v *Verification) checkChain(all chain.Chain, kept, path string) {
	if len(all.Heads) > 0 {
		v.Head = all.Heads[len(all.Heads)-1]
	}
	for _, line := range all.Broken {
		v.Problems = append(v.Problems, fault.New(fault.Failed, "the hash chain is broken at line %d: a link there was edited or removed", line).
			WithHint("compare %s with a backup", path))
	}
	if kept != "" && !slices.ContainsFunc(all.Heads, func(head string) bool { return strings.HasPrefix(head, kept) }) {
		v.Problems = append(v.Problems, fault.New(fault.Failed, "the hash chain doesn't pass through %s: it was cut short or rewritten", kept).
			WithHint("check that the digest is from this home, then compare %s with a backup", path))
	}
}

// linksByRun gives each run's own link, and then those of its prunings.
func linksByRun(all chain.Chain) map[string][]chain.Link {
	links := map[string][]chain.Link{}
	for _, link := range all.Links {
		if validID(link.ID) && (links[link.ID] == nil || link.Pruned) {
			links[link.ID] = append(links[link.ID], link)
		}
	}
	return links
}

func (v *Verification) count(link chain.Link, problem error) {
	if problem != nil {
		v.Problems = append(v.Problems, problem)
		return
	}
	v.Records++
	if link.Pruned {
		v.Pruned++
	}
}

// checkRecord finds the link that vouches for a record. Any of its links will
// do, since pruning adds to the chain before it replaces the file.
func (t *Trail) checkRecord(id string, links []chain.Link) (chain.Link, error) {
	path := t.store.record(id)
	digest, err := fileDigest(path)
	if errors.Is(err, fs.ErrNotExist) {
		return chain.Link{}, fault.New(fault.Failed, "record %s was removed", id).
			WithHint("restore %s from a backup; to free space, use `b3ubot log prune`", path)
	}
	if err != nil {
		return chain.Link{}, unreadable(path, err)
	}
	for _, link := range links {
		if link.SHA256 == digest {
			return link, nil
		}
	}
	return chain.Link{}, fault.New(fault.Failed, "record %s was edited or damaged after its run ended", id).
		WithHint("compare %s with a backup", path)
}
