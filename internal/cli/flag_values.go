package cli

import (
	"math"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// These refuse a flag's value that parses but makes no sense, in the same words for every command.

func oneOf(flag, value string, choices []string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fault.New(fault.Usage, "--%s can't be %q", flag, value).WithHint("%s", fault.Suggest(value, choices))
}

// atLeastOne passes over a flag that wasn't given.
func atLeastOne(flags *pflag.FlagSet, flag string, value int, hint string) error {
	if !flags.Changed(flag) || value >= 1 {
		return nil
	}
	return fault.New(fault.Usage, "--%s can't be %d", flag, value).WithHint("%s", hint)
}

const oneOrMore = "give 1 or more"

// maxCost is the limit that --max-cost sets, or nil for none.
func maxCost(flags *pflag.FlagSet, dollars float64) (*float64, error) {
	switch {
	case !flags.Changed("max-cost"):
		return nil, nil
	case dollars < 0 || math.IsNaN(dollars):
		return nil, fault.New(fault.Usage, "--max-cost can't be %v", dollars).WithHint("give an amount in dollars, such as 2.50")
	}
	return &dollars, nil
}

// notEmpty catches a variable that wasn't set, as in --check "$CHECK".
func notEmpty(flags *pflag.FlagSet, names ...string) error {
	for _, name := range names {
		if flags.Changed(name) && strings.TrimSpace(flags.Lookup(name).Value.String()) == "" {
			return fault.New(fault.Usage, "--%s is empty", name).WithHint("give it a value, or leave it out; if that is in a variable, check that it is set")
		}
	}
	return nil
}
