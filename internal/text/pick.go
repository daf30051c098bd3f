package text

import (
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/diff"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// Pick gives before with only some of the changes that lead to after. The hunks are
// indexes into diff.Hunks of the two files' Display.
func Pick(before, after []byte, encoding string, hunks []int) ([]byte, error) {
	var all []diff.Edit
	for _, hunk := range diff.Hunks(Display(before, encoding), Display(after, encoding)) {
		all = append(all, hunk.Edit)
	}
	return pick(before, after, encoding, all, hunks)
}

// PickEdits is Pick with indexes into diff.Edits of the lines, which nearness doesn't join as it does hunks.
func PickEdits(before, after []byte, encoding string, edits []int) ([]byte, error) {
	all := diff.Edits(diff.Lines(Display(before, encoding)), diff.Lines(Display(after, encoding)))
	return pick(before, after, encoding, all, edits)
}

func pick(before, after []byte, encoding string, all []diff.Edit, indexes []int) ([]byte, error) {
	var chosen []diff.Edit
	for _, n := range slices.Compact(slices.Sorted(slices.Values(indexes))) {
		if n < 0 || n >= len(all) {
			return nil, fault.New(fault.Usage, "the change has no hunk %d", n+1).WithHint("choose among its %d hunks", len(all))
		}
		chosen = append(chosen, all[n])
	}
	if len(chosen) == len(all) && len(all) > 0 {
		return after, nil
	}
	a, b := storedOf(before, encoding), storedOf(after, encoding)
	picked := []byte(a.charset.bom + mix(a.rawLines(), b.rawLines(), chosen))
	if Display(picked, encoding) != mix(diff.Lines(a.shown), diff.Lines(b.shown), chosen) {
		return nil, fault.New(fault.Failed, "the change also converts the file from %s to %s, so it can't be taken in part",
			a.charset.name, b.charset.name).WithHint("take the whole file, or leave it")
	}
	return picked, nil
}

func mix(before, after []string, hunks []diff.Edit) string {
	var lines []string
	next := 0
	for _, hunk := range hunks {
		lines = append(lines, before[next:hunk.OldStart]...)
		lines = append(lines, after[hunk.NewStart:hunk.NewEnd]...)
		next = hunk.OldEnd
	}
	return strings.Join(append(lines, before[next:]...), "")
}
