package policy

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/git"
	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/internal/yamlx"
)

const (
	folderName = ".b3ubot"
	fileName   = "policy.yaml"
)

// Open loads the user's policy, the workspace's and those of the folders above
// it. One below loads when a path under it is first checked.
func Open(root string, user File) (*Set, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, fault.New(fault.Usage, "can't find the workspace: %w", err).WithHint("name it with --workspace")
	}
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	s := &Set{root: root}
	layers := s.userLayers(&user)
	up := ""
	for dir, prefix := range upwards(root) {
		file, err := load(dir, up+folderName)
		if err != nil {
			return nil, err
		}
		if file != nil {
			layers = append(layers, layer{rules: s.addFrom(up+folderName, file), prefix: prefix})
		}
		up += "../"
	}
	s.folders = map[string]folder{".": {layers: layers}}
	return s, nil
}

// upwards yields root and each folder above it, with the folded path from there down to root.
func upwards(root string) iter.Seq2[string, string] {
	return func(yield func(dir, prefix string) bool) {
		prefix := ""
		for dir := root; yield(dir, glob.Fold(prefix)) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			prefix = path.Join(filepath.Base(dir), prefix)
		}
	}
}

// userLayers applies the user's patterns from the workspace. What they forbid
// also counts from the top of the git work tree around it, so that choosing a
// denied folder as the workspace doesn't open it.
func (s *Set) userLayers(user *File) []layer {
	own := s.add(user)
	if own.allow == nil && !own.forbidsAny() {
		return nil
	}
	layers := []layer{{rules: own}}
	fromTop := &rules{deny: own.deny, confirm: own.confirm, localOnly: own.localOnly}
	for dir, prefix := range upwards(s.root) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil || dir == filepath.Dir(dir) {
			continue
		}
		if prefix != "" {
			layers = append(layers, layer{rules: fromTop, prefix: prefix})
		}
		if git.Folder(dir) != "" { // a stray .git must not hide the real top above it
			break
		}
	}
	return layers
}

func (s *Set) folder(dir string) folder {
	s.mu.RLock()
	known, ok := s.folders[dir]
	s.mu.RUnlock()
	if ok {
		return known
	}
	found := s.folder(parentOf(dir))
	shown := dir + "/" + folderName
	var file *File
	if found.err == nil { // before the lock is taken, which would hold up every other check
		file, found.err = load(filepath.Join(s.root, filepath.FromSlash(dir)), shown)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.folders[dir]; ok {
		return known
	}
	if file != nil {
		own := layer{rules: s.addFrom(shown, file), depth: 1 + strings.Count(dir, "/")}
		found.layers = append(slices.Clip(found.layers), own)
	}
	s.folders[dir] = found
	return found
}

// addFrom is [Set.add] for the policy in a .b3ubot folder.
func (s *Set) addFrom(shown string, file *File) *rules {
	s.files = append(s.files, shown+"/"+fileName)
	return s.add(file)
}

// load reads the policy of one folder, if it has one. Messages call its .b3ubot folder shown.
func load(dir, shown string) (*File, error) {
	file, err := read(filepath.Join(dir, folderName), shown)
	if err != nil {
		mistakes := fault.All(err)
		for _, mistake := range mistakes {
			mistake.Fatal = true
			mistake.Cause = nil // a missing policy must not pass for a missing workspace file
		}
		return nil, mistakes
	}
	return file, nil
}

func read(dir, shown string) (*File, error) {
	if present, err := holdsPolicy(dir, shown); !present {
		return nil, err
	}
	name := shown + "/" + fileName
	data, err := yamlx.ReadFile(filepath.Join(dir, fileName), name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, dangling(name)
	} else if err != nil {
		return nil, err
	}
	var file File
	err = yamlx.Load(name, data, &file)
	if _, linkErr := os.Readlink(filepath.Join(dir, fileName)); err != nil && linkErr == nil {
		// The link may lead to a secret file, whose lines the mistakes would quote.
		return nil, fault.At(fault.Position{File: name, Line: fault.From(err).Pos.Line}, "this link leads to a file that is not a valid policy").
			WithHint("mend that file; copy it here to see each mistake")
	}
	return &file, err
}

// holdsPolicy looks in a .b3ubot folder. Whatever may be a policy and can't be used as one is an error.
func holdsPolicy(dir, shown string) (bool, error) {
	if _, err := os.Lstat(dir); err != nil {
		return false, nil // there is none, or nothing beside it can be opened either
	}
	if info, err := os.Stat(dir); err != nil {
		return false, dangling(shown)
	} else if !info.IsDir() {
		return false, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return false, fault.New(fault.Usage, "can't look for a policy in %s: %w", shown, errors.Unwrap(err)).WithHint("make the folder readable")
	}
	present := false
	for _, entry := range entries {
		if entry.Name() == fileName {
			present = true
		} else if !entry.IsDir() && Misnamed(entry.Name(), "policy", "policies") {
			return false, fault.At(fault.Position{File: shown + "/" + entry.Name()}, "this looks like a policy, but only %s is read", fileName).
				WithHint("rename it to %s, or move it out of %s", fileName, shown)
		}
	}
	return present, nil
}

func dangling(name string) error {
	return fault.New(fault.Usage, "%s is a link that leads nowhere, so its policy can't be read", name).WithHint("mend the link, or remove it")
}

// Misnamed says whether a file's name looks like an attempt at STEM.yaml. Backups and examples don't.
func Misnamed(name string, stems ...string) bool {
	name = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), ".")
	stem, extensions, _ := strings.Cut(name, ".")
	for extension := range strings.SplitSeq(extensions, ".") {
		if !slices.Contains([]string{"", "yaml", "yml", "yam", "ymal", "yalm", "json", "toml", "txt"}, extension) {
			return false
		}
	}
	return len(fault.Near(stem, stems)) > 0
}
