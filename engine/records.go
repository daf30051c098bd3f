package engine

import (
	"errors"
	"io/fs"

	"github.com/b3ubot/b3ubot/egress"
)

// writtenWith lists a run and those that it is joined to by resuming, which together did one job.
// An apply stands for the run whose changes it wrote.
func writtenWith(home, id string) ([]string, error) {
	trail, err := egress.OpenTrail(home)
	if err != nil {
		return nil, err
	}
	family, err := trail.Family(id)
	if errors.Is(err, fs.ErrNotExist) {
		return []string{id}, nil
	}
	if err != nil {
		return nil, err
	}
	if first := family[0]; isCommand(first, "apply") {
		return writtenWith(home, first.Parent)
	}
	ids := make([]string, len(family))
	for i, member := range family {
		ids[i] = member.ID
	}
	return ids, nil
}

// wrotePatches reports whether a run is a split, whose files are another form of an earlier change.
func wrotePatches(home, id string) bool {
	record, err := walkRecord(home, id, nil)
	return err == nil && isCommand(record, "split")
}

// isCommand tells a command's record from that of a recipe with the same name.
func isCommand(record *egress.Record, name string) bool {
	return record.Recipe.Source == "command" && record.Recipe.Name == name
}

// walkRecord is [egress.Trail.Walk] on the trail in home.
func walkRecord(home, id string, visit func(egress.RecordedCall)) (*egress.Record, error) {
	trail, err := egress.OpenTrail(home)
	if err != nil {
		return nil, err
	}
	return trail.Walk(id, visit)
}
