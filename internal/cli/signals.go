package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

type signalled struct{ signal syscall.Signal }

func (s signalled) Error() string { return s.signal.String() }

func (s signalled) Unwrap() error { return context.Canceled }

// untilSignal cancels the context at the first signal. A second one ends the
// program at once, which the journals of the trail and of commits allow for.
func untilSignal(parent context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	go func() {
		select {
		case got := <-signals:
			signal.Stop(signals)
			number, _ := got.(syscall.Signal)
			cancel(signalled{number})
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

// outliveReader lets a run finish and record itself when the program that
// reads its output stops early, as head does.
func outliveReader() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
