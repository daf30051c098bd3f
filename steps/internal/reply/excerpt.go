package reply

import (
	"fmt"
	"strings"
)

// readExcerpts finds the code in an answer that is a changed copy of one of the files, or of part of one.
func (s Scope) readExcerpts(text string) (Reply, error) {
	parts, outside := splitFences(text)
	if len(parts) == 0 {
		parts = []fencedPart{{inside: text, bare: true}}
		outside = ""
	}
	found := Reply{Remark: outside, Inferred: true}
	labels := 0
	for _, part := range parts {
		asSent := part.inside
		part.inside = s.withoutOuterGaps(asSent)
		file, ok := s.fileOf(part)
		if !ok {
			continue
		}
		block, err := part.asBlock(file)
		if err != nil {
			return Reply{}, err
		}
		if block.Op == Write { // in a whole file, a gap stands for lost text, and must be refused
			block.New = asSent
		}
		if block.Op == Edit {
			found.Doubt = isExcerpt
		} else if strings.Trim(part.label, decoration) == file.Path {
			labels++
		}
		if block.Op != "" {
			found.Blocks = append(found.Blocks, block)
		}
	}
	switch {
	case len(found.Blocks) == 0:
		return Reply{}, nil
	case found.Doubt == "" && labels == len(parts) && labels == len(contentLines(outside)):
		found.Remark = "" // each file stands under its name, and there is nothing else
	case found.Doubt == "" && outside == "":
		found.Doubt = isUnnamed
	case found.Doubt == "":
		found.Doubt = hasWords
	}
	return found, nil
}

// fileOf is the file that a part is labelled with, or else the one that it is most like.
func (s Scope) fileOf(part fencedPart) (File, bool) {
	if file, ok := s.file(strings.Trim(part.label, decoration)); ok {
		return file, !file.Changed
	}
	var best File
	most := 0
	for _, file := range s.Files() {
		lines, all := wordLines(part.inside), wordLines(file.Content)
		if n := max(kept(lines, all), len(match(lines, all))); n > most {
			best = file
			most = n
		}
	}
	return best, most > 0 && !best.Changed
}

// asBlock gives the zero block for code that only quotes the file, or has little to do with it.
func (p fencedPart) asBlock(file File) (Block, error) {
	lines, all := wordLines(p.inside), wordLines(file.Content)
	pairs := match(lines, all)
	keepsHalf := len(all) > 1 && len(pairs)*2 >= len(all) && len(pairs)*3 >= len(lines)
	switch {
	case len(lines) == 0 || isQuote(p.inside, file.Content):
		return Block{}, nil
	case p.bare && len(pairs)*2 <= len(lines):
		return Block{}, nil
	case file.Content == "" || keepsHalf:
		return Block{Op: Write, Path: file.Path, New: p.inside}, nil
	case !isChangedCopy(p.inside, lines, all, pairs):
		return Block{}, nil
	}
	anchor, replacement, placed := place(p.inside, file.Content)
	onlyDrops := kept(lines, all) == len(lines)
	switch {
	case onlyDrops && !placed: // lines from all over the file are a list
		return Block{}, nil
	case onlyDrops: // a deletion and a shortened quotation look the same, so neither is guessed
		return Block{}, fmt.Errorf("the code that starts with %q leaves out or moves lines of %s; "+
			"give a change as a block, and mark a gap in a quotation with a line of three dots", firstLine(p.inside), file.Path)
	case !placed && isMostlyNew(lines, all): // an example, which has its imports and a few idioms in common with the file
		return Block{}, nil
	case !placed:
		return Block{}, fmt.Errorf("the code that starts with %q is like part of %s, but has no one place there; %s",
			firstLine(p.inside), file.Path, blockOrSentence)
	}
	return Block{Op: Edit, Path: file.Path, Old: anchor, New: replacement}, nil
}

// isMostlyNew holds only for code that [resembles] the file, so that the reply still goes back once.
func isMostlyNew(lines, file []string) bool {
	own := withoutImports(lines)
	shared := kept(own, file)
	return shared > 0 && shared*2 < len(own)
}

// withoutOuterGaps drops a first and a last line like "# ... existing code ...", which only say that this is an excerpt.
func (s Scope) withoutOuterGaps(code string) string {
	if line := firstLine(code); s.isGapNote(line) {
		_, code, _ = strings.Cut(code, line)
	}
	if line := lastLine(code); s.isGapNote(line) {
		code = code[:strings.LastIndex(code, line)]
	}
	return code
}

