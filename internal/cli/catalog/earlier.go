package catalog

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/egress"
	"github.com/b3ubot/b3ubot/internal/lazy"
	"github.com/b3ubot/b3ubot/pal"
)

// earlier holds, as NAME.N.yaml, the built-ins of past releases that ask a model
// differently now. They are found by their digests, so no byte of them may change.
//
//go:embed earlier/*.yaml
var earlier embed.FS

// Digest is what a record knows the recipe's text by.
func (f Found) Digest() string { return fmt.Sprintf("%x", sha256.Sum256(f.Data)) }

// Versions tells which version of each built-in a recorded run had. Resuming or
// replaying the run needs those, or it would not repeat the run's requests.
// The zero value stands for today's.
type Versions struct {
	Listed []egress.Recipe // those that the record names
	// FirstRelease is for a record that doesn't name the recipes that its own used.
	FirstRelease bool
}

// Of gives a recipe as the run had it. Any but a built-in that has changed stays as it is.
func (v Versions) Of(found Found) Found {
	if found.Source != BuiltIn {
		return found
	}
	paths, _ := fs.Glob(earlier, "earlier/"+found.Name+".*.yaml") // a built-in's name holds no wildcard
	for _, file := range paths {
		old := found
		old.Data, _ = earlier.ReadFile(file) // it is embedded
		listed := slices.Contains(v.Listed, egress.Recipe{Name: old.Name, Source: BuiltIn, SHA256: old.Digest()})
		if listed || v.FirstRelease && strings.HasSuffix(file, ".1.yaml") {
			return old
		}
	}
	return found
}

// secondReleaseStep matches the places of the calls in the second release's fix, migrate and summarize.
var secondReleaseStep = lazy.Regexp(`/call#4$|/files/\[.*\]/steps#1/reply$|/stages/round \d+/joined/`)

// SecondReleaseMade reports whether a call shows that the first release's built-ins didn't make it.
// The records of those two releases are alike in all else, and list no sub-recipes.
func SecondReleaseMade(step string, context []pal.Entry) bool {
	return secondReleaseStep().MatchString(step) || slices.ContainsFunc(context, func(entry pal.Entry) bool {
		return path.Base(entry.Path) == "AGENTS.md" || strings.Contains(entry.Content, "A lock file or generated file changed (+")
	})
}
