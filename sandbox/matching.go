package sandbox

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/search"
)

// Matching gives those of the files that have a line which matches, as
// [View.SearchFiles] would find it. None of their text enters the run.
func (v *View) Matching(ctx context.Context, files []string, pattern string) ([]string, error) {
	compiled, err := search.Compile(pattern)
	if err != nil {
		return nil, err
	}
	// The files that match are about to be sent, and may hold bare copies of the others' secrets.
	s := &searcher{view: v, pattern: compiled, scansAll: true}
	matched := make([]string, len(files)) // resolved paths
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		group.Go(func() error {
			target, err := v.pass(file, gate.Request{})
			if err != nil || target.Type == gate.Missing {
				return err
			}
			hits, err := s.searchFile(ctx, target.Path, nil)
			if err != nil {
				return err
			}
			if len(hits) > 0 {
				matched[i] = target.Path
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var found []string
	for i, file := range files {
		if matched[i] != "" {
			found = append(found, file)
			v.w.noteRead(matched[i], "") // that it matches tells something of its text
		}
	}
	return found, nil
}
