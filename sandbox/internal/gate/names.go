package gate

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/b3ubot/b3ubot/internal/glob"
)

// canonical splits a path into the names that any common disk could take it
// for. It does so on every system, since Linux mounts Windows' disks too.
func canonical(p string) []string { return slices.Collect(canonicalNames(p)) }

// canonicalNames is [canonical] with no list, since a walk asks about every entry.
func canonicalNames(p string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range strings.SplitSeq(strings.ReplaceAll(glob.Fold(p), `\`, "/"), "/") {
			stem, _, _ := strings.Cut(name, ":") // an NTFS stream
			if name != "" && !yield(longName(strings.TrimRight(stem, ". "))) {
				return
			}
		}
	}
}

// shortNames maps the stem of an 8.3 name, such as GIT~1, to the name it stands for.
var shortNames = map[string]string{
	"git": ".git", "env": ".env", "ssh": ".ssh", "aws": ".aws", "gnupg": ".gnupg", "kube": ".kube",
	"netrc": ".netrc", "npmrc": ".npmrc", "pypirc": ".pypirc", "pgpass": ".pgpass", "git-cr": ".git-credentials",
	"b3ubot": ".b3ubot", "github": ".github", "gitign": ".gitignore", "gitatt": ".gitattributes", "envrc": ".envrc",
}

func longName(name string) string {
	stem, rest, found := strings.Cut(name, "~")
	if !found || rest == "" || rest[0] < '1' || rest[0] > '9' {
		return name
	}
	if long, ok := shortNames[stem]; ok {
		return long
	}
	return name
}

// unportable says why Windows would not take a name for a plain file, or is "".
func unportable(name string) string {
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	stem = strings.TrimRight(stem, " ")
	numbered := strings.HasPrefix(stem, "com") || strings.HasPrefix(stem, "lpt")
	switch {
	case strings.ContainsAny(name, `:<>"|`):
		return `holds one of : < > " |`
	case strings.TrimRight(name, ". ") != name:
		return "ends in a dot or a space"
	case slices.Contains([]string{"con", "prn", "aux", "nul", "conin$", "conout$"}, stem),
		numbered && utf8.RuneCountInString(stem) == 4 && strings.Contains("123456789¹²³", stem[3:]):
		return "is the name of a device"
	}
	return ""
}
