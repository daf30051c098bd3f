package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/pflag"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/cli/providers"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/known"
)

// globalFlags are those of every command.
type globalFlags struct {
	workspace string
	json      bool
	quiet     bool
	verbose   int
	color     string
}

var colorChoices = []string{"auto", "always", "never"}

func (g *globalFlags) add(flags *pflag.FlagSet) {
	flags.StringVarP(&g.workspace, "workspace", "C", "", "work in `DIR` (default: this git work tree, else this folder)")
	flags.BoolVar(&g.json, "json", false, "print one JSON value on standard output")
	flags.BoolVarP(&g.quiet, "quiet", "q", false, "show only results, warnings and errors")
	flags.CountVarP(&g.verbose, "verbose", "v", "show more: -v steps, -vv detail, -vvv replies and output")
	flags.StringVar(&g.color, "color", "auto", "use colour `WHEN`: auto, always or never")
}

func (g globalFlags) check() error { return oneOf("color", g.color, colorChoices) }

func addYes(flags *pflag.FlagSet, yes *bool) {
	flags.BoolVarP(yes, "yes", "y", false, "answer the prompt with yes; skips no check")
}

// addApproval is for the commands that ask before they write. dryRun says what a dry run does there.
func addApproval(flags *pflag.FlagSet, options *engine.Options, dryRun string) {
	flags.SortFlags = false
	addYes(flags, &options.Yes)
	flags.StringArrayVar(&options.Approve, "approve", nil, "approve the file at `PATH`, which --yes alone can't (repeatable)")
	flags.BoolVar(&options.DryRun, "dry-run", false, dryRun)
}

func addEncoding(flags *pflag.FlagSet, options *engine.Options) {
	flags.StringVar(&options.Encoding, "encoding", "", "read files that aren't UTF-8 or marked as `NAME`, such as latin1")
}

// addPath picks among saved changes. It also answers to --file, which names the files in every other command.
func addPath(flags *pflag.FlagSet, options *engine.Options, usage string) {
	flags.StringArrayVar(&options.Paths, "path", nil, usage)
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "file" {
			return "path"
		}
		return pflag.NormalizedName(name)
	})
}

// defaultMaxCalls is the budget that the engine gives a run without --max-calls.
const defaultMaxCalls = 1000

// runFlags are those of the commands that run a recipe.
type runFlags struct {
	flags   *pflag.FlagSet
	options engine.Options
	choice  providers.Choice
	maxCost float64
	set     []string
}

func (r *runFlags) add(flags *pflag.FlagSet) {
	r.flags = flags
	addApproval(flags, &r.options, "show the diff and save it for apply; write nothing")
	flags.BoolVar(&r.options.Preview, "preview", false, "print the first request and where it would go; send nothing")
	flags.StringVar(&r.choice.Provider, "provider", "", "send to `NAME`: anthropic, openai, gemini, openrouter, deepseek, ollama, claude-code, mock or one of your config")
	flags.StringVar(&r.choice.Model, "model", "", "ask for the model `NAME`")
	flags.StringVar(&r.choice.Effort, "effort", "", "have the model reason at `LEVEL`: "+strings.Join(known.Efforts(), ", "))
	flags.IntVar(&r.choice.MaxTokens, "max-tokens", 0, "allow `N` tokens in each reply, reasoning included")
	flags.StringVar(&r.choice.MockFile, "mock", "", "answer from the scripted replies or the run record in `FILE`")
	flags.IntVar(&r.options.MaxCalls, "max-calls", 0, "make at most `N` calls (default 1000)")
	flags.Float64Var(&r.maxCost, "max-cost", 0, "spend at most about `USD` dollars")
	flags.IntVar(&r.options.Parallel, "parallel", 0, "run `N` items at once wherever the recipe sets parallel")
	addEncoding(flags, &r.options)
	flags.StringArrayVar(&r.set, "set", nil, "give an input, as `NAME=VALUE` (repeatable)")
}

// check refuses values that parse but make no sense, and completes the options.
func (r *runFlags) check() error {
	const hint = oneOrMore + "; --preview shows a request without sending it"
	err := cmp.Or(
		atLeastOne(r.flags, "max-calls", r.options.MaxCalls, hint),
		atLeastOne(r.flags, "parallel", r.options.Parallel, hint),
		r.checkModelSettings(),
	)
	if err != nil {
		return err
	}
	if r.options.MaxCost, err = maxCost(r.flags, r.maxCost); err != nil {
		return err
	}
	for _, pair := range r.set {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return fault.New(fault.Usage, "--set %q has no value", pair).WithHint("write --set NAME=VALUE")
		}
		r.give(strings.ReplaceAll(name, "-", "_"), value)
	}
	return nil
}

func (r *runFlags) checkModelSettings() error {
	if r.choice.Effort != "" {
		if err := oneOf("effort", r.choice.Effort, known.Efforts()); err != nil {
			return err
		}
	}
	if _, taken := r.flags.Lookup("max-tokens").Value.(inputFlag); taken { // a recipe's input of that name wins
		return nil
	}
	return atLeastOne(r.flags, "max-tokens", r.choice.MaxTokens, "give a count of tokens, such as 16000")
}

func (r *runFlags) give(input string, values ...string) {
	if r.options.Inputs == nil {
		r.options.Inputs = map[string][]string{}
	}
	r.options.Inputs[input] = append(r.options.Inputs[input], values...)
}