func (s Scope) isGapNote(line string) bool {
	return strings.HasPrefix(strings.TrimLeft(line, "#/*<!-;{ "), "... ") && !s.quotes(line)
}

// isChangedCopy tells an edited part of a file from an example that shares a line with it.
func isChangedCopy(code string, lines, all []string, pairs []pair) bool {
	shared := max(len(pairs), kept(lines, all))
	if shared >= 3 || shared*2 > len(lines) || shared == 2 && len(lines) <= 8 {
		return true
	}
	if len(pairs) == 0 {
		return false
	}
	first, last := pairs[0], pairs[len(pairs)-1]
	if first.inPart > 0 {
		prepends := first.inFile == 0 && last.inPart == len(lines)-1
		return prepends
	}
	head, body, _ := strings.Cut(trimBlankLines(code), "\n")
	redefines := len(indentOf(trimBlankLines(body))) > len(indentOf(head))
	appends := last.inFile == len(all)-1
	return redefines || appends
}

// liesWithin tells whether code is a changed stretch inside old, and not for all of it.
func liesWithin(code, old string) bool {
	lines, all := wordLines(code), wordLines(old)
	pairs := match(lines, all)
	if len(pairs) == 0 || kept(lines, all) == len(lines) || !isChangedCopy(code, lines, all, pairs) {
		return false
	}
	first, last := pairs[0], pairs[len(pairs)-1]
	stretch := last.inFile - first.inFile
	isDense := stretch < 2*len(lines) && stretch*3 < len(all)*2
	lacksStart := first.inFile > first.inPart
	lacksEnd := len(all)-last.inFile > len(lines)-last.inPart
	if first.inPart > 0 { // new first lines may be the file's new start
		return isDense && lacksStart && lacksEnd && len(pairs)*3 >= len(lines)*2
	}
	return isDense && lacksStart && (len(lines) <= fewLines || len(pairs)*2 >= len(lines))
}

// pair ties a line of an excerpt to a line of the file.
type pair struct{ inPart, inFile int }

// match pairs, in order, the lines that the file holds exactly once. In an
// excerpt of a line or two, a line that is nearly the same counts as well.
func match(part, file []string) (pairs []pair) {
	const repeated = -1
	places := make(map[string]int, len(file))
	for i, line := range file {
		if _, seen := places[line]; seen {
			i = repeated
		}
		places[line] = i
	}
	for i, line := range part {
		at, ok := places[line]
		if !ok && len(part) <= 2 {
			at, ok = nearest(line, file)
		}
		inOrder := len(pairs) == 0 || at > pairs[len(pairs)-1].inFile
		if ok && at != repeated && inOrder && strings.ContainsFunc(line, isWordRune) {
			pairs = append(pairs, pair{i, at})
		}
	}
	return pairs
}

// nearest finds the line that differs from line in the shortest stretch, if that is at most a quarter of it.
func nearest(line string, file []string) (at int, found bool) {
	best := 0
	for i, other := range file {
		shorter := min(len(line), len(other))
		same := 0
		for same < shorter && line[same] == other[same] {
			same++
		}
		for back := 1; same < shorter && line[len(line)-back] == other[len(other)-back]; back++ {
			same++
		}
		if same > best && same*4 >= max(len(line), len(other))*3 {
			at = i
			best = same
		}
	}
	return at, best > 0
}

// place finds the lines of content that an excerpt stands for: those between its first
// and last matched lines, and as many beyond as it has, short of a blank line.
func place(excerpt, content string) (anchor, replacement string, ok bool) {
	part := strings.Split(strings.TrimRight(trimBlankLines(excerpt), " \t\n"), "\n")
	file := strings.Split(content, "\n")
	pairs := match(trimAll(part), trimAll(file))
	if len(pairs) == 0 {
		return "", "", false
	}
	first, last := pairs[0], pairs[len(pairs)-1]
	from, to := first.inFile, last.inFile
	for i := first.inPart - 1; i >= 0 && from > 0 && isBlank(part[i]) == isBlank(file[from-1]); i-- {
		from--
	}
	for i := last.inPart + 1; i < len(part) && to+1 < len(file) && isBlank(part[i]) == isBlank(file[to+1]); i++ {
		to++
	}
	missing, _ := strings.CutSuffix(indentOf(file[first.inFile]), indentOf(part[first.inPart]))
	return strings.Join(file[from:to+1], "\n"), indented(strings.Join(part, "\n"), missing), to-from < 2*len(part)+3
}

func trimAll(lines []string) []string {
	trimmed := make([]string, len(lines))
	for i, line := range lines {
		trimmed[i] = strings.TrimSpace(line)
	}
	return trimmed
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }
