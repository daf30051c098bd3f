package split

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/engine"
)

// origin is what the trail says of the run that made a change.
type origin struct {
	run    string
	digest string // of its record; "" if the trail has none
	recipe string
	model  string
	intent string

	// The recipe's inputs of those names.
	check      string
	finalCheck string // "" if the run stopped before it
}

// readOrigin goes from an apply back to the run that proposed the change.
func readOrigin(home, run string) (origin, error) {
	trail, err := egress.OpenTrail(home)
	if err != nil {
		return origin{}, err
	}
	record, err := trail.Walk(run, nil)
	if errors.Is(err, fs.ErrNotExist) {
		return origin{run: run}, nil
	}
	if err != nil {
		return origin{}, err
	}
	if record.Recipe.Source == "command" && record.Recipe.Name == "apply" {
		return readOrigin(home, record.Parent)
	}
	o := origin{run: run, recipe: record.Recipe.Name, model: record.Settings.Model}
	o.intent = textInput(record, "intent")
	o.check = textInput(record, "check")
	if cameToItsEnd(record) {
		o.finalCheck = textInput(record, "final_check")
	}
	if record.Pruned != nil {
		o.digest = record.Pruned.SHA256
		return o, nil
	}
	o.digest, err = digestOf(trail, run)
	return o, err
}

// cameToItsEnd tells whether a run got as far as offering its changes.
func cameToItsEnd(record *egress.Record) bool {
	switch engine.Outcome(record.Outcome) {
	case engine.Applied, engine.DryRun, engine.Proposed, engine.Declined:
		return true
	}
	return false
}

func textInput(record *egress.Record, name string) string {
	var text string
	_ = json.Unmarshal(record.Inputs[name], &text) // one that is missing, or no text, says nothing here
	return text
}

func digestOf(trail *egress.Trail, run string) (string, error) {
	file, err := trail.Open(run)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
