package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// latestRun is the value of a bare --continue. No run's id starts like it.
const latestRun = "latest"

func addContinueFlag(command *cobra.Command, run *string) {
	command.Flags().StringVar(run, "continue", "", "go on from the latest run here, or with --continue=`RUN` from that one")
	command.Flags().Lookup("continue").NoOptDefVal = latestRun
}

// followUp points the flags at the run that --continue names.
func (a *app) followUp(where place, flags *runFlags, run string) error {
	record, err := continued(where, run)
	if err != nil {
		return err
	}
	flags.options.Continue = record.ID
	flags.repeatProvider(record)
	// A model that found its own files keeps the means to, although some are named now.
	inputs := flags.options.Inputs
	if string(record.Inputs["file"]) == "[]" && inputs["file"] != nil && inputs["explore"] == nil {
		flags.give("explore", "true")
	}
	line := "continuing run " + record.ID + " of " + record.Recipe.Name
	var intent string
	if json.Unmarshal(record.Inputs["intent"], &intent) == nil {
		line += fmt.Sprintf(": %.60s", strings.Join(strings.Fields(intent), " "))
	}
	a.term().Note(line)
	return nil
}

func continued(where place, run string) (*egress.Record, error) {
	trail, err := egress.OpenTrail(where.home)
	if err != nil {
		return nil, err
	}
	if run != latestRun {
		id, err := trail.Resolve(run)
		if err != nil {
			return nil, err
		}
		return trail.Walk(id, nil)
	}
	record, err := trail.Latest(where.workspace, func(record *egress.Record) bool { return ranRecipe(record) && talked(trail, record) })
	if err == nil && record == nil {
		err = fault.New(fault.Usage, "there is no run to continue in %s", where.workspace).WithHint("leave out --continue to start one")
	}
	return record, err
}

// talked tells whether a run called a model. A follow-up that got no reply doesn't count, so that it can be typed again.
func talked(trail *egress.Trail, record *egress.Record) (yes bool) {
	_, err := trail.Walk(record.ID, func(call egress.RecordedCall) {
		answered := call.Response != nil && call.Error == ""
		yes = yes || answered || record.Settings.Continues == ""
	})
	return yes || err != nil || record.Pruned != nil // the run then says why it can't be continued
}

// runAsFile catches "--continue RUN", in which the id would be taken for a file.
func runAsFile(where place, args []string) error {
	const shortestPrefix = 6
	if len(args) < 2 || len(args[0]) < shortestPrefix || where.exists(args[0]) {
		return nil
	}
	if record, _ := continued(where, args[0]); record != nil {
		return fault.New(fault.Usage, "%s is a run, not a file", args[0]).WithHint("write --continue=%s", args[0])
	}
	return nil
}
