package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/cli/catalog"
	"github.com/b3ubot/b3ubot/steps"
)

// load checks a recipe and those that it uses.
func (p place) load(found catalog.Found) (*engine.Recipe, error) {
	return p.loadThrough(found, func(used catalog.Found) catalog.Found { return used })
}

// loadThrough is load, and passes each recipe that is used through filter.
func (p place) loadThrough(found catalog.Found, filter func(used catalog.Found) catalog.Found) (*engine.Recipe, error) {
	return engine.Load(found.ForEngine(), engine.LoadOptions{
		Actions: steps.All(),
		Use: func(caller engine.Source, ref string) (engine.Source, error) {
			used, err := p.catalog().Use(catalog.FromEngine(caller), ref)
			if err == nil {
				used = filter(used)
			}
			return used.ForEngine(), err
		},
	})
}

// find looks a recipe up by path or name, and loads it.
func (p place) find(ref string) (catalog.Found, *engine.Recipe, error) {
	found, err := p.catalog().Find(ref)
	if err != nil {
		return found, nil, err
	}
	recipe, err := p.load(found)
	return found, recipe, err
}

// preloaded is the recipe of an ask or a run. Its inputs are flags, so it is
// loaded before the command line is parsed.
type preloaded struct {
	flags  map[*cobra.Command]*runFlags // of the commands that take part
	ref    string
	found  catalog.Found
	recipe *engine.Recipe
	err    error
}

func (a *app) withInputs(command *cobra.Command, flags *runFlags) {
	if a.preloaded.flags == nil {
		a.preloaded.flags = map[*cobra.Command]*runFlags{}
	}
	a.preloaded.flags[command] = flags
}

func (a *app) preload(root *cobra.Command, args []string) {
	if len(args) > 0 && slices.Contains([]string{"help", cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd}, args[0]) {
		args = args[1:]
	}
	command, rest, err := root.Find(args)
	flags := a.preloaded.flags[command]
	if err != nil || flags == nil {
		return
	}
	p := &a.preloaded
	if command.Name() == "ask" {
		if p.found, p.err = catalog.Builtin("ask"); p.err == nil {
			p.recipe, p.err = place{}.load(p.found)
		}
	} else if !p.find(rest) {
		command.FParseErrWhitelist.UnknownFlags = true // what is wrong is the recipe, not its flags
		return
	}
	if p.recipe != nil {
		addInputFlags(command, p.recipe, flags)
	}
	if p.ref != "" {
		describeRun(command, p.ref, p.recipe)
	} else if intent := command.Flags().Lookup("intent"); intent != nil {
		intent.Usage = "What to change, in place of the last argument."
	}
}

// find loads the recipe that run's arguments name, passing over flags it doesn't know yet.
func (p *preloaded) find(args []string) (loaded bool) {
	var global globalFlags
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.SetOutput(io.Discard)
	flags.BoolP("help", "h", false, "")
	global.add(flags)
	new(runFlags).add(flags)
	_ = flags.Parse(args) // the real parse reports any mistake
	if p.ref = flags.Arg(0); p.ref == "" {
		return false
	}
	where, err := global.place()
	p.err = err
	if err == nil {
		p.found, p.recipe, p.err = where.find(p.ref)
	}
	return p.err == nil
}
