//go:build linux

package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkRun reports what confinement adds to a bare "true", with this machine's
// toolchains readable. Each command runs in a fork that changed one file.
func BenchmarkRun(b *testing.B) {
	home, path := os.Getenv("HOME"), os.Getenv("PATH")
	for _, kind := range []runKind{runOverlay, runLandlock} {
		for _, size := range []struct{ files, staged int }{{100, 0}, {10000, 0}, {10000, 10000}} {
			b.Run(fmt.Sprintf("%s/files=%d/staged=%d", kind.name, size.files, size.staged), func(b *testing.B) {
				f := runSetUp(b, kind)
				b.Setenv("HOME", home)
				b.Setenv("PATH", path)
				runBenchmark(b, f, size.files, size.staged)
			})
		}
	}
}

func runBenchmark(b *testing.B, f *runFixture, files, staged int) {
	name := func(i int) string { return fmt.Sprintf("dir%d/file%d", i%files/50, i%files) }
	for i := range files {
		f.write(name(i), "before")
	}
	v := f.open()
	for i := range staged {
		f.stage(v, name(i), "staged")
	}
	command := Command{Argv: []string{"true"}}
	f.run(v, command)
	var extra time.Duration
	own, children := runCPU(syscall.RUSAGE_SELF), runCPU(syscall.RUSAGE_CHILDREN)
	for i := 0; b.Loop(); i++ {
		fork := v.Fork()
		f.stage(fork, name(i), "after")
		start := time.Now()
		require.NoError(b, exec.Command("true").Run())
		bare := time.Since(start)
		require.Zero(b, f.run(fork, command).ExitCode)
		extra += time.Since(start) - 2*bare
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(extra.Seconds()*1000/float64(b.N), "extra-ms/op")
	b.ReportMetric((runCPU(syscall.RUSAGE_SELF)-own)/float64(b.N), "own-cpu-ms/op")
	b.ReportMetric((runCPU(syscall.RUSAGE_CHILDREN)-children)/float64(b.N), "child-cpu-ms/op")
}

// runCPU is in milliseconds.
func runCPU(who int) float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(who, &usage)
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e6
}

// BenchmarkRunFirst is a run of one command: the self-check, finding the toolchains, and the command.
func BenchmarkRunFirst(b *testing.B) {
	home, path := os.Getenv("HOME"), os.Getenv("PATH")
	for _, kind := range []runKind{runOverlay, runLandlock} {
		b.Run(kind.name, func(b *testing.B) {
			f := runSetUp(b, kind)
			b.Setenv("HOME", home)
			b.Setenv("PATH", path)
			for b.Loop() {
				f.run(f.open(), Command{Argv: []string{"true"}})
			}
		})
	}
}
