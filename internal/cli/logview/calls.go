package logview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/cli/term"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/pal"
)

// eachCall visits the calls that were asked for, and counts all of them.
func (p page) eachCall(id string, visit func(number int, call egress.RecordedCall)) (total int, err error) {
	_, err = p.Trail.Walk(id, func(call egress.RecordedCall) {
		total++
		if p.Call == 0 || p.Call == total {
			visit(total, call)
		}
	})
	if err == nil && p.Call > total {
		err = fault.New(fault.Usage, "run %s has %s, so no call %d", id, amount.Count(total, "call"), p.Call).
			WithHint("list them with `b3ubot log show %s`", id)
	}
	return total, err
}

func (p page) calls(id string) error {
	total, err := p.eachCall(id, func(number int, call egress.RecordedCall) {
		if p.Full || number <= maxItems {
			p.call(number, call)
		}
	})
	if !p.Full && total > maxItems {
		p.Term.Print(fmt.Sprintf("\nand %d more calls; --call N shows one, and --full all", total-maxItems))
	}
	return err
}

// piece is one text that a call sent or got.
type piece struct {
	label, about, text string
}

func (p page) call(number int, call egress.RecordedCall) {
	title := p.Term.Paint(term.Bold, fmt.Sprint("Call ", number)) + "  " + oneLine(call.Step)
	p.Term.Print("\n" + title + parenthesis(call.Model != "", oneLine(call.Model)))
	p.pieces(request(call))
	p.pieces(slices.Concat(p.attempts(call), response(call)))
}

// oneLine keeps a name from posing as further lines of the page.
func oneLine(text string) string { return strings.ReplaceAll(text, "\n", `\n`) }

func (p page) pieces(pieces []piece) {
	label := func(piece piece) string { return p.Term.Paint(term.Dim, fmt.Sprintf("%-9s", piece.label)) }
	if !p.Full {
		p.indented(rowsOf(pieces, func(piece piece) []string {
			return []string{label(piece), piece.brief()}
		}))
		return
	}
	bar := "    " + p.Term.Paint(term.Dim, "│") + " "
	for _, piece := range pieces {
		p.indented([][]string{{label(piece), piece.about}})
		if piece.text != "" {
			p.Term.Print(bar + strings.ReplaceAll(strings.TrimSuffix(piece.text, "\n"), "\n", "\n"+bar))
		}
	}
}

func (p piece) brief() string {
	if p.about != "" {
		return p.about
	}
	return opening(p.text, maxText)
}

func request(call egress.RecordedCall) (pieces []piece) {
	if call.System != "" {
		pieces = append(pieces, piece{"system", size(len(call.System)), call.System})
	}
	for i, entry := range call.SentContext {
		switch {
		case entry.Path != "":
			pieces = append(pieces, piece{"file", entry.Path + ", " + size(len(entry.Content)), entry.Content})
		case entry.Role == pal.ToolResult:
			pieces = append(pieces, piece{"result", size(len(entry.Content)) + parenthesis(len(entry.Sources) > 0, "from "+firstAndCount(entry.Sources)), entry.Content})
		case entry.Role == pal.Assistant:
			pieces = append(pieces, modelPieces("model", entry.Content, entry.ToolCalls)...)
		case i == 0:
			pieces = append(pieces, piece{label: "prompt", text: entry.Content})
		default:
			pieces = append(pieces, piece{label: "context", text: entry.Content})
		}
	}
	return pieces
}

func modelPieces(label, text string, tools []pal.ToolCall) (pieces []piece) {
	if text != "" {
		pieces = append(pieces, piece{label: label, text: text})
	}
	for _, tool := range tools {
		pieces = append(pieces, piece{label: "tool call", text: tool.Name + " " + string(tool.Arguments)})
	}
	return pieces
}

func (p page) attempts(call egress.RecordedCall) (pieces []piece) {
	switch {
	case call.Reused:
		return []piece{{label: "reused", about: "answered in an earlier run; nothing was sent"}}
	case len(call.Attempts) == 0:
		return []piece{{label: "not sent", about: nothingSent}}
	}
	for _, a := range call.Attempts {
		about := fmt.Sprintf("%s, %s to %s", p.localTime(a.At, "15:04:05"), size(len(a.Bytes())), oneLine(a.Destination))
		answersAClient := call.Key == "" && len(call.SentContext) > 0 // so nothing was due back
		if !answersAClient {
			about += ": " + p.result(a)
		}
		pieces = append(pieces, piece{label: "sent", about: about})
		if len(a.Argv) > 0 {
			pieces = append(pieces, piece{label: "program", text: commandLine(a.Argv)})
		}
		pieces = slices.Concat(pieces, files("given", a.Files), files("collected", a.Collected))
		if a.Note != "" {
			pieces = append(pieces, piece{label: "note", text: a.Note})
		}
	}
	return pieces
}

func (p page) result(a egress.Attempt) string {
	var parts []string
	if a.Status != 0 {
		parts = append(parts, fmt.Sprint(a.Status))
	}
	if a.ExitCode != nil {
		parts = append(parts, fmt.Sprint("exit ", *a.ExitCode))
	}
	if a.Error != "" {
		parts = append(parts, p.Term.Paint(term.Red, p.text(a.Error)))
	}
	if len(parts) == 0 {
		return "no result on record"
	}
	return strings.Join(parts, ", ")
}

func files(label string, contents map[string]string) (pieces []piece) {
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		pieces = append(pieces, piece{label, name + ", " + size(len(contents[name])), contents[name]})
	}
	return pieces
}

func response(call egress.RecordedCall) (pieces []piece) {
	if call.Response != nil {
		pieces = modelPieces("reply", call.Response.Text, call.Response.ToolCalls)
	}
	if call.Usage != nil && len(call.Attempts) > 0 {
		about := amount.Tokens(call.Usage.InputTokens, call.Usage.OutputTokens)
		if call.Usage.CostUSD != nil {
			about += ", " + amount.Cost(*call.Usage.CostUSD)
		}
		pieces = append(pieces, piece{label: "usage", about: about})
	}
	if call.Error != "" {
		pieces = append(pieces, piece{label: "error", text: call.Error})
	}
	return pieces
}

// bodies prints what was sent and nothing else, with a newline between two bodies.
func (p page) bodies(id string) error {
	printed, between := 0, ""
	var printErr error
	_, err := p.eachCall(id, func(number int, call egress.RecordedCall) {
		for i, a := range call.Attempts {
			wanted := p.Attempt == 0 || p.Attempt == i+1
			if !wanted || printErr != nil {
				continue
			}
			fmt.Fprint(p.Term.Out(), between)
			p.Term.Note(fmt.Sprintf("call %d, attempt %d: %s to %s", number, i+1, amount.Count(len(a.Bytes()), "byte"), oneLine(a.Destination)))
			_, printErr = p.Term.Out().Write(a.Bytes())
			printed++
			between = "\n"
		}
	})
	switch {
	case err != nil:
		return err
	case printed > 0:
		p.Term.Note("") // ends the line on a terminal, and adds nothing to a pipe
	case p.Attempt > 0:
		return fault.New(fault.Usage, "there is no attempt %d", p.Attempt).WithHint("list them with `b3ubot log show %s`", id)
	default:
		p.Term.Note(nothingSent)
	}
	return printError(printErr)
}
