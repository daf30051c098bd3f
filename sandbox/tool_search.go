package sandbox

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/internal/redact"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox/internal/excerpt"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/search"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
	"github.com/b3ubot/b3ubot/sandbox/internal/walk"
)

// SearchFilesArgs are the arguments of [View.SearchFiles].
type SearchFilesArgs struct {
	Pattern string `json:"pattern" required:"true" doc:"An RE2 regular expression, matched against each line; (?i) ignores case."`
	RootDir string `json:"root_dir" default:"." effect:"read" doc:"The folder or file to search."`
	Glob    string `json:"glob" doc:"The files to search, such as *.go; a leading ! leaves those out instead."`
	Context int    `json:"context" default:"0" doc:"How many lines to give before and after each match; a model gets at most 30."`
}

// SearchFilesResult is the result of [View.SearchFiles].
type SearchFilesResult struct {
	Matches   []Match  `json:"matches" doc:"The matching lines, by path and line."`
	Context   []Match  `json:"context" doc:"The other lines around them, if context was given."`
	Paths     []string `json:"paths" doc:"The files that hold them."`
	Truncated bool     `json:"truncated" doc:"Whether further matches were left out."`
}

// Match is a line that a search found.
type Match struct {
	Path string `json:"path" doc:"The file, relative to the workspace."`
	Line int    `json:"line" doc:"The line's number, from 1."`
	Text string `json:"text" doc:"The line."`
}

// SearchFiles finds lines in the text files beneath a folder. It matches them
// as redacted, so that a search can't be used to guess a secret.
func (v *View) SearchFiles(ctx context.Context, args SearchFilesArgs) (SearchFilesResult, error) {
	if redact.HoldsPlaceholder(args.Pattern) {
		return SearchFilesResult{}, fault.New(fault.Usage, "the pattern holds a redacted secret, and secrets can't be searched for").
			WithHint("search for the text beside it, such as the name that it is given to")
	}
	pattern, err := search.Compile(args.Pattern)
	if err != nil {
		return SearchFilesResult{}, err
	}
	root, err := v.locate(ctx, cmp.Or(args.RootDir, "."))
	if err != nil {
		return SearchFilesResult{}, err
	}
	s := &searcher{view: v, pattern: pattern, reach: v.limit(args.Context, capContext)}
	// With lines around them, fewer matches fill a result.
	s.most = v.limit(math.MaxInt-1, capMatches/(1+min(max(0, s.reach), 4)))
	files := []string{root.Path}
	if root.Type == gate.Dir {
		if files, err = s.candidates(ctx, root.Path, args.Glob); err != nil {
			return SearchFilesResult{}, err
		}
	}
	result, err := s.collect(ctx, files)
	if skips := s.walk.skips(); skips != "" && err == nil {
		v.w.reportOnce(Event{Kind: Notice, Text: "not searched in " + root.Typed + ": " + skips})
	}
	return result, err
}

// capContext is the most lines that a model gets on either side of a match.
const capContext = 30

type searcher struct {
	view    *View
	pattern *search.Pattern
	most    int
	reach   int // lines of context
	walk    walkSpec
	done    table[string, []search.Hit] // by path

	scansAll bool // a file is scanned for secrets even if it can't match
}

// candidates lists, in order, the files whose raw bytes don't rule a match out.
func (s *searcher) candidates(ctx context.Context, dir, filter string) (files []string, err error) {
	if s.walk.wants, err = globFilter(dir, filter); err != nil {
		return nil, err
	}
	var found gathered[string]
	s.walk.visit = func(entry walk.Entry) error {
		if entry.Type == gate.File && s.consider(ctx, entry) {
			found.add(entry.Path)
		}
		return nil
	}
	err = s.view.walk(ctx, dir, &s.walk)
	slices.Sort(found.items)
	return found.items, err
}

// globFilter takes a glob as relative to the searched folder or to the workspace.
func globFilter(dir, filter string) (func(walk.Entry) bool, error) {
	if filter == "" {
		return nil, nil
	}
	filter, negated := strings.CutPrefix(filter, "!")
	err := glob.Check(filter)
	filter = glob.AnyDepth(filter)
	return func(entry walk.Entry) bool {
		mayHold := entry.Type == gate.Dir && !negated
		return negated != (glob.Reaches(filter, beneath(dir, entry.Path), mayHold) || glob.Reaches(filter, entry.Path, mayHold))
	}, err
}

// consider reports whether a file is a candidate. Without a cap every candidate
// will be needed, so it is searched at once, while its bytes are at hand.
func (s *searcher) consider(ctx context.Context, entry walk.Entry) bool {
	if s.view.capped {
		return s.sift(ctx, entry, nil)
	}
	var whole []byte
	if !s.sift(ctx, entry, &whole) {
		return false
	}
	s.hits(ctx, entry.Path, whole)
	return true
}

