package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// pathsPerCommand keeps a command line under Windows' limit.
const pathsPerCommand = 100

// Indexed is what git's index holds for a file.
type Indexed struct {
	Hash string
	Size uint32 // of the work tree's file when git last looked, cut to 32 bits; 0 if git doesn't know
}

// Indexed looks up paths in the index.
func (r *Repo) Indexed(ctx context.Context, paths []string) (map[string]Indexed, error) {
	found := map[string]Indexed{}
	for batch := range slices.Chunk(paths, pathsPerCommand) {
		out, err := r.git.output(ctx, append([]string{"ls-files", "-z", "--stage", "--debug", "--"}, batch...)...)
		if err != nil {
			return nil, err
		}
		// Each entry is "MODE HASH STAGE\tPATH\0", and then indented lines of which one gives the size.
		for out != "" {
			var entry string
			entry, out, _ = strings.Cut(out, "\x00")
			head, path, _ := strings.Cut(entry, "\t")
			var indexed Indexed
			if fields := strings.Fields(head); len(fields) == 3 {
				indexed.Hash = fields[1]
			}
			indexed.Size, out = cutStat(out)
			found[path] = indexed
		}
	}
	return found, nil
}

func cutStat(out string) (size uint32, rest string) {
	for strings.HasPrefix(out, " ") {
		var line string
		line, out, _ = strings.Cut(out, "\n")
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "size:" {
			parsed, _ := strconv.ParseUint(fields[1], 10, 32) // 0 is unknown
			size = uint32(parsed)
		}
	}
	return size, out
}
