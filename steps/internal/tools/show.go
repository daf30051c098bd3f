package tools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/internal/jsonx"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps/internal/editor"
)

// A model copies anchors from these results, so a file's text stands in them
// as it is, with no escaping. None is empty, which some providers refuse.

func showListing(r sandbox.ListDirResult) Result {
	var lines []string
	for _, entry := range r.Entries {
		switch entry.Type {
		case "dir":
			lines = append(lines, entry.Path+"/")
		case "file":
			lines = append(lines, fmt.Sprintf("%s (%d bytes)", entry.Path, entry.Size))
		default:
			lines = append(lines, fmt.Sprintf("%s (%s)", entry.Path, entry.Type))
		}
	}
	if len(lines) == 0 {
		lines = append(lines, "(no entries)")
	}
	return Result{Text: strings.Join(lines, "\n") + note(r.Truncated, "some entries are left out; list a subfolder")}
}

func showPage(r sandbox.ReadFileResult) Result {
	page := editor.Page{From: r.Offset, To: r.NextOffset, Last: !r.Truncated}
	extent := fmt.Sprintf("bytes %d to %d of %d", r.Offset, r.Offset+len(r.Content), r.TotalSize)
	next := fmt.Sprintf("offset %d", page.To)
	if r.StartLine > 0 && r.LinesCount > 0 {
		extent = fmt.Sprintf("lines %d to %d", r.StartLine, r.StartLine+r.LinesCount-1)
		if strings.HasSuffix(r.Content, "\n") { // else the page ends inside a line
			next = fmt.Sprintf("start_line %d", r.StartLine+r.LinesCount)
		}
	}
	return showStretch(r.Path, r.Content, page, extent, next)
}

// showChunks joins the chunks: a mark between them would pass for the file's text.
func showChunks(r sandbox.ReadChunksResult) Result {
	text := strings.Join(r.Chunks, "")
	page := editor.Page{InRunes: true, From: r.NextOffset - utf8.RuneCountInString(text), To: r.NextOffset, Last: !r.Truncated}
	return showStretch(r.Path, text, page, fmt.Sprintf("characters %d to %d", page.From, page.To), fmt.Sprintf("offset %d", page.To))
}

func showStretch(path, text string, page editor.Page, extent, next string) Result {
	shown := pal.Entry{Path: path, Content: text}.Text() +
		note(!page.Last, extent+"; go on with "+next) +
		note(page.Last && page.From > 0, extent+"; that is the end")
	return Result{Text: shown, Sources: []string{path}, Quotes: []string{text}, Page: &page}
}

func showMatches(r sandbox.SearchFilesResult) Result {
	if len(r.Matches) == 0 {
		return Result{Text: "(no matches)"}
	}
	lines := map[string][]foundLine{}
	for _, match := range r.Matches {
		lines[match.Path] = append(lines[match.Path], foundLine{Match: match, mark: ":"})
	}
	for _, match := range r.Context {
		lines[match.Path] = append(lines[match.Path], foundLine{Match: match, mark: "-"})
	}
	result := Result{Sources: r.Paths}
	var text strings.Builder
	for _, path := range r.Paths {
		text.WriteString("\n\n" + path)
		found := lines[path]
		slices.SortFunc(found, func(a, b foundLine) int { return cmp.Compare(a.Line, b.Line) })
		for i, line := range found {
			if len(r.Context) > 0 && i > 0 && line.Line > found[i-1].Line+1 {
				text.WriteString("\n--")
			}
			fmt.Fprintf(&text, "\n%d%s%s", line.Line, line.mark, line.Text)
			result.Quotes = append(result.Quotes, line.Text)
		}
	}
	result.Text = strings.TrimPrefix(text.String(), "\n\n") + note(r.Truncated, "further matches are left out; narrow the search")
	return result
}

// foundLine is a line of a search's result, marked as grep marks a match or its context.
type foundLine struct {
	sandbox.Match
	mark string
}

func showWrite(r sandbox.WriteFileResult) Result {
	if r.Created {
		return Result{Text: "created " + r.Path}
	}
	return Result{Text: "replaced " + r.Path}
}

func showEdit(r sandbox.EditFileResult) Result {
	text := fmt.Sprintf("edited %s at line %s; there it now reads:\n%s", r.Path, strings.Trim(fmt.Sprint(r.Lines), "[]"), r.Snippet)
	return Result{Text: text, Sources: []string{r.Path}, Quotes: []string{r.Snippet}}
}

func showDelete(r sandbox.DeleteFileResult) Result {
	return Result{Text: "deleted " + r.Path}
}

func showMove(r sandbox.MoveFileResult) Result {
	return Result{Text: "moved " + r.Path + " to " + r.To}
}

func showDiff(r sandbox.GitDiffResult) Result {
	leftOut := note(len(r.LeftOut) > 0, "not shown, as "+strings.Join(r.LeftOut, "; as "))
	if r.Text == "" {
		return Result{Text: "(no changes)" + leftOut}
	}
	unmarked := strings.NewReplacer("\n+", "\n", "\n-", "\n").Replace(r.Text)
	text := r.Text + note(r.Truncated, "the diff is cut short; read the files instead") + leftOut
	return Result{Text: text, Sources: r.Paths, Quotes: []string{unmarked}}
}

func showInfo(r sandbox.FileInfoResult) Result {
	result := showJSON(r)
	if r.Encoding == "binary" {
		result.Binary = r.Path
	}
	return result
}

// showJSON is for results that hold no file's text.
func showJSON[R any](result R) Result {
	data, _ := jsonx.Marshal(result) // plain data always encodes
	return Result{Text: string(data)}
}

func note(when bool, text string) string {
	if !when {
		return ""
	}
	return "\n(" + text + ")"
}
