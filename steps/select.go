package steps

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
	"github.com/b3ubot/b3ubot/steps/internal/editor"
)

type selectArgs struct {
	Files   engine.Paths `json:"files" required:"true" effect:"read" doc:"The files to choose from: paths, folders or globs."`
	Match   string       `json:"match" doc:"An RE2 regular expression that some line of a file must match."`
	Protect []string     `json:"protect" doc:"Globs of the files to leave out, as for a call."`
	GroupBy string       `json:"group_by" default:"file" choices:"file,folder" doc:"Whether a group is one file, or the files of one folder."`
	Shard   string       `json:"shard" doc:"K/N takes the Kth of N shares of the groups, from 1, by a hash of each group's path."`
}

type fileGroup struct {
	Path    string   `json:"path" doc:"The file, or the folder."`
	Files   []string `json:"files" doc:"Its files that match."`
	Changed []string `json:"changed" doc:"Its files that have a staged change, whether they match or not."`
}

type selectResult struct {
	Files  []string    `json:"files" doc:"The files that were chosen."`
	Groups []fileGroup `json:"groups" doc:"The groups that they are in."`
	Others []fileGroup `json:"others" doc:"The groups in which nothing matches, but a change is staged."`
}

func selectAction() engine.Action {
	return engine.Define(engine.Spec{Name: "select_files", Doc: "Chooses and groups files for an each, and gives none of their text.", Yields: true}, selectFiles)
}

func selectFiles(ctx context.Context, step *engine.Step, args selectArgs) (selectResult, error) {
	view := step.Files()
	shard, err := parseShard(args.Shard)
	if err != nil {
		return selectResult{}, err
	}
	files, err := stillThere(ctx, view, args.Files)
	if err != nil {
		return selectResult{}, err
	}
	guard := editor.New(view)
	guard.Protect(args.Protect)
	guard.NoteUnmatched(ctx, args.Protect, step.Note)
	files = slices.DeleteFunc(files, func(file string) bool { return !shard.holds(args.groupOf(file)) || guard.Protected(file) })
	matching := files
	if args.Match != "" {
		if matching, err = view.Matching(ctx, files, args.Match); err != nil {
			return selectResult{}, err
		}
	}
	result := selectResult{Files: append([]string{}, matching...), Groups: []fileGroup{}, Others: []fileGroup{}}
	for _, group := range args.groups(view, files, matching) {
		switch {
		case len(group.Files) > 0:
			result.Groups = append(result.Groups, group)
		case len(group.Changed) > 0:
			result.Others = append(result.Others, group)
		}
	}
	return result, nil
}

// stillThere expands patterns, less the files that an earlier step has deleted.
func stillThere(ctx context.Context, view *sandbox.View, patterns []string) ([]string, error) {
	deleted := func(pattern string) bool { return view.IsStaged(pattern) && view.IsMissing(pattern) }
	return view.Expand(ctx, slices.DeleteFunc(slices.Clone(patterns), deleted))
}

func (a selectArgs) groupOf(file string) string {
	if a.GroupBy == "folder" {
		return path.Dir(file)
	}
	return file
}

// groups takes matching as a part of files, in the same order.
func (a selectArgs) groups(view *sandbox.View, files, matching []string) []fileGroup {
	var groups []fileGroup
	index := map[string]int{}
	for _, file := range files {
		name := a.groupOf(file)
		if _, known := index[name]; !known {
			index[name] = len(groups)
			groups = append(groups, fileGroup{Path: name, Files: []string{}, Changed: []string{}})
		}
		group := &groups[index[name]]
		if len(matching) > 0 && matching[0] == file {
			group.Files = append(group.Files, file)
			matching = matching[1:]
		}
		if view.IsStaged(file) {
			group.Changed = append(group.Changed, file)
		}
	}
	return groups
}

// shard is the Kth of N shares.
type shard struct{ k, n uint64 }

func parseShard(text string) (shard, error) {
	if text == "" {
		return shard{1, 1}, nil
	}
	first, second, _ := strings.Cut(text, "/")
	k, firstErr := strconv.ParseUint(strings.TrimSpace(first), 10, 32)
	n, secondErr := strconv.ParseUint(strings.TrimSpace(second), 10, 32)
	if firstErr != nil || secondErr != nil || k < 1 || k > n {
		return shard{}, fault.New(fault.Usage, "%q is not a shard", text).
			WithHint("write K/N with K from 1 to N, as in 1/4; add 1 to an index that starts at 0")
	}
	return shard{k, n}, nil
}

// holds must give the same answer on every system and in every release, since the shards of one job may run on several.
func (s shard) holds(path string) bool {
	if s.n == 1 {
		return true
	}
	sum := sha256.Sum256([]byte(norm.NFC.String(path)))
	return binary.BigEndian.Uint64(sum[:])%s.n == s.k-1
}