func (s *searcher) sift(ctx context.Context, entry walk.Entry, whole *[]byte) bool {
	file, err := entry.Open()
	verdict := search.No
	if err == nil {
		defer file.Close()
		verdict, err = s.pattern.Sift(ctx, file, whole)
	}
	if verdict == search.Binary {
		if strings.HasPrefix(strings.ToLower(s.view.w.encodingOf(entry.Path)), "utf-16") {
			return true
		}
		s.walk.skip(skippedBinary)
	}
	if err != nil {
		s.walk.skip(skippedUnreadable)
	}
	return verdict == search.Maybe
}

// collect searches files in batches, so that the work is parallel and yet a cap always keeps the same matches.
func (s *searcher) collect(ctx context.Context, files []string) (SearchFilesResult, error) {
	result := SearchFilesResult{Matches: []Match{}, Context: []Match{}, Paths: []string{}}
	for batch := range slices.Chunk(files, 4*runtime.GOMAXPROCS(0)) {
		hits, err := s.searchAll(ctx, batch)
		if err != nil {
			return SearchFilesResult{}, err
		}
		for i, path := range batch {
			if err := s.report(&result, path, hits[i]); err != nil {
				return SearchFilesResult{}, err
			}
			if result.Truncated {
				return result, nil
			}
		}
	}
	return result, nil
}

func (s *searcher) searchAll(ctx context.Context, files []string) ([][]search.Hit, error) {
	hits := make([][]search.Hit, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range files {
		group.Go(func() error {
			hits[i] = s.hits(ctx, path, nil)
			return ctx.Err()
		})
	}
	return hits, group.Wait()
}

// hits searches one file, once. One that can't be searched is counted.
// data is what the disk holds, or nil if that is still to be read.
func (s *searcher) hits(ctx context.Context, path string, data []byte) []search.Hit {
	if known, ok := s.done.Load(path); ok {
		return known
	}
	hits, err := s.searchFile(ctx, path, data)
	if errors.Is(err, text.ErrBinary) {
		s.walk.skip(skippedBinary)
	} else if err != nil {
		s.walk.skip(skippedUnreadable)
	}
	s.done.Store(path, hits)
	return hits
}

func (s *searcher) searchFile(ctx context.Context, path string, data []byte) ([]search.Hit, error) {
	entry, err := s.load(path, data)
	if errors.Is(err, errTooLarge) {
		return s.searchHuge(ctx, path)
	} else if err != nil {
		return nil, err
	}
	file, err := decode(entry)
	if err != nil {
		return nil, err
	}
	if !s.scansAll && !s.pattern.MayMatch(file.Text) { // raw bytes don't rule out a wide encoding, or a very long line
		return nil, nil
	}
	return s.find(s.view.w.passage(entry, file), s.most+1), nil
}

// load gives a file as it is staged, or else as it is on disk now.
func (s *searcher) load(path string, data []byte) (entry *stage.Entry, err error) {
	if staged := s.view.layer.Get(path); staged != nil {
		return staged, nil
	}
	state := stage.State{Exists: true, Data: data}
	if data == nil {
		state, err = s.view.w.readDisk(path)
	}
	return &stage.Entry{Path: path, State: state, Encoding: s.view.w.encodingOf(path)}, err
}

func (s *searcher) find(passage excerpt.Passage, most int) []search.Hit {
	hits := s.pattern.Lines(passage, most)
	search.AddContext(passage, hits, s.reach)
	return hits
}

func (s *searcher) searchHuge(ctx context.Context, path string) (hits []search.Hit, err error) {
	file, err := s.view.w.openHuge(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, err := file.text(ctx)
	if err != nil {
		return nil, err
	}
	before := 0
	err = excerpt.Blocks(source, s.pattern.Sparing(file.scan), func(block excerpt.Passage) bool {
		for _, hit := range s.find(block, s.most+1-len(hits)) {
			hit.Line += before
			for i := range hit.Context {
				hit.Context[i].Line += before
			}
			hits = append(hits, hit)
		}
		before += strings.Count(block.Text, "\n")
		return len(hits) <= s.most
	})
	return hits, err
}

// report adds one file's hits. Only the secrets on those lines are disclosed:
// a refusal over any other would tell that the raw bytes held the pattern.
func (s *searcher) report(result *SearchFilesResult, path string, hits []search.Hit) error {
	if room := s.most - len(result.Matches); len(hits) > room {
		hits, result.Truncated = hits[:room], true
	}
	for _, hit := range hits {
		if err := cmp.Or(s.add(&result.Matches, path, hit), s.add(&result.Context, path, hit.Context...)); err != nil {
			return err
		}
	}
	if len(hits) > 0 {
		result.Paths = append(result.Paths, path)
		s.view.w.noteRead(path, "")
	}
	return nil
}

func (s *searcher) add(list *[]Match, path string, lines ...search.Hit) error {
	for _, line := range lines {
		if err := s.view.w.disclose(path, line.Secrets); err != nil {
			return err
		}
		*list = append(*list, Match{Path: path, Line: line.Line, Text: line.Around(s.view.limit(math.MaxInt, capLineBytes))})
	}
	return nil
}
