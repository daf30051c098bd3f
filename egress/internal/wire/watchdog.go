package wire

import (
	"context"
	"fmt"
	"time"
)

// watchdog cancels an attempt that stays silent for too long.
type watchdog struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	idle   time.Duration
}

func watch(ctx context.Context, idle time.Duration) *watchdog {
	d := &watchdog{idle: idle}
	d.ctx, d.cancel = context.WithCancelCause(ctx)
	d.timer = time.AfterFunc(idle, func() { d.cancel(fmt.Errorf("%w for %s", ErrSilent, idle)) })
	return d
}

func (d *watchdog) feed() { d.timer.Reset(d.idle) }

func (d *watchdog) stop() {
	d.timer.Stop()
	d.cancel(nil)
}

// explain prefers the reason for a cancellation to the error that it caused.
func (d *watchdog) explain(err error) error {
	if cause := context.Cause(d.ctx); cause != nil {
		return cause
	}
	return err
}
