package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the linker in a release archive.
var version string

type versionInfo struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func currentVersion() versionInfo {
	info := versionInfo{Version: version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "(devel)" {
		info.Version = cmp.Or(info.Version, build.Main.Version)
	}
	info.Version = cmp.Or(info.Version, "devel")
	return info
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  b3ubot version",
		Args:    takes(0, 0),
		RunE:    func(*cobra.Command, []string) error { return a.printVersion() },
	}
}

func (a *app) printVersion() error {
	info := currentVersion()
	if a.json {
		return a.printJSON(info)
	}
	a.term().Print(fmt.Sprintf("b3ubot %s (%s, %s)", info.Version, info.Go, info.Platform))
	return nil
}
