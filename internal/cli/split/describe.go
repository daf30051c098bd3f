package split

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/cli/patterns"
	"github.com/b3ubot/b3ubot/internal/cli/term"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox"
)

// mostListed bounds each list in a body, which a forge cuts off at about 65,000 characters.
const mostListed = 10

// title is the start of the intent, and what sets the part apart.
func (o origin) title(part *Part, parts int) string {
	which := fmt.Sprintf("%d/%d", part.Number, parts)
	if part.Label != "" {
		which = inline(part.Label, 40) + ", " + which
	}
	intent := cmp.Or(text.FirstLine(o.intent), "Apply "+cmp.Or(o.recipe, "a change"))
	return inline(strings.TrimRight(intent, ". "), 64) + " (" + which + ")"
}

// body reads well both as Markdown and as a commit message. Others' text stands in code
// spans or indented, so it can't become markup or a mention, or pass for a patch.
func (o origin) body(part *Part, parts int, check string) string {
	added, removed := (&sandbox.Plan{Changes: part.Changes}).Lines()
	opening := fmt.Sprintf("Part %d of %d of one change: %s, +%s -%s.", part.Number, parts,
		amount.Count(len(part.Changes), "file"), amount.Number(added), amount.Number(removed))
	if o.recipe != "" {
		opening += "\nMade with b3ubot, by " + code(o.recipe)
		if o.model != "" {
			opening += " and the model " + code(o.model)
		}
		opening += "."
	}
	paragraphs := []string{opening}
	if o.intent != "" {
		paragraphs = append(paragraphs, "Intent:", indented(o.intent))
	}
	if len(part.Owners) > 0 {
		paragraphs = append(paragraphs, "Owners: "+oneLine(strings.Join(part.Owners, " ")))
	}
	paragraphs = append(paragraphs, list("Look closely at:", flagLines(part.Changes))...)
	paragraphs = append(paragraphs, list("Patterns:", patternLines(part.Changes))...)
	paragraphs = append(paragraphs, list("Checks:", o.checkLines(check))...)
	trailers := "B3ubot-Run: " + o.run
	if o.digest != "" {
		trailers += "\nB3ubot-Record: sha256:" + o.digest
	}
	return strings.Join(append(paragraphs, trailers), "\n\n") + "\n"
}

func list(heading string, lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	return []string{heading, "- " + strings.Join(lines, "\n- ")}
}

// shortList puts a count in place of the lines past mostListed.
func shortList(lines []string, noun string) []string {
	if len(lines) <= mostListed {
		return lines
	}
	return append(slices.Clip(lines[:mostListed]), "and "+amount.Count(len(lines)-mostListed, noun))
}

func flagLines(changes []sandbox.Change) []string {
	var lines []string
	for _, c := range changes {
		if reason := cmp.Or(c.Warning, c.Confirm); reason != "" {
			lines = append(lines, code(c.Path)+": "+code(inline(reason, 200)))
		}
	}
	return shortList(lines, "more file")
}

// patternLines gives the commonest edits, which say what the change is, and then where the one-offs are.
func patternLines(changes []sandbox.Change) []string {
	var common, oneOffs []string
	groups := patterns.Group(changes)
	examples := patterns.Examples(changes, groups)
	for i, pattern := range groups {
		if len(pattern.Places) == 1 {
			oneOffs = append(oneOffs, code(fmt.Sprint(changes[pattern.Example.File].Path, ":", pattern.Example.Line)))
			continue
		}
		common = append(common, pattern.Extent()+": "+editOf(pattern, examples[i]))
	}
	slices.Reverse(common)
	lines := shortList(common, "more pattern")
	if len(oneOffs) > 0 {
		lines = append(lines, amount.Count(len(oneOffs), "one-off")+": "+amount.FirstFew(oneOffs, mostListed))
	}
	return lines
}

// editOf puts a pattern into words. Several replacements on one line are clearer from the line itself.
func editOf(pattern patterns.Pattern, example string) string {
	lines := strings.Split(example, "\n") // a header, the old line, the new one
	oneLineEach := pattern.Example.Lines == 2 && len(lines) > 2 && strings.HasPrefix(lines[1], "-") && strings.HasPrefix(lines[2], "+")
	if len(pattern.Replacements) > 1 && oneLineEach {
		return "as in " + code(inline(lines[1][1:], 120)) + " to " + code(inline(lines[2][1:], 120))
	}
	return replacements(pattern.Replacements)
}

func replacements(all []patterns.Replacement) string {
	var texts []string
	for _, r := range all {
		before, after := inline(r.Old, 50), inline(r.New, 50)
		switch {
		case before == after:
			texts = append(texts, "white space")
		case before == "":
			texts = append(texts, "adds "+code(after))
		case after == "":
			texts = append(texts, "removes "+code(before))
		default:
			texts = append(texts, code(before)+" to "+code(after))
		}
	}
	return cmp.Or(strings.Join(shortList(slices.Compact(texts), "other"), "; "), "layout or file mode only")
}

func (o origin) checkLines(check string) []string {
	lines := []string{"None ran on this part alone."}
	if check != "" {
		lines = []string{code(check) + " passed on this part alone."}
	}
	if o.check != "" {
		lines = append(lines, "The run's own check was "+code(o.check)+".")
	}
	if o.finalCheck != "" {
		lines = append(lines, "The run's final check, on all its changes together, was "+code(o.finalCheck)+".")
	}
	return lines
}

// inline joins the lines of a text, and cuts it to at most that many characters.
func inline(text string, characters int) string {
	text = term.Escape(strings.Join(strings.Fields(text), " "))
	if runes := []rune(text); len(runes) > characters {
		return strings.TrimSpace(string(runes[:characters-1])) + "…"
	}
	return text
}

func oneLine(text string) string { return strings.ReplaceAll(term.Escape(text), "\n", `\n`) }

// code makes a Markdown code span, whose fence is longer than any run of back quotes in the text.
func code(text string) string {
	text = oneLine(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

func indented(text string) string {
	const most = 4000
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "…"
	}
	lines := strings.Split(term.Escape(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc("    "+line, unicode.IsSpace)
	}
	return strings.Join(lines, "\n")
}

// name serves for a part's branch and its patch.
func name(part *Part, parts int) string {
	words := strings.FieldsFunc(strings.ToLower(part.Label), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	slug := strings.TrimRight(fmt.Sprintf("%.40s", strings.Join(words, "-")), "-")
	digits := max(2, len(fmt.Sprint(parts)))
	return fmt.Sprintf("%0*d-%s", digits, part.Number, cmp.Or(slug, "part"))
}
