package diff

import (
	"fmt"
	"io/fs"
	"strings"
	"unicode"
	"unicode/utf8"
)

// What a change does to a file. The record and the JSON output hold these words.
const (
	Create = "create"
	Modify = "modify"
	Delete = "delete"
	Move   = "move"
)

// File is the change to one file. The content of a symbolic link is its target.
type File struct {
	Path    string
	From    string // the old path of a move
	Op      string // Create, Modify, Delete or Move
	OldMode fs.FileMode
	NewMode fs.FileMode
	Old     string
	New     string
}

// Unified prints f in git's format, over exactly its bytes. It is empty if git would see no change.
func Unified(f File) string {
	if f.Op != Move {
		f.From = f.Path
	}
	hasBothSides := f.Op != Create && f.Op != Delete
	if hasBothSides && (f.OldMode^f.NewMode)&fs.ModeSymlink != 0 {
		// Git has no way to say that a file became a link, but to delete one and create the other.
		return Unified(File{Path: f.From, Op: Delete, OldMode: f.OldMode, Old: f.Old}) +
			Unified(File{Path: f.Path, Op: Create, NewMode: f.NewMode, New: f.New})
	}
	facts := f.facts()
	if facts == "" && f.Old == f.New {
		return ""
	}
	var out strings.Builder
	fmt.Fprintf(&out, "diff --git %s %s\n%s", quote("a/"+f.From), quote("b/"+f.Path), facts)
	if f.Old != f.New {
		fmt.Fprintf(&out, "--- %s\n+++ %s\n", label("a/"+f.From, f.Op != Create), label("b/"+f.Path, f.Op != Delete))
		for _, hunk := range hunks(splitAfter(f.Old, "\n"), splitAfter(f.New, "\n")) {
			writeHunk(&out, hunk)
		}
	}
	return out.String()
}

// facts are git's extended header lines.
func (f File) facts() string {
	before, after := gitMode(f.OldMode), gitMode(f.NewMode)
	switch f.Op {
	case Create:
		return "new file mode " + after + "\n"
	case Delete:
		return "deleted file mode " + before + "\n"
	}
	facts := ""
	if before != after {
		facts = "old mode " + before + "\nnew mode " + after + "\n"
	}
	if f.From != f.Path {
		if f.Old == f.New {
			facts += "similarity index 100%\n"
		}
		facts += "rename from " + quote(f.From) + "\nrename to " + quote(f.Path) + "\n"
	}
	return facts
}

// String is the hunk as a patch has it.
func (h Hunk) String() string {
	var out strings.Builder
	writeHunk(&out, h)
	return out.String()
}

func writeHunk(out *strings.Builder, hunk Hunk) {
	out.WriteString(hunk.Header())
	out.WriteByte('\n')
	for _, line := range hunk.Lines {
		out.WriteByte(byte(line.Kind))
		out.WriteString(line.Text)
		if !strings.HasSuffix(line.Text, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

func gitMode(mode fs.FileMode) string {
	switch {
	case mode&fs.ModeSymlink != 0:
		return "120000"
	case mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}

// label names a side after "---" or "+++". A tab marks the end of a name that holds spaces.
func label(path string, exists bool) string {
	switch {
	case !exists:
		return "/dev/null"
	case strings.Contains(path, " "):
		return quote(path) + "\t"
	}
	return quote(path)
}

// quote writes a path as git does with core.quotePath off: in C syntax if it needs it, with accents left readable.
func quote(path string) string {
	var out strings.Builder
	for rest := path; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if i := strings.IndexRune("\"\\\t\n\r", r); i >= 0 {
			out.WriteString(`\` + `"\tnr`[i:i+1])
		} else if r != utf8.RuneError && unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			for _, c := range []byte(rest[:size]) {
				fmt.Fprintf(&out, `\%03o`, c)
			}
		}
		rest = rest[size:]
	}
	if out.Len() == len(path) && strings.TrimSpace(path) == path {
		return path
	}
	return `"` + out.String() + `"`
}
