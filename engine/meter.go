package engine

import (
	"slices"
	"sync"
	"time"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/pal"
)

// meter follows a run's slow work, and reports each change. A nil meter does nothing.
type meter struct {
	report func(Event)

	mu       sync.Mutex
	progress Progress
	streamed int // bytes
	commands []string
}

func (m *meter) update(change func(*Progress)) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	p := &m.progress
	change(p)
	p.Command = ""
	if len(m.commands) > 0 {
		p.Command = m.commands[0]
	}
	if p.Calling == 0 {
		m.streamed = 0
		p.RetryAt = time.Time{}
	}
	p.Streamed = m.streamed / amount.BytesPerToken
	switch busy := p.Calling > 0 || p.Command != ""; {
	case !busy:
		p.Since = time.Time{}
	case p.Since.IsZero():
		p.Since = time.Now()
	}
	event := Event{Kind: Progressed}
	if p.Total > 0 || !p.Since.IsZero() {
		event.Progress = *p
	}
	m.report(event)
}

func (m *meter) beginItems(total int) {
	m.update(func(p *Progress) {
		p.Total = total
		p.Started = time.Now()
	})
}

func (m *meter) endItems() {
	m.update(func(p *Progress) {
		p.Total, p.Done, p.Failed, p.Running = 0, 0, 0, 0
		p.Started = time.Time{}
	})
}

func (m *meter) beginItem() { m.update(func(p *Progress) { p.Running++ }) }

func (m *meter) endItem(ok bool) {
	m.update(func(p *Progress) {
		p.Running--
		if ok {
			p.Done++
		} else {
			p.Failed++
		}
	})
}

func (m *meter) beginCall() { m.update(func(p *Progress) { p.Calling++ }) }

// endCall takes the run's usage so far, if it is known.
func (m *meter) endCall(total *pal.Usage) {
	m.update(func(p *Progress) {
		p.Calling--
		if total != nil {
			p.Tokens = total.InputTokens + total.OutputTokens
			p.Cost = total.CostUSD
		}
	})
}

func (m *meter) watch(activity egress.Activity) {
	m.update(func(p *Progress) {
		m.streamed += activity.Streamed
		if !activity.RetryAt.IsZero() {
			m.streamed = 0
			p.RetryAt = activity.RetryAt
		}
	})
}

func (m *meter) beginCommand(command string) {
	m.update(func(*Progress) { m.commands = append(m.commands, command) })
}

func (m *meter) endCommand(command string) {
	m.update(func(*Progress) {
		i := slices.Index(m.commands, command)
		m.commands = slices.Delete(m.commands, i, i+1)
	})
}
