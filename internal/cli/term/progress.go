package term

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/amount"
)

const (
	liveDelay  = 300 * time.Millisecond // a shorter wait shows nothing
	liveTick   = 100 * time.Millisecond
	plainDelay = 2 * time.Second // without a terminal: before the first line, and between later ones
	plainEvery = 5 * time.Second
	eraseLine  = "\r\x1b[K"
)

func idle(p engine.Progress) bool {
	return p.Calling == 0 && p.Command == "" && p.Total == 0 && p.RetryAt.IsZero()
}

// isNewWait reports whether the clock on the line starts again.
func isNewWait(was, now engine.Progress) bool {
	otherLoop := was.Total != now.Total || !was.Started.Equal(now.Started)
	otherCommand := now.Total == 0 && was.Command != now.Command
	return idle(was) || otherLoop || otherCommand
}

// live is the state of the progress line.
type live struct {
	progress engine.Progress
	since    time.Time   // when the present kind of wait began
	timer    *time.Timer // nil while there is nothing to show
	frame    int
	drawn    bool
	midLine  bool // other output has left the cursor in a line of its own
	paused   bool // a question is open
	closed   bool

	plainAt   time.Time // when the last plain line was written
	plainDone int       // and how many items had ended then
}

// Progress replaces what the live line says. It is cheap, since drawing goes by a timer.
// Without a terminal, the counts of an each appear as a plain line now and then.
func (t *Terminal) Progress(p engine.Progress) {
	if t.opts.Quiet {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	l := &t.live
	if isNewWait(l.progress, p) {
		l.since = t.now()
		l.plainAt = time.Time{}
		l.plainDone = 0
	}
	l.progress = p
	switch {
	case idle(p) || l.closed:
		t.stopLive()
	case !t.err.cursor:
		t.plainProgress()
	case l.timer == nil:
		var timer *time.Timer
		timer = time.AfterFunc(liveDelay, func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			if l.timer == timer {
				t.drawLive()
				timer.Reset(liveTick)
			}
		})
		l.timer = timer
	}
}

func (t *Terminal) stopLive() {
	if t.live.timer != nil {
		t.live.timer.Stop()
		t.live.timer = nil
	}
	t.erase()
}

// erase takes the live line away, to make room for other output. The next tick brings it back.
func (t *Terminal) erase() {
	if t.live.drawn {
		_, _ = io.WriteString(t.err, eraseLine)
		t.live.drawn = false
	}
}

func (t *Terminal) drawLive() {
	l := &t.live
	if l.paused || l.midLine {
		return
	}
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	l.frame++
	// The last column stays free: some terminals wrap as soon as it is written.
	text := fitFacts(progressFacts(l.progress, t.now(), l.since), t.err.columns()-3)
	_, _ = io.WriteString(t.err, "\r"+t.err.paint(Cyan, string(frames[l.frame%len(frames)]))+" "+text+"\x1b[K")
	l.drawn = true
}

func (t *Terminal) plainProgress() {
	l := &t.live
	now := t.now()
	p := l.progress
	ended := p.Done + p.Failed
	if p.Total < 2 || ended == l.plainDone {
		return
	}
	due := now.Sub(l.since) >= plainDelay && now.Sub(l.plainAt) >= plainEvery
	last := ended == p.Total && (!l.plainAt.IsZero() || p.Tokens > 0)
	if due || last {
		l.plainAt = now
		l.plainDone = ended
		_ = t.writeLocked(t.err, joinFacts(progressFacts(p, now, l.since))+"\n")
	}
}

// fact is a part of the line. Where the line is too long, the lowest rank goes first.
type fact struct {
	text string
	rank int
}

func progressFacts(p engine.Progress, now, since time.Time) []fact {
	var facts []fact
	add := func(applies bool, rank int, text string) {
		if applies {
			facts = append(facts, fact{text, rank})
		}
	}
	switch {
	case p.Total > 0:
		ended := p.Done + p.Failed
		spent := now.Sub(cmp.Or(p.Started, since))
		add(true, 9, amount.Number(p.Done)+"/"+amount.Number(p.Total)+" done")
		add(p.Failed > 0, 8, amount.Number(p.Failed)+" failed")
		add(p.Running > 0, 3, amount.Number(p.Running)+" running")
		add(p.Tokens+p.Streamed > 0, 2, amount.Count(p.Tokens+p.Streamed, "token"))
		if p.Cost != nil {
			add(*p.Cost > 0, 4, amount.Cost(*p.Cost))
		}
		add(true, 1, clock(spent))
		if ended > 0 && ended < p.Total {
			left := time.Duration(float64(spent) * float64(p.Total-ended) / float64(ended))
			add(true, 5, "about "+clock(max(left, time.Second))+" left")
		}
	case p.Calling == 0 && p.Command != "":
		add(true, 9, "running "+fit(escapeLine(p.Command), 60))
		add(true, 5, clock(now.Sub(since)))
	default:
		add(p.Streamed == 0, 9, "waiting for the model")
		add(p.Streamed > 0, 9, "the model is replying")
		add(true, 5, clock(now.Sub(cmp.Or(p.Since, since))))
		add(p.Streamed > 0, 4, amount.Count(p.Streamed, "token"))
	}
	add(p.RetryAt.After(now), 7, "retrying in "+clock(p.RetryAt.Sub(now)+time.Second-1))
	return facts
}

func fitFacts(facts []fact, columns int) string {
	for len(facts) > 1 && widthOf(joinFacts(facts)) > columns {
		least := slices.Index(facts, slices.MinFunc(facts, func(a, b fact) int { return a.rank - b.rank }))
		facts = slices.Delete(facts, least, least+1)
	}
	return fit(joinFacts(facts), columns)
}

func joinFacts(facts []fact) string {
	texts := make([]string, len(facts))
	for i, f := range facts {
		texts[i] = f.text
	}
	return strings.Join(texts, ", ")
}

func clock(d time.Duration) string {
	seconds := int(max(d, 0) / time.Second)
	switch {
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%dh%02dm", seconds/3600, seconds/60%60)
}
