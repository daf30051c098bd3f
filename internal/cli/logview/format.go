package logview

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/cli/term"
	"github.com/b3ubot/b3ubot/internal/text"
)

const nothingSent = "nothing left this machine"

func size[N int | int64](bytes N) string { return humanize.Bytes(uint64(max(0, bytes))) }

// totals never shows an unknown cost as zero.
func totals(t egress.Traffic) string {
	if t.Calls == 0 {
		return nothingSent
	}
	text := fmt.Sprintf("%s sent in %s", size(t.Bytes), amount.Count(t.Calls, "call"))
	if t.Usage.InputTokens+t.Usage.OutputTokens > 0 {
		text += ", " + amount.Tokens(t.Usage.InputTokens, t.Usage.OutputTokens)
	}
	switch {
	case t.Usage.CostUSD != nil && t.Unpriced > 0:
		text += fmt.Sprintf(", %s and %s of unknown cost", amount.Cost(*t.Usage.CostUSD), amount.Count(t.Unpriced, "call"))
	case t.Usage.CostUSD != nil:
		text += ", " + amount.Cost(*t.Usage.CostUSD)
	case t.Unpriced > 0:
		text += ", cost unknown"
	}
	return text
}

// host shortens an address, and leaves any other destination as it is.
func host(destination string) string {
	if u, err := url.Parse(destination); err == nil && u.Host != "" {
		return u.Host
	}
	return destination
}

// firstAndCount names the first of several files, and counts the rest.
func firstAndCount(files []string) string {
	switch len(files) {
	case 0:
		return "-"
	case 1:
		return files[0]
	}
	return fmt.Sprintf("%s +%s", files[0], amount.Number(len(files)-1))
}

// opening gives the start of a text's first line, and shows that there is more.
func opening(whole string, characters int) string {
	start := fmt.Sprintf("%.*s", characters, text.FirstLine(whole))
	if start != strings.TrimSpace(whole) {
		return start + " …"
	}
	return start
}

func (v View) localTime(t time.Time, layout string) string { return t.In(v.Zone).Format(layout) }

func (v View) outcome(outcome string) string {
	switch outcome {
	case "applied":
		return v.Term.Paint(term.Green, outcome)
	case "failed", "refused", "rejected":
		return v.Term.Paint(term.Red, outcome)
	case "running", "interrupted", "declined":
		return v.Term.Paint(term.Yellow, outcome)
	}
	return outcome
}
