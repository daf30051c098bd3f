// Package pattern matches what a person typed for a file against the paths of
// runs in any workspace.
//
//	p, err := pattern.New("src/*.go", currentFolder)
//	p.Match("/home/me/app", "src/main.go")
//
// The text is taken in each way it could be meant: as a gitignore pattern at a
// workspace's root, as a literal name, and as a path from the current folder.
// Letter case and Unicode form are ignored, since a miss would be a false "never sent".
package pattern

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"

	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/internal/lazy"
)

const wildcards = `*?[\`

var (
	choices          = lazy.Regexp(`(^|[^\\])\{[^{}]*,[^{}]*\}`)
	windowsSeparator = lazy.Regexp(`\\([\pL\pN._]|$)`)
)

// Pattern is a compiled path or pattern.
type Pattern struct {
	inWorkspace *gitignore.Matcher // nil if the text only makes sense from the current folder
	onDisk      *gitignore.Matcher
	places      []string // the patterns in onDisk
	anywhere    string   // the pattern in inWorkspace, unless the text names a file that exists here
	needles     []string
}

// New compiles text. The file need not exist, and dir may be empty.
func New(text, dir string) (*Pattern, error) {
	if strings.TrimSpace(text) == "" || strings.ContainsAny(text, "\r\n") {
		return nil, errors.New("it is empty, or has several lines")
	}
	if _, err := os.Lstat(filepath.Join(dir, text)); err != nil { // a name that exists is taken as typed
		if choices().MatchString(text) {
			return nil, errors.New("gitignore syntax has no {a,b}; search for each in turn")
		}
		text = windowsSeparator().ReplaceAllString(text, "/$1")
	}
	p := &Pattern{onDisk: gitignore.New("")}
	if filepath.IsAbs(text) {
		dir = ""
	}
	if dir != "" || filepath.IsAbs(text) {
		p.addPlace(filepath.Join(dir, text))
	}
	typed := fold(text)
	first, _, _ := strings.Cut(typed, "/")
	switch {
	case first == ".." || first == "." && dir != "":
	case filepath.IsAbs(text) && (typed[0] != '/' || onRealDisk(text)):
	default:
		p.addPattern(typed)
	}
	p.needles = shortest(p.needles)
	if _, err := os.Lstat(filepath.Join(dir, text)); err == nil && dir != "" {
		p.anywhere = ""
	}
	return p, nil
}

// onRealDisk tells whether an absolute path starts in a real folder, or else can
// only be a pattern anchored at a workspace's root, such as /src/main.go.
func onRealDisk(absolute string) bool {
	top, _, _ := strings.Cut(absolute[1:], "/")
	_, err := filepath.EvalSymlinks("/" + top)
	return err == nil
}

func (p *Pattern) addPattern(typed string) {
	clean := path.Clean(typed)
	switch {
	case clean == ".":
		clean = "*"
	case strings.HasPrefix(typed, "./"):
		clean = "/" + clean
	}
	if strings.HasSuffix(typed, "/") && clean != "*" {
		clean += "/"
	}
	p.inWorkspace, p.anywhere = gitignore.New(""), clean
	add(p.inWorkspace, clean)
	p.needles = append(p.needles, needle(clean))
}

func (p *Pattern) addPlace(absolute string) {
	for _, place := range slices.Compact([]string{absolute, resolve(absolute)}) {
		place = Key(place, "")
		if place == "/" {
			place = "/*"
		}
		add(p.onDisk, place)
		p.needles = append(p.needles, needle(place))
		p.places = append(p.places, place)
	}
}

// resolve follows the links in as much of a path as exists.
func resolve(absolute string) string {
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	if parent := filepath.Dir(absolute); parent != absolute {
		return filepath.Join(resolve(parent), filepath.Base(absolute))
	}
	return absolute
}

// add takes text as a pattern and as a literal, so that pages/[id].tsx finds itself.
func add(m *gitignore.Matcher, text string) {
	var literal strings.Builder
	for _, r := range text {
		if strings.ContainsRune(`[]\!# `, r) {
			literal.WriteByte('\\')
		}
		literal.WriteRune(r)
	}
	if strings.HasPrefix(text, "!") {
		text = `\` + text
	}
	m.AddPatterns([]byte(text), "")
	if literal.String() != text {
		m.AddPatterns([]byte(literal.String()), "")
	}
}

// needle is the longest text that the key of every match must hold.
func needle(text string) string {
	if open, end := strings.Index(text, "["), strings.LastIndex(text, "]"); open >= 0 && end > open {
		text = text[:open] + "*" + text[end+1:]
	}
	longest := "/"
	for piece := range strings.FieldsFuncSeq(strings.TrimRight(text, " "), func(r rune) bool { return strings.ContainsRune(wildcards, r) }) {
		if len(piece) > len(longest) {
			longest = piece
		}
	}
	return longest
}

// shortest leaves out the needles that hold another.
func shortest(needles []string) (kept []string) {
	slices.SortFunc(needles, func(a, b string) int { return len(a) - len(b) })
	for _, needle := range needles {
		if !holdsAny(needle, kept) {
			kept = append(kept, needle)
		}
	}
	return kept
}

func holdsAny(text string, needles []string) bool {
	return slices.ContainsFunc(needles, func(needle string) bool { return strings.Contains(text, needle) })
}

// Needles are texts of which the [Key] of any match holds at least one.
func (p *Pattern) Needles() []string { return p.needles }

// Key is the one spelling of a workspace's file.
func Key(workspace, file string) string {
	return fold(path.Join("/", filepath.ToSlash(workspace), file))
}

func fold(text string) string { return glob.Stored(filepath.ToSlash(text)) }

// Match tells whether a workspace's file is meant.
func (p *Pattern) Match(workspace, file string) bool {
	key := Key(workspace, file)
	if !holdsAny(key, p.needles) {
		return false
	}
	return p.inWorkspace != nil && p.inWorkspace.Match(fold(file)) || p.onDisk.Match(key[1:])
}
