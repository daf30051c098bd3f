// Command b3ubot runs YAML recipes that ask a model to change files, and keeps
// a record of what left the machine. Start with "b3ubot help".
package main

import (
	"os"

	"github.com/b3ubot/b3ubot/internal/cli"
	_ "github.com/b3ubot/b3ubot/internal/cli/bigstack"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
